import numpy as np
import pytest

import bg
from bg.evaluation.cube.model import CubeModel, shipped_cube
from bg.evaluation.cube.situations import situations_of
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.evaluation.valuers import Cubeful
from bg.nn.model import shipped_model_path
from bg.train.cube.learning import learn_cube
from bg.train.cube.match_table import compute_match_table
from tests.helpers import frozen_model, played_turns


def search(cube):
    model = frozen_model()
    return Search(model.evaluator, bg.STANDARD, 0, model.pruner, Filter(3, 0.08), cube=cube)


def backup_error(cube):
    """How far a model's equities are from its own, one roll later."""
    boards = played_turns("net")[0]
    stakes = bg.Stake().repeated(len(boards))
    model = frozen_model()
    deeper = Search(model.evaluator, bg.STANDARD, 1, model.pruner, cube=cube)
    choices = cube.choices(situations_of(stakes))
    outcomes, backups = deeper.appraise(boards, Cubeful(cube, choices))
    return np.square(cube.no_double(boards, outcomes, choices) - backups).mean()


def test_a_little_self_play_improves_on_the_formula(monkeypatch):
    monkeypatch.setattr("bg.train.cube.learning.ROUNDS", 2)
    table = shipped_cube().match_table
    learned = learn_cube(frozen_model(), 60, seed=1, report=len, match_table=table)
    formula = backup_error(CubeModel(table))
    assert backup_error(learned) < formula and backup_error(shipped_cube()) < 0.7 * formula


def test_the_table_is_what_the_shipped_weights_give():
    weights = shipped_cube().weights
    table = compute_match_table(lambda table: search(CubeModel(table, weights)), 2, length=4)
    assert table[:, 1:5, 1:5] == pytest.approx(shipped_cube().match_table[:, 1:5, 1:5], abs=0.004)


def test_the_command_will_not_replace_a_network(gammon, tmp_path):
    path = tmp_path / "net.safetensors"
    path.write_bytes(shipped_model_path().read_bytes())
    done = gammon("learn-cube", path)
    assert done.status == 1 and "not a cube file" in done.err
    assert path.read_bytes() == shipped_model_path().read_bytes()
