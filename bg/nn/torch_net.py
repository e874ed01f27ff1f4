"""The networks in torch: for learning, and for playing with a user's own module or features.

Nothing imports this until it is needed, since `network.py` plays our own networks without torch.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from bg.engine.board import Boards
from bg.errors import InputError
from bg.evaluation.outcomes import (
    OUTCOMES,
    RULED_OUT,
    BoardEvaluator,
    Outcomes,
    empty_outcomes,
    possible,
)
from bg.nn import pruner
from bg.nn.encodings import RAW, Encoding
from bg.nn.model import Model
from bg.nn.network import Activation, activations_by_layer
from bg.nn.own_code import failing_as
from bg.nn.probes import Answers

_ROWS_AT_ONCE = {"cpu": 256, "cuda": 8192}
_NUDGE = 1e-5  # of a weight: far more than any CPU's float32 rounds it by


class _SquaredRelu(torch.autograd.Function):
    """relu(x) squared (So et al., 2021), with half the passes over memory that autograd makes."""

    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        fired = context.fired = x.relu()
        return fired * fired

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return torch.addcmul(gradient.new_zeros(()), context.fired, gradient, value=2)


_ACTIVATIONS = {"relu2": _SquaredRelu.apply, "relu": torch.relu, "sigmoid": torch.sigmoid}


def _first_layer(layer: nn.Linear, counts: Tensor, scales: Tensor, dtype: torch.dtype) -> Tensor:
    """Counts are exact in bfloat16 and scaled counts are not, so the weights take the scale."""
    return F.linear(counts.to(dtype), (layer.weight * scales).to(dtype), layer.bias.to(dtype))


class PrunerNet(nn.Module):
    scales: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(RAW.size, pruner.UNITS)
        self.output = nn.Linear(pruner.UNITS, 1, bias=False)
        self.register_buffer("scales", torch.from_numpy(RAW.scales), persistent=False)

    def forward(self, counts: Tensor) -> Tensor:
        """(n, 198) -> (n,): how good each afterstate is for the side that played."""
        scores: Tensor = self.output(self.hidden(counts * self.scales).relu().square())
        return scores[:, 0]


class Net(nn.Module):
    """The value network, which is our `layers` or a user's `module`, and perhaps a pruner."""

    scales: Tensor

    def __init__(
        self,
        encoding: Encoding,
        hidden: Sequence[int],
        activation: Activation,
        with_pruner: bool,
        module: Callable[[int], Any] | None = None,
        bearoff: bool = True,
    ) -> None:
        super().__init__()
        self._blank = Model(encoding, activation, {}, bearoff=bearoff, module=module)
        self.encoding = encoding
        self.activation: Activation = activation
        self.hidden = [] if module else list(hidden)
        widths = [] if module else [encoding.size, *hidden, OUTCOMES]
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(widths))
        self.module = _built(module, encoding.size) if module else None
        self.pruner = PrunerNet() if with_pruner else None
        self.register_buffer("scales", torch.from_numpy(encoding.scales), persistent=False)

    def forward(
        self, counts: Tensor, possible: Tensor, dtype: torch.dtype = torch.float32
    ) -> Tensor:
        """(n, inputs) -> (n, 6): logits of the outcomes for the side on roll.

        Our hidden layers are worked in `dtype`, and a user's module in float32.
        """
        if self.module is None:
            *_, x = self._activations(counts, dtype)
            logits = self.linears[-1](x.float())
        else:
            with failing_as("your module"):
                logits = self.module(counts * self.scales)
            if (shape := tuple(getattr(logits, "shape", ()))) != possible.shape:
                raise InputError(
                    f"your module must give logits of shape {tuple(possible.shape)}, not {shape}"
                )
        return torch.where(possible, logits, RULED_OUT)

    @torch.no_grad()
    def mean_inputs(self, counts: Tensor, dtype: torch.dtype) -> list[Tensor | None]:
        """What each linear layer is given, averaged over a batch. None if it is not used."""
        if self.module is None:
            inputs = [counts * self.scales, *self._activations(counts, dtype)]
            return [x.mean(dim=0, dtype=torch.float32) for x in inputs]
        found: dict[nn.Linear, Tensor] = {}

        def note(layer: nn.Linear, given: tuple[Tensor, ...]) -> None:
            if given:
                found[layer] = given[0].reshape(-1, layer.in_features).mean(dim=0)

        layers = [layer for layer in self.module.modules() if isinstance(layer, nn.Linear)]
        hooks = [layer.register_forward_pre_hook(note) for layer in layers]
        self.eval()(counts, counts.new_ones((len(counts), OUTCOMES), dtype=torch.bool))
        self.train()
        for hook in hooks:
            hook.remove()
        return [found.get(layer) for layer in layers]

    def _activations(self, counts: Tensor, dtype: torch.dtype) -> Iterator[Tensor]:
        first, *middle, _ = self.linears
        names = activations_by_layer(self.activation, len(self.hidden))
        yield (x := _ACTIVATIONS[names[0]](_first_layer(first, counts, self.scales, dtype)))
        for layer, name in zip(middle, names[1:], strict=True):
            x = F.linear(x, layer.weight.to(dtype), layer.bias.to(dtype))
            yield (x := _ACTIVATIONS[name](x))

    @property
    def value_network(self) -> nn.Module:
        return self.layers if self.module is None else self.module

    @property
    def linears(self) -> list[nn.Linear]:
        return cast(list[nn.Linear], list(self.layers))

    def export(self) -> Model:
        """A copy of the weights, ready to play."""
        tensors = {
            name: value.numpy(force=True).copy() for name, value in self.state_dict().items()
        }
        return dataclasses.replace(self._blank, tensors=tensors, device=self.scales.device.type)

    @torch.no_grad()
    def adopt(self, model: Model) -> None:
        """Take over a model that is no wider, and go on giving its answers (Net2Net; Chen, 2016).

        Units beyond the model's keep their random inputs, and nothing listens to them yet.
        """
        state = self.state_dict()
        ours, stored = (
            {name: tuple(x.shape) for name, x in tensors.items() if name.startswith("module.")}
            for tensors in (state, model.tensors)
        )
        if ours != stored:
            name = min(ours.items() ^ stored.items())[0]
            raise InputError(
                f"your module does not fit the stored weights: {name} is"
                f" {ours.get(name, 'absent')} in it and {stored.get(name, 'absent')} in them"
            )
        for name in state.keys() & model.tensors.keys():
            known = torch.tensor(model.tensors[name])
            if known.shape != state[name].shape:
                state[name][: len(known)] = 0
            state[name][tuple(slice(size) for size in known.shape)] = known


class TorchNetwork(BoardEvaluator):
    """A model that runs in torch."""

    def __init__(self, model: Model) -> None:
        if model.device == "cuda" and not torch.cuda.is_available():
            raise InputError("this torch finds no CUDA GPU")
        with failing_as("your module", faults=()):
            self._net = grown_net(model, [], seed=0).to(model.device).eval()

    @torch.no_grad()
    def estimate(self, boards: Boards) -> Outcomes:
        join_torch_threads()
        net = self._net
        outcomes = empty_outcomes(len(boards))
        size = _ROWS_AT_ONCE[net.scales.device.type]
        for start in range(0, len(boards), size):
            piece = boards[start : start + size]
            # Rounding depends on a batch's size. With one size, a board always gets the same bits.
            counts, allowed = (
                torch.from_numpy(np.resize(rows, (size, rows.shape[1]))).to(net.scales.device)
                for rows in (net.encoding.counts(piece), possible(piece))
            )
            chances = net(counts, allowed).softmax(dim=1)
            outcomes[start : start + size] = chances[: len(piece)].numpy(force=True)
        if np.isnan(outcomes).any():
            raise InputError("your network answered NaN: if it is training, lower the rate")
        return outcomes

    @torch.no_grad()
    def nudge(self) -> None:
        """Move each weight a little, as if by rounding."""
        generator = torch.Generator().manual_seed(0)
        for weights in self._net.value_network.parameters():
            if weights.requires_grad:
                weights.mul_(1 + _NUDGE * torch.randn(weights.shape, generator=generator))


def module_answers(model: Model, boards: Boards) -> Answers:
    """Always on the CPU, so that a GPU's coarser arithmetic takes no part.

    A second try, with nudged weights, shows how much this network magnifies rounding.
    """
    network = TorchNetwork(dataclasses.replace(model, device="cpu"))
    first = network.estimate(boards)
    network.nudge()
    return Answers.of(first, network.estimate(boards))


def join_torch_threads() -> None:
    """Until a new thread asks for torch's number of threads, its matrix products use every core."""
    torch.get_num_threads()


def new_net(
    encoding: Encoding,
    hidden: Sequence[int],
    activation: Activation,
    with_pruner: bool,
    seed: int,
    module: Callable[[int], Any] | None = None,
    bearoff: bool = True,
) -> Net:
    """Random weights from the seed, leaving the caller's own torch generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        net = Net(encoding, hidden, activation, with_pruner, module, bearoff)
        for layer in net.linears[:-1]:
            # torch's default is so small that three squarings in a row leave nothing.
            nn.init.normal_(layer.weight, std=1.2 / layer.in_features**0.5)
    return net


def grown_net(model: Model, hidden: Sequence[int], seed: int) -> Net:
    """The model in torch, with each layer widened to `hidden` where that is wider."""
    widths = list(map(max, model.hidden, hidden or model.hidden))
    net = new_net(
        model.encoding,
        widths,
        model.activation,
        model.has_pruner,
        seed,
        model.module,
        model.bearoff,
    )
    net.adopt(model)
    return net


def _built(module: Callable[[int], Any], input_size: int) -> nn.Module:
    with failing_as("your module"):
        built = module(input_size)
    if not isinstance(built, nn.Module) or not any(p.requires_grad for p in built.parameters()):
        raise InputError("your module must be a torch.nn.Module with weights to learn")
    with failing_as("storing your module's state_dict as plain arrays"):
        for value in built.state_dict().values():
            value.numpy(force=True)
    return built
