"""How well whole games and match files were played."""
