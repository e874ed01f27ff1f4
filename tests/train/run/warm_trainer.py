"""A fork server imports this, so that its trainers start with torch and the kernels loaded."""

import os
import sys
import tempfile
import threading

from tqdm import tqdm

import bg.cli
from bg.train import train
from bg.train.run import recorder
from tests.train.run.tiny import QUIET, TINY

tqdm.set_lock(threading.RLock())  # its own is shared by forks, and a killed one could keep it
with tempfile.TemporaryDirectory() as folder:
    train(TINY, folder, games=3, **QUIET)
recorder.CHECKPOINT_SECONDS = 0  # so that a kill often lands in a save


def resume(folder, log):
    """The real command."""
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    sys.argv = ["gammon", "train", "--resume", str(folder), "--workers", "1"]
    bg.cli.main()
