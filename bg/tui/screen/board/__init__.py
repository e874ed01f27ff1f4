"""Drawing the board, and pointing at it."""
