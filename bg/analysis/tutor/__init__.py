"""Why one choice is better than another, in words."""
