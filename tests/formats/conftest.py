import pytest

from bg.formats.match_files import read_games


@pytest.fixture
def read(saved):
    return lambda *file: read_games(saved(*file))
