import shutil

import pytest
import tomli_w

import bg
from bg.train import Run, train
from tests.train.run.tiny import QUIET, TINY, fail, in_round


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    return train(TINY, tmp_path_factory.mktemp("unbroken") / "run", **QUIET)


@pytest.fixture
def finished(unbroken, tmp_path):
    return Run(shutil.copytree(unbroken, tmp_path / "run"))


@pytest.fixture(scope="session")
def _half_done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("half-done") / "run"
    with pytest.raises(bg.GammonError, match="--resume"), in_round(7, fail):
        train(TINY, folder, **QUIET)
    return folder


@pytest.fixture
def half_done(_half_done, tmp_path):
    """A run that broke off two rounds into its second stage."""
    return Run(shutil.copytree(_half_done, tmp_path / "run"))


@pytest.fixture
def config_file(tmp_path):
    (tmp_path / "tiny.toml").write_text(tomli_w.dumps(TINY.as_table()), encoding="utf-8")
    return tmp_path / "tiny.toml"
