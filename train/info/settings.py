"""How configs differ, in few rows, and which preset a config is nearest to."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from bg.train.run.config import Config
from bg.train.run.config_file import flattened, load_config, presets

DEFAULTS = "defaults"  # in the place of a preset's name

# For each setting, its value in each config. A tuple has a value for each stage, and None is unset.
Differences: TypeAlias = dict[str, list[Any]]
_ByStage: TypeAlias = list[Any]  # one setting of one config


class NearestPreset(NamedTuple):
    name: str
    first_stage: int  # above 0 for a run that skipped the early stages, by starting from a model
    differences: Differences  # the config's value, and then the preset's


def nearest_preset(config: Config, has_init: bool) -> NearestPreset:
    """No run records its preset, so this is the one from which the fewest settings differ."""
    known = {name: load_config(name) for name in presets()} | {DEFAULTS: Config()}
    candidates = []
    for name, preset in known.items():
        candidates.append(NearestPreset(name, 0, differences([config, preset])))

        skipped = len(preset.stages) - len(config.stages)
        if has_init and skipped > 0:
            ending = _from_stage(preset, skipped)
            candidates.append(NearestPreset(name, skipped, differences([config, ending])))
    return min(candidates, key=lambda preset: (len(preset.differences), preset.first_stage))


def _from_stage(config: Config, first: int) -> Config:
    """The stages from `first` on, with the network as the earlier ones have grown it."""
    network = config.network.model_copy(update={"hidden": config.shapes()[first]})
    return config.model_copy(update={"network": network, "stages": config.stages[first:]})


def differences(configs: Sequence[Config]) -> Differences:
    """The settings that are not the same in all, named as `--set` takes them.

    >>> quick = load_config("quick")
    >>> mine = load_config("quick", {"rate": 0.02, "stages.2.reuse": 4}).scaled(1000, None)
    >>> for name, values in differences([mine, quick]).items():
    ...     print(name, values)
    --games [1000, 57500]
    rate [0.02, (0.012, 0.01, 0.01)]
    stages.2.reuse [4.0, 7.0]
    """
    rows: Differences = {}
    tables = [flattened(config) for config in configs]
    for name in _keys_of(tables):
        if not name.startswith("stages."):
            rows[name] = [table.get(name) for table in tables]
    rows["stages"] = [len(config.stages) for config in configs]

    stage_tables = [_stage_tables(config) for config in configs]
    for key in _keys_of([table for stages in stage_tables for table in stages]):
        settings = [[table.get(key) for table in stages] for stages in stage_tables]
        if key == "games" or key.endswith("minutes"):
            rows |= _length_rows(key, settings)
        else:
            rows |= _stage_rows(key, settings)
    return {name: values for name, values in rows.items() if differ(values)}


def differ(values: Sequence[Any]) -> bool:
    return any(value != values[0] for value in values)


def planned_games(config: Config) -> int | None:
    """None if a clock ends any of its stages."""
    return None if any(stage.time_limit for stage in config.stages) else config.games


def _keys_of(tables: Sequence[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(key for table in tables for key in table))


def _stage_tables(config: Config) -> list[dict[str, Any]]:
    """A stage that a clock ends has no use for its games."""
    return [
        stage.as_table() | {"games": None if stage.time_limit else stage.games}
        for stage in config.stages
    ]


def _stage_rows(key: str, settings: list[_ByStage]) -> Differences:
    """At most one row, however many stages there are."""
    most = max(map(len, settings))
    # A run is extended by repeating its last stage, so a stage that one lacks counts as that.
    padded = [values + values[-1:] * (most - len(values)) for values in settings]
    stages = [number for number in range(most) if differ([values[number] for values in padded])]

    if not stages:
        return {}
    if len(stages) == 1 and most > 1:
        (number,) = stages
        row = [values[number] if number < len(values) else None for values in settings]
        return {f"stages.{number}.{key}": row}
    return {key: [tuple(values) if differ(values) else values[0] for values in settings]}


def _length_rows(key: str, settings: list[_ByStage]) -> Differences:
    """Stages that are only scaled differ in their total, which an option such as `--games` sets."""
    given = [[length or 0 for length in values] for values in settings if any(values)]
    rounding = 1 if key == "games" else 1e-9
    has_other_units = any(None in values for values in settings if any(values))
    if has_other_units or not all(_in_proportion(given[0], each, rounding) for each in given[1:]):
        return {key: [tuple(values) if len(values) > 1 else values[0] for values in settings]}

    totals = [round(sum(filter(None, values)), 9) or None for values in settings]
    return {"--" + key.replace("_", "-"): totals}


def _in_proportion(first: list[float], second: list[float], rounding: float) -> bool:
    if len(first) != len(second):
        return False
    allowed = rounding / sum(first) + rounding / sum(second)
    pairs = zip(first, second, strict=True)
    return all(abs(a / sum(first) - b / sum(second)) <= allowed for a, b in pairs)
