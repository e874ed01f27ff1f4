"""The plays of one roll, from the best to the worst."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.stake import Stake
from bg.errors import IllegalPlayError
from bg.evaluation.outcomes import WIN, WIN_GAMMON, Outcomes
from bg.evaluation.ranking import Ranking
from bg.evaluation.search import Search


@dataclass(frozen=True, eq=False, repr=False)
class RankedPlay:
    """A play and its worth to the side that makes it."""

    play: Play
    outcomes: Outcomes  # the six exclusive chances, which sum to one
    equity: float
    loss: float  # equity given up against the best play, never negative
    plies: int  # how deeply it was judged: a search looks further only at the leading plays

    @property
    def chances(self) -> list[float]:
        """Win, gammon, backgammon, then the same for a loss. Each includes the larger margins."""
        return cumulative_chances(self.outcomes)

    @property
    def win(self) -> float:
        """The chance of winning by any margin."""
        return self.chances[WIN]

    @property
    def gammon(self) -> float:
        """The chance of winning a gammon or a backgammon."""
        return self.chances[WIN_GAMMON]

    def __repr__(self) -> str:
        return f"<RankedPlay {self.play}: equity {self.equity:+z.3f}, loss {self.loss:.3f}>"


def rank_plays(
    search: Search,
    position: Position,
    dice: Dice,
    include: Play | Sequence[Play] | None = None,
    stake: Stake | None = None,
) -> list[RankedPlay]:
    """Every legal play, best first. With a `stake`, equities are cubeful and at its score.

    The plays in `include` are judged at full depth however poor they look.
    """
    dice, rules = position.checked_turn(dice, search.rules)
    named = [include] if isinstance(include, Play) else list(include or ())
    if named and not set(named) <= set(position.legal_plays(dice, rules)):
        raise IllegalPlayError(f"that is no play of {dice[0]}-{dice[1]} in position {position.id}")
    # A search takes one such play a turn, so the turn is asked once for each, after once with an
    # empty board that is no play. Its cache saves the rest from being judged again.
    included = np.array([np.zeros_like(position.board), *(play.after.board for play in named)])
    copies = len(included)
    ranking = search.rank(
        np.repeat(position.board[None], copies, axis=0),
        np.array([dice] * copies, np.int8),
        included,
        stakes=stake.repeated(copies) if stake else None,
    )
    order = _by_merit(ranking, copies)
    equities = ranking.equities.tolist()
    return [
        RankedPlay(
            Play(position, dice, Position.from_board(ranking.plays.after[row]), rules),
            ranking.outcomes[row].copy(),
            equities[row],
            max(equities[order[0]] - equities[row], 0.0),
            int(ranking.plies[row]),
        )
        for row in order
    ]


def _by_merit(ranking: Ranking, copies: int) -> list[int]:
    """The row of each play's deepest judgement, among copies of one turn, from the best play down.

    Deeper plays come first, since they passed a filter. One that is deep only because it was
    included has not, so it goes before the first play that it beats.
    """
    plies = ranking.plies.reshape(copies, -1)
    plays = plies.shape[1]
    rows = plies.argmax(axis=0) * plays + np.arange(plays)
    best, *others = rows[np.lexsort((-ranking.scores[rows], -ranking.plies[rows]))].tolist()

    order = [row for row in others if row < plays]  # as the first copy judged them
    for row in others:
        if row >= plays:
            beaten = np.flatnonzero(ranking.scores[order] < ranking.scores[row])
            order.insert(beaten[0] if len(beaten) else len(order), row)
    return [best, *order]


def cumulative_chances(outcomes: Outcomes) -> list[float]:
    """Win, gammon, backgammon, then the same for a loss. Each includes the larger margins."""
    by_side = outcomes.reshape(2, -1).tolist()
    return [min(sum(side[margin:]), 1.0) for side in by_side for margin in range(len(side))]
