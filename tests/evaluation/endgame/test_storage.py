import numpy as np
import pytest

from bg.evaluation.endgame import storage


@pytest.fixture
def compute(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "cache_folder", lambda: tmp_path / "cache")

    def compute():
        compute.calls += 1
        return {"squares": np.arange(1000).reshape(10, 100) ** 2}

    compute.calls = 0
    compute.__module__ = storage.__name__
    return compute


def is_right(arrays):
    return list(arrays) == ["squares"] and arrays["squares"][9].tolist()[-1] == 999**2


def test_a_table_is_computed_once(compute):
    assert is_right(storage.stored(compute)) and is_right(storage.stored(compute))
    assert compute.calls == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-8],
        lambda data: bytes(16) + data[16:],
        lambda data: data[:-8] + bytes(8),
        lambda data: data.replace(b"[10,100]", b"[100,10]"),
    ],
)
def test_a_damaged_cache_is_computed_again(compute, tmp_path, damage):
    storage.stored(compute)
    (path,) = (tmp_path / "cache").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert is_right(storage.stored(compute)) and is_right(storage.stored(compute))
    assert compute.calls == 2


def test_a_cache_that_cannot_be_written_does_no_harm(compute, tmp_path):
    (tmp_path / "cache").write_text("not a folder", "utf-8")
    assert is_right(storage.stored(compute))
