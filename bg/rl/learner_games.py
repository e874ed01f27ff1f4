"""Games between a learner and a player: the rules that both Gymnasium environments share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from bg.engine.rules import BACKGAMMON, Rules
from bg.errors import GammonError
from bg.players.names import load_player
from bg.rl.actions import ACTIONS
from bg.rl.partial_turns import HIGHEST_INPUT, Actions, Flags
from bg.rl.stepwise import RENDER_MODES, StepwiseGames

LEARNER = 0  # its seat
_OPPONENT = 1
METADATA = {"render_modes": RENDER_MODES, "render_fps": 2}


class LearnerGames(StepwiseGames):
    """After `reset` and `step`, `reply` brings every game back to the learner.

    An illegal action forfeits its game. It cannot raise, since Gymnasium's own checks sample
    actions with no mask.
    """

    def __init__(
        self, count: int, opponent: Any, rules: str | Rules, inputs: str, render_mode: Any
    ) -> None:
        super().__init__(count, rules, inputs, render_mode)
        self.action_space = spaces.Discrete(ACTIONS)
        self.observation_space = spaces.Box(0, HIGHEST_INPUT, (self.observation_size,), np.float32)
        self._opponent = load_player(opponent)
        self._owns_opponent = not hasattr(opponent, "play")
        self._forfeited = np.zeros(count, np.bool_)
        # The most that a game can cost, or a learner would forfeit to save a gammon.
        self._penalty = self.rules.points_for(BACKGAMMON)

    def reset(
        self, rows: Flags, randoms: Sequence[np.random.Generator], options: Any = None
    ) -> None:
        super().reset(rows, randoms, options)
        self._forfeited[rows] = False

    def step(self, rows: Flags, actions: Actions) -> Flags:
        # A game also stops short of the learner's turn if the opponent has failed in it.
        is_stopped = self._forfeited | (self.batch.actor != LEARNER)
        if (rows & is_stopped).any():
            raise GammonError("the game is over: call reset()")
        illegal = super().step(rows, actions)
        self._forfeited |= illegal
        return illegal

    def reply(self) -> None:
        """Have the opponent take the turns that are due."""
        self.let_play(self._opponent, _OPPONENT)

    def results(self) -> tuple[NDArray[np.float64], Flags]:
        """The learner's rewards, and which games have ended."""
        rewards = self.rewards(LEARNER)
        rewards[self._forfeited] = -self._penalty
        return rewards, self.batch.over | self._forfeited

    def close(self) -> None:
        if self._owns_opponent:
            self._opponent.close()
