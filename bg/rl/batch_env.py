"""Thousands of games a call, a whole turn at a time, for learners that value afterstates."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bg.engine.batch import GameBatch
from bg.engine.board import Indices
from bg.engine.checks import PUBLIC_SIDE, checked_boards, public_boards
from bg.engine.dice import Rolls, checked_seed, game_keys
from bg.engine.moves import expand
from bg.engine.rules import STANDARD, Rules, rules_named
from bg.errors import GammonError, IllegalPlayError, InputError
from bg.parallel.workers import checked_count

MAX_GAMES = 262_144


class Choices(NamedTuple):
    """The turn that each of n games is at, and all m afterstates that those turns can lead to."""

    boards: NDArray[np.int8]  # (n, 2, 26), with the mover on roll
    dice: Rolls  # (n, 2)
    seats: NDArray[np.int8]  # (n,): the mover, 0 or 1
    afterstates: NDArray[np.int8]  # (m, 2, 26), with the mover's opponent on roll; read-only
    offsets: Indices  # (n + 1,): game i has afterstates[offsets[i] : offsets[i + 1]]

    @property
    def counts(self) -> Indices:
        """Each game's number of plays. A turn with no legal move has one, the pass."""
        return np.diff(self.offsets)

    def best(self, scores: ArrayLike) -> Indices:
        """Each game's play with the highest score, given one score for every afterstate.

        >>> turns = bg.rl.BatchEnv(1, seed=1).reset()
        >>> plays = turns.best(-bg.load_network("net").equity(turns.afterstates))
        """
        count = len(self.afterstates)
        rule = f"scores must be numbers of shape ({count},), one for each afterstate"
        scores = checked_vector(scores, count, "biuf", rule)

        starts = self.offsets[:-1]
        highest = np.maximum.reduceat(scores, starts)
        if np.isnan(highest).any():
            raise InputError(f"a score is NaN in game {np.isnan(highest).argmax()}")
        leaders = np.flatnonzero(scores == np.repeat(highest, self.counts))
        return np.asarray(leaders[np.searchsorted(leaders, starts)] - starts)


class BatchEnv:
    """Many games in which the caller plays both sides. A game that ends makes way for a new one.

    Args:
        games: How many to play side by side.
        rules: "standard" or "casual".
        seed: Fixes all the dice. Every game has its own. Default: fresh ones.

    >>> games = bg.rl.BatchEnv(1000, seed=1)
    >>> turns = games.reset()
    >>> turns, rewards, ended = games.step(turns.counts - 1)  # each game's last play
    """

    def __init__(self, games: int, rules: str | Rules = STANDARD, seed: int | None = None) -> None:
        self.games = checked_count(games, "games", MAX_GAMES)
        self.rules = rules_named(rules)
        self.seed = checked_seed(seed)
        self._started = 0

    def reset(self, seed: int | None = None) -> Choices:
        """New games in every row. With no seed, they have dice that no earlier game had."""
        if seed is not None:
            self.seed = checked_seed(seed)
            self._started = 0
        return self._choices(self._new_games(self.games))

    def step(self, plays: ArrayLike) -> tuple[Choices, NDArray[np.float32], NDArray[np.bool_]]:
        """Make one play in each game: a number from 0 to `counts - 1`.

        Returns:
            The next turns; the points that each play won for its mover, which are 0 unless it
            ended the game; and where it did, in which rows the next turn is a new game's first.
        """
        rows = self._rows(plays)
        # The caller has seen this memory, and torch writes even to an array that is read-only.
        after = checked_boards(self._after.take(rows, axis=0)[..., :PUBLIC_SIDE])
        games = self._games.play(after)
        rewards = games.points.astype(np.float32)
        ended = games.over

        finished = np.flatnonzero(ended)
        if len(finished):
            games = games.put(finished, self._new_games(len(finished)))
        return self._choices(games), rewards, ended

    def _new_games(self, count: int) -> GameBatch:
        numbers = np.arange(self._started, self._started + count)
        self._started += count
        return GameBatch.start(game_keys(self.seed, numbers), self.rules)

    def _choices(self, games: GameBatch) -> Choices:
        self._games = games
        self._after, self._offsets = expand(games.boards, games.rolls, self.rules)
        afterstates = self._after[..., :PUBLIC_SIDE]  # a copy would take longer than making them
        afterstates.flags.writeable = False
        return Choices(
            boards=public_boards(games.boards),
            dice=games.rolls.copy(),
            seats=games.seat.copy(),
            afterstates=afterstates,
            offsets=self._offsets.copy(),
        )

    def _rows(self, given: ArrayLike) -> Indices:
        if not self._started:
            raise GammonError("call reset() first")
        rule = f"plays must be whole numbers of shape ({self.games},)"
        plays = checked_vector(given, self.games, "iu", rule)

        counts = np.diff(self._offsets)
        illegal = (plays < 0) | (plays >= counts)
        if illegal.any():
            row = illegal.argmax()
            raise IllegalPlayError(f"game {row} has plays 0 to {counts[row] - 1}, not {plays[row]}")
        return self._offsets[:-1] + plays.astype(np.int64)


def checked_vector(given: ArrayLike, length: int, kinds: str, rule: str) -> NDArray[Any]:
    """`kinds` are numpy's letters for the types allowed, and `rule` starts the refusal."""
    try:
        vector = np.asarray(given)
    except (TypeError, ValueError, RuntimeError) as error:  # ragged, or a tensor with a gradient
        raise InputError(f"{rule}: {error}") from error
    if vector.shape != (length,) or vector.dtype.kind not in kinds:
        raise InputError(f"{rule}, not {vector.dtype} of shape {vector.shape}")
    return vector
