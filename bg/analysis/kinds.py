"""The kinds of position by which players sort their mistakes. Profiles store these names."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:  # the menu lists the kinds before the engine has loaded
    from bg.engine.position import Position

Side: TypeAlias = Sequence[int]  # checkers by the side's own points: 0 is off, 25 the bar

OPENING = "opening"
MIDDLE_GAME = "middle game"
BLITZ = "blitz"
PRIMING_GAME = "priming game"
HOLDING_GAME = "holding game"
BACK_GAME = "back game"
LATE_CONTACT = "late contact"
RACE = "race"
BEAR_OFF = "bear-off"
CUBE = "cube"
KINDS = (
    OPENING,
    MIDDLE_GAME,
    BLITZ,
    PRIMING_GAME,
    HOLDING_GAME,
    BACK_GAME,
    LATE_CONTACT,
    RACE,
    BEAR_OFF,
    CUBE,
)


def kind_of(position: "Position") -> str:
    """The first kind that fits. With contact it is the same for both sides."""
    mine = position.on_roll
    theirs = position.waiting
    if rearmost(mine) + rearmost(theirs) <= 25:
        return BEAR_OFF if rearmost(mine) <= 6 else RACE
    for kind, fits in _TESTS.items():
        if fits(mine, theirs) or fits(theirs, mine):
            return kind
    return MIDDLE_GAME


def rearmost(side: Side) -> int:
    """The point of the checker that has farthest to go."""
    return len(bytes(side).rstrip(b"\0")) - 1


def points_held(side: Side, low: int, high: int) -> int:
    return sum(count > 1 for count in side[low : high + 1])


def prime(side: Side, other: Side) -> int:
    """The most points in a row that stand in the way of the other side's last checker."""
    longest = 0
    run = 0
    for count in side[26 - rearmost(other) : 25]:
        run = run + 1 if count > 1 else 0
        longest = max(longest, run)
    return longest


def _pips(side: Side) -> int:
    return sum(point * count for point, count in enumerate(side))


def _plays_a_back_game(side: Side, other: Side) -> bool:
    return points_held(side, 19, 24) >= 2 and _pips(side) - _pips(other) >= 50


def _bears_off_against_contact(side: Side, _: Side) -> bool:
    return side[0] > 0 or sum(side[7:]) <= 2


def _blitzes(side: Side, other: Side) -> bool:
    under_attack = other[25] > 0 and sum(other[19:]) >= 2 and not points_held(other, 19, 24)
    return under_attack and points_held(side, 1, 6) >= 2 and sum(side[1:12]) >= 9


def _primes(side: Side, other: Side) -> bool:
    length = prime(side, other)
    return length >= 5 or (length == 4 and prime(other, side) == 4)


def _holds(side: Side, other: Side) -> bool:
    return rearmost(other) < 18 and points_held(side, 18, 24) > 0


def _opens(side: Side, other: Side) -> bool:
    return all(_pips(each) >= 140 and points_held(each, 1, 6) <= 2 for each in (side, other))


_TESTS = {
    BACK_GAME: _plays_a_back_game,
    LATE_CONTACT: _bears_off_against_contact,
    BLITZ: _blitzes,
    PRIMING_GAME: _primes,
    HOLDING_GAME: _holds,
    OPENING: _opens,
}
