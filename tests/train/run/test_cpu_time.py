"""A budget in CPU time. The runs here have a made-up clock, so that nothing is timed."""

import threading

import numba
import pytest

from bg.errors import InputError
from bg.parallel.workers import Workers
from bg.train import Run, resume, train
from bg.train.run import cpu_time, matches
from bg.train.run.config_file import load_config
from bg.train.run.cpu_time import training_cpu_seconds
from tests.train.run.tiny import QUIET, TINY, contents, in_round, press_ctrl_c

UNWATCHED = load_config(TINY, {"monitor.games": 0, "kind": "sampled", "round": 512})


class Clock:
    """Stands in for the `time` module. It moves only when it is told to."""

    def __init__(self):
        self.threads = {}

    def spend(self, seconds):
        self.threads[threading.get_ident()] = self.thread_time() + seconds

    def thread_time(self):
        return self.threads.get(threading.get_ident(), 0)

    def process_time(self):
        return sum(list(self.threads.values()))


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(cpu_time, "time", Clock())
    return cpu_time.time


def a_game_takes(seconds, clock):
    def targets(games):
        clock.spend(seconds * (~games.continues).sum())
        return games.estimates

    return {"targets": targets, "settings": {"explore": 0}}


@pytest.mark.parametrize(("seconds", "workers"), [(0.5, 1), (0.5, 3), (1.25, 1)])
def test_slow_and_fast_runs_end_within_a_game_of_the_budget(tmp_path, clock, seconds, workers):
    pace = a_game_takes(seconds, clock)
    run = train(UNWATCHED, tmp_path, cpu_minutes=1.5, workers=workers, progress=False, **pace)
    last = run.metrics()[-1]
    assert last["stage"] == 1
    assert 90 - 1e-6 <= last["cpu_seconds"] <= 90 + seconds + 1e-6
    assert last["cpu_seconds"] == pytest.approx(last["games"] * seconds)


def test_a_stages_overrun_comes_out_of_the_next(tmp_path, clock):
    config = load_config(UNWATCHED, {"stages.0.cpu_minutes": 0.01, "stages.1.cpu_minutes": 0.99})
    rows = train(config, tmp_path, **a_game_takes(1, clock), **QUIET).metrics()
    assert rows[0]["cpu_seconds"] == pytest.approx(16)
    assert rows[-1]["cpu_seconds"] == pytest.approx(60, abs=1.01)


def test_the_monitors_matches_are_not_counted_on_any_thread(tmp_path, clock, monkeypatch):
    def costly(*args, workers, **terms):
        clock.spend(100)
        list(workers.map(clock.spend, [(100,)] * 50))
        return play_match(*args, workers=workers, **terms)

    play_match = matches.play_match
    monkeypatch.setattr(matches, "play_match", costly)
    config = load_config(UNWATCHED, {"monitor.games": 2})
    pace = a_game_takes(1, clock)
    run = train(config, tmp_path, cpu_minutes=1, workers=2, progress=False, **pace)
    assert clock.process_time() > 10_000
    assert run.metrics()[-1]["cpu_seconds"] == pytest.approx(run.metrics()[-1]["games"])


def test_compiling_is_not_counted_and_other_processes_are(clock):
    actors = Workers(1)
    before = training_cpu_seconds(actors)
    with numba.core.compiler_lock.global_compiler_lock:
        clock.spend(60)
    clock.spend(1)
    actors.remote_cpu_seconds = 2
    assert training_cpu_seconds(actors) - before == pytest.approx(3)


def test_a_budget_holds_through_a_stop_and_a_larger_one_is_the_new_total(tmp_path, clock):
    pace = a_game_takes(1, clock)
    again = {"targets": pace["targets"], **QUIET}
    with in_round(2, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        train(UNWATCHED, tmp_path, cpu_minutes=1.1, **pace, **QUIET)
    for length, message in (
        ({"cpu_minutes": 0.5}, "cannot shorten a run, and this one has 1.1 CPU-minutes"),
        ({"minutes": 5}, "goes by --cpu-minutes: let it finish"),
        ({"games": 500}, "let it finish"),
    ):
        with pytest.raises(InputError, match=message):
            resume(tmp_path, **length, **again)

    for total in (1.1, 1.75):
        run = resume(tmp_path, cpu_minutes=total, **again)
        assert run.metrics()[-1]["cpu_seconds"] == pytest.approx(60 * total, abs=1.01)
        before = contents(tmp_path)
        assert contents(resume(tmp_path, cpu_minutes=total, **again).folder) == before
    assert resume(tmp_path, games=120, **again).metrics()[-1]["games"] == 120


def test_a_run_of_games_is_extended_by_cpu_time_once_it_has_finished(half_done):
    with pytest.raises(InputError, match="counts games: let it finish"):
        resume(half_done, cpu_minutes=1)
    spent = resume(half_done, **QUIET).metrics()[-1]["cpu_seconds"]
    resume(half_done, cpu_minutes=(spent + 0.01) / 60, **QUIET)
    assert Run(half_done).config.stages[2].cpu_minutes == pytest.approx(0.01 / 60)
    assert half_done.metrics()[-1]["stage"] == 2


@pytest.mark.parametrize("budget", [0, -1, float("nan"), 1e7, "5"])
def test_an_absurd_budget_is_refused(tmp_path, budget):
    with pytest.raises(InputError, match="--cpu-minutes must be a number above 0"):
        train(TINY, tmp_path / "run", cpu_minutes=budget)
