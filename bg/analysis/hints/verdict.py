"""A verdict on the cube, and how far a rollout settles it."""

from typing import NamedTuple

import numpy as np

from bg.analysis.rollout import RolledEquity, Rollout
from bg.analysis.tutor.cube_reasons import right_action
from bg.engine.stake import Stake
from bg.evaluation.cube.model import CubeDecision


class CubeVerdict(NamedTuple):
    action: str  # such as "double, take"
    rests_on: str
    unsettled: tuple[str, ...] = ()  # the parts that a rollout's intervals leave open

    def __str__(self) -> str:
        text = f"Best: {self.action}. This rests on {self.rests_on}."
        if self.unsettled:
            text += f"\nThese games do not settle {' or '.join(self.unsettled)}."
        return text


def rolled_decision(rollout: Rollout, searched: CubeDecision) -> CubeDecision:
    """By the rollout's equities. The search's decision says whether a beaver is allowed."""
    held = rollout.equities["no_double"].equity
    taken = rollout.equities["double_take"].equity
    answered = searched._replace(no_double=held, double_take=taken, takes=taken <= 1)
    return answered._replace(doubles=answered.doubled >= held)


def rolled_verdict(rollout: Rollout, searched: CubeDecision, stake: Stake) -> CubeVerdict:
    decision = rolled_decision(rollout, searched)
    return CubeVerdict(right_action(decision, stake), "the rollout", _unsettled(rollout, decision))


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

    unsettled = []
    if double_is_open:
        unsettled.append("the double")
    if _reaches(taken, 1):
        unsettled.append("the take")
    if decision.double_beaver is not None and _reaches(taken, 0):
        unsettled.append("the beaver")
    return tuple(unsettled)


def _reaches(rolled: RolledEquity, edge: float) -> bool:
    low, high = rolled.ci95
    return low < edge < high
