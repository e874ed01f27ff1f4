"""Positions that are solved, and so need no network."""
