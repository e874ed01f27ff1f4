"""The plain learner: torch's autograd, for a user's own module or features, and for a GPU."""

import threading
import zlib
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from bg.engine.board import Boards
from bg.engine.rules import Rules
from bg.evaluation.outcomes import possible
from bg.nn.torch_net import Net
from bg.train.learners.hardware import Hardware
from bg.train.learners.learner import Figures, Learner, Shard
from bg.train.loss import value_loss
from bg.train.run.config import Stage
from bg.train.targets import Examples


class AutogradLearner(Learner[Examples]):
    def __init__(self, net: Net, stage: Stage, rules: Rules, hardware: Hardware) -> None:
        self._net = net
        self._stage = stage
        self._hardware = hardware
        self._payoffs = self._tensor(rules.payoffs)
        self._weights = [w for w in net.value_network.parameters() if w.requires_grad]
        self.gradients = [w.new_zeros(stage.shards, *w.shape) for w in self._weights]
        self._forward_lock = threading.Lock()
        self._new_buffers: dict[str, Tensor] = {}

    def find_gradient(self, shard: Shard[Examples]) -> Figures:
        boards, targets, compared = shard.data
        counts = self._tensor(self._net.encoding.counts(boards))  # (n, inputs)
        allowed = self._tensor(possible(boards))  # (n, 6)
        if self._net.module is None:
            logits = self._net(counts, allowed, self._hardware.dtype)  # (n, 6)
        else:
            logits = self._forward_of_module(shard, counts, allowed)
        loss, figures = value_loss(
            logits, self._tensor(targets), self._tensor(compared), self._payoffs, self._stage
        )
        found = torch.autograd.grad(shard.share * loss, self._weights, materialize_grads=True)
        for by_shard, gradient in zip(self.gradients, found, strict=True):
            by_shard[shard.number] = gradient
        return tuple(figures.tolist())

    def mean_inputs(self, boards: Boards) -> list[Tensor | None]:
        counts = self._tensor(self._net.encoding.counts(boards))
        return self._net.mean_inputs(counts, self._hardware.dtype)

    @torch.no_grad()
    def after_step(self) -> None:
        for name, buffer in self._new_buffers.items():
            self._net.get_buffer(name).copy_(buffer)

    def _forward_of_module(self, shard: Shard[Examples], counts: Tensor, allowed: Tensor) -> Tensor:
        """A user's module may have state, which must not depend on which thread comes first.

        Dropout draws from the shard's own seed, and running statistics follow the first shard.
        """
        with self._forward_lock:
            seed = zlib.crc32(shard.data.targets.tobytes())
            torch.default_generator.manual_seed(seed)
            if counts.is_cuda:
                torch.cuda.manual_seed(seed)
            named = self._net.value_network.named_buffers("module")
            buffers = {name: buffer.clone() for name, buffer in named}
            logits: Tensor = torch.func.functional_call(self._net, buffers, (counts, allowed))
        if shard.number == 0:
            self._new_buffers = buffers
        return logits

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._hardware.device)
