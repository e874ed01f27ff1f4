"""A book of positions, from which a match's pairs of games start."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from bg.arena.statistics import Values, position_error
from bg.engine.batch import GameBatch
from bg.engine.board import START, Boards, Indices
from bg.engine.dice import Dice, Keys, Rolls, draws, game_keys, parse_dice
from bg.engine.ids.any_id import read_stake, split_dice
from bg.engine.position import Position, read_position
from bg.engine.rules import Rules
from bg.engine.stake import MONEY, Stake, Stakes, stack_stakes, turned_stakes
from bg.errors import InputError, PositionError, quoted
from bg.files import read_text, user_path
from bg.players.turns import unfinished

BookSource: TypeAlias = str | os.PathLike[str] | Iterable[str | Position]  # a file, or its lines

MAX_POSITIONS = 100_000
MAX_BYTES = 20_000_000
_SHUFFLE = -200  # the draw of a stream that no game takes

_log = logging.getLogger("bg")


class Starts(NamedTuple):
    """Where games begin, each seen from the side that moves first."""

    boards: Boards
    rolls: Rolls  # zeros where the dice are yet to be rolled
    stakes: Stakes | None

    def select(self, rows: Indices) -> Self:
        stakes = None if self.stakes is None else self.stakes[rows]
        return type(self)(self.boards[rows], self.rolls[rows], stakes)

    def begin(self, keys: Keys, rules: Rules, openers: Indices) -> GameBatch:
        """A game from each. The usual start, unless its dice are given, has its opening roll."""
        stakes = None if self.stakes is None else turned_stakes(self.stakes, openers == 1)
        usual = GameBatch.start(keys, rules, stakes, openers)
        unrolled = GameBatch.start(keys, rules, stakes, openers, self.boards)
        rolled = GameBatch.start(keys, rules, stakes, openers, self.boards, self.rolls)

        is_set_up = (self.boards != START).any(axis=(1, 2))
        has_dice = self.rolls[:, 0] > 0
        games = usual.put(is_set_up, unrolled.select(is_set_up))
        return games.put(has_dice, rolled.select(has_dice))


class Book(NamedTuple):
    name: str | None  # of its file
    starts: Starts  # a row for each line
    positions: Indices  # a number for each line: the same where the checkers stand the same

    @property
    def highest_cube(self) -> int:
        stakes = self.starts.stakes
        return 1 if stakes is None else int(stakes["cube"].max())


class BookTally:
    """One match's way through a book, and its totals for each position.

    The seed shuffles the lines, and the pairs go round and round them, each on fresh dice. So a
    match that stops anywhere has played a fair sample, even of a sorted book. The mean of such
    pairs varies no more than that of independent draws, so the usual intervals hold for the book.
    """

    def __init__(self, book: Book, seed: int, pairs: int) -> None:
        self.book = book
        lots = draws(game_keys(seed, np.arange(len(book.positions))), _SHUFFLE)
        self._order = np.argsort(lots, kind="stable")[:pairs].copy()
        distinct, self._positions = np.unique(book.positions[self._order], return_inverse=True)
        self._raw = np.zeros(len(distinct))
        self._adjusted = np.zeros(len(distinct))
        self._games = np.zeros(len(distinct))
        self._pairs = 0

    def starts(self, first_pair: int, pairs: int) -> Starts:
        return self.book.starts.select(self._order[self._places(first_pair, pairs)])

    def add(self, raw: Values, adjusted: Values, games: Values) -> None:
        """A's lead in each of the next pairs, with and without its luck, and their games."""
        positions = self._positions[self._places(self._pairs, len(games))]
        np.add.at(self._raw, positions, raw)
        np.add.at(self._adjusted, positions, adjusted)
        np.add.at(self._games, positions, games)
        self._pairs += len(games)

    @property
    def played(self) -> int:
        """How many different positions."""
        return int(np.count_nonzero(self._games))

    def error_beyond(self, is_adjusted: bool, surprise: float) -> float:
        """The standard error of A's lead, if the book is only a sample of such positions."""
        totals = self._adjusted if is_adjusted else self._raw
        played = self._games > 0
        return position_error(totals[played], self._games[played], surprise)

    def _places(self, first_pair: int, pairs: int) -> Indices:
        return (first_pair + np.arange(pairs)) % len(self._order)


def read_book(source: BookSource, terms: Stake | None) -> Book:
    """For a match whose games would otherwise start with `terms`. A bad line is refused by number.

    Of what an ID states, its dice are always played, its cube in a match that has one, and its
    score in a match to that length.
    """
    name, lines = _numbered_lines(source)
    boards = []
    rolls = []
    stakes = []
    left_out = []
    for number, line in lines:
        try:
            position, dice, stated = _read_line(line, needs_stake=terms is not None)
            if terms is not None:
                stakes.append(_stake_to_play(stated, terms))
        except InputError as error:
            raise PositionError(f"{name or 'the book'}, line {number}: {error}") from None
        boards.append(position.board)
        rolls.append(dice or (0, 0))
        if _is_left_out(stated, terms):
            left_out.append(number)

    if left_out:
        unused = "scores" if terms else "cubes and scores"
        options = "--to" if terms else "--cube or --to"
        _log.info(f"Without {options}, the book's {unused} go unused, as on line {left_out[0]}.")

    starts = Starts(
        boards=np.stack(boards),
        rolls=np.array(rolls, np.int8),
        stakes=stack_stakes(stakes) if stakes else None,
    )
    _, positions = np.unique(starts.boards, axis=0, return_inverse=True)
    return Book(name, starts, positions.ravel())


def _numbered_lines(source: BookSource) -> tuple[str | None, list[tuple[int, object]]]:
    """The file's name, and its lines less the blank ones and the comments."""
    name = None
    if isinstance(source, str | os.PathLike):
        name = os.fsdecode(source)
        source = read_text(user_path(source), MAX_BYTES).split("\n")
    elif not isinstance(source, Iterable):
        raise InputError(f"a book is a file or a list of positions, not {quoted(source)}")

    lines: list[tuple[int, object]] = []
    for number, given in enumerate(source, 1):
        line = given.partition("#")[0].strip() if isinstance(given, str) else given
        if not isinstance(line, str) or line:
            lines.append((number, line))
        if len(lines) > MAX_POSITIONS:
            raise InputError(f"{name or 'the book'} has more than {MAX_POSITIONS:,} positions")
    if not lines:
        raise InputError(f"{name or 'the book'} has no positions: give one ID a line")
    return name, lines


def _read_line(line: object, needs_stake: bool) -> tuple[Position, Dice | None, Stake | None]:
    """As for `hint`, dice may follow the ID, and a stake that is not needed may be impossible."""
    if isinstance(line, Position):
        return unfinished(line), None, None
    if not isinstance(line, str):
        raise InputError(f"give an ID or a bg.Position, not {quoted(line)}")

    text, roll = split_dice(line.split())
    position, dice = read_position(text)
    if roll:
        dice = parse_dice(roll)

    stated = None
    try:
        stated = read_stake(text)
    except PositionError:
        if needs_stake:
            raise
    return unfinished(position), dice, stated


def _stake_to_play(stated: Stake | None, terms: Stake) -> Stake:
    """The rules of the cube are always the match's own: no Jacoby rule, beavers or low limit."""
    if stated is None:
        return terms
    if MONEY in (stated.length, terms.length):
        return replace(terms, cube=stated.cube, owner=stated.owner)
    if stated.length != terms.length:
        raise InputError(f"its score is in a match to {stated.length}, not to {terms.length}")
    return replace(stated, limit=terms.limit)


def _is_left_out(stated: Stake | None, terms: Stake | None) -> bool:
    if stated is None:
        return False
    if terms is None:
        return stated.cube > 1 or stated.length != MONEY
    return stated.length not in (MONEY, terms.length)
