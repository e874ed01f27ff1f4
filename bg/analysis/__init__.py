"""Hints, rollouts, game reviews and match files."""
