"""Learning the cube from a finished network's self-play."""
