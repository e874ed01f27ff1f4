"""What follows a play: the opponent's best reply to each roll, and then the mover's next turn.

All of it is seen from the side that made the play, and in that side's numbering of the points.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import BAR, ON_ROLL, WAITING, Boards, turned
from bg.engine.dice import ALL_ROLLS, ROLL_WAYS
from bg.engine.rules import margins
from bg.engine.stake import Stake
from bg.evaluation.search import Search

Counts: TypeAlias = NDArray[np.int8]
Values: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

ROLLS = len(ALL_ROLLS)
CHANCES = ROLL_WAYS / 36
PAIR_CHANCES = np.outer(CHANCES, CHANCES)  # (their roll, my roll)
THEIR_BAR = 0
FAR_BAR_POINT = 18  # a checker from here back is a back checker
ESCAPED = 10  # a checker of theirs is out once it has come this far


class Sides(NamedTuple):
    """Checkers by the mover's points, in the last axis. The opponent's bar is at 0."""

    mine: Counts
    theirs: Counts

    @classmethod
    def of(cls, afterstates: Boards) -> Self:
        """From boards with the opponent on roll."""
        return cls(afterstates[..., WAITING, : BAR + 1], afterstates[..., ON_ROLL, BAR::-1])

    @property
    def in_contact(self) -> bool:
        return bool(np.flatnonzero(self.theirs)[0] < np.flatnonzero(self.mine)[-1])


class Replies(NamedTuple):
    """Every play of the 21 rolls of some boards."""

    after: Boards
    equities: Values  # for the side that plays
    rolls: NDArray[np.int64]  # which turn each play belongs to
    best: NDArray[np.int64]


@dataclass(frozen=True)
class ReplyFinder:
    """Finds the best play of every roll after a play, by a search without look-ahead."""

    search: Search
    stake: Stake | None = None  # as the side that made the play sees it

    def replies(self, boards: Boards, mine: bool) -> Replies:
        """`mine` says whether the side on roll is the one that made the play."""
        rolls = np.tile(ALL_ROLLS, (len(boards), 1))
        stakes = self.stake.seen_by(not mine).repeated(len(rolls)) if self.stake else None
        ranking = self.search.rank(np.repeat(boards, ROLLS, axis=0), rolls, stakes=stakes)
        equities = ranking.equities.astype(np.float64)
        return Replies(ranking.plays.after, equities, ranking.plays.turns, ranking.best())

    def values(self, afterstates: Boards) -> Values:
        """Equities after the opponent's best reply to each roll."""
        replies = self.replies(afterstates, mine=False)
        return np.asarray(-replies.equities[replies.best].reshape(-1, ROLLS) @ CHANCES)


@dataclass(frozen=True)
class Outlook:
    now: Sides
    replied: Sides  # (21, 1, 26): after each of the opponent's rolls
    followed: Sides  # (21, 21, 26): and after each of the mover's
    values: Values  # (21, 21)
    escapes: Flags  # (21,): the rolls with which a back checker of theirs can get past the 9-point
    hit_costs: Values  # (21, 26): what a roll gains by hitting on a point, or NaN if it cannot

    @classmethod
    def after(cls, board: Boards, finder: ReplyFinder) -> Self:
        """For a play that leaves the game unfinished."""
        now = Sides.of(board)
        replies = finder.replies(board[None], mine=False)
        replied = replies.after[replies.best]
        turns = finder.replies(replied, mine=True)
        followed = turns.after[turns.best].reshape(ROLLS, ROLLS, *board.shape)
        values = turns.equities[turns.best].reshape(ROLLS, ROLLS)

        over = margins(replied) > 0  # the reply has ended the game, so no turn follows
        followed[over] = turned(replied)[over, None]
        values[over] = -replies.equities[replies.best][over, None]

        still_back = Sides.of(turned(replies.after)).theirs[:, :ESCAPED].sum(axis=1)
        gets_out = still_back < now.theirs[:ESCAPED].sum()
        return cls(
            now=now,
            replied=Sides.of(turned(replied)[:, None]),
            followed=Sides.of(followed),
            values=values,
            escapes=np.bincount(replies.rolls, gets_out) > 0,
            hit_costs=_hit_costs(now, replies),
        )


def _hit_costs(now: Sides, replies: Replies) -> Values:
    """A hit costs what it gains over the same roll's best play without one."""
    hits = Sides.of(turned(replies.after)).mine < now.mine  # (plays, 26)
    quiet = np.full(ROLLS, np.nan)
    missed = ~hits.any(axis=1)
    np.fmax.at(quiet, replies.rolls[missed], replies.equities[missed])

    # A roll that cannot help hitting is set against the average roll that misses.
    forced = np.isnan(quiet)
    usual = replies.equities.min()
    if not forced.all():
        usual = np.average(quiet[~forced], weights=CHANCES[~forced])

    gains = np.maximum(replies.equities - np.where(forced, usual, quiet)[replies.rolls], 0)
    costs = np.full((ROLLS, BAR + 1), np.nan)
    np.fmax.at(costs, replies.rolls, np.where(hits, gains[:, None], np.nan))
    return costs
