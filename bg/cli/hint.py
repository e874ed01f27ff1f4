"""`gammon hint`."""

import dataclasses
from typing import Annotated

import typer

from bg.cli.options import JsonOption, RulesOption, SeedOption, WorkersOption
from bg.cli.progress import Progress
from bg.errors import InputError

NETWORK, ROLLOUT_NETWORK = "net@2", "net"
MAX_ROLLOUT_PLAYS = 32


def hint(
    position: Annotated[
        str,
        typer.Argument(
            metavar="POSITION", help="A Position ID, POSITION:MATCH, XGID=... or start."
        ),
    ],
    dice: Annotated[
        list[str] | None,
        typer.Argument(metavar="DICE", help="Such as 31. Default: the dice in the ID."),
    ] = None,
    network: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="net, a model file or a run folder, with @0 to @2 for the depth."
            f" Default: {NETWORK}, and {ROLLOUT_NETWORK} for a rollout.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many plays to list.")] = 5,
    rollout: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Play each listed play out N times.")
    ] = None,
    seed: SeedOption = None,
    workers: WorkersOption = None,
    rules: RulesOption = "standard",
    json: JsonOption = False,
) -> None:
    """Rank the plays of a roll."""
    from bg.analysis.hint_report import Hint, hint_json, hint_text
    from bg.analysis.hints import rank_plays
    from bg.analysis.rollout import GAMES_AT_ONCE, roll_out
    from bg.arena.luck import judge_search
    from bg.arena.workers import Workers
    from bg.engine.dice import checked_seed, parse_dice
    from bg.engine.position import read_position
    from bg.engine.rules import rules_named
    from bg.players.names import load_network
    from bg.players.network import NetworkPlayer

    start, rolled = read_position(position)
    if not (roll := parse_dice(" ".join(dice)) if dice else rolled):
        raise InputError("this position has no dice: give them after it, such as 31")
    rule_set, seed = rules_named(rules), checked_seed(seed)
    ranker = load_network(NETWORK if network is None else network)
    ranked = rank_plays(ranker.search(rule_set), start, roll)
    result = Hint(ranker.name, ranked[:top], len(ranked))
    if rollout and len(result.plays) > MAX_ROLLOUT_PLAYS:
        raise InputError(f"a rollout takes at most {MAX_ROLLOUT_PLAYS} plays: lower --top")
    with Workers(workers) as pool, Progress(rollout, hint_json if json else None, hint_text) as bar:
        bar.update(result)
        if rollout:
            player = NetworkPlayer(ranker.model, 0, ROLLOUT_NETWORK) if network is None else ranker
            judge = judge_search(NetworkPlayer(ranker.model), rule_set)
            plays = [each.play for each in result.plays]
            result = dataclasses.replace(result, rollout_network=player.name, seed=seed)
            batch = GAMES_AT_ONCE[player.plies]
            for so_far in roll_out(plays, player, judge, rollout, seed, pool, batch):
                bar.update(dataclasses.replace(result, rollout=so_far))
