"""One learner against any player, through Gymnasium's interface."""

from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from bg.engine.dice import checked_seed
from bg.engine.position import Position
from bg.engine.rules import BACKGAMMON, STANDARD, Rules
from bg.errors import GammonError, IllegalPlayError
from bg.players.names import load_player
from bg.rl.stepwise import ACTIONS, HIGHEST_INPUT, RENDER_MODES, StepwiseGame

Observation: TypeAlias = NDArray[np.float32]
_LEARNER = 0  # its seat


class GymEnv(gymnasium.Env[Observation, Any]):
    """A Gymnasium environment. The opponent's turns happen inside `reset` and `step`.

    Args:
        opponent: Anything that `bg.load_player` takes. `close` closes it if it was given by name.
        rules: "standard" or "casual".
        inputs: The encoding that an observation starts with: "raw" or "extended".
        render_mode: "ansi" for `render` to return a diagram, or "human" to print one every step.

    >>> game = bg.rl.GymEnv(opponent="random")
    >>> observation, info = game.reset(seed=1)
    >>> observation, reward, over, _, info = game.step(game.action_masks().argmax())
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        opponent: Any = "normal",
        rules: str | Rules = STANDARD,
        inputs: str = "raw",
        render_mode: str | None = None,
    ) -> None:
        self._game = StepwiseGame(rules, inputs, render_mode)
        self.render_mode = render_mode
        self._opponent = load_player(opponent)
        self._owns_opponent = not hasattr(opponent, "play")
        self._forfeited = False
        self.action_space = spaces.Discrete(ACTIONS)
        shape = (self._game.observation_size,)
        self.observation_space = spaces.Box(0, HIGHEST_INPUT, shape, np.float32)

    @property
    def position(self) -> Position:
        """The checkers as they stand, with the learner on roll."""
        return self._game.position(_LEARNER)

    @property
    def dice_left(self) -> tuple[int, ...]:
        """The dice that the learner has still to play, the highest first."""
        return self._game.dice_left(_LEARNER)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now, under the name that sb3-contrib looks for."""
        return self._game.mask(_LEARNER).astype(np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """A seed fixes this game's dice and the later games'. Options: `position` and `dice`."""
        super().reset(seed=None if seed is None else checked_seed(seed))
        self._game.reset(self.np_random, options)
        self._forfeited = False
        return self._after_the_opponent()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """An action outside the mask forfeits the game, and `info["illegal_action"]` says why."""
        if self._forfeited:
            raise GammonError("the game is over: call reset()")
        try:
            self._game.step(action)
        except IllegalPlayError as error:
            # Gymnasium's own checks sample actions with no mask, so this cannot raise. It costs
            # the most that a game can, or a learner would forfeit to save a gammon.
            self._forfeited = True
            observation, info = self._after_the_opponent()
            loss = float(self._game.rules.points_for(BACKGAMMON))
            return observation, -loss, True, False, {**info, "illegal_action": str(error)}

        observation, info = self._after_the_opponent()
        return observation, self._game.reward(_LEARNER), self._game.state.is_over, False, info

    def render(self) -> Any:
        return self._game.render()

    def close(self) -> None:
        if self._owns_opponent:
            self._opponent.close()

    def _after_the_opponent(self) -> tuple[Observation, dict[str, Any]]:
        """What the learner sees once the opponent has taken its turn, if one was due."""
        if self._game.state.actor == 1 - _LEARNER:
            self._game.let_play(self._opponent)
        if self.render_mode == "human":
            self.render()
        return self._game.observation(_LEARNER), {"action_mask": self._game.mask(_LEARNER)}
