"""From cubeless chances to equities with the cube and the score."""
