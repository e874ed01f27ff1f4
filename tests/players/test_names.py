import shutil
from pathlib import Path

import pytest

from bg import GammonError, load_player
from bg.nn.model import shipped_model_path
from bg.players.names import load_network
from bg.players.network import NetworkPlayer


@pytest.fixture
def run_folder(tmp_path, monkeypatch):
    """Makes a run folder of any name in the current folder."""
    monkeypatch.chdir(tmp_path)

    def make(name):
        Path(name).mkdir()
        shutil.copy(shipped_model_path(), Path(name, "model.safetensors"))

    return make


@pytest.mark.parametrize(
    ("name", "plies"),
    [
        ("normal", 0),
        ("expert", 1),
        ("normal@2", 2),
        ("expert@0", 0),
        ("net", 0),
        ("net@3", 3),
        (" NET@1\n", 1),
    ],
)
def test_look_ahead(name, plies):
    assert load_player(name).plies == plies


def test_a_player_is_its_own_name():
    player = load_player("easy")
    assert load_player(player) is player


def test_files_and_folders(run_folder, tmp_path, monkeypatch):
    run_folder("my run")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    for name in ("my run", "my run/", Path("my run"), "my run/model.safetensors", "~/my run"):
        assert isinstance(load_player(name), NetworkPlayer)
    assert load_player(f"{tmp_path / 'my run'}@2").plies == 2


@pytest.mark.parametrize("name", ["run@1", "me@home", "easy@home", "run.py", "\u674e"])
def test_a_folder_with_an_awkward_name(run_folder, name):
    run_folder(name)
    assert load_player(f"./{name}").plies == 0
    assert load_player(f"./{name}@2").plies == 2


def test_a_built_in_name_wins_over_a_folder_unless_that_is_given_as_a_path(run_folder):
    run_folder("expert")
    assert not isinstance(load_player("expert"), NetworkPlayer)
    assert isinstance(load_player("./expert"), NetworkPlayer)
    assert isinstance(load_player(Path("./expert")), NetworkPlayer)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("exprt", "unknown player 'exprt': did you mean expert?"),
        ("gnu@1", "unknown player 'gnu': did you mean gnubg?"),
        ("zzz", "choose random, greedy, pubeval, easy, normal, expert, net, gnubg, a model file"),
        ("", "unknown player ''"),
        ("@1", "unknown player '@1'"),
        ("x" * 10_000, "unknown player 'xxx"),
        ("a\0b\nc", "unknown player"),
        ("net@4", "runs from 0 to 3"),
        ("net@", "runs from 0 to 3"),
        ("net@-1", "runs from 0 to 3"),
        ("gnubg@two", "runs from 0 to 3"),
        ("random@1", "cannot look ahead"),
        ("greedy@0", "cannot look ahead"),
        ("easy@2", "cannot look ahead"),
        ("pubeval@1", "cannot look ahead"),
        ("bot.py", "needs the name of a class"),
        ("bot.py:", "needs the name of a class"),
        ("runs/none@1", "no model file or run folder at 'runs/none'"),
        ("~nobody-at-all/run", "no model file or run folder"),
        (r"C:\runs\none", "no model file or run folder"),
        ("C:/runs/none", "no model file or run folder"),
        (r"C:\bots\none.py:Bot", "cannot read"),
        (None, "a player is a name"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_name_gets_one_short_line(name, message):
    with pytest.raises(GammonError) as refusal:
        load_player(name)
    assert message in str(refusal.value)
    assert len(str(refusal.value)) < 300
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("name", ["expert", "gnubg@1", "ubgi:gammon engine"])
def test_a_network_is_wanted(name):
    with pytest.raises(GammonError, match="is not a network"):
        load_network(name)
