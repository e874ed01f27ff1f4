"""A hint's one verdict on the cube: the rollout's if there is one, and else the search's."""

from typing import NamedTuple

import numpy as np

from bg.analysis.hints.hint import Hint
from bg.analysis.rollout import RolledEquity, Rollout
from bg.analysis.tutor.cube_reasons import right_action
from bg.evaluation.cube.model import CubeDecision


class CubeVerdict(NamedTuple):
    action: str  # such as "double, take"
    rests_on: str
    unsettled: tuple[str, ...] = ()  # the parts that a rollout's intervals leave open


def cube_verdict(hint: Hint) -> CubeVerdict | None:
    if hint.cube is None or hint.stake is None:
        return None
    if hint.rollout is None:
        return CubeVerdict(right_action(hint.cube, hint.stake), hint.network)
    decision = _rolled_decision(hint.rollout, hint.cube)
    unsettled = _unsettled(hint.rollout, decision)
    return CubeVerdict(right_action(decision, hint.stake), "the rollout", unsettled)


def _rolled_decision(rollout: Rollout, searched: CubeDecision) -> CubeDecision:
    """The search's decision, which knows whether a beaver is allowed, by the rollout."""
    held = rollout.equities["no_double"].equity
    taken = rollout.equities["double_take"].equity
    answered = searched._replace(no_double=held, double_take=taken, takes=taken <= 1)
    return answered._replace(doubles=answered.doubled >= held)


def _unsettled(rollout: Rollout, decision: CubeDecision) -> tuple[str, ...]:
    held = rollout.equities["no_double"]
    taken = rollout.equities["double_take"]
    difference = rollout.equities["difference"]
    if not decision.takes:
        double_is_open = _reaches(held, 1)
    elif decision.beavers:  # a beaver adds the take once more, and adding the ends errs wide
        low, high = np.add(difference.ci95, taken.ci95)
        double_is_open = low < 0 < high
    else:
        double_is_open = _reaches(difference, 0)
    doubts = {
        "the double": double_is_open,
        "the take": _reaches(taken, 1),
        "the beaver": decision.double_beaver is not None and _reaches(taken, 0),
    }
    return tuple(name for name, is_open in doubts.items() if is_open)


def _reaches(rolled: RolledEquity, edge: float) -> bool:
    low, high = rolled.ci95
    return low < edge < high
