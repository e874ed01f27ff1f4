"""A board as a picture. The side on roll has the light checkers and its home at the bottom right.

There are no ids or style sheets in it, so that any number of boards can share a page.
"""

from collections.abc import Iterator

from bg.engine.board import BAR, HOME, OFF, ON_ROLL, WAITING, Board, pips
from bg.engine.ids.gnubg import position_id
from bg.engine.stake import CENTRE, MAX_CUBE, NO_CUBE, Stake

_COLUMN = 36  # the width of a point, of the bar and of the trays
_CHECKER = 32  # across
_SLAB = 10  # the thickness of a checker that lies in a tray
_TALLEST = 5  # a taller stack shows its count
_EDGE = 12
# The edges of the playing surface.
_TOP = 26
_BOTTOM = 386
_BAR_X = _EDGE + 6.5 * _COLUMN
_TRAY_X = 2 * _EDGE + 13.5 * _COLUMN
_WIDTH = 3 * _EDGE + 14 * _COLUMN
_HEIGHT = _BOTTOM + 54

_FRAME = "#4a2f20"
_FELT = "#2f5d50"
_TRAY = "#33200f"
_LETTERING = "#e8d9bd"
_POINTS = ("#d8b97f", "#a5482f")
_CHECKERS = {ON_ROLL: ("#f7f1e3", "#8d8268"), WAITING: ("#23232b", "#9a9aa8")}  # fill and rim


def board_svg(board: Board, stake: Stake | None = None) -> str:
    """The board, and the cube and score of a `stake` whose side 0 is on roll."""
    shapes = [*_table(), *_checkers(board, ON_ROLL), *_checkers(board, WAITING)]
    shapes += _legend(board, stake)
    if stake:
        shapes += _cube(stake)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}"'
        f' viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" font-family="sans-serif" font-size="12">'
        f"<title>Backgammon position {position_id(board)}</title>{''.join(shapes)}</svg>"
    )


def _place(point: int) -> tuple[float, int, int]:
    """The middle of a point's base, and which way it points. The side on roll numbers it."""
    column = 12 - point if point <= 12 else point - 13
    x = _EDGE + (column + (column >= HOME) + 0.5) * _COLUMN
    return (x, _BOTTOM, -1) if point <= 12 else (x, _TOP, 1)


def _table() -> Iterator[str]:
    yield _rectangle(0, 0, _WIDTH, _HEIGHT, _FRAME, corner=10)
    for left in (_EDGE, _BAR_X + _COLUMN / 2):
        yield _rectangle(left, _TOP, HOME * _COLUMN, _BOTTOM - _TOP, _FELT)
    depth = _TALLEST * _CHECKER
    for top in (_TOP, _BOTTOM - depth):
        yield _rectangle(_TRAY_X - _COLUMN / 2, top, _COLUMN, depth, _TRAY, corner=3)
    for point in range(1, BAR):
        x, y, inward = _place(point)
        corners = f"{x - 17:g},{y} {x + 17:g},{y} {x:g},{y + inward * (depth - 8)}"
        yield f'<polygon points="{corners}" fill="{_POINTS[point % 2]}"/>'
        yield _text(x, y - inward * 12, point, _LETTERING)


def _checkers(board: Board, side: int) -> Iterator[str]:
    fill, rim = _CHECKERS[side]
    counts = board[side].tolist()
    outward = 1 if side == ON_ROLL else -1
    for point in range(1, BAR):
        yield from _stack(*_place(point if side == ON_ROLL else BAR - point), counts[point], side)
    # A checker on the bar waits beside the board that it will enter.
    yield from _stack(_BAR_X, (_TOP + _BOTTOM) // 2 - outward * 12, -outward, counts[BAR], side)
    for index in range(counts[OFF]):
        top = _BOTTOM - 4 - (index + 1) * _SLAB if side == ON_ROLL else _TOP + 5 + index * _SLAB
        yield _rectangle(_TRAY_X - 15, top, 30, _SLAB - 2, fill, corner=3, rim=rim)


def _stack(x: float, base: int, direction: int, count: int, side: int) -> Iterator[str]:
    for height in range(min(count, _TALLEST)):
        y = base + direction * (height + 0.5) * _CHECKER
        yield _disc(x, y, _CHECKER / 2 - 0.5, side)
        if count > _TALLEST == height + 1:
            yield _text(x, y, count, _CHECKERS[1 - side][0], size=15)
        else:
            yield _disc(x, y, _CHECKER / 2 - 6, side, rim_width=0.4)


def _cube(stake: Stake) -> Iterator[str]:
    """Between the trays while it is in the middle, and else on the bar at its owner's end."""
    x = _TRAY_X
    y = (_TOP + _BOTTOM) / 2
    if stake.limit == NO_CUBE or stake.crawford:
        note = "no cube" if stake.limit == NO_CUBE else "Crawford"
        yield _text(_WIDTH - 4, y, note, _LETTERING, 11, anchor="end")
        return
    if stake.limit < MAX_CUBE:
        yield _text(_WIDTH - 4, _BOTTOM + 12, f"limit {stake.limit}", _LETTERING, 11, anchor="end")
    if stake.owner != CENTRE:
        x = _BAR_X
        y = _BOTTOM + 8 if stake.owner == ON_ROLL else _TOP - 8
    fill, rim = _CHECKERS[ON_ROLL]
    yield _rectangle(x - 15, y - 15, 30, 30, fill, corner=4, rim=rim)
    yield _text(x, y, stake.cube, _CHECKERS[WAITING][0], size=17 if stake.cube < 100 else 11)


def _legend(board: Board, stake: Stake | None) -> Iterator[str]:
    y = _HEIGHT - 16
    counts = pips(board)
    for side, x in ((ON_ROLL, _EDGE + 8), (WAITING, _EDGE + (232 if stake else 160))):
        notes = [f"{counts[side]} pips"]
        if stake and (stake.length or any(stake.score)):
            goal = f" of {stake.length}" if stake.length else ""
            notes.append(f"score {stake.score[side]}{goal}")
        if side == ON_ROLL:
            notes.append("on roll")
        yield _disc(x, y, 7, side)
        yield _text(x + 13, y, ", ".join(notes), _LETTERING, anchor="start")
    yield _text(_WIDTH - _EDGE, y, position_id(board), _LETTERING, anchor="end")


def _rectangle(
    x: float, y: float, width: float, height: float, fill: str, corner: int = 0, rim: str = "none"
) -> str:
    size = f'width="{width:g}" height="{height:g}" rx="{corner}"'
    return f'<rect x="{x:g}" y="{y:g}" {size} fill="{fill}" stroke="{rim}"/>'


def _disc(x: float, y: float, radius: float, side: int, rim_width: float = 1) -> str:
    fill, rim = _CHECKERS[side]
    paint = f'fill="{fill}" stroke="{rim}" stroke-width="{rim_width}"'
    return f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}" {paint}/>'


def _text(
    x: float, y: float, text: object, fill: str, size: int = 12, anchor: str = "middle"
) -> str:
    """Centred on `y`."""
    style = f'fill="{fill}" font-size="{size}" text-anchor="{anchor}"'
    return f'<text x="{x:g}" y="{y + 0.35 * size:g}" {style}>{text}</text>'
