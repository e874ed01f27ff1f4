"""The plain learner: torch's autograd, for a user's own module, features or loss, and for a GPU."""

import contextlib
import threading
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from bg.engine.board import Boards
from bg.engine.checks import public_boards
from bg.engine.rules import Rules
from bg.evaluation.outcomes import OUTCOMES, possible
from bg.nn.torch_net import Net
from bg.train.learners.hardware import Hardware
from bg.train.learners.learner import Figures, Learner, Shard
from bg.train.learners.own_loss import OwnLoss, check_six_outputs
from bg.train.loss import sparsity_loss, value_loss
from bg.train.run.config import Stage
from bg.train.targets import Examples

_FOR_MODULE, _FOR_LOSS = range(2)  # a shard's streams of random numbers


class AutogradLearner(Learner[Examples]):
    def __init__(
        self,
        net: Net,
        stage: Stage,
        rules: Rules,
        hardware: Hardware,
        own_loss: Callable[..., Any] | None = None,
    ) -> None:
        self._net = net
        self._stage = stage
        self._hardware = hardware
        self._own_loss = OwnLoss(own_loss) if own_loss else None
        self._payoffs = self._tensor(rules.payoffs)
        self._weights = [w for w in net.value_network.parameters() if w.requires_grad]
        self.gradients = [w.new_zeros(stage.shards, *w.shape) for w in self._weights]
        self._own_code_lock = threading.Lock()
        self._new_buffers: dict[str, Tensor] = {}

    def find_gradient(self, shard: Shard[Examples]) -> Figures:
        boards = shard.data.boards
        counts = self._tensor(self._net.encoding.counts(boards))  # (n, inputs)
        allowed = self._tensor(possible(boards))  # (n, 6)
        if self._net.module is None:
            logits = self._net(counts, allowed, self._hardware.dtype)  # (n, 6)
        else:
            logits = self._forward_of_module(shard, counts, allowed)  # (n, 6 or more)

        targets = self._tensor(shard.data.targets)
        compared = self._tensor(shard.data.compared)
        outcomes = logits[:, :OUTCOMES]
        loss, for_log = value_loss(outcomes, targets, compared, self._payoffs, self._stage)
        figures = tuple(for_log.tolist())
        if self._own_loss is None:
            check_six_outputs(logits.shape[1])
        else:
            public = self._tensor(public_boards(boards)).long()  # int8 would overflow
            with self._seeded(shard, _FOR_LOSS):
                own, by_logit = self._own_loss.with_gradient(logits, targets, public, loss)
            loss = (logits * by_logit).sum()  # whose gradient is theirs, by the chain rule
            figures += (own,)

        if self._stage.sparsity and self._net.module is None:
            loss = loss + self._stage.sparsity * sparsity_loss(self._net.first_sums(counts))

        found = torch.autograd.grad(shard.share * loss, self._weights, materialize_grads=True)
        for by_shard, gradient in zip(self.gradients, found, strict=True):
            by_shard[shard.number] = gradient
        return figures

    def mean_inputs(self, boards: Boards) -> list[Tensor | None]:
        counts = self._tensor(self._net.encoding.counts(boards))
        return self._net.mean_inputs(counts, self._hardware.dtype)

    @torch.no_grad()
    def after_step(self) -> None:
        for name, buffer in self._new_buffers.items():
            self._net.get_buffer(name).copy_(buffer)

    def _forward_of_module(self, shard: Shard[Examples], counts: Tensor, allowed: Tensor) -> Tensor:
        """A user's module may have running statistics. They follow the first shard."""
        with self._seeded(shard, _FOR_MODULE):
            named = self._net.value_network.named_buffers("module")
            buffers = {name: buffer.clone() for name, buffer in named}
            logits: Tensor = torch.func.functional_call(self._net, buffers, (counts, allowed))
        if shard.number == 0:
            self._new_buffers = buffers
        return logits

    @contextlib.contextmanager
    def _seeded(self, shard: Shard[Examples], stream: int) -> Iterator[None]:
        """A user's code may draw at random, which must not depend on which thread comes first."""
        with self._own_code_lock:
            seed = zlib.crc32(shard.data.targets.tobytes(), stream)
            torch.default_generator.manual_seed(seed)
            if self._hardware.device.type == "cuda":
                torch.cuda.manual_seed(seed)
            yield

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._hardware.device)
