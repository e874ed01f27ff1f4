"""Games between players, and the statistics that compare them."""
