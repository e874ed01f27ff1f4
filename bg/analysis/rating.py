"""Error rates on the scale that players know: eXtreme Gammon's performance rating, PR."""

from dataclasses import dataclass

SLIGHT = 0.005  # a smaller loss counts in the error, but is not worth showing as a mistake
COSTLY = 0.04  # from here a loss is an error, and the tutor speaks
BLUNDER = 0.08
_PR_SCALE = 500
GRADED_DECISIONS = 20  # about one game's. With fewer, one slip would decide the grade.
# Each grade with the PR that it must be under.
GRADES = {
    "world champion": 2.5,
    "world class": 5.0,
    "expert": 7.5,
    "advanced": 12.5,
    "intermediate": 17.5,
    "casual player": 22.5,
    "beginner": float("inf"),
}


def pr(error: float, decisions: int) -> float:
    """500 times the mean equity lost a decision. Lower is better."""
    return _PR_SCALE * error / max(decisions, 1)


def grade(rating: float) -> str:
    """The usual name for a player of this PR."""
    return next(name for name, limit in GRADES.items() if rating < limit)


def severity(loss: float) -> str:
    """`blunder`, `error`, `inaccuracy`, or nothing for a loss that is too slight to show."""
    if loss >= BLUNDER:
        return "blunder"
    if loss >= COSTLY:
        return "error"
    return "inaccuracy" if loss >= SLIGHT else ""


@dataclass(frozen=True)
class Tally:
    """One player's sums, in points of equity. Tallies add up with `+`."""

    rolls: int = 0
    decisions: int = 0  # plays that could make a difference, and cube actions that were in doubt
    error: float = 0.0  # equity lost against the best choices
    luck: float = 0.0  # equity gained by this player's rolls against the average roll

    @property
    def mean_error(self) -> float:
        """Equity lost for each decision."""
        return self.error / max(self.decisions, 1)

    @property
    def pr(self) -> float:
        return pr(self.error, self.decisions)

    @property
    def grade(self) -> str | None:
        """None with fewer than GRADED_DECISIONS."""
        return grade(self.pr) if self.decisions >= GRADED_DECISIONS else None

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            rolls=self.rolls + other.rolls,
            decisions=self.decisions + other.decisions,
            error=self.error + other.error,
            luck=self.luck + other.luck,
        )
