"""Self-play training. It imports torch only once a run starts."""

from bg.train.api import resume, train
from bg.train.run.folder import Run
from bg.train.sweep.api import sweep
from bg.train.sweep.result import SweepResult

__all__ = ["Run", "SweepResult", "resume", "sweep", "train"]
