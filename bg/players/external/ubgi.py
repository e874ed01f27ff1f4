"""Any engine that speaks UBGI 0.2, the Universal Backgammon Interface, as a player.

The protocol is specified in `docs/ubgi-v0.2-spec.md` of github.com/bungogood/bgci.
"""

import collections
import contextlib
import functools
import os
import queue
import shlex
import shutil
import subprocess
import threading
import time
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from bg.engine.board import Boards
from bg.engine.ids.gnubg import position_id
from bg.engine.moves import expand
from bg.engine.position import Position
from bg.engine.stake import MONEY
from bg.errors import InputError, PlayerError, quoted
from bg.files import user_path
from bg.parallel.stopping import POLL_SECONDS, check_stop
from bg.players import referee
from bg.players.base import Player
from bg.players.external.process import ProcessPool, release, start_tethered
from bg.players.turns import Answers, Offers, Turns, forced_plays

PREFIX = "ubgi:"
TIMEOUT = 60.0  # seconds, to start or to answer
MAX_LINE = 4096
_ANSWERS = (b"ubgiok", b"readyok", b"bestmove", b"bestcube", b"bestturn", b"error")
_MAX_UNREAD = 100
_DOUBLES = {b"bestcube double": True, b"bestcube nodouble": False}
_NO_CUBE = ([b"error", b"unsupported"], [b"error", b"bad_command"])  # `go cube` is optional


class UbgiPlayer(Player):
    """`plies` is counted our way, and None leaves the engine's own depth."""

    def __init__(self, command: list[str], plies: int | None, name: str) -> None:
        self._command = command
        self.plies = plies
        self.name = name
        self._pool = ProcessPool(name, functools.partial(UbgiProcess, command, plies))

    def choose(self, turns: Turns) -> Boards:
        turns.check()
        legal = expand(turns.boards, turns.rolls, turns.rules)
        after, asked = forced_plays(legal)
        if not asked:
            return after

        questions = (
            _position(turns.boards[row]) + b"dice %d %d\ngo chequer\n" % tuple(turns.rolls[row])
            for row in asked
        )
        answers = self._pool.ask(questions, lambda index: turns.describe(asked[index]))

        replies = dict(zip(asked, answers, strict=True))
        for row, reply in replies.items():
            after[row] = _after_reply(turns, row, reply)
        return referee.checked_results(self, turns, after, replies, legal)

    def choose_doubles(self, offers: Offers) -> Answers:
        """UBGI cannot tell an engine the score, so it is asked only for money."""
        doubles = super().choose_doubles(offers)
        asked = np.flatnonzero(offers.stakes["length"] == MONEY).tolist()
        if not asked:
            return doubles

        questions = (_position(offers.boards[row]) + b"go cube\n" for row in asked)
        replies = self._pool.ask(questions, lambda index: offers.describe(asked[index]))
        for row, reply in zip(asked, replies, strict=True):
            if reply.split()[:2] not in _NO_CUBE:
                doubles[row] = referee.checked_word(self, offers, row, reply, _DOUBLES)
        return doubles

    def close(self) -> None:
        self._pool.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._command, self.plies, self.name)


def split_command(text: str) -> list[str]:
    """A program and its arguments, quoted as for a shell. No shell ever sees them."""
    try:
        words = shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
    except ValueError as error:
        raise InputError(f"cannot read the command {quoted(text)}: {str(error).lower()}") from error
    if not words or "\0" in text:
        raise InputError(f"{PREFIX} needs a command, as in '{PREFIX}gammon engine'")

    name, *arguments = words
    program = shutil.which(user_path(name) if name.startswith("~") else name)
    if not program:
        raise InputError(f"there is no program {quoted(name, 200)} to run as a UBGI engine")
    return [str(Path(program).absolute()), *arguments]


def _position(board: Boards) -> bytes:
    return f"position gnubgid {position_id(board)}\n".encode()


def _after_reply(turns: Turns, row: int, reply: bytes) -> Boards:
    """The board that a reply leads to. An empty one, which is never legal, if it is no play."""
    word, _, play = reply.decode(errors="replace").partition(" ")
    if word == "bestmove":
        position = Position.from_board(turns.boards[row])
        with contextlib.suppress(InputError):
            return position.parse_play(play, turns.rolls[row].tolist(), turns.rules).after.board
    return np.zeros(turns.boards.shape[1:], np.int8)


class UbgiProcess:
    """One running engine, past its handshake."""

    def __init__(self, command: list[str], plies: int | None) -> None:
        self._tether = start_tethered(command, None, subprocess.PIPE)
        self.close = weakref.finalize(self, release, self._tether, b"quit\n")
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._last_words: collections.deque[str] = collections.deque(maxlen=2)
        _background(_read_answers, self._tether.stdout, self._answers)
        self._listener = _background(_read_complaints, self._tether.stderr, self._last_words)

        depth = b"" if plies is None else b"set engine.ply %d\n" % (plies + 1)
        try:
            self._expect(b"ubgi\n", b"ubgiok")
            self._expect(depth + b"isready\n", b"readyok")
            self._expect(b"newgame\nisready\n", b"readyok")
        except BaseException:
            self.close()
            raise

    def ask(self, question: bytes) -> bytes:
        """The answer to some commands. `go cube` alone may be answered by an error."""
        answer = self._exchange(question)
        if answer.startswith(b"error") and not question.endswith(b"go cube\n"):
            raise PlayerError(f"answered {quoted(answer.decode(errors='replace'), 200)}")
        return answer

    def _expect(self, commands: bytes, wanted: bytes) -> None:
        try:
            answer = self._exchange(commands)
        except PlayerError as error:
            raise PlayerError(f"did not start: it {error}") from None
        if answer != wanted:
            said = answer.decode(errors="replace")
            sent = commands.decode().splitlines()[0]
            raise PlayerError(f"did not start: it answered {sent!r} with {quoted(said, 200)}")

    def _exchange(self, commands: bytes) -> bytes:
        assert self._tether.stdin
        with contextlib.suppress(OSError):  # the reader will see that it has gone
            self._tether.stdin.write(commands)
            self._tether.stdin.flush()

        deadline = time.monotonic() + TIMEOUT
        while time.monotonic() < deadline:
            try:
                answer = self._answers.get(timeout=POLL_SECONDS)
            except queue.Empty:
                check_stop()
                continue
            if answer:
                return answer
            self._listener.join(1)  # its exit status is on the way
            words = "; ".join(self._last_words.copy())
            raise PlayerError(f"crashed ({quoted(words, 200)})" if words else "quit")
        raise PlayerError(f"gave no answer in {TIMEOUT:g} seconds")


def _background(read: Any, *args: object) -> threading.Thread:
    thread = threading.Thread(target=read, args=args, name="ubgi-output", daemon=True)
    thread.start()
    return thread


def read_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """Lines with single spaces and no BOM. One that is too long is cut at MAX_LINE bytes."""
    while line := stream.readline(MAX_LINE):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = stream.readline(MAX_LINE)
        yield b" ".join(line.removeprefix(b"\xef\xbb\xbf").split())


def _read_answers(stream: IO[bytes], answers: "queue.SimpleQueue[bytes]") -> None:
    """Pass on the lines that answer a command, and an empty one at the end."""
    with stream:
        for line in read_lines(stream):
            if line.partition(b" ")[0] in _ANSWERS and answers.qsize() < _MAX_UNREAD:
                answers.put(line)
    answers.put(b"")


def _read_complaints(stream: IO[bytes], last_words: "collections.deque[str]") -> None:
    with stream:
        for line in filter(None, read_lines(stream)):
            last_words.append(line.decode(errors="replace"))
