"""The sequential probability ratio test: play only until the question is settled."""

import enum
import math
import numbers
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bg.arena.statistics import Values
from bg.errors import InputError, quoted

ERROR_RATE = 0.05
MIN_MARGIN = 0.001
MAX_MARGIN = 1.0


class Verdict(enum.IntEnum):
    UNDECIDED = 0
    A_STRONGER = 1
    B_STRONGER = 2
    WITHIN_MARGIN = 3


@dataclass(frozen=True)
class Sprt:
    """Two of Wald's tests at once: "equal" against "A is `margin` ahead", and the same for B.

    Equal players are called different at most ERROR_RATE of the time, and a lead of `margin`
    or more is missed at most ERROR_RATE of the time. That holds for leads made of rare blunders
    only if the standard errors allow for those not yet seen: see `results.surprises`.

    A. Wald, "Sequential Tests of Statistical Hypotheses", 1945.
    """

    margin: float

    def __post_init__(self) -> None:
        is_number = isinstance(self.margin, numbers.Real) and not isinstance(self.margin, bool)
        if not is_number or not MIN_MARGIN <= self.margin <= MAX_MARGIN:
            raise InputError(
                f"the SPRT's margin must be from {MIN_MARGIN:g} to {MAX_MARGIN:g},"
                f" not {quoted(self.margin)}"
            )
        object.__setattr__(self, "margin", float(self.margin))  # numpy's floats are not JSON

    def verdicts(self, mean: Values, error: Values) -> NDArray[np.int64]:
        """A Verdict for each estimate of A's lead."""
        # The log likelihood ratio of a normal mean, in the test of whoever leads.
        evidence = self.margin * (np.abs(mean) - self.margin / 2) / np.square(error)
        # Either side may be the one wrongly called stronger, so each gets half of that risk.
        different = evidence >= -math.log(ERROR_RATE / 2)
        alike = evidence <= math.log(ERROR_RATE)
        leader = np.where(mean > 0, Verdict.A_STRONGER, Verdict.B_STRONGER)
        return np.select([different, alike], [leader, Verdict.WITHIN_MARGIN], Verdict.UNDECIDED)
