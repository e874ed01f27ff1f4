import numpy as np
import pytest

from bg.nn.encodings import RAW
from bg.nn.model import Model
from bg.players.network import NetworkPlayer


@pytest.fixture(scope="module", autouse=True)
def one_core():
    """On matches this short, threads only cost time. The tests about workers ask for them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bg.parallel.workers.available_cores", lambda: 1)
        yield


@pytest.fixture
def long_batches(monkeypatch):
    """A match starts with short batches, for its progress bar. Their size changes no result."""
    monkeypatch.setattr("bg.arena.match._FIRST_BATCH", 128)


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
