"""Many of `GymEnv`'s games in one batch, through Gymnasium's vector interface."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from bg.engine.dice import checked_seed
from bg.engine.rules import STANDARD, Rules
from bg.errors import GammonError, InputError, quoted
from bg.parallel.workers import checked_count
from bg.rl.batch_env import MAX_GAMES, checked_vector
from bg.rl.learner_games import LEARNER, METADATA, LearnerGames
from bg.rl.partial_turns import Flags, Observations

Infos: TypeAlias = dict[str, Any]

_NO_LIMIT = 2**63 - 1


class GymVectorEnv(VectorEnv[Observations, Any, NDArray[Any]]):
    """What `gymnasium.make_vec` returns. It gives what a `SyncVectorEnv` of `GymEnv`s would.

    Args:
        num_envs: How many games to play side by side.
        opponent, rules, inputs, render_mode: As for `GymEnv`. One opponent plays in all the games.
        autoreset_mode: A `gymnasium.vector.AutoresetMode`, or its value.
        max_episode_steps: Truncate a game after this many of the learner's actions.

    >>> import gymnasium
    >>> games = gymnasium.make_vec("bg.rl:Gammon-v0", num_envs=64, opponent="random")
    >>> observations, info = games.reset(seed=1)
    >>> observations, rewards, over, _, info = games.step(info["action_mask"].argmax(axis=1))
    """

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Any = "normal",
        rules: str | Rules = STANDARD,
        inputs: str = "raw",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        self.num_envs = checked_count(num_envs, "num_envs", MAX_GAMES)
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        self.render_mode = render_mode
        self._most_steps = _checked_limit(max_episode_steps)

        self._games = LearnerGames(self.num_envs, opponent, rules, inputs, render_mode)
        self.single_action_space = self._games.action_space
        self.single_observation_space = self._games.observation_space
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

        fresh = [seeding.np_random() for _ in range(self.num_envs)]
        self._randoms = [random for random, _ in fresh]
        self._seeds = [seed for _, seed in fresh]
        self._steps = np.zeros(self.num_envs, np.int64)  # that each game has had
        self._ended = np.zeros(self.num_envs, np.bool_)  # terminated or truncated, and not reset

    @property  # type: ignore[misc]
    def np_random(self) -> tuple[np.random.Generator, ...]:  # type: ignore[override]
        """Each row has its own, so that its games do not depend on the others'."""
        return tuple(self._randoms)

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        return tuple(self._seeds)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are legal now, in shape (num_envs, 151)."""
        return self._games.masks(LEARNER).astype(np.bool_)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """New games in all rows, or in those of the option `reset_mask`.

        Row i takes `seed + i`, or its own entry in a list. The other options are `GymEnv`'s.
        """
        seeds = _checked_seeds(seed, self.num_envs)
        rows = self._rows_to_reset(options)
        for row in rows.nonzero()[0]:
            if seeds[row] is not None:
                self._randoms[row], self._seeds[row] = seeding.np_random(seeds[row])

        self._restart(rows, options)
        self._games.reply()
        return self._show({"_action_mask": rows.copy()})

    def step(self, actions: Any) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Infos]:
        """An action outside its mask forfeits that game, and `info["illegal_action"]` says why."""
        rule = f"actions must be whole numbers of shape ({self.num_envs},)"
        actions = checked_vector(actions, self.num_envs, "iu", rule)
        any_ended = np.count_nonzero(self._ended)
        if any_ended and self.autoreset_mode is AutoresetMode.DISABLED:
            how = 'reset(options={"reset_mask": ...})'
            raise GammonError(f"game {self._ended.argmax()} is over: call {how}")

        illegal = self._games.step(~self._ended, actions.astype(np.int64))
        self._steps += 1
        if any_ended:  # these rows' actions are ignored
            self._restart(self._ended)
        self._games.reply()

        rewards, terminated = self._games.results()
        truncated = self._steps >= self._most_steps
        self._ended = terminated | truncated
        infos: Infos = {}
        for row in illegal.nonzero()[0].tolist():
            self._add_info(infos, {"illegal_action": self._games.refusal(row, actions[row])}, row)
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            infos = self._final_infos(infos)
            self._restart(self._ended)
            self._games.reply()

        observations, infos = self._show({**infos, "_action_mask": self._games.all_rows.copy()})
        return observations, rewards, terminated, truncated, infos

    def render(self) -> tuple[Any, ...]:
        return tuple(self._games.render(row) for row in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "_games"):  # Gymnasium may close one whose arguments were refused
            self._games.close()

    def _rows_to_reset(self, options: Any) -> Flags:
        if not isinstance(options, Mapping) or "reset_mask" not in options:
            return self._games.all_rows
        rule = f"reset_mask must be booleans of shape ({self.num_envs},)"
        rows = checked_vector(options["reset_mask"], self.num_envs, "b", rule)
        if not rows.any():
            raise InputError("reset_mask must be true for at least one game")
        return rows.copy()

    def _restart(self, rows: Flags, options: Any = None) -> None:
        self._games.reset(rows, self._randoms, options)
        self._steps[rows] = 0
        self._ended = self._ended & ~rows

    def _final_infos(self, infos: Infos) -> Infos:
        """Put aside the last that is seen of the games that ended, before new ones replace them."""
        observations = self._games.observations(LEARNER)
        masks = self._games.masks(LEARNER)
        finals: Infos = {"final_info": infos}
        for row in self._ended.nonzero()[0].tolist():
            last = {
                "final_obs": observations[row].copy(),
                "final_info": {"action_mask": masks[row]},
            }
            self._add_info(finals, last, row)
        return finals

    def _show(self, infos: Infos) -> tuple[Observations, Infos]:
        if self.render_mode == "human":
            self.render()
        masks = self._games.masks(LEARNER)
        return self._games.observations(LEARNER), {"action_mask": masks, **infos}


def _checked_mode(mode: Any) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        names = ", ".join(known.value for known in AutoresetMode)
        raise InputError(f"unknown autoreset_mode {quoted(mode)}: choose {names}") from None


def _checked_limit(steps: Any) -> int:
    """As in `gymnasium.make`, -1 also means no limit."""
    if steps is None or (isinstance(steps, int) and steps == -1):
        return _NO_LIMIT
    return checked_count(steps, "max_episode_steps", _NO_LIMIT)


def _checked_seeds(seed: Any, count: int) -> list[int | None]:
    """Each row's seed. With None, a row goes on from the generator that it has."""
    if isinstance(seed, np.ndarray):
        seed = seed.tolist()
    if seed is None:
        return [None] * count
    if not isinstance(seed, list | tuple | range):
        first = checked_seed(seed)
        seed = range(first, first + count)
    if len(seed) != count:
        raise InputError(
            f"give one seed, or one for each of the {count:,} games, not {len(seed):,}"
        )
    return [None if each is None else checked_seed(each) for each in seed]
