"""The board in plain ASCII."""

from collections.abc import Callable, Sequence

from bg.engine.board import BAR, OFF
from bg.engine.dice import Dice
from bg.engine.position import Position
from bg.engine.stake import CENTRE, MAX_CUBE, NO_CUBE, Stake

_HEIGHT = 5  # a taller stack shows its count in place of the last checker
_QUARTER = 19  # the width of six points


def diagram(
    position: Position,
    names: tuple[str, str] = ("", ""),
    dice: Dice | None = None,
    marks: tuple[str, str] = ("X", "O"),
    stake: Stake | None = None,
    *,
    home_left: bool = False,
    homes: bool = False,
) -> str:
    """The board as the side on roll sees it, with that side's home at the bottom.

    Args:
        position: The checkers.
        names: For the side on roll, then the waiting side.
        dice: The roll to play, if there is one.
        marks: One letter for each side's checkers, in the same order.
        stake: The cube and score, with the side on roll as side 0.
        home_left: Mirror the board, so that the home boards are on the left.
        homes: Label the home boards.
    """
    mine = position.on_roll
    theirs = position.waiting
    order = -1 if home_left else 1
    upper = range(13, 25)[::order]
    lower = range(12, 0, -1)[::order]

    def stack(point: int) -> list[str]:
        if mine[point]:
            return _stack(mine[point], marks[0], ".")
        return _stack(theirs[BAR - point], marks[1], ".")

    def edge(side: int) -> str:
        home = f" {marks[side]} home " if homes else ""
        quarters = ["-" * _QUARTER, home.center(_QUARTER, "-")]
        return f"+{'+---+'.join(quarters[::order])}+"

    # A checker on the bar is drawn beside the home board that it must enter.
    top = _half(upper, stack, _stack(mine[BAR], marks[0], " "))
    bottom = _half(lower, stack, _stack(theirs[BAR], marks[1], " "))[::-1]
    middle = f"|{'':{_QUARTER}}|BAR|{'':{_QUARTER}}|"
    if dice:
        middle += f"  {marks[0]} to play {dice[0]}-{dice[1]}"

    for row, note in enumerate(_side_notes(position, 1, names[1], marks[1], stake)):
        top[row] += f"  {note}"
    notes = _side_notes(position, 0, names[0], marks[0], stake)
    for row, note in enumerate(notes, _HEIGHT - len(notes)):
        bottom[row] += f"  {note}"
    if stake:
        top[-1] += f"  {_cube_note(stake, marks)}"
    return "\n".join([_numbers(upper), edge(1), *top, middle, *bottom, edge(0), _numbers(lower)])


def _side_notes(
    position: Position, side: int, name: str, mark: str, stake: Stake | None
) -> list[str]:
    checkers = position.waiting if side else position.on_roll
    notes = [
        f"{mark}: {name}" if name else mark,
        f"{position.pips[side]} pips, {checkers[OFF]} off",
    ]
    if stake and (stake.length or any(stake.score)):
        goal = f" of {stake.length}" if stake.length else ""
        notes.append(f"score {stake.score[side]}{goal}")
    return notes


def _cube_note(stake: Stake, names: tuple[str, str]) -> str:
    """The cube in a few words. `names` are for the stake's two sides."""
    if stake.limit == NO_CUBE:
        return "no cube"
    if stake.crawford:
        return "Crawford game, no cube"
    place = "in the middle" if stake.owner == CENTRE else f"owned by {names[stake.owner]}"
    limit = f", limit {stake.limit}" if stake.limit < MAX_CUBE else ""
    return f"cube {stake.cube}, {place}{limit}"


def _stack(count: int, mark: str, empty: str) -> list[str]:
    """A point's cells, from the edge of the board to its middle."""
    cells = [mark] * min(count, _HEIGHT) or [empty]
    if count > _HEIGHT:
        cells[-1] = str(count)
    return cells + [" "] * (_HEIGHT - len(cells))


def _half(points: range, stack: Callable[[int], list[str]], bar: list[str]) -> list[str]:
    rows = zip(*map(stack, points), strict=True)
    return [_row(cells, on_bar, "|") for cells, on_bar in zip(rows, bar, strict=True)]


def _numbers(points: range) -> str:
    return _row([str(point) for point in points], "", " ").rstrip()


def _row(cells: Sequence[str], bar: str, wall: str) -> str:
    left = "".join(f"{cell:>3}" for cell in cells[:6])
    right = "".join(f"{cell:>3}" for cell in cells[6:])
    return f"{wall}{left} {wall}{bar:>2} {wall}{right} {wall}"
