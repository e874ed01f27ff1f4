"""Talking to one running copy of GNU Backgammon, over its socket on localhost."""

import collections
import socket
import subprocess
import tempfile
import threading
import weakref
from pathlib import Path

from bg.errors import PlayerError, quoted
from bg.players.external.process import release, start_tethered

TIMEOUT = 60.0  # seconds, to start or to answer
_LOCALHOST = "127.0.0.1"
_PORT_ATTEMPTS = 3
_MAX_REPLY = 1000
_LISTENING = "Waiting for a connection"
_PORT_TAKEN = "Address already in use"
_SETTINGS = """\
set jacoby off
set beavers 0
set evaluation sameasanalysis off
set evaluation chequerplay type evaluation
set evaluation chequerplay evaluation plies {plies}
set evaluation chequerplay evaluation cubeful {cubeful}
set evaluation cubedecision type evaluation
set evaluation cubedecision evaluation plies {plies}
set evaluation cubedecision evaluation cubeful on
external localhost:{port}
"""


class GnubgProcess:
    """For one thread at a time. After an error it is of no more use."""

    def __init__(self, program: Path, plies: int, cubeful: bool) -> None:
        self._settings = {"plies": plies, "cubeful": "on" if cubeful else "off"}
        for attempts_left in reversed(range(_PORT_ATTEMPTS)):
            # An empty settings folder keeps the user's own out. gnubg needs it only to start.
            empty = tempfile.TemporaryDirectory(prefix="gammon-", ignore_cleanup_errors=True)
            try:
                with empty as folder:
                    self._start(program, folder)
                return
            except PlayerError:  # another program may take the port before gnubg does
                if not attempts_left or _PORT_TAKEN not in self._last_words():
                    raise

    def ask(self, question: bytes) -> bytes:
        """Send one line and return the reply. gnubg drops a second line that comes too soon."""
        try:
            self._socket.sendall(question)
            reply = self._socket.recv(_MAX_REPLY)
            while 0 < len(reply) < _MAX_REPLY and not reply.endswith(b"\n"):
                more = self._socket.recv(_MAX_REPLY)
                reply = reply + more if more else b""  # half a line is no answer
        except TimeoutError:
            self.close()
            raise PlayerError(f"gave no answer in {TIMEOUT:g} seconds") from None
        except OSError:
            reply = b""
        if not reply:
            raise self._stopped("crashed")
        return reply

    def close(self) -> None:
        self._release()

    def _start(self, program: Path, folder: str) -> None:
        with socket.create_server((_LOCALHOST, 0)) as probe:
            port = probe.getsockname()[1]
        settings = _SETTINGS.format(port=port, **self._settings)
        command = [str(program), "-t", "-q", "-r", "-l", "C", "-s", folder]
        self._tether = start_tethered(command, program.parent, subprocess.STDOUT, settings)
        self._socket = socket.socket()
        self._release = weakref.finalize(self, _release, self._tether, self._socket)
        self._output = _Output(self._tether)
        try:
            self._connect(port)
        except BaseException:
            self.close()
            raise

    def _connect(self, port: int) -> None:
        """Only once gnubg says that it is listening, so as never to reach some other program."""
        if not self._output.settled.wait(TIMEOUT):
            raise PlayerError(f"did not start in {TIMEOUT:g} seconds")
        self._socket.settimeout(TIMEOUT)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not self._output.listening or self._socket.connect_ex((_LOCALHOST, port)):
            raise self._stopped("could not start")

    def _stopped(self, how: str) -> PlayerError:
        self._output.join(1)  # its exit status is on the way
        return PlayerError(f"{how} ({quoted(self._last_words(), 200)})")

    def _last_words(self) -> str:
        return "; ".join(self._output.last_lines.copy())


class _Output(threading.Thread):
    """Reads what gnubg prints, so that it never waits on a full pipe."""

    def __init__(self, tether: "subprocess.Popen[bytes]") -> None:
        super().__init__(name="gnubg-output", daemon=True)
        self._tether = tether
        self.last_lines: collections.deque[str] = collections.deque(maxlen=2)
        self.listening = False
        self.settled = threading.Event()  # it is listening, or it never will be
        self.start()

    def run(self) -> None:
        assert self._tether.stdout
        with self._tether.stdout as stream:
            for raw in stream:
                line = raw.decode(errors="replace").strip()
                if _LISTENING in line:
                    self.listening = True
                    self.settled.set()
                if _LISTENING in line or line.startswith("Accepted connection"):
                    self.last_lines.clear()
                elif line:
                    self.last_lines.append(line)
        self.settled.set()


def _release(tether: "subprocess.Popen[bytes]", connection: socket.socket) -> None:
    release(tether)
    connection.close()
