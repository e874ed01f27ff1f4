import os
import subprocess
import sys

from bg.compiled import jit

ROLL = "from bg.engine.dice import *; print(roll(game_keys(1, [0]), 1))"


def roll_with_cache(folder):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder)}
    command = [sys.executable, "-c", ROLL]
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout


def test_kernels_work_with_a_damaged_cache_or_none(tmp_path):
    expected = roll_with_cache(tmp_path / "cache")
    files = list((tmp_path / "cache").rglob("*.nb[ic]"))
    assert files
    for path in files:
        path.write_bytes(path.read_bytes()[:40])
    assert roll_with_cache(tmp_path / "cache") == expected
    assert roll_with_cache(files[0] / "not a folder") == expected


def test_an_edit_to_an_imported_file_changes_the_cache_key(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "_PACKAGE", tmp_path)
    (tmp_path / "engine").mkdir()
    (tmp_path / "user.py").write_text("from bg.engine.board import BAR\n", encoding="utf-8")
    keys = set()
    for value in (25, 26):
        (tmp_path / "engine" / "board.py").write_text(f"BAR = {value}\n", encoding="utf-8")
        jit.fingerprint.cache_clear()
        keys.add(jit.fingerprint(tmp_path / "user.py"))
    assert len(keys) == 2
