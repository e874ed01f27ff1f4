"""The wheel, built from the sdist, works away from the checkout."""

import os
import site
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True, cwd=folder)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_has_one_top_level_package_and_every_source_file(installed):
    assert [path.name for path in installed.iterdir() if path.suffix != ".dist-info"] == ["bg"]
    for folder in ("bg", "train", "configs", "models"):
        for path in (ROOT / folder).rglob("*.*"):
            if "__pycache__" not in path.parts:
                assert (
                    installed / "bg" / path.relative_to(ROOT / "bg" if folder == "bg" else ROOT)
                ).exists()
    assert "gammon = bg.cli:main" in next(installed.glob("*/entry_points.txt")).read_text("utf-8")


def test_it_trains_matches_and_plays_beside_a_users_own_train_py(installed, tmp_path):
    (tmp_path / "train.py").write_text("raise SystemExit('the wrong train')", encoding="utf-8")
    before = sorted(installed.rglob("*"))
    environment = os.environ | {
        # With -S below, the checkout's editable install cannot fill a gap in the wheel.
        "PYTHONPATH": os.pathsep.join([str(installed), *site.getsitepackages()]),
        "NUMBA_CACHE_DIR": str(installed.parent / "kernels"),
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
    }

    def gammon(*args, typed=b""):
        command = [sys.executable, "-S", "-m", "bg", *args]
        done = subprocess.run(
            command, input=typed, capture_output=True, cwd=tmp_path, env=environment
        )
        assert done.returncode == 0, done.stderr
        return (done.stdout + done.stderr).decode("ascii")

    assert "Compiling" in gammon(
        "train", "--games", "32", "--set", "final_games=2", "--set", "checks=1"
    )
    assert '"games": 4' in gammon("match", "runs/quick", "net", "--games", "4", "--json")
    assert "pips" in gammon("play", "--plain", "--seed", "1", typed=b"hint\n")
    written = set(installed.rglob("*")) - set(before)
    assert all(path.suffix == ".pyc" or path.name == "__pycache__" for path in written)
