"""Training a grid of ideas from several seeds, and comparing them."""
