"""A position typed from a book or a board: `24(2) 13(5) 8(3) 6(5) / 24(2) 13(5) 8(3) 6(5)`.

The side on roll comes first. Each side counts by its own points, and missing checkers are off.
"""

import re
from collections import Counter

from bg.engine.board import BAR, CHECKERS, HOME, OFF, Board, make_board
from bg.engine.ids.fields import MAX_PASTE, as_ascii
from bg.errors import PositionError, quoted

_MAX_LENGTH = 500
_SIDES = ("the side on roll", "the opponent")
_NAMED_POINTS = {"bar": BAR, "b": BAR, "off": OFF}

_POINT = r"(?:[0-9]+|bar|b|off)"
_COUNT = r" ?\( ?([0-9]+) ?\)"
_STACK = re.compile(rf"({_POINT})(?:{_COUNT}|(?=[ ,;]|$))[ ,;]*")
_FIRST_STACK = re.compile(rf"/|{_POINT}[ ,;(/]")
# Every ID has such a run, or colons. A slash alone tells nothing, as a Position ID may hold one.
_PART_OF_ID = re.compile(r"[-a-z0-9+/]{12}|:\S*:\S*:")
_LAST_DICE = re.compile(r"(?:[ ,;]|(?<=\)))(dice:? ?)?([1-6] ?- ?[1-6]|[1-6][ ,]{0,2}[1-6])$")


def is_typed(text: str) -> bool:
    """Whether the text is meant as a typed position, well formed or not."""
    if not isinstance(text, str) or len(text) > MAX_PASTE:
        return False
    text = _cleaned(text)
    if _PART_OF_ID.search(text) or re.fullmatch(r"[1-6][ ,][1-6]", text):
        return False
    return bool(_FIRST_STACK.match(text) or re.search(rf" / |\b{_POINT}{_COUNT}", text))


def is_well_typed(text: str) -> bool:
    """Whether it has two sides, and nothing but points and counts. They may be impossible."""
    sides = _cleaned(text).split("/")
    return len(sides) == 2 and not any(_STACK.sub("", side.strip()) for side in sides)


def read_typed(text: str) -> Board:
    text = _cleaned(text)
    if len(text) > _MAX_LENGTH:
        raise PositionError(f"a typed position has at most {_MAX_LENGTH} characters")
    sides = text.split("/")
    if len(sides) != 2:
        found = "none" if len(sides) == 1 else len(sides) - 1
        raise PositionError(
            f"a typed position needs one slash between the two sides, and this has {found}:"
            ' write it like "6(2) 5 / bar 24(2)"'
        )

    mine, theirs = map(_checkers, sides, _SIDES)
    for point in range(BAR - 1, OFF, -1):
        if mine[point] and theirs[BAR - point]:
            raise PositionError(
                f"both sides have checkers on one point: the {point}-point of the side on roll is"
                f" the opponent's {BAR - point}-point. Each side counts by its own points"
            )
    points = range(1, BAR + 1)
    return make_board([mine[point] for point in points], [theirs[point] for point in points])


def split_typed_dice(text: str, dice_expected: bool) -> tuple[str, str]:
    """The position, and any dice at its end.

    Dice such as 21 could also be a checker. They are one if the side has room for it, unless
    `dice_expected`, as on a line of a file: there a real doubt is refused.
    """
    text = _cleaned(text)
    last = _LAST_DICE.search(text)
    if not last:
        return text, ""
    position = text[: last.start()]
    label, dice = last.groups()
    if label or "-" in dice:
        return position, dice
    if not is_well_typed(position):
        return text, ""

    stacks = _stacks(position.partition("/")[2], _SIDES[1])
    is_full = sum(count for _, count in stacks) >= CHECKERS
    if is_full and (dice_expected or dice[0] >= dice[-1]):
        return position, dice
    if not dice.isdigit():  # two lone checkers
        return text, ""
    if int(dice) > BAR + 1:  # 26 is more likely a slip than a roll
        return position, dice
    if dice_expected and int(dice) <= BAR and not _is_next_checker(int(dice), stacks):
        raise PositionError(
            f"the last {dice} could be a checker or the dice: write {dice}(1) or {'-'.join(dice)}"
        )
    return text, ""


def _is_next_checker(point: int, stacks: list[tuple[int, int]]) -> bool:
    """It goes on down the list, or is the last checker of a side that cannot have borne one off."""
    points = [each for each, _ in stacks]
    if all(each >= point for each in points):
        return True
    return sum(count for _, count in stacks) == CHECKERS - 1 and max(points) > HOME


def _cleaned(text: str) -> str:
    text = as_ascii(text).lower().translate(str.maketrans("[]", "()"))
    return " ".join(text.split()).strip("\"'`. ")


def _checkers(text: str, side: str) -> Counter[int]:
    """One side's checkers on each point, checked."""
    checkers: Counter[int] = Counter()
    for point, count in _stacks(text, side):
        checkers[point] += count

    total = checkers.total()
    if total > CHECKERS:
        raise PositionError(f"{side} has {total} checkers, and the limit is {CHECKERS}")
    if total == checkers[OFF]:
        raise PositionError(f"{side} has no checkers on the board, so the game is over")
    if OFF in checkers and total < CHECKERS:
        raise PositionError(
            f"{side} has {total - checkers[OFF]} on the board and {checkers[OFF]} off,"
            f" which makes {total} checkers, not {CHECKERS}"
        )
    return checkers


def _stacks(text: str, side: str) -> list[tuple[int, int]]:
    """Each point and its count, in the order typed."""
    stacks = []
    text = text.strip(" ,;")
    while text:
        stack = _STACK.match(text)
        if not stack:
            raise PositionError(
                f"cannot read {quoted(text.split()[0], 20)} for {side}:"
                " write a point and its count like 13(5), 24, bar(2) or off(3)"
            )
        stacks.append((_point(stack[1], side), int(stack[2] or 1)))
        text = text[stack.end() :]
    return stacks


def _point(name: str, side: str) -> int:
    if name in _NAMED_POINTS:
        return _NAMED_POINTS[name]
    if not 1 <= int(name) <= BAR:  # as in a play, 25 is the bar
        raise PositionError(f"{side} has no point {name}: the points are 1 to 24, bar and off")
    return int(name)
