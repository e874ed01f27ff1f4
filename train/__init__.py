"""Self-play training. The only package that imports torch, and only once a run starts."""

from bg.train.api import resume, train
from bg.train.run import Run

__all__ = ["Run", "resume", "train"]
