"""What a program can see of Gammon, as plain data, to compare with what the release had.

`released.json` and `stored/` were made by commit 6bc78a5, and must not be remade. They hold only
what the manual shows. A later release gets files of its own beside these.
"""

import inspect
import json
import re
from pathlib import Path

import typer

import bg
import bg.train
from bg.cli import app

FOLDER = Path(__file__).parent
RELEASED = json.loads((FOLDER / "released.json").read_text("utf-8"))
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


def samples():
    """One of each kind of value that the public names hand back."""
    batches = []

    class Batched(bg.Player):
        def choose(self, turns):
            batches.append(turns)
            return bg.load_player("random").choose(turns)

    result = bg.play_match(Batched(), "random", 2, 1, workers=1)
    play = bg.Position.start().legal_plays((3, 1))[0]
    return {
        "a batch of turns": batches[0],
        "a play": play,
        "a result": result,
        "a result's player": result.players[0],
        "a run": bg.train.Run(PRUNED_RUN),
        "a step": play.steps[0],
    }


def parameters(function):
    def default(parameter):
        if parameter.default is parameter.empty:
            return "" if parameter.kind.name.startswith("VAR") else "required"
        return getattr(parameter.default, "name", repr(parameter.default))

    listed = inspect.signature(function).parameters.values()
    return [f"{p.name} {p.kind.name} {default(p)}" for p in listed]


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
    found = {}
    for position, dice in TURNS:
        hint = gammon("hint", position, dice, "--network", f"{model}@0", "--top", 2, "--json").json
        for play in hint["plays"]:
            found[f"{position} {play['play']}"] = [play[key] for key in keys]
    return found


def seeded_games(rules):
    """The dice and results of two games between players that learn nothing."""
    games = []
    bg.play_match("random", "greedy", 2, 5, rules, workers=1, on_game=games.append)
    return [
        f"{''.join(str(die) for move in game.moves[:8] for die in move.play.dice)}"
        f" {len(game.moves)} {game.position.id} {game.winner} {game.points}"
        for game in games
    ]


def turns_shown(text):
    """The positions and dice that plain mode put before the person."""
    return re.findall(r"Position ID: (\S{14}).*?to play (\d-\d)", text, re.S)
