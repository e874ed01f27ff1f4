"""A board as a picture. The near side has the light checkers and its home at the bottom right.

There are no ids or style sheets in it, so that any number of boards can share a page.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bg.engine.board import BAR, HOME, OFF, ON_ROLL, WAITING, Board, pips
from bg.engine.dice import Dice
from bg.engine.ids.gnubg import position_id
from bg.engine.notation import routes
from bg.engine.stake import CENTRE, NO_CUBE, Stake
from bg.engine.turn import Step

NEAR = 0
FAR = 1

_COLUMN = 36  # the width of a point, of the bar and of the trays
_CHECKER = 32  # across
_SLAB = 10  # the thickness of a checker that lies in a tray
_TALLEST = 5  # a taller stack shows its count
_EDGE = 12
# The edges of the playing surface.
_TOP = 26
_BOTTOM = 386
_MIDDLE = (_TOP + _BOTTOM) // 2
_BAR_X = _EDGE + 6.5 * _COLUMN
_TRAY_X = 2 * _EDGE + 13.5 * _COLUMN
_HALF_X = (_BAR_X + 3.5 * _COLUMN, _BAR_X - 3.5 * _COLUMN)  # the half at each side's right hand
WIDTH = 3 * _EDGE + 14 * _COLUMN
HEIGHT = _BOTTOM + _TOP
_HEIGHT_WITH_LEGEND = HEIGHT + 28

_FRAME = "#4a2f20"
_FELT = "#2f5d50"
_TRAY = "#33200f"
_LETTERING = "#e8d9bd"
_POINTS = ("#d8b97f", "#a5482f")
_CHECKERS = {NEAR: ("#f7f1e3", "#8d8268"), FAR: ("#23232b", "#9a9aa8")}  # fill and rim
# The spots of each face of a die, on a grid of three by three that is numbered row by row.
_SPOTS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}
_SHAFT = 3  # half of an arrow's width
_BARB = 9  # and of its head's
_HEAD = 16  # the head's length
_MOST_BEND = 40


def board_svg(board: Board, stake: Stake | None = None) -> str:
    """The board with the side on roll near, and the cube and score of a `stake` as it sees them."""
    height = _HEIGHT_WITH_LEGEND
    frame = _rectangle(0, 0, WIDTH, height, _FRAME, corner=10)
    shapes = [frame, *board_shapes(board, stake), *_legend(board, stake)]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" role="img" font-family="sans-serif" font-size="12">'
        f"<title>Backgammon position {position_id(board)}</title>{''.join(shapes)}</svg>"
    )


def board_shapes(
    board: Board,
    stake: Stake | None = None,
    mover: int = NEAR,
    dice: Dice | None = None,
    offer: int | None = None,
) -> Iterator[str]:
    """The parts of a picture of WIDTH by HEIGHT, such as a stack. Boards have most in common.

    `mover` is where the side on roll sits, and the points have its numbers. `offer` is the value
    of a cube that waits for an answer.
    """
    yield "".join(_table(mover))
    yield from _checkers(board[ON_ROLL].tolist(), mover)
    yield from _checkers(board[WAITING].tolist(), 1 - mover)
    if dice:
        for die, shift in zip(dice, (-20, 20), strict=True):
            yield "".join(_die(_HALF_X[mover] + shift, die, mover))
    if offer:
        yield "".join(_cube(_HALF_X[1 - mover], _MIDDLE, offer))
    elif stake:
        yield "".join(_cube_at_rest(stake.seen_by(mover)))


def arrow_shapes(
    board: Board, steps: Sequence[Step], mover: int = NEAR, bend: float = 1
) -> Iterator[str]:
    """An arrow for each move, from the checker to where it lands. They take their group's paint.

    Arrows bend towards the middle. Two plays can share a picture if their `bend` differs.
    """
    counts = board[ON_ROLL].tolist()
    moves = Counter(move for route in routes(steps) for move in pairwise(route))
    for (source, target), checkers in sorted(moves.items(), reverse=True):
        counts[source] -= checkers
        starts = [_centre(mover, source, counts[source] + more) for more in range(checkers)]
        ends = [_centre(mover, target, counts[target] + more) for more in range(checkers)]
        counts[target] += checkers
        # From the top of the picture down, so that they do not cross.
        for start, end in zip(sorted(starts), sorted(ends), strict=True):
            yield _arrow(complex(*start), complex(*end), bend)


def _base(side: int, point: int) -> tuple[float, int, int]:
    """Where a stack on one of a side's own points begins, and which way it grows."""
    outward = 1 if side == NEAR else -1
    if point == BAR:  # a checker waits beside the board that it will enter
        return _BAR_X, _MIDDLE - outward * 12, -outward
    if side == FAR:
        point = BAR - point
    column = 12 - point if point <= 12 else point - 13
    x = _EDGE + (column + (column >= HOME) + 0.5) * _COLUMN
    return (x, _BOTTOM, -1) if point <= 12 else (x, _TOP, 1)


def _centre(side: int, point: int, below: int) -> tuple[float, float]:
    """The middle of a checker that has this many below it."""
    if point == OFF:
        depth = (below + 1) * _SLAB
        return _TRAY_X, _BOTTOM - depth if side == NEAR else _TOP + depth - 1
    x, y, direction = _base(side, point)
    return x, y + direction * (min(below, _TALLEST - 1) + 0.5) * _CHECKER


def _table(mover: int) -> Iterator[str]:
    yield _rectangle(0, 0, WIDTH, HEIGHT, _FRAME, corner=10)
    for left in (_EDGE, _BAR_X + _COLUMN / 2):
        yield _rectangle(left, _TOP, HOME * _COLUMN, _BOTTOM - _TOP, _FELT)
    depth = _TALLEST * _CHECKER
    for top in (_TOP, _BOTTOM - depth):
        yield _rectangle(_TRAY_X - _COLUMN / 2, top, _COLUMN, depth, _TRAY, corner=3)
    for point in range(1, BAR):
        x, y, inward = _base(NEAR, point)
        corners = f"{x - 17:g},{y} {x + 17:g},{y} {x:g},{y + inward * (depth - 8)}"
        yield f'<polygon points="{corners}" fill="{_POINTS[point % 2]}"/>'
        number = point if mover == NEAR else BAR - point
        yield _text(x, y - inward * 13, number, _LETTERING, size=15)


def _checkers(counts: list[int], side: int) -> Iterator[str]:
    for point in range(1, BAR + 1):
        if counts[point]:
            yield "".join(_stack(side, point, counts[point]))
    if counts[OFF]:
        yield "".join(_tray(side, counts[OFF]))


def _stack(side: int, point: int, count: int) -> Iterator[str]:
    for below in range(min(count, _TALLEST)):
        x, y = _centre(side, point, below)
        yield _disc(x, y, _CHECKER / 2 - 0.5, side)
        if count > _TALLEST == below + 1:
            yield _text(x, y, count, _CHECKERS[1 - side][0], size=15)
        else:
            yield _disc(x, y, _CHECKER / 2 - 6, side, rim_width=0.4)


def _tray(side: int, count: int) -> Iterator[str]:
    fill, rim = _CHECKERS[side]
    for below in range(count):
        x, y = _centre(side, OFF, below)
        yield _rectangle(x - 15, y - 4, 30, _SLAB - 2, fill, corner=3, rim=rim)


def _die(x: float, number: int, side: int) -> Iterator[str]:
    fill, rim = _CHECKERS[side]
    ink, _ = _CHECKERS[1 - side]
    yield _rectangle(x - 16, _MIDDLE - 16, 32, 32, fill, corner=6, rim=rim)
    for spot in _SPOTS[number]:
        row, column = divmod(int(spot), 3)
        centre = f'cx="{x + 8 * (column - 1):g}" cy="{_MIDDLE + 8 * (row - 1)}"'
        yield f'<circle {centre} r="3" fill="{ink}"/>'


def _cube_at_rest(stake: Stake) -> Iterator[str]:
    """Between the trays while it is in the middle, and else on the bar at its owner's end."""
    if stake.limit == NO_CUBE or stake.crawford:
        note = "no cube" if stake.limit == NO_CUBE else "Crawford"
        yield _text(WIDTH - 4, _MIDDLE, note, _LETTERING, 11, anchor="end")
        return
    if stake.is_limited:
        yield _text(WIDTH - 4, _BOTTOM + 12, f"limit {stake.limit}", _LETTERING, 11, anchor="end")
    if stake.owner == CENTRE:
        yield from _cube(_TRAY_X, _MIDDLE, stake.cube)
    else:
        yield from _cube(_BAR_X, _BOTTOM + 8 if stake.owner == NEAR else _TOP - 8, stake.cube)


def _cube(x: float, y: float, value: int) -> Iterator[str]:
    fill, rim = _CHECKERS[NEAR]
    yield _rectangle(x - 15, y - 15, 30, 30, fill, corner=4, rim=rim)
    yield _text(x, y, value, _CHECKERS[FAR][0], size=17 if value < 100 else 11)


def _arrow(start: complex, end: complex, bend: float) -> str:
    """A place is x + yj, so that multiplying by 1j turns a direction by a right angle."""
    length = abs(end - start)
    centre = (start + end) / 2
    aside = _direction(start, end) * 1j
    inward = complex(_BAR_X, _MIDDLE) - centre
    if (aside / (inward or 1)).real < 0:
        aside = -aside
    control = centre + aside * bend * min(length / 5, _MOST_BEND)  # of a Bézier curve

    heading = _direction(control, end)
    neck = end - heading * _HEAD
    # Half of the width, at the tail, in the middle and at the head.
    tail = _direction(start, control) * 1j * _SHAFT
    waist = _direction(start, end) * 1j * _SHAFT
    throat = heading * 1j * _SHAFT
    barb = heading * 1j * _BARB
    outline = [
        f"M{_places(start + tail)}",
        f"Q{_places(control + waist, neck + throat)}",
        f"L{_places(neck + barb, end, neck - barb, neck - throat)}",
        f"Q{_places(control - waist, start - tail)}Z",
    ]
    return f'<path d="{"".join(outline)}"/>'


def _direction(start: complex, end: complex) -> complex:
    return (end - start) / abs(end - start)


def _places(*places: complex) -> str:
    return " ".join(f"{place.real:.0f},{place.imag:.0f}" for place in places)


def _legend(board: Board, stake: Stake | None) -> Iterator[str]:
    y = _HEIGHT_WITH_LEGEND - 16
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
    yield _text(WIDTH - _EDGE, y, position_id(board), _LETTERING, anchor="end")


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
