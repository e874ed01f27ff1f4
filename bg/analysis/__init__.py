"""Judging play: `hints` for one position, `review` for whole games, and `tutor` to say why.

The modules beside them are what they share: a judged decision, a rollout, and ratings.
"""
