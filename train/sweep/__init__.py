"""Training a grid of settings from several seeds, and comparing them."""
