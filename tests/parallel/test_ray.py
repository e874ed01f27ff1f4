import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.training import loopback
from tests.helpers import ROOT


def test_ray_in_a_namespace_with_nothing_but_loopback():
    if importlib.util.find_spec("ray") is None:
        pytest.skip("Ray is not installed")
    if (prefix := loopback.prefix()) is None:
        pytest.skip("cannot make a network namespace here")
    checks = Path(__file__).with_name("ray_checks.py")
    with loopback.environment() as environment:
        inside = subprocess.run(
            [*prefix, sys.executable, "-m", "pytest", "-p", "no:cacheprovider", checks],
            cwd=ROOT,
            env=environment,
            capture_output=True,
            text=True,
            timeout=600,
        )
    assert inside.returncode == 0, inside.stdout + inside.stderr
    assert "skipped" not in inside.stdout.splitlines()[-1]
