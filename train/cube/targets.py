"""Self-play games as examples of what the cube is worth.

A position's target is its exact backup: the mean, over the 21 rolls, of its cubeful equity after
the play and the other side's cube decision. Later backups' errors are added along the game as it
went, decayed by λ, which is tree backup (Precup, Sutton and Singh, 2000). The checkers are played
for money, and each game is valued in several situations at once. Bear-offs are valued by the
formula here too, since an evaluator with no tables needs it there.
"""

from typing import NamedTuple

import numpy as np

from bg.engine.batch import GameBatch
from bg.engine.board import Boards, Indices, turned
from bg.engine.dice import Keys
from bg.engine.stake import CENTRE, MAX_LENGTH, MONEY, Stake
from bg.evaluation.cube.situations import Situations, situations_of
from bg.evaluation.outcomes import Floats, for_other_side
from bg.evaluation.search import Lookahead, Search
from bg.evaluation.valuers import Cubeful

SITUATIONS = 8  # for each game
LAMBDA = 0.8
MAX_TURNS = 200
_MONEY_SHARE = 0.3
_JACOBY_SHARE = 0.15
_MEAN_AWAY = 6  # the last few points are where scores differ most
_LEAST_GAIN = 1e-3  # with less at stake, a position teaches nothing


class CubeExamples(NamedTuple):
    features: Floats  # (n, FEATURES)
    terms: Floats  # (n, 3), as `CubeModel.terms` gives them
    targets: Floats  # (n,)

    @classmethod
    def joined(cls, parts: list["CubeExamples"]) -> "CubeExamples":
        return cls._make(np.concatenate(column) for column in zip(*parts, strict=True))


def cube_examples(search: Search, keys: Keys, random: np.random.Generator) -> CubeExamples:
    """One example for each turn of each game in each situation where a cube is alive."""
    cube = search.cube
    evaluator = search.evaluator
    situations = _random_situations(random, len(keys))
    errors = np.zeros(situations.shape, np.float32)  # of the next turn, for its side on roll
    turns = _turns(search, keys)

    parts = []
    for turn in reversed(range(len(turns))):
        games, boards = turns[turn]
        mine = cube.table.turned[situations[games]] if turn % 2 else situations[games]

        # The backed-up chances go with the backed-up equity, so that what differs is the cube's
        # doing and not the evaluator's error.
        outcomes, backups = Lookahead(search).appraise(boards, Cubeful(cube, mine))
        change = for_other_side(outcomes - evaluator.evaluate(boards))
        off_roll = np.clip(evaluator.evaluate(turned(boards)) + change, 0, 1)

        choices = np.hstack([mine, cube.table.doubled[mine]])
        equities = cube.no_double(boards, outcomes, choices, off_roll)
        held = equities[:, :SITUATIONS]
        targets = backups - LAMBDA * errors[games]
        holds = -cube.after_cube_decision(choices, equities) <= held  # a double ends the trace
        errors[games] = np.where(holds, targets - held, 0)

        rows = np.arange(len(boards)).repeat(SITUATIONS)
        features, terms = cube.terms(boards[rows], outcomes[rows], off_roll[rows], mine.ravel())
        parts.append(CubeExamples(features, terms, targets.ravel()))

    features, terms, targets = CubeExamples.joined(parts)
    alive = np.abs(terms[:, 1:]).sum(axis=1) > _LEAST_GAIN
    return CubeExamples(features[alive], terms[alive], targets[alive])


def _turns(search: Search, keys: Keys) -> list[tuple[Indices, Boards]]:
    """For each turn, the games that reached it and their boards."""
    games = GameBatch.start(keys, opener=0)
    numbers = np.arange(len(keys))
    turns: list[tuple[Indices, Boards]] = []
    while games.size and len(turns) < MAX_TURNS:
        turns.append((numbers, games.boards))
        games = games.play(search.choose(games.boards, games.rolls).after)
        numbers = numbers[~games.over]
        games = games.unfinished()
    return turns


def _random_situations(random: np.random.Generator, games: int) -> Situations:
    """Shape (games, SITUATIONS). The first, which picks the replies, is money with a free cube."""
    shape = games, SITUATIONS
    stakes = Stake().repeated(games * SITUATIONS).reshape(shape)
    money = random.random(shape) < _MONEY_SHARE
    stakes["owner"] = random.choice([CENTRE, CENTRE, 0, 1], shape)
    turned_to = random.choice([2, 2, 2, 2, 4, 4, 8], shape)
    stakes["cube"] = np.where(stakes["owner"] == CENTRE, 1, turned_to)
    stakes["length"] = np.where(money, MONEY, MAX_LENGTH)
    stakes["score"] = np.maximum(MAX_LENGTH - random.geometric(1 / _MEAN_AWAY, (*shape, 2)), 0)
    stakes["jacoby"] = money & (random.random(shape) < _JACOBY_SHARE)
    stakes[:, 0] = Stake().repeated(1)
    return situations_of(stakes.ravel()).reshape(shape)
