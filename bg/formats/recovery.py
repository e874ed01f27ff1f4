"""Finding the play, or the position after it, where a match file is wrong or leaves it in doubt."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from bg.engine.board import BAR, OFF
from bg.engine.dice import Dice
from bg.engine.notation import read_hops
from bg.engine.position import Play, Position
from bg.errors import AmbiguousPlayError, InputError, MalformedPlayError
from bg.formats.transcript import CubeEntry, Entry, Roll, possible_position

MAX_TRIALS = 5000  # plays tried in one game, which bounds the time that a damaged game can take


class Hindsight:
    """Tests positions against the plays that come later in one game."""

    def __init__(self) -> None:
        self._trials = MAX_TRIALS

    def fitting(
        self, options: Iterable[Position], later: Sequence[Entry], turns: int | None = None
    ) -> list[Position]:
        """The options from which the next `turns` plays, or all of them, are legal.

        Two prove doubt, so it stops there.
        """
        fits = []
        for option in options:
            plays = (entry for entry in later if not isinstance(entry, CubeEntry))
            if self._fits(option, islice(plays, turns)):
                fits.append(option)
            if len(fits) == 2:
                break
        return fits if self._trials > 0 else []

    def legal_play(self, position: Position, text: str, dice: Dice, later: Sequence[Entry]) -> Play:
        """A file without stars may hide a hit inside `24/13`. The later plays then show it."""
        try:
            play = _written_play(position, text, dice)
        except AmbiguousPlayError:
            if route := self._only_route(position, text, dice, later):
                return route
            raise
        if _passes_a_blot(position, text, dice) and not self.fitting([play.after], later, turns=1):
            return self._only_route(position, text, dice, later) or play
        return play

    def position_after(
        self, position: Position, roll: Roll, later: Sequence[Entry]
    ) -> tuple[Position, str] | None:
        """Where a faulty play leads and how that is known, unless it stays in doubt."""
        if roll.after:
            pictured = [after for after in roll.after if _waited(position, after)] or [*roll.after]
            fits = self.fitting(pictured, later) if len(pictured) > 1 else pictured
            if len(fits) == 1:
                return fits[0], "going on from the board that the file gives"

        text = roll.text if roll.dice else re.sub(r"^[^\s/]+\s+", "", roll.text)
        moved = _as_written(position, text, roll.dice) if roll.dice or "/" in text else None
        if moved and self.fitting([moved], later):
            return moved, "going on from the play as written"

        # It may be a legal play that was written down wrongly.
        legal = position.legal_plays(roll.dice) if roll.dice else []
        plays = {play.after: play for play in legal}
        fits = self.fitting(plays, later)
        if len(fits) == 1:
            only = plays[fits[0]]
            return only.after, f"going on from {only}, the only legal play that fits the rest"
        if moved and not fits and self.fitting([moved], later, turns=2):
            return moved, "going on from the play as written"  # what fails later is another fault
        return None

    def _only_route(
        self, position: Position, text: str, dice: Dice, later: Sequence[Entry]
    ) -> Play | None:
        moved = _as_written(position, text, dice)
        routes = {
            play.after: play
            for play in position.legal_plays(dice)
            if moved and play.after.waiting == moved.waiting
        }
        # The reply alone usually settles it, and then a later fault cannot get in the way.
        for turns in (1, None):
            fits = self.fitting(routes, later, turns)
            if len(fits) == 1:
                return routes[fits[0]]
        return None

    def _fits(self, position: Position, later: Iterable[Entry]) -> bool:
        for entry in later:
            if not isinstance(entry, Roll) or entry.dice is None or entry.after:
                return True  # nothing past here can speak against it
            self._trials -= 1
            if self._trials <= 0:
                return False
            try:
                position = _written_play(position, entry.text, entry.dice).after
            except (AmbiguousPlayError, MalformedPlayError):
                return True
            except InputError:
                return False
        return True


def _written_play(position: Position, text: str, dice: Dice) -> Play:
    """Some servers leave a forced play blank, like a pass."""
    if not text:
        plays = position.legal_plays(dice)
        if len(plays) == 1:
            return plays[0]
    return position.parse_play(text, dice)


def _as_written(position: Position, text: str, dice: Dice | None) -> Position | None:
    """Move the checkers as the text says, whatever the dice allow, if a board can show that."""
    try:
        hops = read_hops(text, dice or (0, 0))
    except InputError:
        return None
    mine = list(position.on_roll)
    theirs = list(position.waiting)
    while hops:
        hop = next((hop for hop in hops if hop.source != OFF and mine[hop.source]), None)
        if hop is None or hop.target == BAR:
            return None
        hops.remove(hop)
        mine[hop.source] -= 1
        mine[hop.target] += 1
        if hop.target != OFF and theirs[BAR - hop.target] == 1:
            theirs[BAR - hop.target] = 0
            theirs[BAR] += 1
    return possible_position(theirs[1:], mine[1:])


def _waited(before: Position, after: Position) -> bool:
    """Whether nothing but a hit has moved the checkers of the side that was waiting."""
    return all(after.on_roll[point] <= before.waiting[point] for point in range(BAR))


def _passes_a_blot(position: Position, text: str, dice: Dice) -> bool:
    """Whether a hop that takes more than one die has an enemy blot on its way."""
    theirs = position.waiting
    return any(
        1 in theirs[BAR - hop.source + 1 : BAR - hop.target]
        for hop in read_hops(text, dice)
        if hop.source - hop.target not in dice
    )
