"""A program written against the release keeps working. Additions pass; removals fail."""

import pytest

from tests.release import surface
from tests.release.released import RELEASED


def breaks(old, new):
    """Why a use of `old` could fail with `new`."""
    if old is None:
        return None
    if new is None:
        return "it is another kind of thing"
    if "bases" in old:
        return None if set(old["bases"]) <= set(new["bases"]) else "it lost a base class"
    if "fields" in old:
        same = old["fields"] == new.get("fields", [])[: len(old["fields"])]
        return None if same else "its fields moved"
    was, now = ([text.split(" ", 2) for text in each["parameters"]] for each in (old, new))
    by_name = {name: (index, kind, default) for index, (name, kind, default) in enumerate(now)}
    for index, (name, kind, default) in enumerate(was):
        if name not in by_name:
            return f"{name} is gone"
        new_index, new_kind, new_default = by_name.pop(name)
        if kind != "KEYWORD_ONLY" and (new_index, new_kind) != (index, kind):
            return f"{name} moved"
        if default not in ("required", new_default):
            return f"the default of {name} was {default}"
    required = [name for name, (*_, default) in by_name.items() if default == "required"]
    return f"{required[0]} is new and has no default" if required else None


@pytest.mark.parametrize(
    ("today", "broken"),
    [
        (lambda a, b=1, *, c=2: 0, False),
        (lambda a=0, b=1, d=3, *, e=4, c=2, **more: 0, False),
        (lambda a, d=3, b=1, *, c=2: 0, True),
        (lambda a, b=2, *, c=2: 0, True),
        (lambda a, *, b=1, c=2: 0, True),
        (lambda a, b=1: 0, True),
        (lambda a, b=1, *, c=2, d: 0, True),
    ],
)
def test_the_comparison_tells_an_addition_from_a_break(today, broken):
    old = surface.parameters(lambda a, b=1, *, c=2: 0)
    assert bool(breaks(old, surface.parameters(today))) == broken


def test_python_names_and_signatures():
    today = surface.python_names()
    faults = {
        name: breaks(old, today[name]) if name in today else "it is gone"
        for name, old in RELEASED["python"].items()
    }
    assert {name: fault for name, fault in faults.items() if fault} == {}


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_commands_and_flags(name):
    old = RELEASED["commands"][name]
    new = surface.commands()[name]
    assert {flag: new["options"].get(flag) for flag in old["options"]} == old["options"]
    assert set(new["required options"]) <= set(old["required options"])
    assert new["fewest arguments"] <= old["fewest arguments"]
    assert new["most arguments"] >= old["most arguments"]


@pytest.mark.parametrize("name", RELEASED["json"])
def test_json_keys(name, gammon):
    today = surface.json_keys(gammon(*surface.json_arguments(name)).json)
    assert set(RELEASED["json"][name]) - today == set()


@pytest.mark.parametrize("rules", RELEASED["games"])
def test_a_seed_deals_the_same_games(rules):
    assert surface.seeded_games(rules) == RELEASED["games"][rules]
