"""Moving by pointing: which checker is in hand, and where the keyboard's cursor stands."""

from bg.engine.board import BAR, HOME, OFF, ON_ROLL
from bg.errors import IllegalPlayError
from bg.play import steps
from bg.play.session import Session
from bg.tui.screen.board.scene import Layout


class Picker:
    """Good for one state of a turn: make a new one whenever a checker has moved."""

    def __init__(self, session: Session, near: int | None = None) -> None:
        """The cursor is hidden, unless it should start `near` some point."""
        self._session = session
        self.sources = steps.sources(session.turn) if session.awaits_person else set()
        self.landings: set[int] = set()
        self.picked: int | None = None
        self.cursor = near  # it waits there, unseen, while nothing can move
        if near is not None and self.sources:
            self.cursor = min(self.sources, key=lambda point: abs(point - near))

    def point_at(self, point: int) -> None:
        """Pick a checker up, put it back, or move it."""
        if self.picked is not None and point not in self.landings:
            own = point != OFF and self._session.turn.board[ON_ROLL, point] > 0
            if point == self.picked:
                self.put_back()
                return
            if own and self.picked != BAR:
                self.put_back()
            elif own and point < BAR - HOME:
                raise IllegalPlayError(self._session.turn.why_not(point, OFF))
        if self.picked is not None:
            self._session.move(self.picked, point)
            return
        self.picked = steps.pick(self._session.in_play(), point)
        self.landings = steps.landings(self._session.turn, self.picked)
        if self.cursor is not None:
            self.cursor = max(self.landings)

    def put_back(self) -> None:
        if self.cursor is not None and self.picked is not None:
            self.cursor = self.picked
        self.picked = None
        self.landings = set()

    def steer(self, key: str, layout: Layout) -> None:
        """Move the cursor among the checkers that can move, or among the landing points."""
        places = {point: layout.place(point) for point in self.landings or self.sources}
        if self.cursor not in places:
            self.cursor = max(places, default=self.cursor)
            return
        here = places[self.cursor]
        if key in ("left", "right"):  # in reading order, so that either key reaches every choice
            order = sorted(places, key=lambda point: (not places[point].top, places[point].x))
            index = order.index(self.cursor) + (1 if key == "right" else -1)
            self.cursor = order[index % len(order)]
        elif across := [point for point in places if places[point].top != here.top]:
            self.cursor = min(across, key=lambda point: abs(places[point].x - here.x))
