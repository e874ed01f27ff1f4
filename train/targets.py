"""What the network is taught that a position is worth, and the loss that teaches it.

docs/equations.md has the equations. Outcomes are (n, 6), each for the side on roll in its board.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from bg.compiled.jit import brief_kernel
from bg.engine.board import Boards, Indices
from bg.engine.checks import checked_boards, public_boards
from bg.engine.dice import Rolls, uniform
from bg.engine.rules import Rules
from bg.errors import InputError
from bg.evaluation.bearoff import in_table
from bg.evaluation.distinct import Distinct
from bg.evaluation.outcomes import LOSE, OUTCOMES, Floats, Outcomes, possible
from bg.evaluation.search import Filter, Lookahead, Search
from bg.nn.model import Model
from bg.nn.own_code import failing_as
from bg.train.run.config import Stage
from bg.train.selfplay import KEEP, Trajectories

_SMALL_MISS = 0.02  # a comparison that is out by more costs in proportion, and not by the square


class Examples(NamedTuple):
    """Positions to learn from."""

    boards: Boards
    targets: Outcomes
    compared: NDArray[np.bool_]  # this board and the one before come from plays of one turn

    @classmethod
    def unrelated(cls, boards: Boards, targets: Outcomes) -> "Examples":
        return cls(boards, targets, np.zeros(len(boards), np.bool_))

    def take(self, rows: Indices) -> "Examples":
        boards, targets, compared = self
        return Examples(boards.take(rows, axis=0), targets.take(rows, axis=0), compared.take(rows))


def examples_from(
    turns: Trajectories, model: Model, stage: Stage, rules: Rules, progress: float,
    own_targets: Callable[["Round"], ArrayLike] | None = None,
) -> Examples:  # fmt: skip
    """Give self-play's positions their targets, with this share of the stage done."""
    boards, kept = turns.boards, uniform(turns.keys, KEEP) < stage.positions
    if own_targets:
        targets = _own(own_targets, turns, model, stage, rules, progress)
        return Examples.unrelated(boards[kept], targets[kept])
    if stage.kind == "sampled":
        lambdas = turns.continues * np.float32(stage.lambda_)
        return Examples.unrelated(boards[kept], lambda_returns(turns.estimates, lambdas)[kept])

    unsolved = ~in_table(boards) if model.bearoff else np.ones(len(boards), np.bool_)
    kept, replies = kept & unsolved, Filter(stage.replies, stage.within)
    chain = stage.chain + (stage.final_chain - stage.chain) * progress
    # A row for each turn: its board, then the runners-up to the play that led to it.
    choices = np.concatenate([boards[:, None], np.roll(turns.others, 1, axis=0)], axis=1)
    has_play = np.diff(turns.games, prepend=-1) == 0
    wanted = np.column_stack([kept, np.roll(turns.close, 1, axis=0) & (kept & has_play)[:, None]])
    compared = wanted.nonzero()[1] > 0
    if not chain:
        targets = exact_backups(model, choices[wanted], rules, replies)
        return Examples(choices[wanted], targets, compared)

    values, needed = model.evaluator.evaluate(boards), np.column_stack([unsolved, wanted[:, 1:]])
    backups = np.repeat(values[:, None], wanted.shape[1], axis=1)
    backups[needed] = exact_backups(model, choices[needed], rules, replies)
    chained = chained_targets(backups[:, 0].copy(), values, turns.continues * np.float32(chain))
    # Runners-up get the same news as the play that was made, so it cancels when they are compared.
    targets = (chained[:, None] + (backups - backups[:, :1]))[wanted]
    targets = np.maximum(targets, 0) * possible(choices[wanted])
    return Examples(choices[wanted], targets / targets.sum(axis=1, keepdims=True), compared)


def lambda_returns(estimates: Outcomes, lambdas: Floats) -> Outcomes:
    """TD(λ) targets (Sutton, 1988; Tesauro, 1992) for turns laid out game after game.

    `estimates[t]` values the play of turn t, and is the true result if it ended the game.
    `lambdas[t]` is how much to trust the rest of the game instead. It is 0 on a game's last turn,
    so nothing leaks from one game into another.
    """
    returns = estimates.copy()
    _blend_backwards(returns, lambdas)
    return returns


def exact_backups(model: Model, boards: Boards, rules: Rules, replies: Filter) -> Outcomes:
    """The mean over all 21 rolls of the best play's outcomes: TD(0) without the dice's luck.

    Training on these is the idea of PureTD (alexstrehl/backgammon-ai-engine).
    """
    search = Search(Distinct(model.evaluator), rules, 0, model.pruner, replies)
    return Distinct(Lookahead(search)).evaluate(boards)


def chained_targets(backups: Outcomes, values: Outcomes, lambdas: Floats) -> Outcomes:
    """TD(λ) over exact backups, so that news travels many turns with no luck in it.

    A turn's target is its backup, plus λ times what the next turn's target adds to `values`, the
    network's estimate of that next board. `lambdas` is as for `lambda_returns`.
    """
    targets = backups.copy()
    _chain_backwards(targets, values, lambdas)
    return targets


def value_loss(
    logits: Tensor, targets: Tensor, payoffs: Tensor, equity_loss: float,
    comparisons: Tensor | None = None,
) -> tuple[Tensor, Tensor]:  # fmt: skip
    """The loss, and for the log its cross-entropy and the mean error of the equity.

    `logits` and `targets` are (n, 6), and `payoffs` (6,) gives each outcome's points.
    `comparisons` (n - 1,) weighs the error in the difference between each row and the next. A
    choice of play depends on that alone, as in comparison training (Tesauro, 1989).
    """
    log_chances = logits.log_softmax(dim=1)
    cross_entropy = -(targets * log_chances).sum() / len(targets)
    errors = (log_chances.exp() - targets) @ payoffs  # (n,), in equity
    loss = cross_entropy + equity_loss * errors.square().mean()
    if comparisons is not None:
        misses = (1 + (errors.diff() / _SMALL_MISS).square()).sqrt() - 1  # pseudo-Huber
        loss = loss + 2 * _SMALL_MISS**2 * (comparisons @ misses) / len(errors)
    return loss, torch.stack([cross_entropy.detach(), errors.detach().abs().mean()])


@dataclass(frozen=True)
class Round:
    """What a target function of your own is given: whole games, turn after turn."""

    boards: NDArray[np.int8]  # (n, 2, 26)
    dice: Rolls  # (n, 2)
    estimates: Outcomes  # of each turn's best play, or the result if that ended the game
    continues: NDArray[np.bool_]  # the next row is the afterstate of that play
    progress: float  # the share of the stage that is done
    evaluate: Callable[[Any], Outcomes]  # the network's estimate of any boards
    backups: Callable[[Any], Outcomes]  # their exact backups


def _own(
    function: Callable[[Round], ArrayLike], turns: Trajectories, model: Model, stage: Stage,
    rules: Rules, progress: float,
) -> Outcomes:  # fmt: skip
    replies = Filter(stage.replies, stage.within)
    given = Round(
        public_boards(turns.boards), turns.rolls.copy(), turns.estimates.copy(), turns.continues,
        progress,
        lambda boards: model.evaluator.evaluate(checked_boards(boards)),
        lambda boards: exact_backups(model, checked_boards(boards), rules, replies),
    )  # fmt: skip
    with failing_as("your target function"):
        targets = np.asarray(function(given), np.float32)
    if targets.shape != turns.estimates.shape:
        raise InputError(
            f"your targets must have the shape {turns.estimates.shape}, not {targets.shape}"
        )
    if not ((targets > -1e-3).all() and (np.abs(targets.sum(axis=1) - 1) < 1e-2).all()):
        raise InputError("each of your targets must be six probabilities that add up to one")
    return np.asarray(targets * possible(turns.boards))


@brief_kernel
def _blend_backwards(returns: Outcomes, lambdas: Floats) -> None:
    for turn in range(len(returns) - 2, -1, -1):
        for outcome in range(OUTCOMES):
            later = returns[turn + 1, (outcome + LOSE) % OUTCOMES]  # their loss is my win
            returns[turn, outcome] += lambdas[turn] * (later - returns[turn, outcome])


@brief_kernel
def _chain_backwards(targets: Outcomes, values: Outcomes, lambdas: Floats) -> None:
    for turn in range(len(targets) - 2, -1, -1):
        for outcome in range(OUTCOMES):
            theirs = (outcome + LOSE) % OUTCOMES
            news = targets[turn + 1, theirs] - values[turn + 1, theirs]
            targets[turn, outcome] += lambdas[turn] * news
