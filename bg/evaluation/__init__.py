"""From a position to the chances of each outcome."""
