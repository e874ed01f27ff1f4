"""What a model or run is, from its files alone. Nothing here runs a user's code or needs torch."""
