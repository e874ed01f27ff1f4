"""What a learner is: it maps a shard of a batch to the gradient of its loss."""

from abc import ABC, abstractmethod
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

from bg.engine.board import Boards, Indices

Figures: TypeAlias = tuple[float, ...]  # means over a shard, for the log


class ExampleTable(Protocol):
    """Rows to learn from."""

    @property
    def boards(self) -> Boards: ...

    def take(self, rows: Indices) -> Any: ...


Data = TypeVar("Data", bound=ExampleTable)


class Shard(NamedTuple, Generic[Data]):
    data: Data
    number: int
    share: float  # of the batch's loss


class Learner(ABC, Generic[Data]):
    """Several threads find gradients at once, and none does while the weights change."""

    gradients: list[Any]  # for each parameter in turn, an array of shape (shards, *its shape)

    @abstractmethod
    def find_gradient(self, shard: Shard[Data]) -> Figures:
        """Write this shard's share of the batch's gradient into its row of `gradients`."""

    @abstractmethod
    def mean_inputs(self, boards: Boards) -> list[Any]:
        """What each linear layer is given on average, or None for one that is never used."""

    @abstractmethod
    def after_step(self) -> None:
        """The weights have changed."""
