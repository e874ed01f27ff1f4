import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from bg.compiled import jit, vectors
from bg.compiled.vectors import blend, blend_order, load, store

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


@pytest.mark.parametrize("portable", [False, True])
def test_blend_is_exact_by_x86s_instruction_and_without_it(portable, monkeypatch):
    if portable:
        monkeypatch.setattr(vectors, "_IS_X86", False)

    @numba.njit
    def blended(rows, factors, result):
        store(result, 0, blend(load(rows, 0, 64), load(rows, 64, 64), load(factors, 0, 2)))

    rows = np.random.default_rng(1).integers(-32_000, 32_000, (2, 64), np.int16)
    factors, result = np.array([31_000, -700], np.int16), np.empty(64, np.int32)
    blended(rows, factors, result)
    assert (result == (factors.astype(int) @ rows)[blend_order(64)]).all()
