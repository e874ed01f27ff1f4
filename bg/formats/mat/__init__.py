"""Jellyfish's `.mat`, the text format that every program reads."""
