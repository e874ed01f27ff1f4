"""A program written against the release keeps working. Additions pass; removals fail."""

import functools

import pytest

import bg
from tests.release import surface
from tests.release.surface import RELEASED


def breaks(old, function):
    """Why a call that fitted the parameters `old` could fail now."""
    was = [text.split(" ", 2) for text in old]
    now = [text.split(" ", 2) for text in surface.parameters(function)]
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
    assert bool(breaks(old, today)) == broken


def test_python_names_and_signatures():
    owners = surface.samples() | {"bg": bg}
    for name, old in RELEASED["python"].items():
        owner, *path = name.split(".")
        today = functools.reduce(getattr, path, owners[owner])
        if old and "bases" in old:
            assert set(old["bases"]) <= {base.__name__ for base in today.__mro__}, name
        elif old:
            assert breaks(old["parameters"], today) is None, name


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
