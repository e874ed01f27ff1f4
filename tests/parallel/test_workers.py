import threading
import time

import numpy as np
import pytest

from bg.errors import GammonError, InputError
from bg.parallel import workers as workers_module
from bg.parallel.stopping import Stopped, check_stop, one_at_a_time, stopping_on
from bg.parallel.workers import Workers


def until_stopped(started):
    started.set()
    while True:
        check_stop()
        time.sleep(0.001)


@pytest.mark.parametrize("count", [1, np.int64(3), np.uint8(2)])
def test_results_come_in_order(count):
    with Workers(count) as workers:
        assert type(workers.count) is int
        assert list(workers.map(abs, ((-n,) for n in range(50)))) == list(range(50))


@pytest.mark.parametrize("count", [0, 1025, 2.0, "2", np.float32(2)])
def test_a_bad_count_is_refused(count):
    with pytest.raises(InputError, match="workers must be a whole number from 1 to 1,024"):
        Workers(count)


def test_a_thread_that_cannot_start_is_one_line(gammon, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    status, out, err = gammon("match", "easy", "random", "--workers", 4)
    assert status == 1 and not out
    assert "cannot start threads for 4 workers" in err and err.count("\n") == 1


@pytest.mark.parametrize("end", ["cancel", "close", "event"])
def test_a_job_under_way_can_be_stopped(end):
    started = threading.Event()
    event = threading.Event()
    with Workers(2) as workers:
        with stopping_on(event):
            job = workers.submit(until_stopped, started)
        started.wait()
        {"cancel": job.cancel, "close": workers.close, "event": event.set}[end]()
        with pytest.raises(Stopped):
            job.result()


def test_closed_workers_refuse_jobs():
    with Workers(1) as workers:
        pass
    with pytest.raises(GammonError, match="closed"):
        workers.submit(abs, 1)


def test_a_job_outlives_the_stopping_of_the_thread_that_ran_it():
    event = threading.Event()
    with Workers(1) as workers:
        job = workers.submit(abs, -1)
        event.set()
        with stopping_on(event), pytest.raises(Stopped):
            job.result()
        assert job.result() == 1


def test_ctrl_c_does_not_wait_for_a_job_that_never_checks(monkeypatch):
    monkeypatch.setattr(workers_module, "_PATIENCE_SECONDS", 0.01)
    started = threading.Event()
    release = threading.Event()
    with pytest.raises(KeyboardInterrupt), Workers(2) as workers:
        workers.submit(lambda: (started.set(), release.wait()))
        started.wait()
        raise KeyboardInterrupt
    release.set()


def test_exclusive_code_can_submit_exclusive_jobs():
    def inner():
        with one_at_a_time():
            return threading.get_ident()

    with Workers(3) as workers, one_at_a_time():
        assert set(workers.map(inner, [()] * 20)) == {threading.get_ident()}
