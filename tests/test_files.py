import errno
import os
import stat
import sys
import threading
import tracemalloc
from pathlib import Path

import pytest

from bg import files
from bg.errors import InputError
from bg.files import decode, read_bytes, replacing, write_atomically

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")


@pytest.mark.parametrize(
    "name", ["Zoë", "李", "Zoë 🎲", "Иван", "Ãé", "a\xa0b", "ÀÉÎÕÜ", "\x1b[2J"]
)
@pytest.mark.parametrize("text", ["# {}\nseed = 1\n", '{{"version":1,"profile":"{}"}}'])
def test_short_utf8_is_never_taken_for_another_encoding(text, name):
    assert decode(text.format(name).encode()) == text.format(name)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_encodings(encoding):
    text = "# Zoë paid €5\nseed = 1\n"
    assert decode(text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_damaged_byte_loses_only_itself():
    assert decode(b"seed = 1\n\x81\nrate = 2\n") == "seed = 1\n\ufffd\nrate = 2\n"
    assert decode(b"") == ""


def test_a_read_takes_the_memory_of_the_file_and_not_of_the_limit(tmp_path):
    (tmp_path / "file").write_bytes(bytes(1_000_000))
    tracemalloc.start()
    try:
        assert len(read_bytes(tmp_path / "file", 1_500_000_000)) == 1_000_000
        assert tracemalloc.get_traced_memory()[1] < 1_500_000
    finally:
        tracemalloc.stop()


@posix_only
@pytest.mark.parametrize("size", [200_000, 200_001])
def test_the_limit_holds_for_a_pipe(tmp_path, size):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[bytes(size)]).start()
    if size > 200_000:
        with pytest.raises(InputError, match=r"limit of 0\.2 MB"):
            read_bytes(pipe, 200_000)
    else:
        assert read_bytes(pipe, 200_000) == bytes(size)


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_disk_that_cannot_sync_is_written_but_a_failing_one_is_reported(tmp_path, monkeypatch):
    path = tmp_path / ("long" * 62)
    monkeypatch.setattr(os, "fsync", failing(errno.EINVAL))
    write_atomically(path, b"old")
    monkeypatch.setattr(os, "fsync", failing(errno.EIO))
    with pytest.raises(OSError, match="longlong"):
        write_atomically(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_on_windows_a_write_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch):
    replace = Path.replace
    pauses = []
    monkeypatch.setattr(files.sys, "platform", "win32")
    monkeypatch.setattr(files.time, "sleep", pauses.append)
    refuse = failing(errno.EACCES)
    monkeypatch.setattr(Path, "replace", lambda *a: replace(*a) if len(pauses) == 3 else refuse())
    write_atomically(tmp_path / "file", b"old")
    pauses.append(0)  # from here on it is always open
    with pytest.raises(PermissionError, match="file"):
        write_atomically(tmp_path / "file", b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


@posix_only
def test_replacing_follows_a_link_keeps_the_mode_and_loses_nothing_on_an_error(tmp_path):
    target = tmp_path / "target"
    link = tmp_path / "link"
    target.write_bytes(b"old")
    target.chmod(0o640)
    link.symlink_to(target)
    with pytest.raises(KeyError), replacing(link) as file:
        file.write(b"half")
        raise KeyError
    assert target.read_bytes() == b"old"
    with replacing(link) as file:
        file.write(b"new")
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"new", 0o640)
    assert link.is_symlink() and len(list(tmp_path.iterdir())) == 2


@posix_only
def test_replacing_writes_straight_to_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with replacing(pipe) as file:
        file.write(b"new")
    assert (os.read(reader, 9), pipe.is_fifo()) == (b"new", True)
    os.close(reader)
