"""TD targets: what the network is taught that a position is worth. `loss.py` teaches it.

A target is a better estimate than the network's own, made from its estimates of later positions.
`examples_from` gives every position of a round one, of the kind that the stage asks for:

- `lambda_returns`: TD(λ). A blend of the later estimates in the same game, and of its result.
- `exact_backups`: TD(0), averaged over all 21 rolls in place of the one that was thrown.
- `chained_targets`: an exact backup, plus λ times the exact TD errors later in the game.

Outcomes are (n, 6), each for the side on roll in its board. The sides alternate, so whatever comes
from the next turn has its wins and losses exchanged. A game's targets depend on that game alone,
so a round can be cut between any two games. docs/equations.md has the equations.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bg.compiled.jit import kernel
from bg.engine.board import Boards, Indices, in_contact
from bg.engine.checks import checked_boards, public_boards
from bg.engine.dice import Rolls, uniform
from bg.engine.moves import expand
from bg.engine.rules import Rules
from bg.errors import InputError
from bg.evaluation.distinct import Distinct
from bg.evaluation.endgame.bearoff import in_table
from bg.evaluation.outcomes import LOSE, OUTCOMES, Floats, Outcomes, for_other_side, possible
from bg.evaluation.ranking import Filter
from bg.evaluation.search import Lookahead
from bg.nn.model import Model
from bg.nn.own_code import failing_as
from bg.train.run.config import Stage
from bg.train.selfplay import KEEP, STRAY, STRAY_PLAY, Trajectories, pruned_search


class Examples(NamedTuple):
    """Positions to learn from."""

    boards: Boards
    targets: Outcomes
    compared: NDArray[np.bool_]  # this board and the one before come from plays of one turn

    @classmethod
    def unrelated(cls, boards: Boards, targets: Outcomes) -> "Examples":
        return cls(boards, targets, np.zeros(len(boards), np.bool_))

    def take(self, rows: Indices) -> "Examples":
        compared = self.compared.take(rows)
        compared[:1] = False
        compared[1:] &= rows[1:] - rows[:-1] == 1
        return Examples(self.boards.take(rows, axis=0), self.targets.take(rows, axis=0), compared)


def examples_from(
    turns: Trajectories,
    model: Model,
    stage: Stage,
    rules: Rules,
    progress: float,
    own_targets: Callable[["Round"], ArrayLike] | None = None,
) -> Examples:
    """Give self-play's positions their targets. `progress` is the share of the stage done."""
    kept = uniform(turns.keys, KEEP) < stage.positions  # the positions to learn from
    if own_targets:
        targets = _own_targets(own_targets, turns, model, stage, rules, progress)
    elif stage.kind == "sampled":
        lambdas = turns.continues * np.float32(stage.lambda_)
        targets = lambda_returns(_estimates(turns, model), lambdas)
    else:
        return _exact_examples(turns, kept, model, stage, rules, progress)
    return Examples.unrelated(turns.boards[kept], targets[kept])


def _exact_examples(
    turns: Trajectories,
    kept: NDArray[np.bool_],
    model: Model,
    stage: Stage,
    rules: Rules,
    progress: float,
) -> Examples:
    """Each kept position, then the runners-up to the play that led to it, and perhaps a stray."""
    boards = turns.boards
    replies = Filter(stage.replies, stage.within)
    chain = stage.chain + (stage.final_chain - stage.chain) * progress
    unsolved = ~(in_table(boards) & model.bearoff)  # the tables need no teaching
    kept = kept & unsolved
    needed = unsolved if chain else kept  # a chain also runs through positions that are not kept

    close_turns, ranks = np.nonzero(turns.close & kept[:, None])
    runners_up = turns.others[close_turns, ranks]
    stray_turns, strays = _strays(turns, stage.strays * kept, rules)

    values = model.evaluator.evaluate(boards)
    backups = values.copy()
    wanted = np.concatenate([boards[needed], runners_up, strays])
    found = exact_backups(model, wanted, rules, replies)
    ends = np.cumsum([needed.sum(), len(runners_up)])
    backups[needed], runner_up_backups, stray_targets = np.split(found, ends)
    targets = chained_targets(backups, values, turns.continues * np.float32(chain))
    # Runners-up get the TD errors of the play that was made, which cancel when they are compared.
    runner_up_targets = runner_up_backups + (targets - backups)[close_turns]

    boards = np.concatenate([boards[kept], runners_up, strays])
    targets = np.concatenate([targets[kept], runner_up_targets, stray_targets])
    compared = np.repeat([False, True, False], [kept.sum(), len(runners_up), len(strays)])
    turn_of_row = np.concatenate([np.flatnonzero(kept), close_turns, stray_turns])
    order = np.argsort(turn_of_row, kind="stable")
    return Examples(boards[order], _as_chances(targets, boards)[order], compared[order])


def _strays(
    turns: Trajectories, chances: NDArray[np.floating], rules: Rules
) -> tuple[Indices, Boards]:
    """Some turns that threw a double, and the afterstate of a random play of each.

    A double can leave a dozen blots. The pruner keeps such plays out of games and backups, so
    nothing else checks the network's value of them. Yet in a match it judges every play.
    """
    is_double = turns.rolls[:, 0] == turns.rolls[:, 1]
    rows = np.flatnonzero(is_double & (uniform(turns.keys, STRAY) < chances))
    plays = expand(turns.boards[rows], turns.rolls[rows], rules)
    places = uniform(turns.keys[rows], STRAY_PLAY) * np.diff(plays.offsets)
    strays = plays.after[plays.offsets[:-1] + places.astype(np.int64)]
    contact = in_contact(strays)
    return rows[contact], strays[contact]


def lambda_returns(estimates: Outcomes, lambdas: Floats) -> Outcomes:
    """TD(λ) targets (Sutton, 1988; Tesauro, 1992) for turns laid out game after game.

    `estimates[t]` values the play of turn t, and is the true result if it ended the game.
    `lambdas[t]` is how much to trust the rest of the game instead. It is 0 on a game's last turn,
    so nothing leaks from one game into another.

    Here the first side expects an even game, and the second then wins a single one. At a λ of 0.5,
    the first side's target is half way from its estimate to that loss:

    >>> estimates = np.array([[0.5, 0, 0, 0.5, 0, 0], [1, 0, 0, 0, 0, 0]], np.float32)
    >>> lambda_returns(estimates, np.array([0.5, 0], np.float32))[0].tolist()
    [0.25, 0.0, 0.0, 0.75, 0.0, 0.0]
    """
    returns = estimates.copy()
    _blend_backwards(returns, lambdas)
    return returns


@kernel
def _blend_backwards(returns: Outcomes, lambdas: Floats) -> None:
    """return = (1 - λ) * this turn's estimate + λ * the next turn's return, from the end back."""
    for turn in range(len(returns) - 2, -1, -1):
        for outcome in range(OUTCOMES):
            later = returns[turn + 1, (outcome + LOSE) % OUTCOMES]  # their loss is my win
            returns[turn, outcome] += lambdas[turn] * (later - returns[turn, outcome])


def exact_backups(model: Model, boards: Boards, rules: Rules, replies: Filter) -> Outcomes:
    """The mean over all 21 rolls of the best play's outcomes: TD(0) without the dice's luck.

    The network picks that play among the few that the pruner lets through `replies`.
    Training on these is the idea of PureTD (alexstrehl/backgammon-ai-engine).
    """
    search = pruned_search(Distinct(model.evaluator), model.pruner, rules, replies)
    return Distinct(Lookahead(search)).evaluate(boards)


def chained_targets(backups: Outcomes, values: Outcomes, lambdas: Floats) -> Outcomes:
    """TD(λ) over exact backups, so that TD errors travel many turns with no roll's luck in them.

    A turn's target is its backup, plus λ times what the next turn's target adds to `values`, the
    network's estimate of that next board. `lambdas` is as for `lambda_returns`.
    """
    targets = backups.copy()
    _chain_backwards(targets, values, lambdas)
    return targets


@kernel
def _chain_backwards(targets: Outcomes, values: Outcomes, lambdas: Floats) -> None:
    for turn in range(len(targets) - 2, -1, -1):
        for outcome in range(OUTCOMES):
            theirs = (outcome + LOSE) % OUTCOMES
            later_errors = targets[turn + 1, theirs] - values[turn + 1, theirs]
            targets[turn, outcome] += lambdas[turn] * later_errors


def _estimates(turns: Trajectories, model: Model) -> Outcomes:
    """The value of each turn's best afterstate, for the side that played: its TD(0) target."""
    return for_other_side(model.evaluator.evaluate(turns.best))


def _as_chances(targets: Outcomes, boards: Boards) -> Outcomes:
    """A sum of TD errors can leave a chance below zero, or one for a result that is ruled out."""
    chances = np.maximum(targets, 0) * possible(boards)
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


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


def _own_targets(
    function: Callable[[Round], ArrayLike],
    turns: Trajectories,
    model: Model,
    stage: Stage,
    rules: Rules,
    progress: float,
) -> Outcomes:
    replies = Filter(stage.replies, stage.within)
    shape = len(turns.boards), OUTCOMES
    given = Round(
        boards=public_boards(turns.boards),
        dice=turns.rolls.copy(),
        estimates=_estimates(turns, model),
        continues=turns.continues,
        progress=progress,
        evaluate=lambda boards: model.evaluator.evaluate(checked_boards(boards)),
        backups=lambda boards: exact_backups(model, checked_boards(boards), rules, replies),
    )
    with failing_as("your target function"):
        targets = np.asarray(function(given), np.float32)

    if targets.shape != shape:
        raise InputError(f"your targets must have the shape {shape}, not {targets.shape}")
    are_chances = (targets > -1e-3).all()
    add_up = (np.abs(targets.sum(axis=1) - 1) < 1e-2).all()
    if not (are_chances and add_up):
        raise InputError("each of your targets must be six probabilities that add up to one")
    return np.asarray(targets * possible(turns.boards))
