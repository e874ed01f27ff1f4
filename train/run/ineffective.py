"""Settings that would do nothing. Whoever compares runs must hear of them.

Each function returns its warnings, so that a command can be refused before it prints any.
"""

import os
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bg.files import user_path
from bg.train.run.config import Config, Stage
from bg.train.run.config_file import ConfigSource, flattened, full_names, load_config, presets
from bg.train.run.plugins import Part, takes_usual_loss

if TYPE_CHECKING:
    from bg.nn.model import Model

Chosen = dict[str, list[str]]  # each key as it was given, and the full names that it sets

# What each of a user's own parts takes the place of.
_REPLACED = {
    "module": ("network.hidden", "network.activation", "grow_to", "sparsity"),
    "features": ("network.inputs",),
    "optimiser": ("optimiser", "weight_decay"),
    "targets": (
        "kind",
        "lambda",
        "chain",
        "final_chain",
        "runners_up",
        "strays",
        "comparison_loss",
    ),
    "loss": ("equity_loss", "huber", "comparison_loss"),
}
_OF_THE_PRUNER = ("plays", "replies", "within", "lessons", "pruner_rate", "deep_pruner")
_OF_A_SKIPPED_STAGE = ("games", "minutes", "cpu_minutes", "grow_to")  # which still count


def ineffective_settings(
    source: ConfigSource,
    settings: Mapping[str, Any],
    config: Config,
    parts: Mapping[str, Part],
) -> list[str]:
    """Of those that a user chose in `source` and `settings`, from which `config` was made."""
    chosen = {key: full_names(key, config) for key in settings}
    warnings = _rescaled(chosen, load_config(source, settings), config)

    if isinstance(source, Config):
        chosen |= _changed_in(source, chosen)
    elif os.fspath(source) not in presets():
        own = load_config(source)
        if own.model_fields_set <= {"version"}:
            warnings.append(f"{user_path(source)} has no settings, so this run has the defaults.")
        chosen |= _changed_in(own, chosen)
    return warnings + list(_warnings(chosen, config, parts, settings))


def _changed_in(own: Config, typed: Chosen) -> Chosen:
    """A run's own config.toml spells every default out, and nobody chose those."""
    defaults = flattened(Config(stages=[Stage()] * len(own.stages)))
    overridden = {name for names in typed.values() for name in names}
    changed = [name for name, value in flattened(own).items() if value != defaults.get(name)]
    return {name: [name] for name in changed if name not in overridden}


def _rescaled(chosen: Chosen, asked: Config, scaled: Config) -> list[str]:
    """Of lengths that an option replaced. Several stages' games still set their shares."""
    times = (".minutes", ".cpu_minutes")
    lengths = (*times, ".games") if len(asked.stages) == 1 else times
    option = scaled.time_limit.option if scaled.time_limit else "--games"
    before = flattened(asked)
    after = flattened(scaled)

    def is_replaced(name: str) -> bool:
        return name.endswith(lengths) and before.get(name) != after.get(name)

    return [
        f"The setting {key} does nothing here: {option} sets the length."
        for key, names in chosen.items()
        if names and all(map(is_replaced, names))
    ]


def _warnings(
    chosen: Chosen,
    config: Config,
    parts: Mapping[str, Part],
    typed: Collection[str],
) -> Iterator[str]:
    for key, names in chosen.items():
        # A skipped stage is expected to keep its settings in a file, but not to be given any.
        live = [name for name in names if not _is_skipped(name, config)]
        if not live and key in typed:
            yield f"The setting {key} does nothing here: its stage has no games."
        reasons = [_why_unused(name, config, parts) for name in live]
        if reasons and all(reasons):
            yield f"The setting {key} does nothing here: {reasons[0]}."


def _is_skipped(name: str, config: Config) -> bool:
    match name.split("."):
        case ["stages", number, key] if key not in _OF_A_SKIPPED_STAGE:
            return config.stages[int(number)].is_empty
    return False


def _why_unused(name: str, config: Config, parts: Mapping[str, Part]) -> str | None:
    *table, key = name.split(".")
    short_name = key if name.startswith("stages.") else name
    for kind, part in parts.items():
        builds_on_ours = kind == "loss" and takes_usual_loss(part.code)
        if short_name in _REPLACED[kind] and not builds_on_ours:
            verb = "take" if kind in ("features", "targets") else "takes"
            return f"your own {kind} {verb} its place"

    monitor = config.monitor
    match table, key:
        case _ if key in _OF_THE_PRUNER and not config.network.pruner:
            return "the network has no pruner"
        case ["stages", _], "replies" if "targets" in parts:
            return None  # its backups use them in any kind of stage
        case ["stages", number], "grow_to" if _is_wide_enough(config, int(number)):
            return "the network is at least that wide already"
        case ["stages", number], _:
            return config.stages[int(number)].unused(key)
        case ["monitor"], "opponent" | "rival" | "rival_share" if not monitor.games:
            return "monitor.games is 0"
        case ["monitor"], "rival" if not monitor.rival_share:
            return "monitor.rival_share is 0"
        case ["monitor"], "final_opponent" if not monitor.final_games:
            return "monitor.final_games is 0"
    return None


def _is_wide_enough(config: Config, stage: int) -> bool:
    """Whether a stage asks for widths that the network has had since an earlier one."""
    before, after = config.shapes()[stage : stage + 2]
    return bool(config.stages[stage].grow_to) and after == before


def fitted_to(config: Config, init: "Model", typed: Collection[str]) -> tuple[Config, list[str]]:
    """The config with the network that it will really train, since a model never shrinks."""
    from bg.nn.encodings import ENCODINGS

    network = config.network
    real: dict[str, Any] = {}
    if len(init.hidden) == len(network.hidden):  # or the trainer refuses it
        real["network.hidden"] = list(map(max, network.hidden, init.hidden))
    if init.encoding.name in ENCODINGS and init.encoding.size > ENCODINGS[network.inputs].size:
        real["network.inputs"] = init.encoding.name
    if init.has_deep_pruner:
        real["network.deep_pruner"] = True

    asked = flattened(config)
    named = {name for key in typed for name in full_names(key, config)}
    warnings = [
        f"The setting {name} gives way to the --init model, which never shrinks:"
        f" it is {str(value).lower()}."
        for name, value in real.items()
        if name in named and value != asked[name]
    ]
    update = {name.removeprefix("network."): value for name, value in real.items()}
    return config.model_copy(update={"network": network.model_copy(update=update)}), warnings


def as_trained(
    edited: Config,
    trained: Config,
    stages_done: int,
    within_a_stage: bool,
    parts: Mapping[str, Part],
) -> tuple[Config, list[str]]:
    """A resumed run's config, less the edits to what is past changing: its network and history."""
    done = trained.stages[:stages_done]
    rest = edited.stages[stages_done:]
    if within_a_stage and rest and trained.stages[stages_done].grow_to:
        grown = trained.stages[stages_done].grow_to  # it has grown, and cannot shrink
        widths = [max(pair) for pair in zip(grown, rest[0].grow_to or grown, strict=False)]
        rest[0] = rest[0].model_copy(update={"grow_to": widths})
    config = load_config(
        edited.model_copy(update={"network": trained.network, "stages": done + rest})
    )

    asked = flattened(edited)
    before = flattened(trained)
    kept = flattened(config)
    warnings = [
        f"The edit to {name} comes too late for this run, so it is {kept.get(name, 'unset')} again."
        for name, value in asked.items()
        if value != kept.get(name)
    ]
    edits = {name: [name] for name, value in kept.items() if value != before.get(name, value)}
    return config, warnings + list(_warnings(edits, config, parts, edits))
