"""Whether two records are of one match, judged by what was played.

Files of one match differ in names, seats, the order of the dice and how a game's end is written.
One may also be cut short, or lack a turn that could not be read. Here the profile has seat 0.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from bg.engine.dice import Dice
from bg.engine.game import CubeMove, Game, Move
from bg.play.board_state import events

TELLING_TURNS = 8  # two games that have so many in common by chance are one in billions
_LAST_TURNS = 2  # forced plays and answers at a game's end, which only some formats write
_ROLLS_COMPARED = 5


class Trace(NamedTuple):
    """What every format says alike about a game."""

    away: tuple[int, int] | None
    turns: dict[int, None]  # hashes, as a set that keeps their order
    winner: int | None

    @classmethod
    def of(cls, game: Game) -> Self:
        turns = dict.fromkeys(_hashed(event) for _, event in events(game) if not _is_dance(event))
        return cls(game.stake.away if game.stake else None, turns, game.winner)

    def is_part_of(self, other: "Trace") -> bool:
        """Whether the other is the same game, perhaps with more of its turns."""
        if self.away != other.away or not self.turns.keys() <= other.turns.keys():
            return False
        if self.winner is None:
            return True
        later = itertools.takewhile(lambda turn: turn not in self.turns, reversed(other.turns))
        return len(list(later)) <= _LAST_TURNS and other.winner in (None, self.winner)

    def adds_to(self, other: "Trace") -> bool:
        """Whether this is the fuller record of one game, by more than how its end is written."""
        if other.winner is None:
            return self.winner is not None or len(self.turns) > len(other.turns)
        fills_a_gap = any(turn not in other.turns for turn in list(self.turns)[:-_LAST_TURNS])
        return fills_a_gap and self.winner is not None


def _is_dance(event: Move | CubeMove) -> bool:
    """A side that is closed out has its rolls written in some files, and not in others."""
    return isinstance(event, Move) and event.play.after == event.play.before.turned()


def _hashed(event: Move | CubeMove) -> int:
    if isinstance(event, CubeMove):
        return hash((event.seat, event.position, event.action))
    play = event.play
    return hash((event.seat, play.before, frozenset(play.dice), play.after))


class GamePair(NamedTuple):
    """A game of a match, by its index in each of two records. None where one lacks it."""

    old: int | None
    new: int | None


def paired_games(old: Sequence[Trace], new: Sequence[Trace]) -> list[GamePair] | None:
    """Every game of both, in order. None if they share no game, or go different ways."""
    pairs: list[GamePair] = []
    next_old = 0
    next_new = 0
    for same in [*_same_games(old, new), None]:
        old_end, new_end = same or (len(old), len(new))
        if old_end > next_old and new_end > next_new:  # each has a game that the other has not
            return None
        pairs += [GamePair(index, None) for index in range(next_old, old_end)]
        pairs += [GamePair(None, index) for index in range(next_new, new_end)]
        if same:
            pairs.append(GamePair(*same))
        next_old = old_end + 1
        next_new = new_end + 1
    return pairs


def _same_games(old: Sequence[Trace], new: Sequence[Trace]) -> list[tuple[int, int]]:
    found = []
    start = 0
    for number, game in enumerate(new):
        for index in range(start, len(old)):
            if game.is_part_of(old[index]) or old[index].is_part_of(game):
                found.append((index, number))
                start = index + 1
                break
    return found


def shared_turns(old: Sequence[Trace], new: Sequence[Trace], pairs: Iterable[GamePair]) -> int:
    return sum(
        min(len(old[pair.old].turns), len(new[pair.new].turns))
        for pair in pairs
        if pair.old is not None and pair.new is not None
    )


class DiceSketch(NamedTuple):
    """The first and last rolls of each game. It rules out most matches without playing them."""

    firsts: frozenset[str]
    lasts: frozenset[str]

    @classmethod
    def of(cls, games: Iterable[Iterable[Dice]]) -> Self:
        rolls = [[f"{max(dice)}{min(dice)}" for dice in game] for game in games]
        firsts = frozenset("".join(game[:_ROLLS_COMPARED]) for game in rolls)
        return cls(firsts, frozenset("".join(game[-_ROLLS_COMPARED:]) for game in rolls))

    def may_overlap(self, other: "DiceSketch") -> bool:
        if self.lasts & other.lasts:
            return True
        return any(
            mine.startswith(theirs) or theirs.startswith(mine)
            for mine in self.firsts
            for theirs in other.firsts
        )
