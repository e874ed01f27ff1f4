import json
import sys
from typing import NamedTuple

import numpy as np
import pytest

from bg.cli import main
from bg.evaluation.features import RAW
from bg.evaluation.model import Model
from bg.players.network import NetworkPlayer


@pytest.fixture(scope="session")
def bad_judge():
    """Large random weights: strong opinions, and all of them nonsense."""
    rng = np.random.default_rng(0)
    shapes = {"0.weight": (16, RAW.size), "0.bias": 16, "1.weight": (6, 16), "1.bias": 6}
    tensors = {
        f"layers.{name}": rng.normal(0, 0.5, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    return NetworkPlayer(Model(RAW, "relu", tensors), name="nonsense")


class Ended(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)  # NaN and Infinity are not JSON


@pytest.fixture
def gammon(monkeypatch, capsys):
    """Runs the command in this process."""
    monkeypatch.setattr("bg.cli._show_notices", lambda: None)

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["gammon", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ended(ended.value.code or 0, *capsys.readouterr())

    return run
