"""95% intervals over a sweep's seeds, for one arm's figures or for two arms' differences."""

import math
import statistics
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_STUDENT_95 = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262)


def points_margin(points: Sequence[float], match_margins: Sequence[float]) -> float:
    """Half the interval for the mean of two or more seeds' points.

    Each seed has its own dice, so the spread of the seeds holds the luck of the matches too.
    A few seeds can agree by chance, so it is never less than their matches alone allow.
    """
    of_matches = math.hypot(*match_margins) / len(points)
    return max(_student_margin(points), of_matches)


def pr_margin(slices: ArrayLike) -> float:
    """Half the interval for the mean PR, given as `slices[seed, slice of the benchmark]`.

    All seeds answer the same decisions. So the luck of which decisions were drawn is partly shared,
    and that part neither shows in the spread of the seeds nor shrinks with more of them. It is the
    covariance of one seed's PR with another's, which the slices measure as batch means.
    """
    table = np.asarray(slices, np.float64)
    seeds, count = table.shape
    covariance = np.cov(table) / count
    shared = max(covariance[~np.eye(seeds, dtype=bool)].mean(), 0)
    of_seeds = _student_margin(table.mean(axis=1).tolist())
    of_both = math.hypot(of_seeds, student_95(count - 1) * math.sqrt(shared))

    # A few seeds can agree by chance, so it is never less than the benchmark alone allows.
    of_benchmark = _student_margin(table.mean(axis=0).tolist())
    return max(of_both, of_benchmark)


def student_95(degrees: int) -> float:
    """The half-width of Student's 95% interval, in standard errors."""
    if degrees <= len(_STUDENT_95):
        return _STUDENT_95[degrees - 1]
    return 1.96 + 2.372 / degrees + 2.822 / degrees**2 + 2.556 / degrees**3  # Fisher's series


def _student_margin(sample: Sequence[float]) -> float:
    return student_95(len(sample) - 1) * statistics.stdev(sample) / math.sqrt(len(sample))
