"""A script that runs a program only for as long as the script's own standard input stays silent.

However the parent ends, even by SIGKILL, the system closes its end of that pipe. So the program
cannot outlive it, on any platform. Usage: `python tether.py INPUT PROGRAM ARGUMENT...`. The program
reads INPUT, and gets one more argument: a private folder, which is removed afterwards.
"""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading


def run(text: str, command: list[str]) -> int:
    with tempfile.TemporaryDirectory(prefix="gammon-", ignore_cleanup_errors=True) as folder:
        child = subprocess.Popen([*command, folder], stdin=subprocess.PIPE, cwd=folder)
        signal.signal(signal.SIGTERM, lambda *_: child.kill())

        def kill_when_released() -> None:
            os.read(sys.stdin.fileno(), 1)
            child.kill()

        threading.Thread(target=kill_when_released, daemon=True).start()
        with contextlib.suppress(OSError):
            child.communicate(text.encode())
        return child.wait()


if __name__ == "__main__":
    try:
        if status := run(sys.argv[1], sys.argv[2:]):
            print(f"signal {-status}" if status < 0 else f"exit status {status}")
    except OSError as error:
        sys.exit(error.strerror)
