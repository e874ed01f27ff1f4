import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import bg
from bg.errors import PlayerError
from bg.rl import write_dataset


@pytest.mark.parametrize(("rules", "payoffs"), [("standard", (1, 2, 3)), ("casual", (1, 1, 1))])
def test_every_row_is_a_legal_turn_of_its_game(gammon, tmp_path, rules, payoffs):
    arguments = ["--games", 12, "--seed", 1, "--rules", rules, "--workers", 1, "--json"]
    report = gammon("dataset", "random", "--out", tmp_path / "a.npz", *arguments).json
    data = dict(np.load(tmp_path / "a.npz"))
    assert {len(array) for array in data.values()} == {report["turns"]} and "values" not in data
    assert np.unique(data["game"]).tolist() == list(range(12))
    for game in range(12):
        rows = {name: array[data["game"] == game] for name, array in data.items()}
        before = bg.from_boards(rows["boards"])
        after = bg.from_boards(rows["afterstates"])
        assert before == [bg.Position.start(), *after[:-1]]
        assert rows["turn"].tolist() == list(range(len(before)))
        for position, dice, result in zip(before, rows["dice"], after, strict=True):
            [play] = [p for p in position.legal_plays(dice, rules) if p.after == result]
        points = payoffs[play.margin - 1]
        assert {*rows["points"][::-2]} == {points} and {*rows["points"][-2::-2]} == {-points}
        assert {*rows["outcome"][::-2]} == {play.margin - 1}
        assert {*rows["outcome"][-2::-2]} == {play.margin + 2}


@pytest.mark.parametrize("name", ["net", "net@1"])
def test_values_are_the_players_own(tmp_path, name):
    write_dataset(name, 1, tmp_path / "a.npz", seed=1)
    data = np.load(tmp_path / "a.npz")
    assert np.array_equal(data["values"], bg.load_network(name).evaluate(data["boards"]))


def test_no_game_is_there_twice_and_workers_change_nothing(tmp_path):
    for workers in (1, 3):
        write_dataset("normal", 60, tmp_path / f"{workers}.npz", seed=5, workers=workers)
    assert (tmp_path / "1.npz").read_bytes() == (tmp_path / "3.npz").read_bytes()
    data = np.load(tmp_path / "1.npz")
    assert len(np.unique(data["dice"][data["turn"] < 10].reshape(60, -1), axis=0)) == 60


def test_memory_is_flat(tmp_path, monkeypatch):
    monkeypatch.setattr("bg.rl.dataset._LARGEST_BATCH", 50)
    write_dataset("random", 1, tmp_path / "a.npz")
    tracemalloc.start()
    try:
        turns = write_dataset("random", 1000, tmp_path / "a.npz", workers=1).turns
        assert tracemalloc.get_traced_memory()[1] < turns * 104 / 2  # half of the boards alone
    finally:
        tracemalloc.stop()


def test_ctrl_c_keeps_the_finished_games(tmp_path):
    def interrupt(done):
        if done.games >= 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_dataset("random", 10**9, tmp_path / "a.npz", workers=1, on_progress=interrupt)
    data = np.load(tmp_path / "a.npz")
    assert json.loads(data.zip.comment)["games"] == data["game"][-1] + 1 == 2
    assert bg.from_boards(data["afterstates"][-1:])[0].is_over


def test_a_failure_leaves_the_old_file(gammon, tmp_path):
    class Broken(bg.Player):
        def play(self, position, dice, rules):
            return None

    path = tmp_path / "a.npz"
    write_dataset("random", 1, path)
    old = path.read_bytes()
    with pytest.raises(PlayerError):
        write_dataset(Broken(), 2, path)
    for arguments, cause in [
        (["nobody", "--out", path], "unknown player"),
        (["random", "--out", path, "--games", 0], "games must be"),
        (["random", "--out", tmp_path / "a.toml"], "must end in .npz"),
        (["random", "--out", tmp_path / "missing" / "b.npz"], "b.npz"),
    ]:
        ended = gammon("dataset", *arguments)
        assert ended.status == 1 and cause in ended.err and ended.err.count("\n") == 1
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == old


def test_format_1_is_still_what_is_written(tmp_path):
    write_dataset("random", 1, tmp_path / "a.npz", seed=1)
    new = np.load(tmp_path / "a.npz")
    old = np.load(Path(__file__).with_name("dataset-v1.npz"))
    assert json.loads(new.zip.comment)["version"] == json.loads(old.zip.comment)["version"] == 1
    for name in old:
        np.testing.assert_array_equal(new[name], old[name], strict=True)
