from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def gammon_home(tmp_path, monkeypatch):
    """No test touches the user's own saved games."""
    monkeypatch.setenv("GAMMON_HOME", str(tmp_path / "gammon-home"))
    return tmp_path / "gammon-home"


@pytest.fixture(scope="session")
def shared_data():
    """Outside answers to check against. They are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return folder
