"""Races that are counted, and so need no network. docs/cube.md says which, and how well."""
