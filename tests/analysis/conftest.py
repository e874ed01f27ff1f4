import pytest

from bg.players.names import load_network


@pytest.fixture(scope="session")
def model():
    return load_network("net").model
