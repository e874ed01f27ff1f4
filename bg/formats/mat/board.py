"""`Illegal play (...)`, the one way in which a `.mat` file gives a whole position.

The brackets hold Snowie's text for it, with a semicolon after each field: the match's length,
Jacoby, two flags, a seat, two names, Crawford, two scores, the cube and its owner (1 for the side
on roll, -1 for the other), 26 signed checker counts, and the next dice.
"""

import re

from bg.engine.board import BAR
from bg.engine.dice import Dice
from bg.engine.position import Position
from bg.engine.stake import CENTRE, Stake
from bg.formats.transcript import Roll, SetUp, signed_position

_BOARD = re.compile(
    r"illegal play\s*\(.*?;(?:(\d{1,4});(-?[01]);)?((?:-?\d{1,2};){26})\d;\d;\s*\)", re.IGNORECASE
)


def pictured(text: str) -> tuple[Position, ...]:
    """The position after such a play. Either side may be positive, so it has two readings."""
    match = _BOARD.match(text)
    position = match and signed_position([int(count) for count in match[3].split(";")[:-1]])
    if not position or position.is_over:
        return ()
    return tuple(dict.fromkeys([position, position.turned()]))


def as_set_up(first: Roll) -> SetUp | Roll:
    """In place of a game's first play, it sets up a position for the other side."""
    match = _BOARD.match(first.text)
    if not match:
        return first
    seat = 1 - (first.seat or 0)
    owner = {"1": seat, "-1": 1 - seat}.get(match[2], CENTRE)
    return SetUp(first.line, seat, first.after, int(match[1] or 1), owner)


def board_cell(position: Position, column: int, stake: Stake | None, dice: Dice) -> str:
    """The cell that leaves `position` to the player in `column`, who is side 0 and rolls `dice`."""
    stake = stake or Stake()
    mine = position.on_roll
    theirs = position.waiting
    points = [mine[point] - theirs[BAR - point] for point in range(1, BAR)]
    owner = {CENTRE: 0, 0: 1, 1: -1}[stake.owner]

    fields = [stake.length, int(stake.jacoby), 1, 0, 1 - column, "Mover", "Other"]
    fields += [int(stake.crawford), *stake.score, stake.cube, owner]
    fields += [-theirs[BAR], *points, mine[BAR], *dice]
    return f"21: Illegal play ({''.join(f'{field};' for field in fields)})"
