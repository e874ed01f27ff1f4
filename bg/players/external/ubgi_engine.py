"""The other end of UBGI 0.2: any of our players as an engine for another program."""

from collections.abc import Callable
from typing import IO

import numpy as np

from bg.engine.board import turned
from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.stake import Stake
from bg.engine.turn import Turn, point_name
from bg.errors import GammonError, quoted
from bg.evaluation.search import MAX_PLIES
from bg.players.base import Player
from bg.players.external.ubgi import read_lines

_READERS = {"gnubgid": Position.from_id, "xgid": Position.from_xgid}
_DIE = ("1", "2", "3", "4", "5", "6")
_USAGE = {
    "position": "position <gnubgid|xgid> <id>",
    "dice": "dice <d1> <d2>",
    "set": "set <key> <value>",
    "get": "get <key>",
    "go": "go [chequer|cube]",
}


class _RefusalError(Exception):
    """Its arguments are the protocol's error code and a detail."""


class UbgiEngine:
    """`deepen` gives the player at a look-ahead, if it can have one."""

    def __init__(self, player: Player, deepen: Callable[[int], Player] | None = None) -> None:
        self._player = player
        self._deepen = deepen
        # UBGI counts plies from 1.
        self._default_ply = getattr(player, "plies", 0) + 1 if deepen else 1
        self._deepest_ply = MAX_PLIES + 1 if deepen else 1
        self._ply = self._default_ply
        self._position: Position | None = None
        self._dice: Dice | None = None

    def serve(self, commands: IO[bytes], replies: IO[bytes]) -> None:
        """Answer until `quit` or the end of the input, and then close the player."""
        try:
            for line in read_lines(commands):
                if line == b"quit":
                    return
                for reply in self.answer(line.decode(errors="replace")):
                    replies.write(" ".join(reply.split()).encode(errors="replace") + b"\n")
                replies.flush()
        finally:
            self._player.close()

    def answer(self, line: str) -> list[str]:
        """The lines that answer one command. Bad input gets an `error` line."""
        try:
            return self._obey(line.split())
        except _RefusalError as refusal:
            return [" ".join(("error", *refusal.args))]
        except GammonError as error:  # from the player
            return [f"error bad_state {error}"]

    def _obey(self, words: list[str]) -> list[str]:
        match words:
            case []:
                pass
            case ["ubgi"]:
                about = [f"id name Gammon {self._player}", "id author Gammon", "proto 0.2"]
                return [*about, *self._keys(), "ubgiok"]
            case ["isready"]:
                return ["readyok"]
            case ["keys"]:
                return self._keys()
            case ["get", key]:
                return [f"value {key} {self._get(key)}"]
            case ["set", key, value]:
                self._set(key, value)
            case ["newgame"]:
                self._position = None
                self._dice = None
            case ["position", *given]:
                self._position = None  # or after an error `go` would answer for the last one
                self._position = _read_position(given)
            case ["dice", *given]:
                self._dice = None
                self._dice = _read_dice(given)
            case ["go"] | ["go", "chequer"]:
                position = self._given_position()
                if not self._dice:
                    raise _RefusalError("bad_state", "missing dice")
                play = self._player.play(position, self._dice)
                return [f"bestmove {play_text(play)}"]
            case ["go", "cube"]:
                doubles = self._player.should_double(self._given_position(), Stake())
                return [f"bestcube {'double' if doubles else 'nodouble'}"]
            case ["go", "turn"]:
                raise _RefusalError("unsupported", "go turn")
            case _:
                raise _malformed(words[0])
        return []

    def _given_position(self) -> Position:
        if not self._position:
            raise _RefusalError("bad_state", "missing position")
        return self._position

    def _keys(self) -> list[str]:
        return [
            "key game.variant enum backgammon backgammon the game",
            f"key engine.ply int 1..{self._deepest_ply} {self._default_ply} 1 is no look-ahead",
        ]

    def _get(self, key: str) -> object:
        values = {"game.variant": "backgammon", "engine.ply": self._ply}
        if key not in values:
            raise _RefusalError("unsupported", f"key {quoted(key)}")
        return values[key]

    def _set(self, key: str, value: str) -> None:
        if value == str(self._get(key)):
            return
        if key == "game.variant":
            raise _RefusalError("bad_value", "game.variant must_be backgammon")
        depths = [str(ply) for ply in range(1, self._deepest_ply + 1)]
        if value not in depths or not self._deepen:
            raise _RefusalError("bad_value", f"engine.ply must_be 1..{self._deepest_ply}")

        player = self._deepen(int(value) - 1)
        self._player.close()
        self._player = player
        self._ply = int(value)


def play_text(play: Play) -> str:
    """One token for each die that is played, or `pass`."""
    steps = play.steps
    if len(steps) == 1:  # with 6-1, 3/off may stand for 3/2 2/off, and the rules want both dice
        for first in Turn.begin(play.before.board, play.dice, play.rules).any_steps():
            for second in first.any_steps():
                if np.array_equal(turned(second.board), play.after.board):
                    steps = second.steps

    tokens = [f"{point_name(step.source)}/{point_name(step.target)}" for step in steps]
    return " ".join(tokens) or "pass"


def _read_position(words: list[str]) -> Position:
    if len(words) != 2:
        raise _malformed("position")
    if words[0] not in _READERS:
        raise _RefusalError("unsupported", f"position format {quoted(words[0])}")
    try:
        return _READERS[words[0]](words[1])
    except GammonError as error:
        raise _RefusalError("bad_value", str(error)) from error


def _read_dice(words: list[str]) -> Dice:
    if len(words) != 2:
        raise _malformed("dice")
    if not all(word in _DIE for word in words):
        raise _RefusalError("bad_value", "dice must_be 1..6")
    return int(words[0]), int(words[1])


def _malformed(command: str) -> _RefusalError:
    detail = f"expected: {_USAGE[command]}" if command in _USAGE else quoted(command)
    return _RefusalError("bad_command", detail)
