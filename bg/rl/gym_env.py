"""One learner against any player, through Gymnasium's interface."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from bg.engine.dice import checked_seed
from bg.engine.position import Position
from bg.engine.rules import STANDARD, Rules
from bg.rl.actions import action_number
from bg.rl.learner_games import LEARNER, METADATA, LearnerGames
from bg.rl.partial_turns import Observations


class GymEnv(gymnasium.Env[Observations, Any]):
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

    metadata = METADATA

    def __init__(
        self,
        opponent: Any = "normal",
        rules: str | Rules = STANDARD,
        inputs: str = "raw",
        render_mode: str | None = None,
    ) -> None:
        self._game = LearnerGames(1, opponent, rules, inputs, render_mode)
        self.render_mode = render_mode
        self.action_space = self._game.action_space
        self.observation_space = self._game.observation_space

    @property
    def position(self) -> Position:
        """The checkers as they stand, with the learner on roll."""
        return self._game.position(0, LEARNER)

    @property
    def dice_left(self) -> tuple[int, ...]:
        """The dice that the learner has still to play, the highest first."""
        return self._game.dice_left(0, LEARNER)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now, under the name that sb3-contrib looks for."""
        return np.asarray(self._game.masks(LEARNER)[0], np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """A seed fixes this game's dice and the later games'. Options: `position` and `dice`."""
        super().reset(seed=None if seed is None else checked_seed(seed))
        self._game.reset(self._game.all_rows, [self.np_random], options)
        return self._after_the_opponent()

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """An action outside the mask forfeits the game, and `info["illegal_action"]` says why."""
        illegal = self._game.step(self._game.all_rows, np.array([action_number(action)]))
        observation, info = self._after_the_opponent()
        if illegal[0]:
            info["illegal_action"] = self._game.refusal(0, action)
        rewards, ended = self._game.results()
        return observation, rewards.item(), ended.item(), False, info

    def render(self) -> Any:
        return self._game.render(0)

    def close(self) -> None:
        self._game.close()

    def _after_the_opponent(self) -> tuple[Observations, dict[str, Any]]:
        """What the learner sees once the opponent has taken its turn, if one was due."""
        self._game.reply()
        if self.render_mode == "human":
            self.render()
        return self._game.observations(LEARNER)[0], {"action_mask": self._game.masks(LEARNER)[0]}
