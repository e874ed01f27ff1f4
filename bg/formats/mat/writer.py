"""Writing a match or a money session as `.mat`, the text format that other programs read."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import TextIO

from bg.engine.game import CubeMove, Game
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD
from bg.engine.stake import MONEY, Stake
from bg.engine.step import Action, Ending
from bg.errors import InputError
from bg.formats.mat.board import board_cell
from bg.formats.mat.reader import RATING
from bg.text import plain_name

MAX_NAME_BYTES = 31  # GNU Backgammon cuts a longer name, even in the middle of a letter
_WINS_INDENTS = (6, 34)


class MatWriter:
    """Writes a game at a time to a file that was opened as UTF-8, and keeps only the score.

    The first game's stake decides whether the file is a match. A file holds one match.
    """

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._names = ("", "")
        self._length = MONEY
        self._scores = [0, 0]  # by column
        self._count = 0

    def write(self, game: Game) -> None:
        """Players keep the columns that they had in the first game, even if they swap seats."""
        stake = game.stake or Stake()
        lines = []
        if not self._count:
            self._names = game.names
            self._length = stake.length
            self._scores = list(stake.score)
            lines = _header(game.stake)
        self._check(game, stake)

        swapped = game.names != self._names
        if self._length:
            self._scores = list(stake.seen_by(swapped).score)
        self._count += 1
        lines += ["", f" Game {self._count}", self._names_line(), *_rows(game, swapped)]

        if game.winner is not None:
            column = game.winner ^ swapped
            self._scores[column] += game.points
            lines.append(self._wins_line(column, game.points))
        self._file.write("\n".join(lines) + "\n")

    def _names_line(self) -> str:
        names = _safe_names(self._names)
        left = f"{names[0]} : {self._scores[0]}"
        right = f"{names[1]} : {self._scores[1]}"
        return f" {left:<29}  {right}"

    def _wins_line(self, column: int, points: int) -> str:
        line = " " * _WINS_INDENTS[column] + f"Wins {points} {'point' if points == 1 else 'points'}"
        return f"{line} and the match" if self._is_won else line

    def _check(self, game: Game, stake: Stake) -> None:
        if game.rules != STANDARD:
            raise InputError(f"a .mat file holds only {STANDARD.name} games, not {game.rules.name}")
        if game.names not in (self._names, self._names[::-1]):
            raise InputError("all the games of a .mat file must be between the same two players")
        if stake.length != self._length or self._is_won:
            raise InputError("a .mat file holds only one match")

    @property
    def _is_won(self) -> bool:
        return self._length != MONEY and max(self._scores) >= self._length


def mat_text(games: Iterable[Game]) -> str:
    """The whole file, to be saved as UTF-8."""
    file = io.StringIO()
    writer = MatWriter(file)
    for game in games:
        writer.write(game)
    return file.getvalue()


def _header(stake: Stake | None) -> list[str]:
    if stake is None:
        return [" 0 point match"]
    switches = {"Jacoby": stake.jacoby, "Beaver": stake.beavers}
    if stake.raccoons:
        switches["Raccoon"] = True
    if stake.away:  # only the tag can say that a file begins after the Crawford game
        switches = {"Crawford": stake.crawford or stake.away.count(1) != 1}
    tags = [f'; [{name} "{"On" if on else "Off"}"]' for name, on in switches.items()]
    return [*tags, f'; [CubeLimit "{stake.limit}"]', "", f" {stake.length} point match"]


def _rows(game: Game, swapped: bool) -> list[str]:
    cells: list[str] = []
    for column, cell in _cells(game, swapped):
        if len(cells) % 2 != column:
            cells.append("")
        cells.append(cell)
    pairs = zip_longest(cells[::2], cells[1::2], fillvalue="")
    rows = [f"{row:3d}) {left:<27} {right}" for row, (left, right) in enumerate(pairs, 1)]
    # After a short row with no dice, GNU Backgammon reads the right column of the row before.
    return [row.rstrip() if ":" in row else row for row in rows]


def _cells(game: Game, swapped: bool) -> Iterator[tuple[int, str]]:
    """Each cell with its column. A position or a cube that no play led to is given as a board."""
    position = Position.start()
    is_set_up = game.start or (game.stake and game.stake.cube > 1)
    for index, move in enumerate([*game.moves, None]):
        cubes = [cube for cube in game.cube_actions if cube.moves == index]
        if cubes:
            seat = cubes[0].seat
            before = cubes[0].position
            stake = game.stake and cubes[0].stake
        elif move:
            seat = move.seat
            before = move.play.before
            stake = game.stake_at(index)
        else:
            return

        if before != position or (is_set_up and not index):
            dice = move.play.dice if move and not cubes else (0, 0)
            yield 1 - (seat ^ swapped), board_cell(before, seat ^ swapped, stake, dice)
        for cube in cubes:
            yield cube.seat ^ swapped, _cube_cell(cube)
        if move:
            yield move.seat ^ swapped, _play_cell(move.play)
            position = move.play.after
        elif _ends_by_dropped_redouble(game):
            yield 1 - (cubes[-1].seat ^ swapped), " Drops"


def _ends_by_dropped_redouble(game: Game) -> bool:
    """The drop of a beaver or a raccoon is not among the cube actions."""
    passed = game.result is not None and game.result.ending == Ending.PASSED
    return passed and game.cube_actions[-1].action in (Action.BEAVER, Action.RACCOON)


def _cube_cell(cube: CubeMove) -> str:
    return {
        Action.DOUBLE: f" Doubles => {2 * cube.stake.cube}",
        Action.BEAVER: f" Beavers => {4 * cube.stake.cube}",
        Action.RACCOON: f" Beavers => {8 * cube.stake.cube}",  # as GNU Backgammon writes it
        Action.TAKE: " Takes",
        Action.PASS: " Drops",
    }[cube.action]


def _play_cell(play: Play) -> str:
    steps = (f" {step.source}/{step.target}{'*' if step.hit else ''}" for step in play.steps)
    return f"{max(play.dice)}{min(play.dice)}:{''.join(steps)}"


def _safe_names(names: tuple[str, str]) -> tuple[str, str]:
    """Two different names that every reader takes for names."""
    left = _safe_name(names[0]) or "Player 1"
    right = _safe_name(names[1]) or "Player 2"
    if left.casefold() == right.casefold():
        stem = _cut(left, MAX_NAME_BYTES - 2).rstrip(",")
        return f"{stem} 1", f"{stem} 2"
    return left, right


def _safe_name(name: str) -> str:
    # A colon ends a name, a semicolon or hash can start a comment, and a comma a rating.
    name = _cut(plain_name(re.sub("[:;#]", "_", name)), MAX_NAME_BYTES)
    return RATING.sub(lambda rating: f"_{rating[0][1:]}", name)


def _cut(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore").rstrip()
