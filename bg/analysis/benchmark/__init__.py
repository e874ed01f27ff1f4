"""Judging a player on decisions whose answers are known: `gammon evaluate`."""
