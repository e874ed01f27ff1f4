"""`bg.evaluate`: from names and a file to a report."""

import os
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from bg.analysis.benchmark.decision_set import DecisionSet, shipped_set
from bg.analysis.benchmark.labels import Labeller
from bg.analysis.benchmark.report import Evaluation
from bg.analysis.benchmark.result import PlayerRating
from bg.analysis.benchmark.scoring import score
from bg.arena.loader import PlayerLoader
from bg.arena.tournament import with_wildcards
from bg.errors import InputError, quoted
from bg.files import user_path
from bg.parallel.workers import Workers
from bg.players.base import Player
from bg.players.names import Name, load_network

_LABELLER = "net"


def evaluate(
    players: Name | Player | Iterable[Name | Player],
    positions: Name | None = None,
    *,
    module: Any = None,
    features: Any = None,
    workers: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Each player's PR on a set of decisions, and its paired difference from the first player's.

    Args:
        players: One or several of anything that `bg.load_player` takes. A path may have a `*`.
        positions: A file of decisions of your own. By default the shipped benchmark.
        module, features: Your own, or lists of them. Each network takes those it was trained with.
        workers: By default one for each core. The result is the same on any number.
        progress: Whether to show a bar on a terminal.

    Returns:
        An Evaluation. Each of its `players` has `pr`, `pr_ci95`, `kinds` and `worst`, and from the
        second on `difference`, `difference_ci95` and `verdict`.

    Example:
        >>> bg.evaluate(["normal", "net"]).players[1].verdict
        'stronger'
    """
    with PlayerLoader(module, features) as loader, Workers(workers) as pool:
        opened = [loader.open(player) for player in with_wildcards(players)]
        if not opened:
            raise InputError("give at least one player to evaluate")
        decisions, labelled_by = _decisions(positions, pool, progress)
        with _bar(len(opened) * len(decisions), "decisions", progress) as bar:
            scores = [score(player, decisions, pool, bar.update) for player in opened]

    ratings = [
        PlayerRating.of(str(player), its_score, scores[0])
        for player, its_score in zip(opened, scores, strict=True)
    ]
    return Evaluation(decisions.name, labelled_by, ratings)


def _decisions(
    positions: Name | None, workers: Workers, progress: bool
) -> tuple[DecisionSet, str | None]:
    """The set, and the network that gave any of its labels."""
    if positions is None:
        return shipped_set(), _LABELLER
    if not isinstance(positions, str | os.PathLike):
        raise InputError(f"give the positions as the path of a file, not {quoted(positions)}")
    # pydantic takes a tenth of a second to load, and the shipped set does not need it.
    from bg.analysis.benchmark.positions_file import ListedDecision, read_decisions

    path = user_path(positions)
    listed = read_decisions(path)
    labeller = Labeller(load_network(_LABELLER))
    labelled = []
    with _bar(len(listed), "labels", progress) as bar:
        for each in workers.map(ListedDecision.labelled, ((each, labeller) for each in listed)):
            labelled.append(each)
            bar.update()

    all_stated = all(each.equities is not None for each in listed)
    return DecisionSet.of(str(path), labelled), None if all_stated else _LABELLER


def _bar(total: int, unit: str, shown: bool) -> tqdm:
    return tqdm(total=total, unit=f" {unit}", leave=False, delay=1, disable=None if shown else True)
