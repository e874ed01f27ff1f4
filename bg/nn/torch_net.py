"""The networks in torch: for learning, and for playing with a user's own module or features.

Nothing imports this until it is needed, since `network.py` plays our own networks without torch.
`Model.as_net` and `Model.from_net` go between a `Net` and the weights as they are stored.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, cast

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from bg.engine.board import START, Boards
from bg.errors import InputError
from bg.evaluation.outcomes import (
    OUTCOMES,
    RULED_OUT,
    BoardEvaluator,
    Floats,
    Outcomes,
    empty_outcomes,
    possible,
)
from bg.nn import pruner
from bg.nn.encodings import RAW, Encoding
from bg.nn.network import Activation, activations_by_layer
from bg.nn.own_code import failing_as

_ROWS_AT_ONCE = {"cpu": 256, "cuda": 8192}
_NUDGE = 1e-5  # of a weight: far more than any CPU's float32 rounds it by


class _SquaredRelu(torch.autograd.Function):
    """relu(x) squared (So et al., 2021), with half the passes over memory that autograd makes."""

    @staticmethod
    def forward(context: Any, x: Tensor) -> Tensor:
        fired = x.relu()
        context.fired = fired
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

    def __init__(self, deep: bool) -> None:
        super().__init__()
        units = pruner.DEEP if deep else pruner.SHALLOW
        self.hidden = nn.Linear(RAW.size, units[0])
        self.middle = nn.Linear(units[0], units[-1]) if deep else None
        self.output = nn.Linear(units[-1], 1, bias=False)
        self.register_buffer("scales", torch.from_numpy(RAW.scales), persistent=False)

    def forward(self, counts: Tensor) -> Tensor:
        """(n, 198) -> (n,): how good each afterstate is for the side that played."""
        x = counts * self.scales
        for layer in self.linears[:-1]:
            x = layer(x).relu().square()
        scores: Tensor = self.output(x)
        return scores[:, 0]

    @property
    def linears(self) -> list[nn.Linear]:
        return [layer for layer in (self.hidden, self.middle, self.output) if layer is not None]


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
        deep_pruner: bool = False,
    ) -> None:
        super().__init__()
        self.encoding = encoding
        self.activation: Activation = activation
        self.hidden = [] if module else list(hidden)
        self.make_module = module
        self.bearoff = bearoff

        widths = [] if module else [encoding.size, *hidden, OUTCOMES]
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(widths))
        self.module = _built(module, encoding.size) if module else None
        self.pruner = PrunerNet(deep_pruner) if with_pruner else None
        self.register_buffer("scales", torch.from_numpy(encoding.scales), persistent=False)

    def forward(
        self, counts: Tensor, possible: Tensor, dtype: torch.dtype = torch.float32
    ) -> Tensor:
        """(n, inputs) -> (n, 6): logits of the outcomes for the side on roll.

        Any further outputs of a user's module follow those six. Our hidden layers are worked in
        `dtype`, and a module in float32.
        """
        if self.module is None:
            *_, x = self._activations(counts, dtype)
            logits = self.linears[-1](x.float())
        else:
            with failing_as("your module"):
                logits = self.module(counts * self.scales)
            shape = tuple(getattr(logits, "shape", ()))
            if len(shape) != 2 or shape[0] != len(counts) or shape[1] < OUTCOMES:
                raise InputError(
                    f"your module must give logits of shape {tuple(possible.shape)}, not {shape}"
                )
        if logits.shape[1] > OUTCOMES:
            possible = F.pad(possible, (0, logits.shape[1] - OUTCOMES), value=True)
        return torch.where(possible, logits, RULED_OUT)

    def first_sums(self, counts: Tensor) -> Tensor:
        """(n, inputs) -> (n, units): what the first layer's activation is given."""
        return _first_layer(self.linears[0], counts, self.scales, torch.float32)

    @torch.no_grad()
    def count_outputs(self) -> int:
        """Six, or more for a module that has auxiliary outputs."""
        if self.module is None:
            return OUTCOMES
        device = self.scales.device
        boards = np.repeat(START[None], _ROWS_AT_ONCE["cpu"], axis=0)
        counts = torch.from_numpy(self.encoding.counts(boards)).to(device)
        self.eval()
        logits = self(counts, torch.from_numpy(possible(boards)).to(device))
        self.train()
        return int(logits.shape[1])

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
        self.eval()
        self(counts, counts.new_ones((len(counts), OUTCOMES), dtype=torch.bool))
        self.train()
        for hook in hooks:
            hook.remove()
        return [found.get(layer) for layer in layers]

    def _activations(self, counts: Tensor, dtype: torch.dtype) -> Iterator[Tensor]:
        first, *middle, _ = self.linears
        names = activations_by_layer(self.activation, len(self.hidden))
        x = _ACTIVATIONS[names[0]](_first_layer(first, counts, self.scales, dtype))
        yield x
        for layer, name in zip(middle, names[1:], strict=True):
            x = F.linear(x, layer.weight.to(dtype), layer.bias.to(dtype))
            x = _ACTIVATIONS[name](x)
            yield x

    @property
    def value_network(self) -> nn.Module:
        return self.layers if self.module is None else self.module

    @property
    def linears(self) -> list[nn.Linear]:
        return cast(list[nn.Linear], list(self.layers))

    def tensors(self) -> dict[str, Floats]:
        """A copy of the weights."""
        return {name: value.numpy(force=True).copy() for name, value in self.state_dict().items()}

    @torch.no_grad()
    def adopt(self, tensors: dict[str, Floats]) -> None:
        """Take over a model that is no wider, and go on giving its answers (Net2Net; Chen, 2016).

        Units beyond the model's keep their random inputs, and nothing listens to them yet. A deep
        pruner can take nothing from a shallow one, and starts afresh.
        """
        state = self.state_dict()
        ours = _module_shapes(state)
        stored = _module_shapes(tensors)
        if ours != stored:
            name = min(ours.items() ^ stored.items())[0]
            raise InputError(
                f"your module does not fit the stored weights: {name} is"
                f" {ours.get(name, 'absent')} in it and {stored.get(name, 'absent')} in them"
            )

        names = state.keys() & tensors.keys()
        if "pruner.middle.weight" in state.keys() ^ tensors.keys():
            names = {name for name in names if not name.startswith("pruner.")}
        for name in names:
            known = torch.tensor(tensors[name])
            if known.shape != state[name].shape:
                state[name][: len(known)] = 0
            state[name][tuple(slice(size) for size in known.shape)] = known


def _module_shapes(tensors: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(x.shape) for name, x in tensors.items() if name.startswith("module.")}


class TorchNetwork(BoardEvaluator):
    """A network that plays in torch."""

    def __init__(self, net: Net, device: str) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise InputError("this torch finds no CUDA GPU")
        self._net = net.to(device).eval()

    @torch.no_grad()
    def estimate(self, boards: Boards) -> Outcomes:
        join_torch_threads()
        device = self._net.scales.device
        size = _ROWS_AT_ONCE[device.type]

        def filled(rows: NDArray[Any]) -> Tensor:
            # Rounding depends on a batch's size. With one size, a board always gets the same bits.
            return torch.from_numpy(np.resize(rows, (size, rows.shape[1]))).to(device)

        outcomes = empty_outcomes(len(boards))
        for start in range(0, len(boards), size):
            piece = boards[start : start + size]
            logits = self._net(filled(self._net.encoding.counts(piece)), filled(possible(piece)))
            chances = logits[:, :OUTCOMES].softmax(dim=1)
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
    deep_pruner: bool = False,
) -> Net:
    """Random weights from the seed, leaving the caller's own torch generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        net = Net(encoding, hidden, activation, with_pruner, module, bearoff, deep_pruner)
        for layer in net.linears[:-1]:
            # torch's default is so small that three squarings in a row leave nothing.
            nn.init.normal_(layer.weight, std=1.2 / layer.in_features**0.5)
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
