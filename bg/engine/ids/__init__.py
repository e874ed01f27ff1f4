"""A position as one line of text, in the IDs that other programs use."""
