import importlib
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from bg.compiled import fingerprint, simd
from bg.compiled.simd import blend, blend_order, load, store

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


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files of a package called `toy`, and returns the key of its module `toy.a.user`."""
    monkeypatch.syspath_prepend(tmp_path)

    def key_after(**files):
        for name, text in files.items():
            path = tmp_path / "toy" / f"{name.replace('_', '/')}.py"
            path.parent.mkdir(parents=True, exist_ok=True)
            (path.parent / "__init__.py").touch()
            path.write_text(text, encoding="utf-8")
        importlib.invalidate_caches()
        fingerprint._read.cache_clear()
        fingerprint._find.cache_clear()
        return fingerprint.fingerprint("toy.a.user")

    yield key_after
    for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
        del sys.modules[name]


@pytest.mark.parametrize(
    "spelling",
    [
        "from toy.b.near import BAR",
        "from toy.b import near",
        "import toy.b.near",
        "import os, toy.b.near as near",
        "from ..b.near import *",
        "from ..b import (\n    near,\n)",
        "def constant():\n    from toy.b.near import BAR",
    ],
)
def test_the_cache_key_follows_imports_however_they_are_spelled(project, spelling):
    near = "from ..far import BAR\nimport toy.a.user"
    first = project(a_user=spelling, b_near=near, far="BAR = 25", unrelated="")
    assert project(unrelated="BAR = 0") == first
    assert project(far="BAR = 26") != first


@pytest.mark.parametrize(
    "name", ["numba.__version__", "numba.config.CPU_NAME", "numba.config.CPU_FEATURES"]
)
def test_the_cache_key_names_the_compiler_and_the_cpu(name, monkeypatch):
    before = fingerprint.fingerprint("bg.evaluation.endgame.bearoff")
    monkeypatch.setattr(name, "another")
    assert fingerprint.fingerprint("bg.evaluation.endgame.bearoff") != before


@pytest.mark.parametrize("portable", [False, True])
def test_blend_is_exact_by_x86s_instruction_and_without_it(portable, monkeypatch):
    if portable:
        monkeypatch.setattr(simd, "_IS_X86", False)

    @numba.njit
    def blended(rows, factors, result):
        store(result, 0, blend(load(rows, 0, 64), load(rows, 64, 64), load(factors, 0, 2)))

    rows = np.random.default_rng(1).integers(-32_000, 32_000, (2, 64), np.int16)
    factors = np.array([31_000, -700], np.int16)
    result = np.empty(64, np.int32)
    blended(rows, factors, result)
    assert (result == (factors.astype(int) @ rows)[blend_order(64)]).all()
