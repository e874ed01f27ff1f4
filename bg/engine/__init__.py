"""The rules: boards, dice, legal plays, position IDs and notation."""
