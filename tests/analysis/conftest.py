import pytest

from bg.players.names import load_network
from tests.helpers import frozen_model


@pytest.fixture(scope="session")
def model():
    return frozen_model()


@pytest.fixture(scope="session")
def judge():
    return load_network("net@1")
