"""Self-play training. The only package that imports torch."""
