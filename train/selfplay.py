"""The network plays itself.

Every random choice comes from the game's own stream, and results are in order of game number. So
a round can be shared out in any way and still give the same games.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.engine.batch import GameBatch
from bg.engine.board import START, Boards, Indices, in_contact
from bg.engine.dice import Keys, Rolls, draws, game_keys, uniform
from bg.engine.rules import Rules
from bg.evaluation.outcomes import BoardEvaluator
from bg.evaluation.ranking import Filter, Ranking
from bg.evaluation.search import Pruner, Search
from bg.nn.model import Model
from bg.parallel.stopping import check_stop
from bg.train.run.config import Stage
from bg.train.starts import starting_boards

FIRST_GAME = 2**62  # far from the game numbers of any match, so no match replays training dice
MAX_TURNS = 200  # a half-trained network can hit and be hit for ten thousand
OPENING_TURNS = 3  # these have so few positions that games keep repeating them
_RIVAL = 0.08  # an exploring turn takes the second-best play if it is this close
_CLOSE = 0.04  # a play this near the best is a runner-up
# A game's dice take its stream's draws from 0 up, so these take the draws below.
_VARIED = -2
_RACE_ON = -3
_START = -4
_REVISIT = -5
_OPENING = -6
EXPLORE, DISTIL, KEEP, STRAY, STRAY_PLAY = range(5)  # draws from a turn's stream


class Trajectories(NamedTuple):
    """The turns to learn from, game after game. Each board but a game's first is an afterstate."""

    games: Indices  # the number of each turn's game
    boards: Boards
    rolls: Rolls
    keys: Keys  # a stream for each turn
    best: Boards  # the afterstate of the best play
    was_best: NDArray[np.bool_]  # that play was made, and not an exploring one
    others: Boards  # (n, runners_up): where the turn before could have led, instead of this board
    close: NDArray[np.bool_]  # (n, runners_up): which of those exist, and were near the best

    @property
    def continues(self) -> NDArray[np.bool_]:
        """Where the next row is the afterstate of this turn's best play."""
        same_game = np.append(self.games[1:] == self.games[:-1], False)
        return np.asarray(same_game & self.was_best)

    def of_games(self, numbers: range) -> "Trajectories":
        first, end = np.searchsorted(self.games, [numbers.start, numbers.stop])
        return Trajectories._make(column[first:end] for column in self)


def self_play(
    model: Model,
    stage: Stage,
    rules: Rules,
    seed: int,
    numbers: range,
    surprises: Boards | None = None,
) -> Trajectories:
    """Play the games with these numbers, in lock step. Revisits start from one of `surprises`."""
    search = pruned_search(model.evaluator, model.pruner, rules, Filter(stage.plays, stage.within))
    going = np.array(numbers)  # the games that have not ended
    keys = game_keys(seed, FIRST_GAME + going)
    games = GameBatch.start(keys, rules, opener=0, boards=_starts(keys, stage, surprises))

    skips_opening = uniform(keys, _OPENING) >= stage.openings
    skips_opening &= (games.boards == START).all(axis=(1, 2))
    plays_race = uniform(keys, _RACE_ON) < stage.races
    others = np.repeat(games.boards[:, None], stage.runners_up, axis=1)
    close: NDArray[np.bool_] = np.zeros((len(keys), stage.runners_up), np.bool_)

    turns: list[Trajectories] = []  # each holds one turn of all the games that reached it
    while games.size and len(turns) <= MAX_TURNS:
        check_stop()
        ranking = search.rank(games.boards, games.rolls)
        turn_keys = games.player_keys
        best = ranking.best()
        chosen = _explored(ranking, best, turn_keys, stage.explore)
        turn = Trajectories(
            games=going,
            boards=games.boards,
            rolls=games.rolls,
            keys=turn_keys,
            best=ranking.plays.after.take(best, axis=0),
            was_best=chosen == best,
            others=others,
            close=close,
        )
        turns.append(turn)
        if stage.runners_up:
            others, close = _runners_up(ranking, best, chosen, stage.runners_up)

        # Judged before the play, so that the first position of every race is learned.
        wanted = plays_race | in_contact(games.boards)
        games = games.play(ranking.plays.after.take(chosen, axis=0))
        wanted &= ~games.over
        if not wanted.all():
            games = games.select(wanted)
            going = going[wanted]
            plays_race = plays_race[wanted]
            others = others[wanted]
            close = close[wanted]

    return _game_by_game(turns, skips_opening, numbers.start)


def pruned_search(
    evaluator: BoardEvaluator, pruner: Pruner | None, rules: Rules, keep: Filter
) -> Search:
    """The trainer's search. Judging all plays in endings would slow its targets by a fifth."""
    return Search(evaluator, rules, pruner=pruner, first_pass=keep, prunes_endings=True)


def _game_by_game(
    turns: list[Trajectories], skips_opening: NDArray[np.bool_], first_game: int
) -> Trajectories:
    """Put each game's turns together, without the openings that are skipped."""
    rows = Trajectories._make(np.concatenate(column) for column in zip(*turns, strict=True))
    opening_rows = sum(len(turn.games) for turn in turns[:OPENING_TURNS])
    skipped = skips_opening[rows.games - first_game]
    skipped[opening_rows:] = False

    order = np.argsort(rows.games, kind="stable")
    order = order[~skipped[order]]
    return Trajectories._make(column.take(order, axis=0) for column in rows)


def _starts(keys: Keys, stage: Stage, surprises: Boards | None) -> Boards | None:
    if not stage.made_up and not stage.revisits:
        return None
    starts = starting_boards(draws(keys, _START), uniform(keys, _VARIED), stage)
    if surprises is not None:
        again = uniform(keys, _REVISIT) < stage.revisits
        starts[again] = surprises[draws(keys[again], _START) % len(surprises)]
    return starts


def _explored(ranking: Ranking, best: Indices, keys: Keys, share: float) -> Indices:
    """The best plays, except that this share of the turns take a close rival."""
    if not share:
        return best
    scores = ranking.scores.copy()
    scores[best[uniform(keys, EXPLORE) < share]] -= _RIVAL
    return ranking._replace(scores=scores).best()


def _runners_up(
    ranking: Ranking, best: Indices, chosen: Indices, count: int
) -> tuple[Boards, NDArray[np.bool_]]:
    """The afterstates of the best plays that were not chosen, and which of them are close."""
    plays = np.empty((len(best), count), np.int64)
    close = np.empty((len(best), count), np.bool_)
    scores = ranking.scores.copy()
    taken = chosen
    for place in range(count):
        scores[taken] = -np.inf
        taken = ranking._replace(scores=scores).best()
        plays[:, place] = taken
        close[:, place] = scores[taken] >= ranking.scores[best] - _CLOSE
    return ranking.plays.after.take(plays, axis=0), close
