"""The derivatives of the losses in `loss.py`, written out for the compiled learner."""

import math

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import inline, kernel
from bg.compiled.simd import load, roots, store, total, where, zeros
from bg.compiled.sparse import Matrix, columns_of
from bg.engine.board import Boards, Indices
from bg.engine.rules import Rules
from bg.evaluation.outcomes import OUTCOMES, RULED_OUT, Floats, Outcomes, possible_mask
from bg.nn.pruner import TEMPERATURE
from bg.train.distillation import Rankings
from bg.train.learners.learner import Figures
from bg.train.run.config import SILENT, SMALL_MISS, Stage
from bg.train.targets import Examples

# A logit this far below the highest has no chance. Tiny chances would make denormal numbers,
# which many CPUs multiply a hundred times more slowly.
_HOPELESS = -30.0
_LANES = 16


def value_deltas(
    stage: Stage, rules: Rules, examples: Examples, logits: Matrix, share: float, deltas: Matrix
) -> Figures:
    """The derivative of `share` times `loss.value_loss`, and the same figures for the log."""
    return _value_deltas(
        examples.boards,
        examples.targets,
        examples.compared,
        logits,
        rules.payoffs,
        float(stage.equity_loss),
        float(stage.huber or math.inf),
        float(stage.comparison_loss),
        share / len(logits),
        deltas,
    )


def distillation_deltas(
    rankings: Rankings, scores: Matrix, share: float, deltas: Matrix
) -> Figures:
    """The same for `loss.distillation_loss`."""
    scale = share / len(rankings.sizes)
    return (_distillation_deltas(rankings.equities, rankings.sizes, scores, scale, deltas),)


@kernel
def add_sparsity_deltas(activations: Matrix, scale: float, deltas: Matrix) -> None:
    """Add the derivative of `scale` times each row's measure in `loss.sparsity_loss`."""
    for row in range(len(activations)):
        start = row * activations.shape[1]
        places = range(start, start + columns_of(activations), _LANES)
        sums = squares = zeros(np.float32, _LANES)
        for place in places:
            sums += roots(load(activations, place, _LANES))
            squares += load(activations, place, _LANES)
        ratio = total(sums) / (total(squares) + SILENT)
        for place in places:
            fired = roots(load(activations, place, _LANES))
            slopes = where(fired > 0.0, (1.0 - fired * ratio) * (2 * scale * ratio), 0.0)
            store(deltas, place, load(deltas, place, _LANES) + slopes)


@kernel
def _value_deltas(
    boards: Boards,
    targets: Outcomes,
    compared: NDArray[np.bool_],
    logits: Matrix,
    payoffs: Floats,
    equity_loss: float,
    huber: float,
    comparison_loss: float,
    scale: float,
    deltas: Matrix,
) -> tuple[float, float]:
    """`logits` become chances, and the column after them takes the error of the equity."""
    chances = logits
    cross_entropy = 0.0
    for row in range(len(boards)):
        cross_entropy += _softmax(logits, row, possible_mask(boards, row), targets)
        chances[row, OUTCOMES] = _equity(chances, row, payoffs) - _equity(targets, row, payoffs)
    errors = chances[:, OUTCOMES]

    total_error = 0.0
    for row in range(len(boards)):
        error = errors[row]
        total_error += abs(error)
        squares = 0.0
        for outcome in range(OUTCOMES):
            squares += (chances[row, outcome] - targets[row, outcome]) ** 2
        weight = 1 / math.sqrt(1 + (squares / 2 + error**2) / huber**2)

        by_error = 2 * equity_loss * weight * error  # the loss's derivative at the equity
        if row > 0 and compared[row]:
            by_error += comparison_loss * _comparison_slope(error - errors[row - 1])
        if row + 1 < len(boards) and compared[row + 1]:
            by_error += comparison_loss * _comparison_slope(error - errors[row + 1])

        equity = _equity(chances, row, payoffs)
        possible = possible_mask(boards, row)
        for outcome in range(OUTCOMES):
            chance = chances[row, outcome]
            delta = weight * (chance - targets[row, outcome])
            delta += by_error * chance * (payoffs[outcome] - equity)
            deltas[row, outcome] = scale * delta * (possible >> outcome & 1)
    return cross_entropy / len(boards), total_error / len(boards)


@kernel
def _distillation_deltas(
    equities: Floats, sizes: Indices, scores: Matrix, scale: float, deltas: Matrix
) -> float:
    cross_entropy = 0.0
    first = 0
    for size in sizes:
        teacher = _log_sum_exp(equities, first, size, 1 / TEMPERATURE)
        student = _log_sum_exp(scores[:, 0], first, size, 1.0)
        for play in range(first, first + size):
            wanted = _chance(equities[play] / TEMPERATURE - teacher)
            deltas[play, 0] = scale * (_chance(scores[play, 0] - student) - wanted)
            cross_entropy -= wanted * (scores[play, 0] - student)
        first += size
    return cross_entropy / len(sizes)


@inline
def _log_sum_exp(values: Floats, first: int, size: int, scale: float) -> float:
    highest = values[first]
    for row in range(first, first + size):
        highest = max(highest, values[row])
    odds = 0.0
    for row in range(first, first + size):
        odds += math.exp((values[row] - highest) * scale)
    return float(highest * scale + math.log(odds))


@inline
def _chance(log_chance: float) -> float:
    return 0.0 if log_chance < _HOPELESS else math.exp(log_chance)


@inline
def _softmax(logits: Matrix, row: int, possible: int, targets: Outcomes) -> float:
    """Turn a row into chances, and return their cross-entropy to its target."""
    highest = np.float32(RULED_OUT)
    for outcome in range(OUTCOMES):
        if not possible >> outcome & 1:
            logits[row, outcome] = RULED_OUT
        highest = max(highest, logits[row, outcome])
    odds = np.float32(0)
    expected = np.float32(0)
    for outcome in range(OUTCOMES):
        logit = logits[row, outcome] - highest
        expected += targets[row, outcome] * logit
        logits[row, outcome] = math.exp(logit) if logit > _HOPELESS else 0
        odds += logits[row, outcome]
    for outcome in range(OUTCOMES):
        logits[row, outcome] /= odds
    return float(math.log(odds) - expected)


@inline
def _equity(chances: Floats, row: int, payoffs: Floats) -> float:
    equity = 0.0
    for outcome in range(OUTCOMES):
        equity += chances[row, outcome] * payoffs[outcome]
    return equity


@inline
def _comparison_slope(miss: float) -> float:
    return 2 * miss / math.sqrt(1 + (miss / SMALL_MISS) ** 2)
