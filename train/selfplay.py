"""The network plays itself.

Every random choice comes from the game's own stream, and results are in order of game number. So
a round can be shared out in any way and still give the same games.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.engine.batch import GameBatch
from bg.engine.board import Boards, Indices, in_contact
from bg.engine.dice import Keys, Rolls, draws, game_keys, uniform
from bg.engine.rules import Rules
from bg.evaluation.outcomes import Outcomes
from bg.evaluation.search import Filter, Ranking
from bg.nn.model import Model
from bg.train.run.config import Stage
from bg.train.starts import starting_boards

FIRST_GAME = 2**62  # far from the game numbers of any match, so no match replays training dice
MAX_TURNS = 200  # a half-trained network can hit and be hit for ten thousand
_RIVAL = 0.08  # an exploring turn takes the second-best play if it is this close
_CLOSE = 0.04  # a play this near the best is a runner-up
# A game's dice take its stream's draws from 0 up, so these take the draws below.
_VARIED, _RACE_ON, _START, _REVISIT = -2, -3, -4, -5
EXPLORE, DISTIL, KEEP = range(3)  # draws from a turn's stream


class Trajectories(NamedTuple):
    """Every turn played, game after game. Each board but a game's first is an afterstate."""

    games: Indices
    boards: Boards
    rolls: Rolls
    keys: Keys  # a stream for each turn
    estimates: Outcomes  # of the best play, for the side on roll
    was_best: NDArray[np.bool_]  # that play was made, and not an exploring one
    others: Boards  # (n, runners_up): the afterstates of the best plays that were not made
    close: NDArray[np.bool_]  # (n, runners_up): which of those exist, and are near the best

    @property
    def continues(self) -> NDArray[np.bool_]:
        """Where the next row is the afterstate of this turn's best play."""
        return np.asarray(np.append(self.games[1:] == self.games[:-1], False) & self.was_best)


def self_play(
    model: Model, stage: Stage, rules: Rules, seed: int, numbers: range,
    surprises: Boards | None = None,
) -> Trajectories:  # fmt: skip
    """Play the games with these numbers, in lock step. Revisits start from one of `surprises`."""
    search = model.search(rules, first_pass=Filter(stage.plays, stage.within))
    keys = game_keys(seed, FIRST_GAME + np.array(numbers))
    starts = None
    if stage.varied or stage.revisits:
        starts = starting_boards(draws(keys, _START), uniform(keys, _VARIED) < stage.varied)
    if starts is not None and surprises is not None:
        again = uniform(keys, _REVISIT) < stage.revisits
        starts[again] = surprises[draws(keys[again], _START) % len(surprises)]
    plays_race = uniform(keys, _RACE_ON) < stage.races

    games, going = GameBatch.start(keys, rules, opener=0, boards=starts), np.arange(len(keys))
    turns: list[tuple[NDArray[Any], ...]] = []
    while games.size and len(turns) <= MAX_TURNS:
        ranking = search.rank(games.boards, games.rolls)
        chosen = best = ranking.best()
        if stage.explore:
            scores = ranking.scores.copy()
            scores[best[uniform(games.player_keys, EXPLORE) < stage.explore]] -= _RIVAL
            chosen = ranking._replace(scores=scores).best()
        estimates = ranking.outcomes.take(best, axis=0)
        turns.append((
            going, games.boards, games.rolls, games.player_keys, estimates, chosen == best,
            *_runners_up(ranking, best, chosen, stage.runners_up),
        ))  # fmt: skip

        # Judged before the play, so that the first position of every race is learned.
        wanted = plays_race[going] | in_contact(games.boards)
        games = games.play(ranking.plays.after.take(chosen, axis=0))
        if not (wanted := wanted & ~games.over).all():
            games, going = games.select(wanted), going[wanted]

    columns = [np.concatenate(column) for column in zip(*turns, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Trajectories(*(column.take(order, axis=0) for column in columns))


def _runners_up(
    ranking: Ranking, best: Indices, chosen: Indices, count: int
) -> tuple[Boards, NDArray[np.bool_]]:
    """`others` and `close`, as in Trajectories."""
    plays, close = np.empty((len(best), count), np.int64), np.empty((len(best), count), np.bool_)
    left, taken = ranking._replace(scores=ranking.scores.copy()), chosen
    for place in range(count):
        left.scores[taken] = -np.inf
        taken = plays[:, place] = left.best()
        close[:, place] = left.scores[taken] >= ranking.scores[best] - _CLOSE
    return ranking.plays.after.take(plays, axis=0), close
