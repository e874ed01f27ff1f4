"""Connecting to Ray without contacting any outside host.

Ray has no public way to do that, so this module, and no other, uses its private names. They are
tested on one version, which the `ray` extra pins.
"""

import contextlib
import logging
import os
import re
import signal
import socket
import threading
from collections.abc import Iterator
from typing import Any
from unittest import mock

from bg.errors import GammonError, InputError, needs_extra, quoted

with needs_extra("ray", "--ray"):
    import ray as ray
    from ray._private import node, ray_constants, services

TESTED_VERSION = "2.61"
# On a machine that has a TPU, Ray would ask the cloud's metadata server about it.
NO_TPU = {"TPU": 0}
# A worker that ends would kill its children but not theirs. So it would kill the very process
# whose task is to end gnubg, and leave gnubg running.
TASK_RUNTIME = {"env_vars": {"RAY_kill_child_processes_on_worker_exit": "false"}}
_CONNECT_SECONDS = 3
_LARGEST_MESSAGE = 8 << 20


@contextlib.contextmanager
def connected(address: str | None, cores: int) -> Iterator[bool]:
    """Ray is ready for tasks in here, and is left as it was found.

    `address` is HOST:PORT or "auto" for a cluster that is up, or None to start a private instance
    with `cores` cores. If this process uses Ray already, that is shared. The value says whether a
    private instance was started.
    """
    if ray.is_initialized():
        yield False
        return
    try:
        if address is None:
            _start(cores)
        else:
            _join(address)
        yield address is None
    finally:
        ray.shutdown()


@contextlib.contextmanager
def offline() -> Iterator[None]:
    """Ray, if started in here, contacts nobody but its own cluster.

    Without "clusters" it takes loopback for its address, where it would otherwise find one by
    aiming a socket at a public DNS server. Its API server asks the clouds' metadata addresses who
    hosts it even with the dashboard and usage statistics off, and has no switch, so it is left out.
    """
    settings = {"RAY_USAGE_STATS_ENABLED": "0", ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}
    with (
        mock.patch.dict(os.environ, settings),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        mock.patch.object(node.Node, "start_api_server", lambda *_, **__: None),
    ):
        yield


def _start(cores: int) -> None:
    _init(
        "local",
        num_cpus=cores,
        num_gpus=0,
        resources=dict(NO_TPU),
        include_dashboard=False,
        # Weights and games are used once, so sending them costs half as much as storing them.
        _system_config={"max_direct_call_object_size": _LARGEST_MESSAGE},
    )


def _join(address: str) -> None:
    """Check first what Ray would go on trying for minutes."""
    if address == "auto":
        try:
            with offline():
                address = services.canonicalize_bootstrap_address(address)
        except (ConnectionError, ValueError) as error:
            raise InputError("no Ray cluster is running on this machine") from error
    parts = re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", address)
    if not parts or not 0 < int(parts[2]) < 2**16:
        raise InputError(f"a Ray address is HOST:PORT or auto, not {quoted(address)}")
    host = parts[1]
    port = int(parts[2])

    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot reach a Ray cluster at {address}: {cause}") from error

    services.find_gcs_addresses.cache_clear()
    heads = services.find_gcs_addresses()  # of the nodes on this machine
    if not any(head.endswith(f":{port}") for head in heads):
        advice = f"try {min(heads)}" if heads else f"run `ray start --address {address}` first"
        raise InputError(f"this machine is not a node of a Ray cluster at {address}: {advice}")

    with mock.patch.object(ray_constants, "NUM_REDIS_GET_RETRIES", 1):
        _init(address)


def _init(address: str, **options: Any) -> None:
    if not ray.__version__.startswith(f"{TESTED_VERSION}."):
        raise GammonError(
            f"--ray needs Ray {TESTED_VERSION}, not {ray.__version__}:"
            f' python -m pip install "ray=={TESTED_VERSION}.*"'
        )
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        with offline():
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except Exception as error:
        raise GammonError(f"cannot use Ray at {address}: {gist(error)}") from error
    finally:  # Ray takes SIGTERM for itself, but we need it to save the work so far
        if on_sigterm is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)


def cluster_cores() -> int:
    cores = int(ray.cluster_resources().get("CPU", 0))
    if cores < 1:
        raise InputError("the Ray cluster has no cores now: give --workers to wait for some")
    return cores


def gist(error: Exception) -> str:
    """The first line of one of Ray's long messages."""
    lines = str(error).strip().splitlines()
    return lines[0][:300] if lines else type(error).__name__
