"""What a run shows of itself: its matches, its bar and TensorBoard."""

import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata

import bg
from bg.parallel.workers import Workers
from bg.train import Run, resume, train
from bg.train.run import matches
from bg.train.run.checkpoint import Progress
from bg.train.run.config_file import load_config
from bg.train.run.matches import Checks, closing_matches
from bg.train.run.monitor import Pace
from tests.train.run.tiny import QUIET, TINY, assert_same, in_round, press_ctrl_c


def steps(board, tag):
    return [event.step for event in board.Reload().Tensors(tag)]


def tensorboard_on(run):
    """TensorBoard's own reader, keeping every point."""
    return EventAccumulator(str(run.folder), size_guidance={"tensors": 0})


def test_checks_log_a_match_adjusted_for_luck_under_keys_of_its_own(tmp_path, unbroken, capsys):
    run = train(TINY, tmp_path / "run", settings={"rival_share": 1e-9}, workers=1)
    checks = [row for row in run.metrics() if "points_per_game" in row]
    assert [row["points_per_game"] for row in checks] == [
        row["points_per_game"] for row in unbroken.metrics() if "points_per_game" in row
    ]
    assert ["rival" in row for row in checks] == [True, False, False, True]
    last = checks[-1]
    again = bg.play_match(run, "net", last["rival_games"], TINY.seed + 128, workers=1, luck=True)
    assert (last["rival_points"], *last["rival_ci95"]) == (again.points_per_game, *again.ci95)
    low, high = again.ci95
    assert -3 <= low < high <= 3
    assert (
        f"{again.points_per_game:+.2f} [{low:+.2f}, {high:+.2f}] v net" in capsys.readouterr().err
    )
    assert steps(tensorboard_on(run), "strength/rival_points_low") == [32, 128]


@pytest.mark.parametrize(
    ("points", "seconds", "stage_games", "games"),
    [
        (-0.1, 20, 8, 0),
        (-2.0, 20, 8, 30),  # a wide gap shows in few games
        (-0.1, 60, 8, 110),
        (-0.1, 60, 56, 0),  # too near the end
        (-0.1, 60, 64, 110),
        (-0.1, 1, 64, 10),
        (0.0, 10**6, 8, 10_000),
    ],
)
def test_the_rivals_matches_keep_to_their_share_of_the_time(points, seconds, stage_games, games):
    checks = Checks(load_config(TINY, {"rival_share": 0.02}), Workers(1))
    progress = Progress(stage=1, stage_games=stage_games, seconds=seconds)
    earlier = [{"rival_games": 10, "rival_seconds": 0.1, "rival_points": points}]
    assert checks._rival_games(progress, earlier) == pytest.approx(games, abs=2)
    checks.close()


def test_no_games_means_no_matches(tmp_path):
    settings = {"monitor.games": 0, "rival_share": 0.5}
    run = train(TINY, tmp_path / "run", games=2, settings=settings, **QUIET)
    assert not any({"opponent", "rival"} & set(row) for row in run.metrics())


def test_ctrl_c_cuts_a_checks_match_short_and_resuming_plays_it(tmp_path, unbroken):
    with pytest.raises(KeyboardInterrupt), in_round(2, press_ctrl_c):
        train(TINY, tmp_path / "run", **QUIET)
    assert len(Run(tmp_path / "run").metrics()) == 1
    assert_same(resume(tmp_path / "run", **QUIET), unbroken)


def test_the_closing_yardsticks_stop_on_time(monkeypatch):
    monkeypatch.setattr(matches, "YARDSTICK_SECONDS", 0)
    monkeypatch.setattr(matches, "find_gnubg", lambda: None)
    config = load_config(TINY, {"final_games": 400, "final_opponent": "random"})
    asked_for, yardstick = closing_matches(bg.load_player("easy"), config, 1)
    assert asked_for.games == 400 > yardstick.games > 0


def test_the_time_left_waits_until_it_means_something():
    pace = Pace()
    assert pace.seconds_left(Progress(seconds=30), 0.01) is None  # it was compiling
    assert pace.seconds_left(Progress(seconds=35), 0.06) is None
    assert pace.seconds_left(Progress(seconds=49), 0.2) == pytest.approx(80)
    assert pace.seconds_left(Progress(stage=1, seconds=60), 0.3) == pytest.approx(70)
    assert pace.seconds_left(Progress(stage=1, seconds=80), 0.4) == pytest.approx(120)


def test_an_open_tensorboard_follows_a_run_through_resumes(half_done, unbroken):
    board = tensorboard_on(half_done)
    assert steps(board, "learning/loss")[-1] == 96
    half_done.checkpoint_path.unlink()  # so that a row that it has read is written again
    resume(half_done, **QUIET)
    assert steps(board, "learning/loss") == list(range(16, 129, 16))
    resume(half_done, games=144, **QUIET)
    resume(half_done, games=160, **QUIET)
    for reader in (board, tensorboard_on(half_done)):
        assert steps(reader, "learning/loss") == list(range(16, 161, 16))


def test_tensorboard_has_groups_hyperparameters_and_cpu_time(unbroken):
    board = tensorboard_on(unbroken).Reload()
    groups = {tag.partition("/")[0] for tag in board.PluginTagToContent("scalars")}
    assert groups == {"unadjusted", "learning", "speed", "totals", "by_cpu_second"}
    seconds = [round(row["cpu_seconds"]) for row in unbroken.metrics()]
    assert steps(board, "by_cpu_second/loss") == seconds
    content = board.PluginTagToContent("hparams")[metadata.SESSION_START_INFO_TAG]
    settings = metadata.parse_session_start_info_plugin_data(content).hparams
    assert settings["stages.1.batch"].number_value == 128
    assert settings["network.hidden"].string_value == "16,16"
