"""A trained model and its file: safetensors, so that opening one runs no code."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from bg.engine.board import Boards
from bg.engine.rules import Rules
from bg.errors import InputError, needs_torch, quoted
from bg.evaluation.endgame.bearoff import WithBearoff
from bg.evaluation.outcomes import OUTCOMES, BoardEvaluator, Floats
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.nn import pruner
from bg.nn.encodings import ENCODINGS, RAW, Encoding
from bg.nn.limits import MAX_HIDDEN_LAYERS, MAX_INPUTS, MAX_MODEL_BYTES, MAX_WEIGHT, MAX_WIDTH
from bg.nn.network import ACTIVATIONS, Activation, Network
from bg.nn.own_code import Code, Given, code_name, failing_as, listed
from bg.nn.own_inputs import OWN, OwnEncoding
from bg.nn.probes import POSITIONS, Answers, Probes, best_match, boards_of, feature_answers
from bg.nn.pruner import PrunerNetwork
from bg.nn.quantise import Layer
from bg.nn.run_folder import RunFolder
from bg.nn.tensor_file import read_tensors, write_tensors

if TYPE_CHECKING:  # torch is imported only when it is needed
    from bg.nn.torch_net import Net, TorchNetwork

FORMAT_VERSION = 3  # each only added keys or tensors, so all are read in the same way

_OTHER = {"module": "another module", "features": "other features"}
_OTHER_ANSWERS = "this code does not give the answers that were stored"


@dataclass(frozen=True, eq=False)
class Model:
    """A network's weights, named as in torch, and what is needed to run them.

    Tensors are `layers.N.weight` and `.bias`, or `module.*` for a user's own torch module, and
    perhaps `pruner.*`. A user's code is never stored: `with_code` brings it, and holds it to the
    `probes`, which `probed` makes for these very tensors.
    """

    encoding: Encoding
    activation: Activation
    tensors: dict[str, Floats]
    recipe: dict[str, Any] = field(default_factory=dict)  # how it was trained
    bearoff: bool = True  # whether the tables of endings overrule the network
    module: Callable[[int], Any] | None = None  # makes the user's module, given the input size
    device: str = "cpu"  # where a network runs if it runs in torch
    probes: Probes | None = None

    @property
    def layers(self) -> list[Layer]:
        count = sum(name.startswith("layers.") for name in self.tensors) // 2
        return [self._layer(f"layers.{index}") for index in range(count)]

    @property
    def hidden(self) -> list[int]:
        return [len(layer.bias) for layer in self.layers[:-1]]

    @property
    def has_pruner(self) -> bool:
        return "pruner.output.weight" in self.tensors

    @property
    def has_deep_pruner(self) -> bool:
        return "pruner.middle.weight" in self.tensors

    @property
    def has_module(self) -> bool:
        return any(name.startswith("module.") for name in self.tensors)

    @property
    def code(self) -> dict[str, Code]:
        """The user's parts in it. Features come first: wrong ones spoil the module's answers."""
        parts: dict[str, Code] = {}
        if isinstance(self.encoding, OwnEncoding) and self.encoding.features is not None:
            parts["features"] = self.encoding.features
        if self.module is not None:
            parts["module"] = self.module
        return parts

    @functools.cached_property
    def network(self) -> BoardEvaluator:
        """Compiled, unless the module or the inputs are a user's own."""
        if not self.has_module and self.encoding.name != OWN:
            return Network(self.encoding, self.activation, self.layers)
        return self._torch_network(self.device)

    @functools.cached_property
    def evaluator(self) -> BoardEvaluator:
        """The network, and the tables of endings wherever they apply."""
        return WithBearoff(self.network) if self.bearoff else self.network

    @functools.cached_property
    def pruner(self) -> PrunerNetwork | None:
        if not self.has_pruner:
            return None
        middle = self._layer("pruner.middle") if self.has_deep_pruner else None
        output = self.tensors["pruner.output.weight"][0]
        return PrunerNetwork(self._layer("pruner.hidden"), middle, output)

    def search(self, rules: Rules, plies: int = 0, first_pass: Filter | None = None) -> Search:
        return Search(self.evaluator, rules, plies, self.pruner, first_pass)

    @classmethod
    def from_net(cls, net: "Net") -> Self:
        """A copy of a torch network's weights, ready to play."""
        return cls(
            encoding=net.encoding,
            activation=net.activation,
            tensors=net.tensors(),
            bearoff=net.bearoff,
            module=net.make_module,
            device=net.scales.device.type,
        )

    def as_net(self, hidden: Sequence[int] = (), seed: int = 0) -> "Net":
        """In torch, with each layer widened to `hidden` where that is wider."""
        from bg.nn.torch_net import new_net

        net = new_net(
            self.encoding,
            hidden=list(map(max, self.hidden, hidden or self.hidden)),
            activation=self.activation,
            with_pruner=self.has_pruner,
            seed=seed,
            module=self.module,
            bearoff=self.bearoff,
            deep_pruner=self.has_deep_pruner,
        )
        net.adopt(self.tensors)
        return net

    def _torch_network(self, device: str) -> "TorchNetwork":
        with needs_torch("a network with its own module or features"):
            from bg.nn.torch_net import TorchNetwork

        with failing_as("your module", faults=()):
            return TorchNetwork(self.as_net(), device)

    def _layer(self, name: str) -> Layer:
        return Layer(self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"])

    def __reduce__(self) -> tuple[Any, ...]:
        """Send only the weights to another process: its CPU may want them packed differently."""
        return _arrived, tuple(getattr(self, part.name) for part in dataclasses.fields(self))

    @property
    def design(self) -> dict[str, Any]:
        """What a file says besides the tensors. `described` is its inverse."""
        about: dict[str, Any] = {"inputs": self.encoding.name, "activation": self.activation}
        if self.encoding.name == OWN:
            about["input_size"] = self.encoding.size
        if not self.bearoff:
            about["bearoff"] = False
        if self.probes:
            about["probes"] = self.probes.as_json()
        return about

    @classmethod
    def described(cls, about: dict[str, Any], tensors: dict[str, Floats], path: Path) -> Self:
        """A checked model, from the contents of the file at `path`."""
        encoding = _encoding_described(about, path)
        activation = about.get("activation")
        if activation not in ACTIVATIONS:
            raise InputError(f"{path} uses an unknown activation, {quoted(activation)}")
        recipe = about.get("recipe")
        if not isinstance(recipe, dict):
            recipe = {}

        model = cls(encoding, activation, tensors, recipe, about.get("bearoff") is not False)
        if fault := model.fault():
            raise InputError(f"{path} is damaged: {fault}")
        if "probes" not in about:
            return model

        probes = Probes.from_json(about["probes"])
        if probes is None:
            raise InputError(f"{path} is damaged: its probes cannot be read")
        return dataclasses.replace(model, probes=probes)

    def with_code(self, module: Given, features: Given, name: object) -> Self:
        """With those of a user's parts that it was trained with. `name` is for messages."""
        model = self
        if self.encoding.name == OWN:
            if not listed(features):
                raise InputError(
                    f"{name} was trained on features of its own: give --features FILE.py:function"
                )
            model = model._with_one_of("features", listed(features), name)
        if self.has_module:
            if not listed(module):
                raise InputError(
                    f"{name} was trained with a module of its own: give --module FILE.py:Class"
                )
            model = model._with_one_of("module", listed(module), name)
        return model

    def _with_one_of(self, part: str, given: Sequence[Code], name: object) -> Self:
        fitting = []
        refusals = []
        for code in given:
            try:
                fitting.append(self._with_part(part, code))
            except InputError as error:
                refusals.append(f"{code_name(code)}: {error}")
        if not fitting:
            raise InputError(
                f"{name} was trained with {_OTHER[part]}, so give --{part} the code as it was then"
                f" ({'; '.join(refusals)})"
            )

        askers = [functools.partial(model._answers, part) for model in fitting]
        best = best_match(askers, self.probes, part)
        if best is None:
            raise InputError(
                f"{name} fits more than one --{part}, and stores nothing that tells them apart:"
                f" in Python, give it its own with bg.load_network(..., {part}=...)"
            )
        return fitting[best]

    def _with_part(self, part: str, code: Code) -> Self:
        """Code that does not fit the weights, or does not give the stored answers, is refused."""
        if part == "features":
            encoding = OwnEncoding.of(code)
            if encoding.size != self.encoding.size:
                raise InputError(
                    f"it takes {self.encoding.size} features, and these are {encoding.size}"
                )
            model = dataclasses.replace(self, encoding=encoding)
        else:
            model = dataclasses.replace(self, module=code)
            _ = model.network
        if not model._gives_stored_answers(part):
            raise InputError(_OTHER_ANSWERS)
        return model

    def probed(self) -> Self:
        """With what the user's code answers now, to be stored. Any other model is unchanged."""
        if not self.code:
            return self
        boards = boards_of(POSITIONS)
        answers = {part: self._answers(part, boards) for part in self.code}
        return dataclasses.replace(self, probes=Probes(POSITIONS, answers))

    def check_code(self, name: object) -> None:
        """Refuse a module or features that do not give the answers that were stored, if any."""
        for part in self.code:
            if not self._gives_stored_answers(part):
                raise InputError(f"{name} was trained with {_OTHER[part]}: {_OTHER_ANSWERS}")

    def _gives_stored_answers(self, part: str) -> bool:
        if not self.probes or part not in self.probes.answers:
            return True
        answers = self._answers(part, boards_of(self.probes.positions))
        return self.probes.answers[part].are_given_by(answers)

    def _answers(self, part: str, boards: Boards) -> Answers:
        if part == "features":
            return feature_answers(self.encoding, boards)

        # Always on the CPU, so that a GPU's coarser arithmetic takes no part. A second try, with
        # nudged weights, shows how much this network magnifies rounding.
        network = self._torch_network("cpu")
        first = network.estimate(boards)
        network.nudge()
        return Answers.of(first, network.estimate(boards))

    def on(self, device: str) -> Self:
        """The same model on a GPU. Only one that runs in torch can go there."""
        if device != "cuda":
            raise InputError(f"the device must be cpu or cuda, not {quoted(device)}")
        if isinstance(self.network, Network):
            raise InputError("only a network with its own module or features can run on a GPU")
        model = dataclasses.replace(self, device=device)
        _ = model.network
        return model

    def save(self, path: Path) -> None:
        about = self.design | {"recipe": self.recipe}
        write_tensors(path, "model", FORMAT_VERSION, about, self.tensors)

    @classmethod
    def load(cls, path: Path, module: Given = None, features: Given = None) -> Self:
        """From a model file, or the latest model of a run folder.

        `module` and `features` may be lists. A model passes over any that it was not trained with.
        """
        if path.is_dir():
            folder = path
            path = RunFolder(path).model_path
            if not path.exists():
                raise InputError(f"{folder} is not a run folder: it has no {path.name}")
        return cls.read(path).with_code(module, features, path)

    @classmethod
    def read(cls, path: Path) -> Self:
        """From a model file, without any code of a user's that it needs to play."""
        about, tensors = read_tensors(path, "model", FORMAT_VERSION, MAX_MODEL_BYTES)
        return cls.described(about, tensors, path)

    def fault(self) -> str | None:
        """What makes these weights unsafe to hand to the kernels, if anything."""
        shapes: dict[str, tuple[int, ...]] = {}
        if not self.has_module:
            widths = [self.encoding.size]
            while f"layers.{len(widths) - 1}.bias" in self.tensors:
                widths.append(self.tensors[f"layers.{len(widths) - 1}.bias"].size)
            if not 3 <= len(widths) <= MAX_HIDDEN_LAYERS + 2 or widths[-1] != OUTCOMES:
                return (
                    f"a network has 1 to {MAX_HIDDEN_LAYERS} hidden layers and {OUTCOMES} outputs"
                )
            if not all(0 < width <= MAX_WIDTH for width in widths[1:]):
                return f"a layer has 1 to {MAX_WIDTH} units"
            for index, width in enumerate(widths[1:]):
                shapes[f"layers.{index}.weight"] = (width, widths[index])
                shapes[f"layers.{index}.bias"] = (width,)
        if self.has_pruner:
            units = pruner.DEEP if self.has_deep_pruner else pruner.SHALLOW
            shapes["pruner.hidden.weight"] = (units[0], RAW.size)
            shapes["pruner.hidden.bias"] = (units[0],)
            if self.has_deep_pruner:
                shapes["pruner.middle.weight"] = (units[-1], units[0])
                shapes["pruner.middle.bias"] = (units[-1],)
            shapes["pruner.output.weight"] = (1, units[-1])

        ours = {name: x for name, x in self.tensors.items() if not name.startswith("module.")}
        if shapes != {name: tensor.shape for name, tensor in ours.items()}:
            return "its layers do not fit together"
        if any(np.isnan(self.tensors[name]).any() for name in self.tensors.keys() - ours.keys()):
            return "its module's weights hold a NaN"
        for name, tensor in ours.items():
            if tensor.dtype != np.float32 or not np.abs(tensor).max() < MAX_WEIGHT:
                return f"{name} is not all float32 numbers below {MAX_WEIGHT:,}"
        return None


def _encoding_described(about: dict[str, Any], path: Path) -> Encoding:
    inputs = about.get("inputs")
    size = about.get("input_size")
    if inputs == OWN and isinstance(size, int) and 0 < size <= MAX_INPUTS:
        return OwnEncoding(OWN, size)
    if isinstance(inputs, str) and inputs in ENCODINGS:
        return ENCODINGS[inputs]
    raise InputError(f"{path} uses the inputs {quoted(inputs)}, which this Gammon lacks")


def _arrived(*fields: Any) -> Model:
    """Another process imports a user's packages for itself, and may find other versions."""
    model = Model(*fields)
    model.check_code("the network sent to a worker")
    return model


def shipped_model_path() -> Path:
    return Path(str(resources.files("bg.models") / "net.safetensors"))
