"""The boards of a page. A whole picture is 9 kB, so each shape is stored once, under a number."""

from collections.abc import Iterable

from bg.analysis.page.turns import ReviewedTurn
from bg.engine.position import Play
from bg.engine.svg import arrow_shapes, board_shapes


class Pictures:
    """A picture is the numbers of its shapes, as an attribute holds them."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    @property
    def shapes(self) -> list[str]:
        return list(self._numbers)

    def board(self, turn: ReviewedTurn, mover: int) -> str:
        """As it was before the turn. `mover` is where the side on roll sits."""
        last = turn.last
        shapes = board_shapes(last.position.board, last.stake, mover, last.dice, turn.offer)
        return self._numbered(shapes)

    def arrows(self, play: Play, mover: int, is_best: bool) -> str:
        """Those of the best play bend least, so that another's show beside them."""
        bend = 1 if is_best else 2.5
        return self._numbered(arrow_shapes(play.before.board, play.steps, mover, bend))

    def _numbered(self, shapes: Iterable[str]) -> str:
        numbers = (self._numbers.setdefault(shape, len(self._numbers)) for shape in shapes)
        return " ".join(map(str, numbers))
