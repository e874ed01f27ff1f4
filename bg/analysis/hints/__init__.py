"""What a judge thinks of one position."""
