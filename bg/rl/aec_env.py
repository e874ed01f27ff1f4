"""Two learners, or one against itself, through PettingZoo's AEC interface."""

import numbers
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from bg.engine.dice import checked_seed
from bg.engine.position import Position
from bg.engine.rules import Rules
from bg.errors import GammonError, IllegalPlayError, InputError, quoted
from bg.rl.actions import ACTIONS, action_number
from bg.rl.partial_turns import HIGHEST_INPUT
from bg.rl.stepwise import RENDER_MODES, StepwiseGames

Observation: TypeAlias = dict[str, NDArray[Any]]
AGENTS = ("player_0", "player_1")


class AecEnv(AECEnv[str, Observation, Any]):  # type: ignore[misc]
    """What `bg.rl.env` returns. An agent stays selected until it has played all its dice."""

    metadata = {"name": "gammon_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, rules: str | Rules, inputs: str, render_mode: str | None) -> None:
        super().__init__()
        self._game = StepwiseGames(1, rules, inputs, render_mode)
        self.render_mode = render_mode
        self._random = np.random.default_rng()
        self.possible_agents = list(AGENTS)
        shape = (self._game.observation_size,)
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, HIGHEST_INPUT, shape, np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in AGENTS
        }

    @property
    def position(self) -> Position:
        """The checkers as they stand, with the side whose turn it is on roll."""
        return self._game.position(0, self._seat)

    @property
    def dice_left(self) -> tuple[int, ...]:
        """The dice that this turn has still to play, the highest first."""
        return self._game.dice_left(0, self._seat)

    @property
    def _seat(self) -> int:
        return int(self._game.batch.seat[0])

    @property
    def _is_over(self) -> bool:
        return bool(self._game.batch.over[0])

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[_checked_agent(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[_checked_agent(agent)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed fixes this game's dice and the later games'. Options: `position` and `dice`."""
        if seed is not None:
            self._random = np.random.default_rng(checked_seed(seed))
        self._game.reset(self._game.all_rows, [self._random], options)
        self.agents = list(AGENTS)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in AGENTS}
        self._follow_game()

    def agent_iter(self, max_iter: Any = 2**63) -> Iterable[str]:
        self._game.check_started()
        if not isinstance(max_iter, numbers.Real):
            raise InputError(f"max_iter must be a number, not {quoted(max_iter)}")
        agents: Iterable[str] = super().agent_iter(max_iter)
        return agents

    def last(self, observe: bool = True) -> Any:
        self._game.check_started()
        return super().last(observe)

    def observe(self, agent: str) -> Observation:
        seat = AGENTS.index(_checked_agent(agent))
        return {
            "observation": self._game.observations(seat)[0],
            "action_mask": self._game.masks(seat)[0],
        }

    def step(self, action: Any) -> None:
        """An action outside the mask raises IllegalPlayError, and the game stays as it was."""
        if not self._is_over:
            illegal = self._game.step(self._game.all_rows, np.array([action_number(action)]))
            if illegal[0]:
                raise IllegalPlayError(self._game.refusal(0, action))
            self._follow_game()
        elif not self.agents:
            raise GammonError("the game is over: call reset()")
        elif action is not None:
            raise InputError(f"the game is over, so the action is None, not {quoted(action)}")
        else:
            self._was_dead_step(action)

    def render(self) -> str | None:
        return self._game.render(0)

    def close(self) -> None:
        """There is nothing to release."""

    def _follow_game(self) -> None:
        self.agent_selection = AGENTS[self._seat]
        self.terminations = dict.fromkeys(AGENTS, self._is_over)
        self.rewards = {agent: self._game.rewards(seat).item() for seat, agent in enumerate(AGENTS)}
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()


def _checked_agent(agent: str) -> str:
    if not isinstance(agent, str) or agent not in AGENTS:
        raise InputError(f"the agents are {' and '.join(AGENTS)}, not {quoted(agent)}")
    return agent
