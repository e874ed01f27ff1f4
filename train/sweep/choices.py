"""What a sweep can choose among: configs, the values of a setting, and a user's own parts."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from bg.errors import InputError, quoted
from bg.train.run.config import Config
from bg.train.run.config_file import ConfigSource, config_name, load_config, plain
from bg.train.run.plugins import Part, Plugins, load_parts

OURS = "default"  # among a user's own parts, it stands for the built-in one
_LONGEST_STEM = 24


class Choice(NamedTuple):
    """One thing to try for one key. With no source, settings or parts it changes nothing."""

    shown: Any  # in the report
    filed_as: Any  # in the name of a folder
    source: ConfigSource | None = None
    settings: Mapping[str, Any] = {}
    parts: Mapping[str, Part] = {}


def config_choices(sources: Sequence[ConfigSource]) -> list[Choice]:
    choices = []
    for source in sources:
        shown = "config" if isinstance(source, Config) else os.fspath(source)
        contents = load_config(source).model_dump_json(exclude_defaults=True)
        choices.append(Choice(shown, _tagged(config_name(source), checksum(contents)), source))
    return _told_apart(choices)


def choices_for(key: str, values: Any) -> list[Choice]:
    """`values` is a list. For a part it may instead be a dict, whose keys name its values."""
    if key not in Plugins._fields:
        return [_setting_choice(key, value) for value in values]
    if not isinstance(values, Mapping):
        return _told_apart([_part_choice(key, value) for value in values])
    return [_part_choice(key, value)._replace(shown=str(name)) for name, value in values.items()]


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def _setting_choice(key: str, value: Any) -> Choice:
    value = plain(value)
    return Choice(value, value, settings={key: value})


def _part_choice(key: str, given: Any) -> Choice:
    text = given.strip() if isinstance(given, str) else None
    if given is None or (text and text.lower() == OURS):
        return Choice(OURS, OURS)
    if text is not None and ":" not in text and not text.lower().endswith(".py"):
        if key == "optimiser":  # which is also a setting
            return _setting_choice(key, text)
        raise InputError(f"each {key} is FILE.py:Name, module:Name or {OURS}, not {quoted(text)}")

    parts = load_parts(**{key: given})
    part = parts[key]
    return Choice(text or part.name, _tagged(part.name, part.digest[:8]), parts=parts)


def _tagged(name: str, digest: str) -> str:
    """By its contents too, so that an edit makes a new arm and a move does not."""
    stem = re.sub(r"[^a-z0-9_]", "", name.lower())[:_LONGEST_STEM]
    return f"{stem}-{digest}"


def _told_apart(choices: list[Choice]) -> list[Choice]:
    """Those that share a name, as lambdas do, are numbered by their places in the list."""
    counts = Counter(choice.shown for choice in choices)
    return [
        choice._replace(shown=f"{choice.shown}#{place}") if counts[choice.shown] > 1 else choice
        for place, choice in enumerate(choices, start=1)
    ]
