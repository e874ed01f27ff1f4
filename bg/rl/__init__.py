"""Backgammon for other people's learners: environments and data sets."""

import contextlib
from typing import TYPE_CHECKING, Any

from bg.engine.rules import STANDARD, Rules
from bg.errors import needs_extra
from bg.rl.actions import PASS, action_of
from bg.rl.batch_env import BatchEnv, Choices
from bg.rl.dataset import write_dataset
from bg.rl.policy import PolicyPlayer

if TYPE_CHECKING:
    from bg.rl.aec_env import AecEnv
    from bg.rl.gym_env import GymEnv

__all__ = [
    "PASS",
    "BatchEnv",
    "Choices",
    "GymEnv",
    "PolicyPlayer",
    "action_of",
    "env",
    "write_dataset",
]

# To find "bg.rl:Gammon-v0", Gymnasium imports this package, and then looks in its registry.
with contextlib.suppress(ImportError):  # it is an extra
    import gymnasium

    gymnasium.register(
        "Gammon-v0",
        entry_point="bg.rl.gym_env:GymEnv",
        vector_entry_point="bg.rl.vector_env:GymVectorEnv",
    )


def env(
    rules: str | Rules = STANDARD, inputs: str = "raw", render_mode: str | None = None
) -> "AecEnv":
    """A PettingZoo AEC environment for `player_0` and `player_1`. It needs the `rl` extra.

    Args:
        rules: "standard" or "casual".
        inputs: The encoding that an observation starts with: "raw" or "extended".
        render_mode: "ansi" for `render` to return a diagram, or "human" to print one every step.

    >>> game = bg.rl.env()
    >>> game.reset(seed=1)
    >>> seen = game.observe(game.agent_selection)
    >>> game.step(seen["action_mask"].argmax())
    """
    with needs_extra("rl", "bg.rl.env"):
        from bg.rl.aec_env import AecEnv

    return AecEnv(rules, inputs, render_mode)


def __getattr__(name: str) -> Any:
    if name != "GymEnv":
        raise AttributeError(f"module 'bg.rl' has no attribute {name!r}")
    with needs_extra("rl", "bg.rl.GymEnv"):
        from bg.rl.gym_env import GymEnv

    return GymEnv


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
