"""Reading a config from a preset or a file, with `--set` on top, and saying what is wrong."""

import contextlib
import difflib
import functools
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any, TypeAlias

import pydantic

from bg.errors import InputError, quoted
from bg.files import read_text, user_path
from bg.nn.run_folder import RunFolder
from bg.train.run.config import (
    FORMAT_VERSION,
    Config,
    ConfigSection,
    MonitorSettings,
    NetworkSettings,
    Stage,
)

ConfigSource: TypeAlias = str | os.PathLike[str] | Config  # a preset's name, a file or a config

MAX_CONFIG_BYTES = 1_000_000
# A key given without its table belongs to the first of these that has it.
_TABLES: dict[str, type[ConfigSection]] = {
    "": Config,
    "stages": Stage,
    "network": NetworkSettings,
    "monitor": MonitorSettings,
}
# pydantic's messages name Python's types. A config's author knows TOML's.
_TOML_WORDS = {
    "bool_type": "must be true or false",
    "model_type": "must be a table",
    "list_type": "must be a list",
}
_OTHER_TRAINERS_NAMES = {
    "lr": "rate",
    "learning_rate": "rate",
    "batch_size": "batch",
    "lam": "lambda",
}


def presets() -> dict[str, Path]:
    folder = Path(str(resources.files("bg.configs")))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def config_name(source: ConfigSource) -> str:
    """What a folder of its runs is named after."""
    return "run" if isinstance(source, Config) else Path(source).stem


def load_config(
    source: ConfigSource = "quick", settings: Mapping[str, Any] | None = None
) -> Config:
    """A preset's name or a TOML file, with settings such as `{"stages.0.lambda": 0.8}` changed."""
    if isinstance(source, Config):
        table = source.as_table()
        where = ""
    else:
        path = _find(os.fspath(source))
        table = _read_table(path)
        where = f"{path}: "
    config = _validated(table, where)
    if not settings:
        return config

    table = config.as_table()
    if any(key in ("hidden", "network.hidden") for key in settings):
        _set(table, "grow_to", [])  # whoever asks for a shape means to end with that shape
    for key, value in settings.items():
        _set(table, key, value)
    return _validated(table, "")


def flattened(config: Config) -> dict[str, Any]:
    """Every setting by its full name, such as `stages.0.lambda`."""
    table = config.as_table()
    tables = {"network": table.pop("network"), "monitor": table.pop("monitor")}
    for number, stage in enumerate(table.pop("stages")):
        tables[f"stages.{number}"] = stage

    for name, inner in tables.items():
        table |= {f"{name}.{key}": value for key, value in inner.items()}
    return table


def full_names(key: str, config: Config) -> list[str]:
    """The settings that `--set KEY=...` changes, named as `flattened` names them."""
    *path, name = _path(key)
    if path[0] != "stages":
        return [_dotted(*path, name)]
    numbers = map(str, range(len(config.stages)))
    return [f"stages.{number}.{name}" for number in numbers if path[1:] in ([], [number])]


def parse_settings(assignments: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` texts. A value is TOML, but a word needs no quotes nor a list brackets.

    >>> parse_settings(["kind=exact", "hidden=64,32"])
    {'kind': 'exact', 'hidden': [64, 32]}
    """
    settings: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        key = key.strip()
        if not key or not equals:
            raise InputError(f"--set takes KEY=VALUE, such as lambda=0.7, not {quoted(assignment)}")
        settings.pop(key, None)  # the last one given wins, and is applied last
        settings[key] = _parse_value(key, text)
    return settings


def parse_grid(assignments: Iterable[str]) -> dict[str, list[Any]]:
    """Read `KEY=A,B,C` texts. A value that is itself a list has brackets.

    >>> parse_grid(["lambda=0,0.7", "hidden=[64,32],[96]"])
    {'lambda': [0, 0.7], 'hidden': [[64, 32], [96]]}
    """
    grid: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, _, text = assignment.partition("=")
        key = key.strip()
        items = re.findall(r"(?:\[[^][]*\]|[^,])+", text)  # split at commas outside brackets
        values = [_parse_value(key, item) for item in items if item.strip()]
        if not key or not values:
            raise InputError(
                f"--vary takes KEY=A,B,C, such as lambda=0,0.6,1, not {quoted(assignment)}"
            )
        grid.setdefault(key, []).extend(values)
    return grid


def _parse_value(key: str, text: str) -> Any:
    text = text.strip()
    lacks_brackets = key.endswith(("hidden", "grow_to")) and not text.startswith("[")
    toml = f"[{text}]" if lacks_brackets else text
    with contextlib.suppress(ValueError, RecursionError):
        return tomllib.loads(f"value = {toml}")["value"]

    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    with contextlib.suppress(ValueError):
        return float(text)  # such as ".5", which TOML refuses
    return text


def _find(name: str) -> Path:
    known = presets()
    if name in known:
        return known[name]
    path = user_path(name)
    if RunFolder(path).config_path.is_file():
        raise InputError(f"{path} is a folder: to continue the run in it, use --resume")
    if not path.exists() and not path.suffix and len(path.parts) <= 1:
        raise InputError(
            f"no preset or file {quoted(name)}{_suggestion(name, known)}"
            f" (the presets are {', '.join(known)})"
        )
    return path


def _read_table(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_CONFIG_BYTES)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    version = table.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(f"{path} has version {version}, from a newer Gammon: upgrade to open it")
    return table


def _keys(table: str) -> list[str]:
    return [field.alias or name for name, field in _TABLES[table].model_fields.items()]


def _path(key: str) -> list[str]:
    """A key's table, any number of a stage, and its name. The top table is ""."""
    parts = key.replace("[", ".").replace("]", "").split(".")
    if len(parts) > 1:
        return parts
    (name,) = parts
    owners = [table for table in _TABLES if name in _keys(table)]
    return [owners[0] if owners else "", name]


def _dotted(*path: str) -> str:
    return ".".join(path).lstrip(".")


def _set(table: dict[str, Any], key: str, value: Any) -> None:
    """`stages.1.rate` sets one stage's rate. `stages.rate`, or just `rate`, sets them all."""
    *path, name = _path(key)
    match path:
        case [""]:
            targets = [table]
        case ["network" | "monitor" as owner] if isinstance(table[owner], dict):
            targets = [table[owner]]
        case ["stages", *number] if isinstance(table["stages"], list):
            stages = table["stages"]
            numbers = [[str(index)] for index in range(len(stages))]
            if number and number not in numbers:
                raise InputError(f"{quoted(key)}: the stages are numbered 0 to {len(stages) - 1}")
            targets = [stages[numbers.index(number)]] if number else stages
        case _:
            raise InputError(_unknown(key, name))
    for target in targets:
        if isinstance(target, dict):  # anything else is reported when the table is checked
            target[name] = value


def _validated(table: dict[str, Any], where: str) -> Config:
    try:
        return Config.model_validate(plain(table))
    except pydantic.ValidationError as failure:
        error = failure.errors()[0]

    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        raise InputError(where + _unknown(key, str(error["loc"][-1])))
    if error["type"] == "value_error":  # from a check of our own, which has said it all
        place = f"{where}{key}: " if key else where
        raise InputError(f"{place}{error['ctx']['error']}")
    if (key, error["type"]) == ("stages", "list_type"):
        raise InputError(f"{where}stages must be a list of tables, each under [[stages]]")

    message = re.sub(r"^\w+ should|\bvalid | after validation.*", "", error["msg"])
    rule = _TOML_WORDS.get(error["type"], f"must{message}")
    raise InputError(f"{where}{key} {_range(error['loc']) or rule}, not {quoted(error['input'])}")


def plain(value: Any) -> Any:
    """People write a million games as 1e6, and notebooks pass tuples and numpy's numbers."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unknown(key: str, name: str) -> str:
    if name in ("workers", "device", "ray", "init", "out"):
        return f"{quoted(key)} is not a setting: use --{name}"

    # A name that several tables have goes to the table that was typed, or else to the first.
    typed = key.partition(".")[0]
    tables = [typed, *_TABLES] if typed in _TABLES else list(_TABLES)
    known: dict[str, str] = {}
    for table in tables:
        for each in _keys(table):
            known.setdefault(each, _dotted(table, each))

    meant = _OTHER_TRAINERS_NAMES.get(name, name.lower())
    close = difflib.get_close_matches(meant, known, n=1)
    hint = f": did you mean {known[close[0]]}?" if close else ""
    return f"unknown setting {quoted(key)}{hint}"


def _suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f": did you mean {close[0]}?" if close else ""


@functools.cache
def _schema() -> dict[str, Any]:
    return Config.model_json_schema()


def _range(location: tuple[int | str, ...]) -> str | None:
    """Both limits of the number at a place in the config. pydantic names only the one crossed."""
    schema = _schema()
    for part in location:
        schema = schema["items"] if isinstance(part, int) else schema["properties"][part]
        schema = schema.get("anyOf", [schema])[0]
        if "$ref" in schema:
            schema = _schema()["$defs"][schema["$ref"].rpartition("/")[2]]

    match schema:
        case {"type": "integer", "minimum": low, "maximum": high}:
            return f"must be a whole number from {low:,} to {high:,}"
        case {"minimum": low, "maximum": high}:
            return f"must be a number from {low:,} to {high:,}"
        case {"exclusiveMinimum": low, "maximum": high}:
            return f"must be a number above {low:,} and at most {high:,}"
    return None
