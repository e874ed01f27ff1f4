"""Learning the cube from self-play: each side's cube efficiency, then the match equity table.

It is fitted value iteration. Each round plays fresh games, values them with the weights so far,
and fits the weights to those values.
"""

import functools
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from bg.engine.dice import game_keys
from bg.engine.rules import STANDARD
from bg.evaluation.cube.efficiency import (
    FEATURES,
    MAX_SHIFT,
    NARROW,
    OFF_ROLL_FEATURES,
    WIDE,
    Weights,
)
from bg.evaluation.cube.model import CubeModel
from bg.evaluation.cube.situations import MatchTable
from bg.evaluation.outcomes import Floats
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Search
from bg.nn.model import Model
from bg.train.cube.match_table import compute_match_table
from bg.train.cube.targets import CubeExamples, cube_examples

ROUNDS = 12
BATCH = 512
EPOCHS = 10  # each round draws this many times as many examples as it adds
LEARNING_RATE = 4e-3
_REPLIES = Filter(3, 0.08)
_FIRST_GAME = 2**62 + 2**61  # far from the dice of any match or training run


def learn_cube(
    model: Model,
    games: int,
    seed: int,
    report: Callable[[str], object] = print,
    match_table: MatchTable | None = None,
) -> CubeModel:
    """A cube model learned from `games` of a network's self-play.

    Args:
        model: The network that plays.
        games: How many games, over all the rounds.
        seed: Fixes the dice and the first weights.
        report: Gets a line after each round.
        match_table: A table to keep, in place of computing one.
    """

    def search(table: MatchTable, weights: Weights | None = None) -> Search:
        cube = CubeModel(table, weights)
        return Search(model.evaluator, STANDARD, 0, model.pruner, _REPLIES, cube=cube)

    torch.set_num_threads(1)  # the network is too small to share out
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = _Efficiency()
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    table = compute_match_table(search, rolls=1) if match_table is None else match_table

    rounds: list[CubeExamples] = []
    games_by_round = np.array_split(np.arange(games), min(ROUNDS, games))
    for number, game_numbers in enumerate(games_by_round):
        keys = game_keys(seed, _FIRST_GAME + game_numbers)
        new = cube_examples(search(table, network.weights()), keys, random)
        rounds.append(new)
        learned, formula = _errors(network, new)
        report(f"round {number + 1}: error {learned:.4f} on new games, the formula's {formula:.4f}")

        # The first half of the rounds were valued by weights that have since moved on.
        recent = CubeExamples.joined(rounds[len(rounds) // 2 :])
        steps = EPOCHS * len(new.targets) // BATCH + 1
        _fit(network, optimiser, recent, steps, rate=LEARNING_RATE * (1 - number / ROUNDS))

    weights = network.weights()
    if match_table is None:
        table = compute_match_table(functools.partial(search, weights=weights), rolls=2)
    return CubeModel(table, weights)


class _Efficiency(nn.Module):
    """`bg.evaluation.cube.efficiency` in torch. It starts with no correction."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(FEATURES, WIDE)
        self.second = nn.Linear(WIDE, NARROW)
        self.last = nn.Parameter(torch.zeros(2, NARROW))

    def forward(self, features: Tensor, terms: Tensor) -> Tensor:
        """Equities of shape (n,), from (n, FEATURES) and (n, 3)."""
        hidden: Tensor = self.second(self.first(features).relu()).relu()
        shifts = (hidden @ self.last.T).clamp(-MAX_SHIFT, MAX_SHIFT)
        return terms[:, 0] + (shifts * terms[:, 1:]).sum(dim=1)

    def weights(self) -> Weights:
        return Weights(_stacked(self.first), _stacked(self.second), self.last.detach().numpy())


def _stacked(layer: nn.Linear) -> Floats:
    """A row for each input, and then the biases."""
    return torch.vstack([layer.weight.T, layer.bias]).detach().numpy()


@torch.no_grad()
def _errors(network: _Efficiency, examples: CubeExamples) -> tuple[float, float]:
    """The mean error of the equities with the network's correction, and of the formula alone."""
    features, terms, targets = map(torch.from_numpy, examples)
    learned = (network(features, terms) - targets).abs().mean()
    formula = (terms[:, 0] - targets).abs().mean()
    return float(learned), float(formula)


def _fit(
    network: _Efficiency,
    optimiser: torch.optim.Optimizer,
    examples: CubeExamples,
    steps: int,
    rate: float,
) -> None:
    features, terms, targets = map(torch.from_numpy, examples)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * (1 - step / steps)
        rows = torch.randint(len(targets), (BATCH,))
        inputs = features[rows]
        inputs[: BATCH // 2, OFF_ROLL_FEATURES] = 0  # inside a search, it must do without these
        loss = (network(inputs, terms[rows]) - targets[rows]).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
