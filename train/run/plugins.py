"""The parts of the trainer that a user can replace. docs/extending.md shows each in use."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, get_args

from bg.errors import InputError, quoted
from bg.nn.own_code import failing_as
from bg.train.run.code_digest import code_digest
from bg.train.run.config import Stage


class Part(NamedTuple):
    """A class or function of the user's, with the digest that it had when it was given."""

    code: Callable[..., Any]
    digest: str

    @property
    def name(self) -> str:
        return str(getattr(self.code, "__name__", type(self.code).__name__))


class Plugins(NamedTuple):
    module: Callable[..., Any] | None = None  # input size -> nn.Module, (n, size) -> (n, 6) logits
    features: Callable[..., Any] | None = None  # boards (n, 2, 26) -> (n, size)
    optimiser: Callable[..., Any] | None = None  # (parameters, rate) -> a torch Optimizer
    targets: Callable[..., Any] | None = None  # targets.Round -> (n, 6)
    loss: Callable[..., Any] | None = None  # (logits, targets, boards) -> a scalar tensor

    @classmethod
    def of(cls, parts: Mapping[str, Part]) -> "Plugins":
        return cls(**{name: part.code for name, part in parts.items()})


def takes_usual_loss(loss: Callable[..., Any]) -> bool:
    """Whether a user's loss asks for ours, by having a parameter `usual_loss`."""
    try:
        return "usual_loss" in inspect.signature(getattr(loss, "forward", loss)).parameters
    except (TypeError, ValueError):  # a compiled function may have no signature
        return False


def load_parts(**given: Any) -> dict[str, Part]:
    """The user's own parts that were given, with any that are names loaded."""
    return {part: _loaded(part, code) for part, code in given.items() if code is not None}


def _loaded(part: str, given: Any) -> Part:
    from bg.players.loading import load_object

    if isinstance(given, Part):  # a sweep's, whose earlier runs may have filled a cache in it
        return given
    if part == "optimiser" and given in get_args(Stage.model_fields["optimiser"].annotation):
        raise InputError(f"{given} is built in: choose it with --set optimiser={given}")
    code = load_object(given)
    if not callable(code):
        raise InputError(f"{part} must be a class or a function, not {quoted(given)}")
    with failing_as(f"reading your {part}"):
        return Part(code, code_digest(code))
