"""Running jobs on Ray: a private instance on this machine, or a cluster that is already up."""

import contextlib
import functools
import inspect
import io
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bg.errors import GammonError, InputError
from bg.files import is_library
from bg.parallel.connection import TASK_RUNTIME, cluster_cores, connected, gist, ray
from bg.parallel.stopping import POLL_SECONDS, Stopped, check_stop
from bg.parallel.workers import MAX_WORKERS, Job, Resident, Value, Workers, even_pieces

RETRIES = 5  # for a job whose worker or node died


class RayWorkers(Workers):
    """At most `count` jobs at a time, each a Ray task. Ray runs a lost task again."""

    _caller_helps = False  # a thread sees each job through, and leaves the caller free

    def __init__(self, count: int | None = None, address: str | None = None) -> None:
        """With no address, start a private instance. If Ray is already in use here, share that."""
        super().__init__(count)
        self._lock = threading.Lock()
        with contextlib.ExitStack() as stack:
            private = stack.enter_context(connected(address, self.count))
            if count is None:
                self.count = min(cluster_cores(), MAX_WORKERS)
            self._connection = stack.pop_all()
        self._task = ray.remote(num_cpus=1, max_retries=RETRIES, runtime_env=TASK_RUNTIME)(_run)
        # A private instance has only `count` cores, so there the next jobs can wait inside Ray.
        self._most_threads = 2 * self.count if private else self.count

    def submit(self, function: Callable[..., Value], *args: Any) -> Job[Value]:
        # As plain bytes: Ray's own way would hand the kernels arrays that are read-only.
        try:
            job = _JobPickler.dumps((function, args))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(f"cannot send this work to Ray: {error}") from error
        return super().submit(self._see_through, job)

    def pieces(self, work: range, least: int, most: int) -> Iterator[range]:
        """One for each worker, since every job carries its own copy of the network."""
        return iter(even_pieces(work, self.count, least, most))

    def close(self, patience: float | None = None) -> None:
        """Drop all unfinished jobs, and leave Ray as it was found."""
        with self._connection:
            super().close(patience)

    def _see_through(self, job: bytes) -> Any:
        task = self._task.remote(job)
        while True:
            try:
                check_stop()
                result, cpu_seconds = ray.get(task, timeout=POLL_SECONDS)
            except Stopped:
                ray.cancel(task)
                raise
            except ray.exceptions.RayTaskError as error:
                raise error.cause from error
            except ray.exceptions.GetTimeoutError:
                continue
            except ray.exceptions.RayError as error:
                raise GammonError(f"Ray could not finish a job: {gist(error)}") from error
            with self._lock:
                self.remote_cpu_seconds += cpu_seconds
            return pickle.loads(result)


@contextlib.contextmanager
def sending_source_of(parts: Iterable[object]) -> Iterator[None]:
    """A user's code travels with the jobs sent in here, as it may be on this machine alone."""
    modules = {sys.modules.get(getattr(part, "__module__", "")) for part in parts}
    with contextlib.ExitStack() as stack:
        for module in filter(None, modules):
            is_ours = module.__name__.partition(".")[0] == "bg"
            if not is_ours and not is_library(getattr(module, "__file__", None) or ""):
                ray.cloudpickle.register_pickle_by_value(module)
                stack.callback(ray.cloudpickle.unregister_pickle_by_value, module)
        yield


class _Pickler(ray.cloudpickle.CloudPickler):  # type: ignore[misc]
    """cloudpickle can also send a class that was defined in a script or a notebook."""

    @classmethod
    def dumps(cls, value: object) -> bytes:
        file = io.BytesIO()
        cls(file).dump(value)
        return file.getvalue()

    def reducer_override(self, value: object) -> Any:
        # A class method goes by name. cloudpickle would copy its code and all the globals it uses.
        if inspect.ismethod(value) and inspect.isclass(value.__self__):
            return getattr, (value.__self__, value.__name__)
        return super().reducer_override(value)


class _JobPickler(_Pickler):
    """Packs each resident on its own, so that a worker can tell one that it has seen before."""

    def persistent_id(self, value: object) -> bytes | None:
        return _Pickler.dumps(value) if isinstance(value, Resident) else None


class _JobUnpickler(pickle.Unpickler):
    def persistent_load(self, packed: bytes) -> Any:
        return _resident(packed)


_resident = functools.lru_cache(maxsize=16)(pickle.loads)


def _run(job: bytes) -> tuple[bytes, float]:
    started = time.process_time()
    function, args = _JobUnpickler(io.BytesIO(job)).load()
    return _Pickler.dumps(function(*args)), time.process_time() - started
