"""SIGTERM acts as Ctrl-C does, and neither costs a final write."""

import contextlib
import json
import os
import signal

import numpy as np
import pytest

import bg
from bg.formats.match_files import read_games
from bg.parallel import signals
from bg.parallel.stopping import check_stop
from bg.parallel.workers import Workers

SIGNALS = (signal.SIGINT, signal.SIGTERM)
LAST_ROLLS = "IAAAiAAAAAAAAA"
ENDLESS = 10**9


@pytest.fixture(params=SIGNALS, ids=lambda number: number.name)
def send(request):
    """Sends a real signal. One that nothing catches fails the test, and spares the others."""

    def uncaught(*_):
        pytest.fail("nothing caught the signal")

    with signals.on_signals(uncaught):
        yield lambda: signal.raise_signal(request.param)
        assert [signal.getsignal(number) for number in SIGNALS] == [uncaught] * 2


@pytest.fixture
def in_play(send, monkeypatch):
    """A signal comes once the first batch of games is in."""
    whole = Workers.map

    def cut_short(*args):
        yield next(whole(*args))
        send()

    monkeypatch.setattr(Workers, "map", cut_short)


@pytest.fixture
def in_writes(send, monkeypatch):
    """A signal comes as each file is put on the disk, long after any other."""
    sync = os.fsync

    def interrupted(descriptor):
        send()
        sync(descriptor)

    monkeypatch.setattr(os, "fsync", interrupted)
    monkeypatch.setattr(signals, "_REPEAT_SECONDS", 0)


@pytest.mark.parametrize("command", ["match", "tournament"])
def test_the_result_so_far_is_printed(gammon, in_play, command):
    status, out, err = gammon(command, "easy", "random", "--games", ENDLESS, "--json")
    assert status == 130 and "result so far" in err
    assert json.loads(out)["interrupted"] and json.loads(out)["games"] > 0


def test_so_is_a_hint_whose_rollout_is_stopped(gammon, in_play):
    status, out, _ = gammon("hint", LAST_ROLLS, "--network", "net", "--rollout", 9999, "--json")
    assert status == 130 and json.loads(out)["interrupted"]


def test_a_second_signal_does_not_cost_the_saved_games(gammon, tmp_path, in_play, in_writes):
    path = tmp_path / "games.mat"
    status, out, _ = gammon("match", "easy", "random", "--games", ENDLESS, "--save", path, "--json")
    assert status == 130 and len(read_games(path)) == json.loads(out)["games"]


def test_nor_the_data_set(tmp_path, in_play, in_writes):
    with pytest.raises(KeyboardInterrupt):
        bg.rl.write_dataset("random", ENDLESS, tmp_path / "a.npz", seed=1)
    assert set(np.load(tmp_path / "a.npz")["game"]) == {0}


def test_nor_the_checkpoint(tmp_path, send, monkeypatch):
    pytest.importorskip("torch")
    from bg.train.run.checkpoint import Checkpoint
    from bg.train.run.recorder import Recorder
    from tests.train.run.tiny import QUIET, TINY

    def after_a_signal(method):
        return lambda *args: (send(), method(*args))

    monkeypatch.setattr(signals, "_REPEAT_SECONDS", 0)
    monkeypatch.setattr(Recorder, "save", after_a_signal(Recorder.save))
    with pytest.raises(KeyboardInterrupt):
        bg.train.train(TINY, tmp_path / "run", **QUIET)
    assert Checkpoint.latest(tmp_path / "run").progress.games > 0


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a.npz", "dataset random --games 3 --out"),
        ("a.mat", "match easy random --games 2 --save"),
        ("a.svg", "tournament easy random --games 2 --plot"),
        ("a.onnx", "export net --no-bearoff"),
    ],
)
def test_a_signal_waits_for_the_final_write(gammon, tmp_path, in_writes, name, command):
    if name.endswith(".onnx"):
        pytest.importorskip("onnx")
    assert gammon(*command.split(), tmp_path / name).status == 130
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_signal_that_comes_twice_interrupts_once(send, monkeypatch):
    monkeypatch.setattr(signals, "_REPEAT_SECONDS", 10**6)
    tidied = []
    with pytest.raises(KeyboardInterrupt), signals.stopping_on_signals():
        try:
            with signals.stopping_on_signals():
                send()
        finally:
            send()
            tidied.append(True)
    assert tidied


def test_a_later_one_ends_a_clean_up_that_is_stuck(send, monkeypatch):
    monkeypatch.setattr(signals, "_REPEAT_SECONDS", 0)
    with signals.stopping_on_signals():
        for _ in range(2):
            with pytest.raises(KeyboardInterrupt):
                send()


def test_code_that_swallows_the_interrupt_is_still_stopped(send):
    with pytest.raises(KeyboardInterrupt), signals.stopping_on_signals():
        with contextlib.suppress(KeyboardInterrupt):
            send()
        check_stop()
