"""The model that every run of a sweep starts from."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bg.nn.model import Model
from bg.train.run.ineffective import fitted_to
from bg.train.run.plugins import Plugins
from bg.train.sweep.grid import Arm, naming


class InitModel(NamedTuple):
    path: Path  # of a copy, since the original may be a run that is still training
    digest: str


@contextlib.contextmanager
def held(name: str | os.PathLike[str], arms: list[Arm]) -> Iterator[InitModel]:
    """A copy of the model, which lasts as long as this block."""
    model = _loaded_for_each(name, arms)
    with tempfile.TemporaryDirectory(prefix="gammon-") as folder:
        path = Path(folder, "init.safetensors")
        model.save(path)
        yield InitModel(path, weights_digest(path))


def fitted(arms: list[Arm], init: InitModel) -> tuple[list[Arm], list[str]]:
    """With the configs that `train` will give their runs, and any warnings of that."""
    model = Model.read(init.path)
    if model.has_module:
        return arms, []
    result = []
    warnings = []
    for arm in arms:
        config, more = fitted_to(arm.config, model, arm.recipe.settings)
        result.append(arm._replace(config=config))
        warnings += more
    return result, list(dict.fromkeys(warnings))


def weights_digest(path: Path) -> str:
    """Of all that training takes from a model, so neither its name nor its history counts."""
    model = Model.read(path)
    digest = hashlib.sha256(f"{model.encoding.name} {model.activation}".encode())
    for name, tensor in sorted(model.tensors.items()):
        digest.update(f"{name} {tensor.shape} {tensor.dtype}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()[:16]


def _loaded_for_each(name: str | os.PathLike[str], arms: list[Arm]) -> Model:
    """A model of a user's own refuses an arm with any other module or features."""
    from bg.players.names import load_model

    models = {}
    for arm in arms:
        own = Plugins.of(arm.recipe.parts)
        varied = {key: value for key, value in arm.values.items() if key in ("module", "features")}
        if (key := tuple(varied.values())) not in models:
            with naming(varied):
                models[key] = load_model(name, own.module, own.features).model
    return models[key]
