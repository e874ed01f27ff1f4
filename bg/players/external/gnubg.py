"""GNU Backgammon as a player."""

import functools
import os
import re
import shutil
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from bg.engine.board import BAR, OFF, ON_ROLL, SIDE_SIZE, WAITING, Boards, turned
from bg.engine.dice import Rolls
from bg.engine.moves import expand
from bg.engine.stake import MONEY, Stake, Stakes
from bg.errors import PlayerError
from bg.players import referee
from bg.players.base import Player
from bg.players.external.gnubg_process import GnubgProcess
from bg.players.external.process import ProcessPool
from bg.players.turns import Answers, Offers, Turns, forced_plays

_INSTALL_HINT = (
    "GNU Backgammon was not found: install it (on Debian or Ubuntu, `sudo apt install gnubg`;"
    " elsewhere see https://www.gnu.org/software/gnubg/) and put it on PATH"
)
# A FIBS board.
_BOARD_LINE = b":".join(
    [
        b"board:me:opp:%d:%d:%d",  # the match length and both scores
        *[b"%d"] * 26,  # their bar, my points 1 to 24, my bar
        b"1:%d:%d:0:0",  # my dice
        b"%d:%d:%d:%d",  # the cube, whether I may double, whether they may, whether I just have
        b"1:-1:0:25:%d:%d:%d:%d",  # both sides' checkers off, then on the bar
        b"0:0:%d:0\n",  # whether the Crawford game has been played
    ]
)
_REPLY = re.compile(rb"(?:(?:2[0-5]|1?\d)(?:/(?:2[0-4]|1?\d)\*?){1,4}\s+){0,4}\s*")
_DOUBLES = {b"double": True, b"roll": False}
_TAKES = {b"take": True, b"beaver": True, b"drop": False}


def find_gnubg() -> Path | None:
    """The program on PATH, or where an installer puts it without adding to PATH."""
    usual = ["/usr/games", "/usr/local/games"]
    for root in ("ProgramFiles(x86)", "ProgramFiles", "LOCALAPPDATA"):
        if root in os.environ:
            usual.append(str(Path(os.environ[root], "gnubg")))

    for folders in (None, os.pathsep.join(usual)):
        for name in ("gnubg-cli", "gnubg"):  # on Windows, plain gnubg has no text mode
            if found := shutil.which(name, path=folders):
                return Path(found).absolute()
    return None


class GnubgPlayer(Player):
    """Whether gnubg minds the cube is a setting, so plain games have processes of their own."""

    def __init__(self, plies: int = 0, name: str = "gnubg") -> None:
        program = find_gnubg()
        if program is None:
            raise PlayerError(_INSTALL_HINT)

        self.plies = plies
        self.name = name
        start = functools.partial(GnubgProcess, program, plies)
        self._cubeless = ProcessPool(name, functools.partial(start, cubeful=False))
        self._cubeful = ProcessPool(name, functools.partial(start, cubeful=True))

    def choose(self, turns: Turns) -> Boards:
        turns.check()
        legal = expand(turns.boards, turns.rolls, turns.rules)
        after, asked = forced_plays(legal)
        if not asked:
            return after

        pool = self._cubeless if turns.stakes is None else self._cubeful
        lines = board_lines(turns)
        replies = pool.ask((lines[row] for row in asked), lambda at: turns.describe(asked[at]))

        after[asked] = _after_replies(turns.boards[asked], replies)
        by_row = dict(zip(asked, replies, strict=True))
        return referee.checked_results(self, turns, after, by_row, legal)

    def choose_doubles(self, offers: Offers) -> Answers:
        return self._decide(offers, _lines(offers.boards, offers.stakes), _DOUBLES)

    def choose_takes(self, offers: Offers) -> Answers:
        return self._decide(offers, _lines(offers.boards, offers.stakes, doubled=True), _TAKES)

    def _decide(self, offers: Offers, lines: list[bytes], words: dict[bytes, bool]) -> Answers:
        answers = np.empty(len(lines), np.bool_)
        if lines:  # or a process would start for nothing
            for row, reply in enumerate(self._cubeful.ask(lines, offers.describe)):
                answers[row] = referee.checked_word(self, offers, row, reply, words)
        return answers

    def close(self) -> None:
        self._cubeless.close()
        self._cubeful.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.plies, self.name)


def board_lines(turns: Turns) -> list[bytes]:
    """Each turn as gnubg wants it. Where gammons count for nothing, it is a one-point match."""
    stakes = turns.stakes
    if stakes is None:
        length = 1 if len(set(turns.rules.points)) == 1 else MONEY
        stakes = Stake(length=length).repeated(len(turns.boards))
    return _lines(turns.boards, stakes, turns.rolls)


def _lines(
    boards: Boards, stakes: Stakes, rolls: Rolls | None = None, doubled: bool = False
) -> list[bytes]:
    """The side on roll is "me", even when gnubg is to answer that side's double."""
    mine = boards[:, ON_ROLL]
    theirs = boards[:, WAITING]
    length = stakes["length"]
    score = stakes["score"]
    owner = stakes["owner"]
    # Unless it is told otherwise, gnubg takes any game at match point for the Crawford game.
    past_crawford = (length != MONEY) & (score.max(axis=1) == length - 1) & ~stakes["crawford"]
    # gnubg 1.07 takes the first score for mine only when it answers a double. Its debugging
    # output says otherwise, so the tests compare its answers with its own `hint`.
    if not doubled:
        score = score[:, ::-1]
    if rolls is None:
        rolls = np.zeros((len(boards), 2), np.int8)

    fields = (  # in the order of _BOARD_LINE
        length,
        score,
        -theirs[:, BAR],
        mine[:, 1:BAR] - theirs[:, BAR - 1 : OFF : -1],
        mine[:, BAR],
        rolls,
        stakes["cube"],
        owner != 1,
        owner != 0,
        np.full(len(boards), doubled),
        boards[:, :, OFF],
        boards[:, :, BAR],
        past_crawford,
    )
    return [_BOARD_LINE % tuple(row) for row in np.column_stack(fields).tolist()]


def _after_replies(boards: Boards, replies: list[bytes]) -> Boards:
    """The boards that the replies lead to, legal or not, with the opponent on roll."""
    moves = np.frombuffer(b"".join(map(_read_reply, replies)), np.int8).reshape(boards.shape)
    change = moves[:, 0]
    landed = moves[:, 1]
    after = turned(boards)
    after[:, WAITING] += change
    hit = landed & (after[:, ON_ROLL] == 1)
    after[:, ON_ROLL] -= hit
    after[:, ON_ROLL, BAR] += hit.sum(axis=1, dtype=np.int8)
    return after


@functools.lru_cache(maxsize=1 << 14)
def _read_reply(reply: bytes) -> bytes:
    """Two rows: the change in each of the mover's slots, and which enemy points it landed on.

    An unreadable reply changes nothing. That is a pass, which is never legal when gnubg is asked.
    """
    rows = np.zeros((2, SIDE_SIZE), np.int8)
    if not _REPLY.fullmatch(reply):
        return rows.tobytes()

    for path in reply.replace(b"*", b"").split():
        for source, target in pairwise(map(int, path.split(b"/"))):
            rows[0, source] -= 1
            rows[0, target] += 1
            rows[1, BAR - target] = target != OFF
    return rows.tobytes()
