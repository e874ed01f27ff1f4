"""A Linux network namespace with nothing but loopback. Ray is tested and timed only inside one."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

_MARK = "GAMMON_LOOPBACK_ONLY"
# With its own process IDs too, so that nothing started inside can outlive the command.
_UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_LOOPBACK_UP = ["sh", "-c", 'ip link set lo up && "$@"', "sh"]


def prefix() -> list[str] | None:
    """The words that run a command in such a namespace, or None if one cannot be made here."""
    if shutil.which("unshare") and shutil.which("ip"):
        for user in ([], ["--map-root-user"]):
            words = [*_UNSHARE, *user, *_LOOPBACK_UP]
            if subprocess.run([*words, "true"], capture_output=True).returncode == 0:
                return words
    return None


@contextlib.contextmanager
def environment() -> Iterator[dict[str, str]]:
    """For the command inside. Ray's files and its token are made for this one run."""
    with tempfile.TemporaryDirectory() as folder:  # a short path, as Ray's sockets need
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
        own = {"RAY_TMPDIR": folder, "RAY_AUTH_TOKEN": secrets.token_hex(32), _MARK: "1"}
        yield inherited | own


def is_inside() -> bool:
    if _MARK not in os.environ:
        return False
    links = subprocess.run(["ip", "-json", "link", "show", "up"], capture_output=True, check=True)
    return [link["ifname"] for link in json.loads(links.stdout) if link] == ["lo"]


def attempts_to_leave() -> int:
    """How often anything in here has aimed at another host, by the kernel's own count."""
    lines = Path("/proc/net/snmp").read_text(encoding="ascii").splitlines()
    names, values = (line.split() for line in lines if line.startswith("Ip:"))
    return int(values[names.index("OutNoRoutes")])
