"""Descriptions as text for people and as JSON for programs."""

import math
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len

from bg.errors import plural
from bg.evaluation.outcomes import OUTCOMES
from bg.nn.model import Model
from bg.nn.own_inputs import OWN
from bg.text import escaped
from bg.train.info.description import Description, OwnPart
from bg.train.info.settings import (
    DEFAULTS,
    Differences,
    NearestPreset,
    differ,
    differences,
    nearest_preset,
    planned_games,
)

_UNKNOWN = "not recorded"
_UNSET = "-"
_MOST_TENSORS = 4


def info_text(described: Sequence[Description]) -> str:
    """All about one, or only what differs among several."""
    if len(described) == 1:
        return _one_text(described[0])

    facts = [_facts(about) for about in described]
    labels = dict.fromkeys(label for each in facts for label in each)
    rows = {label: [each.get(label, _UNSET) for each in facts] for label in labels}
    table = [[label, *cells] for label, cells in rows.items() if differ(cells)]
    if settings := _setting_rows(_differences_among(described)):
        table += [[], ["settings", *("" for _ in described)], *settings]
    if not table:
        return "They do not differ, in their weights or in anything that is recorded."
    text = _columns([["", *(about.name for about in described)], *table])
    digests = [about.digest for about in described]
    return f"{text}\n\nTheir weights are the same." if digests[0] and not differ(digests) else text


def info_json(described: Sequence[Description]) -> dict[str, Any]:
    models = [_one_json(about) for about in described]
    if len(models) == 1:
        return {"models": models}

    keys = [key for key in models[0] if key not in ("name", "preset", "config")]
    rows = {key: [model[key] for model in models] for key in keys}
    differing: dict[str, Any] = {key: values for key, values in rows.items() if differ(values)}
    if settings := _differences_among(described):
        differing["settings"] = settings
    return {"models": models, "differences": differing}


def _differences_among(described: Sequence[Description]) -> Differences:
    """A model that records no settings has None for each of those in which the others differ."""
    configs = [about.config for about in described if about.config]
    rows = differences(configs) if configs else {}
    for place, about in enumerate(described):
        if not about.config:
            for values in rows.values():
                values.insert(place, None)
    return rows


def _preset(about: Description) -> NearestPreset | None:
    return nearest_preset(about.config, about.has_init) if about.config else None


def _one_json(about: Description) -> dict[str, Any]:
    model = about.model
    has_layers = model and not model.has_module
    preset = _preset(about)
    return {
        "name": about.name,
        "kind": about.kind,
        "finished": about.finished,
        "inputs": model.encoding.name if model else None,
        "shape": _shape(model) if model and has_layers else None,
        "activation": model.activation if model and has_layers else None,
        "module_tensors": _module_tensors(model) if model else None,
        "input_size": model.encoding.size if model else None,
        "weights": _weights(model) if model else None,
        "pruner_weights": _weights(model, "pruner.") if model else None,
        "bearoff": model.bearoff if model else None,
        "digest": about.digest,
        "games": about.games,
        "cpu_seconds": about.cpu_seconds,
        "init": about.init,
        "init_games": about.init_games,
        "setup": about.setup.model_dump(exclude={"games", "code"}) if about.setup else None,
        "needs": about.needs,
        "parts": {name: part._asdict() for name, part in about.parts.items()},
        "preset": _preset_json(preset) if preset else None,
        "config": about.config.as_table() if about.config else None,
    }


def _preset_json(preset: NearestPreset) -> dict[str, Any]:
    return {
        "nearest": preset.name,
        "first_stage": preset.first_stage,
        "differences": preset.differences,
    }


def _one_text(about: Description) -> str:
    text = _columns([["name", about.name], *map(list, _facts(about).items())])
    preset = _preset(about)
    if not preset:
        return text
    if not preset.differences:
        return f"{text}\n\nNo setting differs from it."
    heading = ["setting", "here", preset.name]
    return f"{text}\n\n{_columns([heading, *_setting_rows(preset.differences)])}"


def _facts(about: Description) -> dict[str, str]:
    facts = {"kind": _kind_text(about)}
    if about.model:
        facts |= _model_facts(about.model)
        facts["weights' digest"] = str(about.digest)
        facts["games"] = _games_text(about)
        facts["CPU time"] = _time_text(about.cpu_seconds)
    facts["started from"] = _init_text(about)
    if setup := about.setup:
        facts["hardware"] = f"{setup.cpu}, {setup.device}, {setup.precision}"
        facts["software"] = f"Gammon {setup.gammon}, torch {setup.torch}"

    options = " and ".join(f"--{part}" for part in about.needs)
    facts["needs to play"] = options or "no code of yours"
    for name, part in about.parts.items():
        facts[f"your {name}"] = _part_text(part)
    facts["nearest preset"] = _preset_text(_preset(about))
    return facts


def _kind_text(about: Description) -> str:
    if not about.model:
        return "run with no model saved"
    if about.finished is None:
        return about.kind
    state = "finished" if about.finished else "unfinished"
    return f"run, {state}" if about.kind == "run" else f"model, whose run is {state}"


def _model_facts(model: Model) -> dict[str, str]:
    size = model.encoding.size
    name = model.encoding.name
    weights = f"{_weights(model):,}"
    if model.has_pruner:
        weights += f" ({_weights(model, 'pruner.'):,} in the pruner)"
    return {
        "inputs": f"{size:,}, from your features" if name == OWN else f"{size} {name}",
        "shape": _shape_text(model),
        "weights": weights,
        "ending tables": "yes" if model.bearoff else "no",
    }


def _shape(model: Model) -> list[int]:
    return [model.encoding.size, *model.hidden, OUTCOMES]


def _module_tensors(model: Model) -> dict[str, list[int]]:
    return {
        name.removeprefix("module."): list(tensor.shape)
        for name, tensor in sorted(model.tensors.items())
        if name.startswith("module.")
    }


def _weights(model: Model, prefix: str = "") -> int:
    return sum(tensor.size for name, tensor in model.tensors.items() if name.startswith(prefix))


def _shape_text(model: Model) -> str:
    if not model.has_module:
        return f"{'-'.join(map(str, _shape(model)))}, {model.activation}"

    # How the tensors are wired is in the code, so the largest are all that there is to show.
    shapes = sorted(_module_tensors(model).values(), key=math.prod, reverse=True)
    shown = ["x".join(map(str, shape)) or "1" for shape in shapes[:_MOST_TENSORS]]
    more = f" and {len(shapes) - len(shown)} more" if len(shapes) > len(shown) else ""
    return f"your module: {', '.join(shown)}{more}"


def _games_text(about: Description) -> str:
    if about.games is None:
        return _UNKNOWN
    planned = planned_games(about.config) if about.config else None
    if planned and planned > about.games:
        return f"{about.games:,} of {planned:,}"
    return f"{about.games:,}"


def _time_text(seconds: float | None) -> str:
    if seconds is None:
        return _UNKNOWN
    if seconds < 120:
        return f"{seconds:.1f} seconds"
    if seconds < 7200:
        return f"{seconds / 60:.1f} minutes"
    return f"{seconds / 3600:,.1f} hours"


def _init_text(about: Description) -> str:
    if about.init is None:
        return _UNKNOWN
    if about.init == "random":
        return "random weights"
    source = "net" if about.init == "net" else "a model"
    if about.init_games is None:
        return source
    return f"{source}, after its {plural(about.init_games, 'game')}"


def _part_text(part: OwnPart) -> str:
    if part.name is None:
        return "its name is not recorded"
    if not part.digests:
        return part.name
    return f"{part.name} (code {', then '.join(digest[:8] for digest in part.digests)})"


def _preset_text(preset: NearestPreset | None) -> str:
    if not preset:
        return "none: its settings are not known"
    if preset.name == DEFAULTS:
        return "none: the defaults are nearer"
    if preset.first_stage:
        return f"{preset.name}, from stages.{preset.first_stage} on"
    return preset.name


def _setting_rows(rows: Differences) -> list[list[str]]:
    return [[name, *map(_value_text, values)] for name, values in rows.items()]


def _value_text(value: Any) -> str:
    match value:
        case None:
            return _UNSET
        case bool():
            return str(value).lower()
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.6g}"
        case tuple():
            return " / ".join(map(_value_text, value))
    return str(value)


def _columns(rows: Sequence[Sequence[str]]) -> str:
    """Set to the left. Each cell is made safe here, since any may hold text from a file."""
    table = [[escaped(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*filter(None, table), strict=True)]
    lines = []
    for row in table:
        cells = zip(row, widths, strict=False)  # an empty row is a blank line
        lines.append("   ".join(cell + " " * (width - cell_len(cell)) for cell, width in cells))
    return "\n".join(line.rstrip() for line in lines)
