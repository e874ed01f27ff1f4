"""The match equity table, worked back from the end of the match.

A score is worth the opening position's cubeful equity at that score, which depends only on the
scores that the game can lead to. So scores are solved in order of the points still needed.
"""

from collections.abc import Callable

import numpy as np

from bg.engine.board import START
from bg.engine.dice import OPENING_CHANCES
from bg.engine.stake import MAX_LENGTH, Stake, stack_stakes, turned_stakes
from bg.evaluation.cube.situations import TABLE_SHAPE, MatchTable
from bg.evaluation.search import Lookahead, Search
from bg.evaluation.valuers import Cubeful


def compute_match_table(
    search_with: Callable[[MatchTable], Search], rolls: int, length: int = MAX_LENGTH
) -> MatchTable:
    """The table up to `length` points, looking 1 or 2 `rolls` into each game.

    `search_with` gives a 0-ply search that values endings by the table as it stands so far.
    """
    table = np.full(TABLE_SHAPE, 0.5)
    table[:, 0, :] = 1
    table[:, :, 0] = 0
    for total in range(3, 2 * length):
        stakes = _stakes_needing(total, length)
        chances = _chances(search_with(table), stakes, rolls)
        for stake, chance in zip(stakes, chances, strict=True):
            mine, theirs = stake.away or (0, 0)
            # Only at 1-away does the Crawford rule matter, and its game is last in the list.
            rows = slice(1) if stake.crawford else slice(None)
            table[rows, mine, theirs] = chance
            table[rows, theirs, mine] = 1 - chance
    return table


def _stakes_needing(total: int, length: int) -> list[Stake]:
    """The scores at which side 0 leads, and both sides together need `total` points."""
    fewest = max(total - length, 1)
    scores = [(mine, total - mine) for mine in range(fewest, (total + 1) // 2)]
    stakes = [Stake.at(away=away) for away in scores]
    if fewest == 1:
        stakes.append(Stake.at(away=scores[0], crawford=True))
    return stakes


def _chances(search: Search, stakes: list[Stake], rolls: int) -> MatchTable:
    """Side 0's chances of the match. Either side is as likely to open."""
    mine = stack_stakes(stakes)
    both = np.concatenate([mine, turned_stakes(mine)])
    boards = np.repeat(START[None], len(both), axis=0)
    ahead = Lookahead(search, Lookahead(search) if rolls > 1 else None)
    equities = ahead.appraise_rolls(boards, Cubeful.at(search.cube, both)).cubeful
    for_opener = (equities[..., 0] * OPENING_CHANCES).sum(axis=1, dtype=float)
    i_open, they_open = np.split(for_opener, 2)
    return search.cube.worth((i_open - they_open) / 2, mine)
