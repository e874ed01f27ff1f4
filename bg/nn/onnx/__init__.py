"""Exporting a model as ONNX, for use outside Gammon."""
