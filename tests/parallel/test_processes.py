import contextlib
import os
import signal
import subprocess
import sys
import time

import pytest

from bg.errors import GammonError, InputError
from bg.parallel.processes import ProcessWorkers

# With no main guard. Each job says that it has started, and what became of it.
SCRIPT = """
import os, time
from bg.parallel.processes import ProcessWorkers
from bg.parallel.signals import stopping_on_signals, uninterrupted

def job(seconds):
    try:
        os.write(2, b"started\\n")
        while True:
            time.sleep(0.01)
    except KeyboardInterrupt:
        with uninterrupted():
            time.sleep(seconds)  # so that one is still saving when the other has ended
            os.write(2, b"saved\\n")
        raise

try:
    with stopping_on_signals(), ProcessWorkers(2) as workers:
        list(workers.map(job, [(0,), (0.2,)]))
except KeyboardInterrupt:
    os.write(2, b"stopped\\n")
"""


def test_results_come_in_order_and_errors_come_back(capfd, tmp_path):
    def job(number):  # a local function goes whole, as one from a script would
        if number == 9:
            raise InputError("not nine")
        print("chatter")
        (tmp_path / str(number)).touch()
        while not (tmp_path / "2").exists():  # so the second job ends before the first
            if number == 1:
                break
            time.sleep(0.001)
        return number, os.getpid()

    with ProcessWorkers(2) as workers:
        numbers, pids = zip(*workers.map(job, [(n,) for n in range(9)]), strict=True)
        assert numbers == tuple(range(9)) and len(set(pids) - {os.getpid()}) == 2
        with pytest.raises(InputError, match=r"^not nine$"):
            workers.submit(job, 9).result()
        with pytest.raises(GammonError, match=r"^a job called exit\(0\) in a worker process$"):
            workers.submit(sys.exit, 0).result()
        with pytest.raises(GammonError, match=r"^a worker process died: try fewer --workers$"):
            workers.submit(os._exit, 3).result()
    out, err = capfd.readouterr()
    assert not out and set(err.replace("chatter", "")) == {"\n"}


def test_the_working_folder_is_searched_for_the_users_modules_alone(tmp_path, monkeypatch, capfd):
    (tmp_path / "random.py").write_text("raise SystemExit('not this one')", encoding="utf-8")
    (tmp_path / "my_numbers.py").write_text("SEVEN = 7", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path, ""])  # as in a notebook that has changed folder
    with ProcessWorkers(1) as workers:
        assert workers.submit(lambda: __import__("my_numbers").SEVEN).result() == 7
    assert capfd.readouterr().err == ""


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("send", "name"), [("killpg", "SIGINT"), ("kill", "SIGTERM"), ("kill", "SIGKILL")]
)
def test_however_the_caller_ends_its_jobs_save_and_no_process_is_left(tmp_path, send, name):
    (tmp_path / "script.py").write_text(SCRIPT, encoding="utf-8")
    command = [sys.executable, tmp_path / "script.py"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as caller:
        try:
            assert [caller.stderr.readline() for _ in range(2)] == [b"started\n"] * 2
            getattr(os, send)(caller.pid, getattr(signal, name))
            said = caller.communicate(timeout=20)[1]  # the pipe closes with the last process
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(caller.pid, signal.SIGKILL)
            raise
    assert said.startswith(b"saved\nsaved\n")
    assert name == "SIGKILL" or said == b"saved\nsaved\nstopped\n"
