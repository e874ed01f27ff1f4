"""Where each turn of a match stands in its graph, in percent from the top left corner."""

from typing import NamedTuple

from bg.analysis.page.outline import PageGame, PageMatch, PageTurn
from bg.analysis.rating import BLUNDER


class Mark(NamedTuple):
    shown: PageTurn
    x: float
    y: float


class Stretch(NamedTuple):
    """One game's part of the graph."""

    game: PageGame
    left: float
    width: float
    marks: list[Mark]  # one for each turn

    @property
    def line(self) -> str:
        """From edge to edge, so that the games join up."""
        first = self.left, self.marks[0].y
        last = self.left + self.width, _height(self.game.final_chances)
        points = [first, *((mark.x, mark.y) for mark in self.marks), last]
        return " ".join(f"{x:.2f},{y:.1f}" for x, y in points)

    @property
    def area(self) -> str:
        """Between the line and even chances."""
        return f"{self.left:.2f},50 {self.line} {self.left + self.width:.2f},50"

    @property
    def blunders(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.shown.turn.loss >= BLUNDER]


def stretches(match: PageMatch) -> list[Stretch]:
    """Each turn has the same width."""
    step = 100 / len(match.turns)
    found = []
    left = 0.0
    for game in match.games:
        marks = [
            Mark(shown, left + (index + 0.5) * step, _height(shown.chances))
            for index, shown in enumerate(game.turns)
        ]
        found.append(Stretch(game, left, step * len(marks), marks))
        left += step * len(marks)
    return found


def _height(chances: float) -> float:
    """The line is at the top when the near side has won."""
    return 100 * (1 - chances)
