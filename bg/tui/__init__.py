"""The game in a terminal, and what it remembers."""
