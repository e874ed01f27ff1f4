import re
import subprocess

import pytest

from bg.errors import InputError
from bg.formats.mat.writer import mat_text
from bg.play import export
from bg.players.external.gnubg import find_gnubg
from tests.play.helpers import new_game, play_on


def test_an_export_never_overwrites_and_names_what_went_wrong(tmp_path):
    game = play_on(new_game()).game
    path = export.save([game], f'"{tmp_path}"')
    assert path.read_text(encoding="utf-8") == mat_text([game])
    with pytest.raises(InputError, match="exists already"):
        export.save([game], str(path))
    for name in (str(tmp_path / "missing" / "a.mat"), "a\0b", "x" * 300):
        with pytest.raises(InputError, match="cannot save as"):
            export.save([game], name)


@pytest.mark.parametrize(
    ("name", "as_page", "saved"),
    [("a.HTML", False, "a.HTML"), ("a.mat", True, "a.html"), ("a.b", True, "a.b.html")],
)
def test_a_name_or_a_choice_asks_for_a_page(tmp_path, name, as_page, saved):
    game = play_on(new_game(rules="casual")).game
    game.moves = game.moves[:4]
    path = export.save([game], str(tmp_path / name), as_page)
    assert path == tmp_path / saved
    assert path.read_text("utf-8").count('<template class="turn"') == 4
    with pytest.raises(InputError, match="exists already"):
        export.save([game], str(tmp_path / name), as_page)


@pytest.mark.skipif(not find_gnubg(), reason="GNU Backgammon is not installed")
def test_gnu_backgammon_imports_an_export(tmp_path):
    game = play_on(new_game(profile="[red]x")).game
    script = f"set jacoby off\nimport mat {export.save([game], str(tmp_path))}\nshow score\n"
    command = [find_gnubg(), "-t", "-q", "-r", "-l", "C", "-s", tmp_path]
    done = subprocess.run(command, input=script, capture_output=True, text=True, timeout=60)
    said = done.stdout + done.stderr
    assert f"[red]x {game.points}, random 0" in said
    assert not re.search("warning|illegal|invalid|unrecognized", said, re.I)
