"""The learning curve: when a run measures its PR, and that doing so changes nothing."""

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import bg
from bg.analysis.benchmark.decision_set import shipped_set
from bg.analysis.benchmark.scoring import score
from bg.nn.model import Model
from bg.train import resume, train
from bg.train.run.checkpoint import Progress
from bg.train.run.config import Config
from bg.train.run.config_file import load_config
from bg.train.run.curve import is_pr_due
from tests.train.run.tiny import QUIET, TINY, history


def test_a_dense_curve_is_logged_and_shown_and_changes_no_weight(tmp_path, unbroken, capsys):
    run = train(TINY, tmp_path / "run", settings={"pr_share": 1, "checks": 1}, workers=2)
    np.testing.assert_equal(Model.load(run.folder).tensors, Model.load(unbroken.folder).tensors)
    assert [row[:4] for row in history(run)] == [row[:4] for row in history(unbroken)]
    assert not any("pr" in row for row in unbroken.metrics())

    first, last = [row for row in run.metrics() if "pr" in row]
    assert (first["games"], last["games"]) == (64, 128)
    again = score(bg.load_network(run), shipped_set())
    assert (last["pr"], *last["pr_ci95"]) == (again.pr, *again.pr_ci95)
    assert f"games/s, PR {again.pr:.1f} [" in capsys.readouterr().err

    board = EventAccumulator(str(run.folder)).Reload()
    assert [point.step for point in board.Scalars("strength/pr")] == [64, 128]
    point = board.Scalars("by_cpu_second/pr")[-1]
    assert (point.step, point.value) == (round(last["cpu_seconds"]), pytest.approx(again.pr))


def test_a_run_from_before_there_was_a_curve_ends_with_a_pr(half_done):
    for path in (half_done.config_path, half_done.provenance_path):
        lines = path.read_text("utf-8").splitlines(keepends=True)
        path.write_text("".join(line for line in lines if "pr_share" not in line), "utf-8")
    assert resume(half_done, **QUIET).metrics()[-1]["pr"] > 10


def measured(seconds, cost, **settings):
    """The rows that get a PR, of 100 in a run of this length, if each PR takes `cost` seconds."""
    games = int(600 * seconds / cost)  # so that the first guess of that cost is right
    config = load_config(Config(), {"games": games, **settings})
    rows = []
    for number in range(1, 101):
        so_far = seconds * number / 100
        progress = Progress(stage_games=games * number // 100, stage_seconds=so_far, seconds=so_far)
        if is_pr_due(config, progress, rows, is_check=number % 25 == 0):
            rows.append({"number": number, "pr_seconds": cost})
    return [row["number"] for row in rows]


@pytest.mark.parametrize(("seconds", "cost"), [(80, 0.5), (220, 0.5), (1100, 2.5), (2000, 0.5)])
def test_the_points_are_evenly_spread_and_as_many_as_the_share_allows(seconds, cost):
    numbers = measured(seconds, cost)
    allowed = Config().monitor.pr_share * seconds / cost
    assert allowed - 1 <= len(numbers) <= allowed < 0.02 * seconds / cost
    assert numbers[-1] == 100
    assert np.diff([0, *numbers]).max() <= 2.5 * 100 / allowed


@pytest.mark.parametrize(
    ("seconds", "settings", "numbers"),
    [
        (1, {}, [100]),
        (1, {"monitor.games": 0}, []),
        (50, {"monitor.games": 0}, [100]),
        (1, {"monitor.games": 0, "pr_share": 1}, [25, 50, 75, 100]),
        (1000, {"pr_share": 0}, []),
    ],
)
def test_a_short_run_measures_only_its_end_unless_told_otherwise(seconds, settings, numbers):
    assert measured(seconds, 0.5, **settings) == numbers
