"""No output replaces a file of another kind, or one that the user did not name."""

import io
import os
import threading

import numpy as np
import pytest

import bg
from bg import outputs
from bg.arena.saver import Saver
from bg.errors import InputError
from bg.evaluation.cube.model import shipped_cube_path
from bg.formats.match_files import read_games
from bg.nn.model import shipped_model_path

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs pipes and links")
MATCH = ("match", "easy", "random", "--seed", 1)
COMMANDS = {
    "a.txt": (*MATCH, "--games", 2, "--save"),
    "cube.mat": (*MATCH, "--games", 2, "--cube", "--save"),
    "to.mat": (*MATCH, "--games", 1, "--to", 2, "--save"),
    "a.npz": ("dataset", "random", "--games", 2, "--out"),
    "a.onnx": ("export", "net", "--no-bearoff"),
    **{
        f"a{suffix}": ("tournament", "easy", "random", "--games", 2, "--plot")
        for suffix in outputs.PLOT.suffixes
    },
}


def foreign_files():
    arrays = io.BytesIO()
    np.savez(arrays, boards=np.zeros(3))
    return [
        shipped_model_path().read_bytes(),
        arrays.getvalue(),
        b"Notes on my\n 7 point match\n\n Game 1\nI should have doubled.\n",
        b"MATLAB 5.0 MAT-file",
        b"\x89PNG\r\n\x1a\n" + bytes(100),
        b"%PDF-1.5\nA thesis, with figures by Matplotlib v3",
        b'<?xml version="1.0"?><svg/>',
        b"\x08\x08\x12\x07pytorch",
    ]


@pytest.mark.parametrize("name", [*COMMANDS, "cube.safetensors"])
def test_another_kind_of_file_is_refused_before_the_work(gammon, tmp_path, monkeypatch, name):
    monkeypatch.setattr("bg.parallel.workers.Workers.submit", None)
    path = tmp_path / name
    for data in foreign_files():
        path.write_bytes(data)
        status, out, err = gammon(*COMMANDS.get(name, ["learn-cube"]), path)
        assert status == 1 and not out
        assert f"{name} exists and is not " in err and err.count("\n") == 1
        assert path.read_bytes() == data and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", COMMANDS)
def test_an_empty_file_and_then_one_of_the_same_kind_are_replaced(gammon, tmp_path, name):
    if name.endswith(".onnx"):
        pytest.importorskip("onnx")
    path = tmp_path / name
    path.touch()
    for _ in range(2):
        os.utime(path, (0, 0))
        assert gammon(*COMMANDS[name], path).status == 0
        assert path.stat().st_mtime > 0


def test_a_cube_file_is_known(tmp_path):
    path = tmp_path / "cube.safetensors"
    path.write_bytes(shipped_cube_path().read_bytes())
    assert outputs.checked_output(path, outputs.CUBE) == path


def test_a_data_set_is_known_at_any_length(tmp_path):
    path = tmp_path / "a.npz"
    for games in (1, 8, 40):
        bg.rl.write_dataset("random", games, path, seed=1)
        assert outputs.checked_output(path, outputs.DATASET) == path


def test_numbered_files_replace_nothing(gammon, tmp_path):
    command = (*MATCH, "--to", 1, "--save", tmp_path / "games.mat", "--games")
    third = tmp_path / "games-match-3.mat"
    assert gammon(*MATCH, "--games", 1, "--save", third).status == 0
    old = third.read_bytes()
    status, out, err = gammon(*command, 3)
    assert status == 1 and not out and "games-match-3.mat exists" in err
    assert list(tmp_path.iterdir()) == [third]
    assert gammon(*command, 2).status == 0
    assert third.read_bytes() == old


def test_nor_do_they_replace_a_file_that_appears_meanwhile(tmp_path):
    second = tmp_path / "games-match-2.mat"
    faults = []
    with Saver(tmp_path / "games.mat", 2, faults.append) as saver:
        second.write_bytes(b"mine")
        bg.play_match("easy", "random", 2, seed=1, to=1, on_game=saver.save)
    assert second.read_bytes() == b"mine" and len(read_games(tmp_path / "games.mat")) == 1
    assert "games-match-2.mat: File exists" in str(*faults)


@posix_only
def test_a_pipe_gets_every_match(gammon, tmp_path):
    pipe = tmp_path / "pipe"
    texts = []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: texts.append(pipe.read_bytes()), daemon=True)
    reader.start()
    assert gammon(*MATCH, "--to", 1, "--games", 3, "--save", pipe).status == 0
    reader.join()
    assert texts[0].count(b"1 point match") == 3 and list(tmp_path.iterdir()) == [pipe]


@posix_only
def test_a_link_is_judged_by_what_it_leads_to(tmp_path):
    (tmp_path / "notes").write_bytes(b"mine")
    (tmp_path / "a.npz").symlink_to("notes")
    with pytest.raises(InputError, match="not a Gammon data set"):
        bg.rl.write_dataset("random", 1, tmp_path / "a.npz")
