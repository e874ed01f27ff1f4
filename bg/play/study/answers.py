"""What an answer in a replay is made of, and the wording that plays and the cube share."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Self

from bg.analysis.hints import text
from bg.analysis.hints.hint import Hint
from bg.analysis.hints.ids import HintIds
from bg.analysis.hints.judging import roll_out
from bg.analysis.rollout import Rollout
from bg.analysis.terms import position_terms
from bg.arena.statistics import Interval
from bg.engine.dice import Dice, checked_seed
from bg.engine.position import Position
from bg.engine.stake import Stake
from bg.errors import plural
from bg.parallel.workers import Workers
from bg.play.board_state import BoardState
from bg.players.search_player import SearchPlayer

_SUFFIXES = {1: "st", 2: "nd", 3: "rd"}


class Answer(NamedTuple):
    """It holds no markup, and `wide` is ASCII apart from names."""

    title: str
    wide: list[str]  # for a whole line: tables, and paragraphs that are not wrapped yet
    narrow: list[str]  # the same in brief, for the 19 columns beside the smallest board
    games: int = 0  # how far a rollout has come


class Sketch(NamedTuple):
    """The board that goes with a question."""

    state: BoardState
    caption: str


class TurnIds(NamedTuple):
    text: str  # as `gammon hint` prints them, a line for each
    xgid: str

    @classmethod
    def of(cls, position: Position, dice: Dice | None, stake: Stake | None) -> Self:
        return cls(text.ids_line(position, dice, stake), HintIds.of(position, dice, stake).xgid)


def naming_opponent(words: str, name: str) -> str:
    """A hint calls the waiting side O, which in a replay may be the mover's colour.

    >>> naming_opponent("O owns the cube", "Bob")
    'Bob owns the cube'
    """
    return name.join(re.split(r"\bO\b", words))


def ordinal(number: int) -> str:
    """
    >>> [ordinal(number) for number in (1, 2, 3, 4, 11, 12, 21, 113)]
    ['1st', '2nd', '3rd', '4th', '11th', '12th', '21st', '113th']
    """
    is_teen = number // 10 % 10 == 1
    return f"{number}{'th' if is_teen else _SUFFIXES.get(number % 10, 'th')}"


def placing(rank: int, count: int, loss: float) -> str:
    """
    >>> placing(3, 16, 0.0412), placing(1, 2, 0)
    ('3rd of 16, and loses 0.041', '1st of 2, and loses nothing')
    """
    if count == 1:
        return "the only choice"
    lost = f"{loss:.3f}" if round(loss, 3) else "nothing"
    return f"{ordinal(rank)} of {count}, and loses {lost}"


def judged_by(hint: Hint) -> str:
    return f"Judged by {hint.network} as {position_terms(hint.stake)}, {hint.rules.name} rules."


def give_or_take(interval: Interval) -> str:
    """An interval's half width, where there is no room for its ends."""
    low, high = interval
    return f"±{(high - low) / 2:.3f}"


def games_so_far(rollout: Rollout, games: int) -> str:
    """
    >>> games_so_far(Rollout("net", seed=1, games=64), 1296)
    '64 of 1,296 games'
    """
    whole = plural(games, "game")
    return whole if rollout.games == games else f"{rollout.games:,} of {whole}"


def rolled_out(
    hint: Hint, judge: SearchPlayer, games: int, workers: int | None
) -> Iterator[Rollout]:
    """With no look-ahead and fresh dice, as `gammon hint --rollout` has it."""
    with Workers(workers) as pool:
        yield from roll_out(hint, judge.at_depth(0), games, checked_seed(None), pool)
