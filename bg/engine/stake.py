"""What a game is played for: the doubling cube and the score. A plain game has no Stake."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import brief_kernel, inline
from bg.errors import InputError, quoted

CENTRE = -1  # the owner of a cube that is in the middle
MONEY = 0  # the length of a session that is no match
MAX_LENGTH = 25
MAX_CUBE = 4096
NO_CUBE = 1  # the limit of a cube that can never be turned
USUAL_LIMIT = 1024  # what eXtreme Gammon writes where the players have set none
_FAR_BELOW_USUAL_LIMIT = 64  # up to this cube, that limit changes no equity
MAX_SCORE = 2**30

# A batch has one record a game, with the fields of a Stake.
STAKE = np.dtype(
    [
        ("cube", np.int16),
        ("owner", np.int8),
        ("length", np.int8),
        ("score", np.int32, 2),
        ("crawford", np.bool_),
        ("jacoby", np.bool_),
        ("beavers", np.bool_),
        ("raccoons", np.bool_),
        ("limit", np.int16),
    ]
)
Stakes: TypeAlias = NDArray[Any]
StakeRecord: TypeAlias = Any  # one row of those, or of any records that have their fields
_fields_of = operator.attrgetter(*STAKE.names or ())


@dataclass(frozen=True)
class Stake:
    """The cube and the score. One that cannot happen raises InputError.

    Beside a position, side 0 is the side on roll. In a game's state or record it is seat 0.

    Args:
        cube: The cube's value.
        owner: The side that owns it, 0 or 1, or CENTRE.
        length: The points that win the match, or MONEY.
        score: Each side's points before this game.
        crawford: Whether this is the Crawford game, which has no cube.
        jacoby: For money, gammons count only once the cube has been turned.
        beavers: For money, a side that takes may redouble at once and keep the cube.
        raccoons: With beavers, the doubler may answer one by redoubling once more.
        limit: The highest value of the cube. At 1 there is no cube.

    Example:
        >>> Stake(cube=2, owner=0, length=7, score=(4, 2)).away
        (3, 5)
    """

    cube: int = 1
    owner: int = CENTRE
    length: int = MONEY
    score: tuple[int, int] = (0, 0)
    crawford: bool = False
    jacoby: bool = False
    beavers: bool = False
    raccoons: bool = False
    limit: int = MAX_CUBE

    def __post_init__(self) -> None:
        for name, value in (("the cube", self.cube), ("the cube's limit", self.limit)):
            if not _within(value, 1, MAX_CUBE) or value & value - 1:
                shown = quoted(value)
                raise InputError(f"{name} must be 1, 2, 4 and so on up to {MAX_CUBE}, not {shown}")
        if not _within(self.owner, CENTRE, 1):
            raise InputError(f"the cube's owner must be 0, 1 or {CENTRE}, not {quoted(self.owner)}")
        if not _within(self.length, MONEY, MONEY):
            checked_length(self.length)
        object.__setattr__(self, "score", _pair(self.score, 0, MAX_SCORE, "a score"))
        for name in ("cube", "owner", "length", "limit"):
            object.__setattr__(self, name, int(getattr(self, name)))
        for name in ("crawford", "jacoby", "beavers", "raccoons"):
            flag = getattr(self, name)
            if not isinstance(flag, bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {quoted(flag)}")
        if fault := self._fault():
            raise InputError(fault)

    def _fault(self) -> str | None:
        if self.cube == 1 and self.owner != CENTRE:
            return "nobody can own a cube that is still at 1"
        if self.cube > self.limit:
            return f"a cube at {self.cube} is past its limit of {self.limit}"
        if self.raccoons and not self.beavers:
            return "there are no raccoons without beavers"
        if self.away is None:
            return "a money game cannot be the Crawford game" if self.crawford else None
        score = f"{self.score[0]}-{self.score[1]}"
        if min(self.away) < 1:
            return f"a match to {self.length} is already over at {score}"
        if self.cube > 1 and self.owner == CENTRE:
            return f"a cube at {self.cube} must have an owner"
        if self.jacoby or self.beavers:
            return "a match has no Jacoby rule and no beavers"
        if self.crawford and self.away.count(1) != 1 and self.length > 1:
            return f"{score} in a match to {self.length} cannot be the Crawford game"
        if self.crawford and self.cube > 1:
            return f"the Crawford game has no cube, so it cannot be at {self.cube}"
        return None

    @classmethod
    def at(cls, cube: int = 1, away: tuple[int, int] | None = None, crawford: bool = False) -> Self:
        """From the points that each side needs, or None for money. Side 0 owns a cube above 1."""
        owner = CENTRE if _within(cube, 1, 1) else 0
        if away is None:
            return cls(cube, owner, crawford=crawford)
        mine, theirs = _pair(away, 1, MAX_LENGTH, "away")
        length = max(mine, theirs, 2)
        return cls(cube, owner, length, (length - mine, length - theirs), crawford)

    @classmethod
    def from_record(cls, record: Any) -> Self:
        """From one row of a batch."""
        return cls(**{name: record[name].tolist() for name in STAKE.names or ()})

    @property
    def away(self) -> tuple[int, int] | None:
        """The points that each side still needs, or None for money."""
        return (self.length - self.score[0], self.length - self.score[1]) if self.length else None

    @property
    def may_double(self) -> bool:
        """Whether side 0 has a cube that is worth anything to turn."""
        return bool(live_cubes(self.repeated(1))[0])

    @property
    def is_limited(self) -> bool:
        """Whether the players have set a limit that the cube might reach, and so could matter."""
        if self.limit == MAX_CUBE:
            return False
        if self.away:
            return self.limit < self.length
        return self.limit < USUAL_LIMIT or limit_meant(USUAL_LIMIT, self.cube) != MAX_CUBE

    @property
    def may_raccoon(self) -> bool:
        """Whether side 0 could redouble if its double were beavered."""
        return self.raccoons and 8 * self.cube <= self.limit

    def turned(self) -> Self:
        """The same stake with the sides swapped."""
        owner = CENTRE if self.owner == CENTRE else 1 - self.owner
        return replace(self, owner=owner, score=(self.score[1], self.score[0]))

    def taken(self, doublings: int = 1) -> Self:
        """The stake once side 1 has taken side 0's double. A beaver doubles twice in all."""
        return replace(self, cube=min(self.cube << doublings, self.limit), owner=1)

    def seen_by(self, seat: int) -> Self:
        """From a stake by seats, the one in which `seat` is side 0. It also undoes itself."""
        return self.turned() if seat else self

    def repeated(self, count: int) -> Stakes:
        """A batch of this stake."""
        return stack_stakes([self]).repeat(count)


def checked_length(length: int) -> int:
    """The length of a match, as a user gave it."""
    if not _within(length, 1, MAX_LENGTH):
        raise InputError(f"a match must be to 1 to {MAX_LENGTH} points, not {quoted(length)}")
    return int(length)


def stack_stakes(stakes: Iterable[Stake]) -> Stakes:
    """A batch with one row for each stake."""
    return np.array([_fields_of(stake) for stake in stakes], STAKE)


def turned_stakes(stakes: Stakes, where: NDArray[np.bool_] | bool = True) -> Stakes:
    """A batch with the sides swapped, in all rows or in some."""
    result = stakes.copy()
    _turn_stakes(result, np.full(len(stakes), where, np.bool_))
    return result


@brief_kernel
def _turn_stakes(stakes: Stakes, where: NDArray[np.bool_]) -> None:
    for row in range(len(stakes)):
        if where[row]:
            stake = stakes[row]
            stake.score[0], stake.score[1] = stake.score[1], stake.score[0]
            if stake.owner != CENTRE:
                stake.owner = 1 - stake.owner


# Who may double. The step, a Stake and the cube model all ask these three.


@inline
def cube_in_play(stake: StakeRecord) -> bool:
    """Whether anybody may still turn the cube in this game."""
    return bool(not stake.crawford and stake.cube < stake.limit)


@inline
def has_cube(stake: StakeRecord, side: int) -> bool:
    """Whether the rules let this side double."""
    return bool(cube_in_play(stake) and stake.owner != 1 - side)


@inline
def has_live_cube(stake: StakeRecord, side: int) -> bool:
    """Whether it also needs more points than the cube shows, so that a double could gain."""
    needs_more = stake.length == MONEY or stake.length - stake.score[side] > stake.cube
    return bool(has_cube(stake, side) and needs_more)


@brief_kernel
def _fill_live_cubes(stakes: Stakes, live: NDArray[np.bool_]) -> None:
    for row in range(len(stakes)):
        live[row] = has_live_cube(stakes[row], 0)


def live_cubes(stakes: Stakes) -> NDArray[np.bool_]:
    """Where side 0 has a live cube."""
    live = np.empty(len(stakes), np.bool_)
    _fill_live_cubes(np.ascontiguousarray(stakes), live)
    return live


def limit_meant(written: int, highest_cube: int) -> int:
    """The limit that a file or an XGID means. The usual one is none, unless the cube nears it."""
    if written == USUAL_LIMIT and highest_cube <= _FAR_BELOW_USUAL_LIMIT:
        return MAX_CUBE
    return written


def _within(number: object, low: int, high: int) -> bool:
    if isinstance(number, bool) or not isinstance(number, int | np.integer):
        return False
    return low <= int(number) <= high


def _pair(pair: Any, low: int, high: int, what: str) -> tuple[int, int]:
    pair = pair.tolist() if isinstance(pair, np.ndarray) else pair
    two = isinstance(pair, tuple | list) and len(pair) == 2
    if not (two and _within(pair[0], low, high) and _within(pair[1], low, high)):
        limits = f"from {low} to {high:,}"
        raise InputError(f"{what} must be two whole numbers {limits}, not {quoted(pair)}")
    return int(pair[0]), int(pair[1])
