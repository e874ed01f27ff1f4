"""The parts of the trainer that a user can replace. docs/extending.md shows each in use."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Plugins(NamedTuple):
    module: Callable[..., Any] | None = None  # input size -> nn.Module, (n, size) -> (n, 6) logits
    features: Callable[..., Any] | None = None  # boards (n, 2, 26) -> (n, size)
    optimiser: Callable[..., Any] | None = None  # (parameters, rate) -> a torch Optimizer
    targets: Callable[..., Any] | None = None  # targets.Round -> (n, 6)
