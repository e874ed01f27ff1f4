import gc
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from bg.cli import main
from bg.evaluation.cube.model import shipped_cube
from tests import frozen
from tests.helpers import SHIPPED_CUBE

sys.modules["bg.models"] = frozen
gc.set_threshold(100_000)  # numba and torch leave much for each collection to go through

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def gammon_home(tmp_path, monkeypatch):
    """No test touches the user's own saved games."""
    monkeypatch.setenv("GAMMON_HOME", str(tmp_path / "gammon-home"))
    return tmp_path / "gammon-home"


@pytest.fixture
def same_cube_as_children(monkeypatch):
    """A program that a test starts has the shipped cube model, and not the frozen one."""
    monkeypatch.setattr("bg.evaluation.cube.model.shipped_cube_path", lambda: SHIPPED_CUBE)
    shipped_cube.cache_clear()
    yield
    shipped_cube.cache_clear()


@pytest.fixture(scope="session")
def shared_data():
    """Outside answers to check against. They are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return folder


@pytest.fixture
def saved(tmp_path):
    """Writes bytes or text to a file, and gives its path."""

    def saved(data, name="match"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return tmp_path / name

    return saved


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
