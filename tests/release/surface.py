"""What a program can see of Gammon, as plain data. Only public calls lead to it.

`record.py` stores this for a release, and the tests compare today's with it.
"""

import dataclasses
import inspect
import re
from pathlib import Path

import typer

import bg
import bg.train
from bg.cli import app

FOLDER = Path(__file__).parent
STORED = FOLDER / "stored"
PRUNED_RUN = FOLDER.parent / "fixtures" / "run-v1"  # Muon, extended inputs and a pruner
RUNS = {"muon": PRUNED_RUN, "adam": STORED / "adam", "sgd": STORED / "sgd"}

_FEW = "--games 4 --seed 1 --workers 1 --json"
JSON_COMMANDS = {
    "match": f"match net easy --luck {_FEW}",
    "match without luck": f"match random greedy --no-luck --sprt --rules casual {_FEW}",
    "tournament": f"tournament {{snapshots}} random {_FEW}",
    "hint": "hint start 31 --network net@0 --json",
    "rollout": "hint 27Y5AADg8+ADQA 31 --top 2 --rollout 4 --seed 1 --workers 1 --json",
    "review": "review {match} --network net@0 --json",
}
# With contact, on the bar, in a race and bearing off.
TURNS = [("4HPwATDgc/ABMA", "31"), ("27Y5AADg8+ADQA", "52"), ("d78DAACzuwMAAA", "21")]


def json_arguments(name):
    files = {"snapshots": STORED / "adam" / "snapshots", "match": STORED / "match.mat"}
    return [word.format(**files) for word in JSON_COMMANDS[name].split()]


def public_objects():
    """The exported names, and a sample of each kind of value that they hand back."""
    found = {f"bg.{name}": getattr(bg, name) for name in bg.__all__}
    found |= {f"bg.train.{name}": getattr(bg.train, name) for name in bg.train.__all__}
    games = []
    batches = []

    class Batched(bg.Player):
        def choose(self, turns):
            batches.append(turns)
            return bg.load_player("random").choose(turns)

    result = bg.play_match(Batched(), "random", 2, 1, workers=1, on_game=games.append)
    play = games[0].moves[0].play
    return found | {
        "a result": result,
        "a result's player": result.players[0],
        "a result's points": result.points,
        "a game": games[0],
        "a game's move": games[0].moves[0],
        "a play": play,
        "a step": play.steps[0],
        "a batch of turns": batches[0],
        "a run": bg.train.Run(PRUNED_RUN),
    }


def python_names():
    """Each name's parameters, base classes if it is an error, or None."""
    names = {}
    for label, value in public_objects().items():
        if inspect.isclass(value) and issubclass(value, Exception):
            names[label] = {"bases": [base.__name__ for base in value.__mro__]}
            continue
        # A Position is built by its class methods, and a Player by a user's own class.
        built = callable(value) and value not in (bg.Position, bg.Player)
        names[label] = parameters(value) if built else None
        if isinstance(value, tuple):
            names[label] = {"fields": list(value._fields)}
        if not inspect.isfunction(value):
            fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
            for name in {*dir(value), *(field.name for field in fields)} - set(dir(tuple)):
                if not name.startswith("_"):
                    member = getattr(value, name, None)
                    is_method = inspect.isfunction(member) or inspect.ismethod(member)
                    names[f"{label}.{name}"] = parameters(member) if is_method else None
    return names


def parameters(function):
    def default(parameter):
        if parameter.default is parameter.empty:
            return "" if parameter.kind.name.startswith("VAR") else "required"
        return getattr(parameter.default, "name", repr(parameter.default))

    listed = inspect.signature(function).parameters.values()
    return {"parameters": [f"{p.name} {p.kind.name} {default(p)}" for p in listed]}


def commands():
    """Each command's options, with whether they take a value, and its arguments in order."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        options = [each for each in command.params if each.param_type_name == "option"]
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        found[name] = {
            "options": {
                flag: "flag" if each.is_flag else "values" if each.multiple else "value"
                for each in options
                for flag in (*each.opts, *each.secondary_opts)
            },
            "required options": [each.opts[0] for each in options if each.required],
            "fewest arguments": sum(each.required for each in arguments),
            "most arguments": sum(99 if each.nargs < 0 else each.nargs for each in arguments),
        }
    return found


def json_keys(value, path=""):
    """Every path to a value that is not null, with the value's type."""
    if isinstance(value, dict):
        return {key for name, each in value.items() for key in json_keys(each, f"{path}.{name}")}
    if isinstance(value, list):
        return {key for each in value for key in json_keys(each, f"{path}[]")} | {path}
    return {path} if value is None else {path, f"{path}: {type(value).__name__}"}


def answers(gammon, model):
    """Each play's chances and equity, as `hint` gives them."""
    keys = ("win", "win_gammon", "win_backgammon", "lose_gammon", "lose_backgammon", "equity")
    return {
        f"{position} {play['play']}": [round(play[key], 6) for key in keys]
        for position, dice in TURNS
        for play in gammon("hint", position, dice, "--network", f"{model}@0", "--top", 2, "--json")[
            "plays"
        ]
    }


def seeded_games(rules):
    """The dice and results of two games between players that learn nothing."""
    games = []
    bg.play_match("random", "greedy", 2, 5, rules, workers=1, on_game=games.append)
    return [
        f"{''.join(str(die) for move in game.moves[:8] for die in move.play.dice)}"
        f" {len(game.moves)} {game.position.id} {game.winner} {game.points}"
        for game in games
    ]


def settings(config):
    """A config's values as a program reads them, by attribute."""

    def values(table):
        return {name: getattr(table, name) for name in type(table).model_fields}

    tables = {"network": values(config.network), "monitor": values(config.monitor)}
    return values(config) | tables | {"stages": [values(stage) for stage in config.stages]}


def turns_shown(text):
    """The positions and dice that plain mode put before the person."""
    return re.findall(r"Position ID: (\S{14}).*?to play (\d-\d)", text, re.S)
