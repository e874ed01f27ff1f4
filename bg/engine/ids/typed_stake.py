"""The score and the cube as typed beside a position: `--away 3,5 --cube-at 2`."""

import re
from dataclasses import dataclass, replace
from typing import Self

from bg.engine.ids.fields import as_ascii
from bg.engine.stake import CENTRE, MAX_LENGTH, Stake
from bg.errors import InputError, quoted

_AWAY = re.compile(r"\(?([0-9]{1,9})(?:-?away|a)?[-,:/ ]+([0-9]{1,9})(?:-?away|a)?\)?")
_OWNERS = {
    "me": 0,
    "x": 0,
    "opponent": 1,
    "o": 1,
    "centre": CENTRE,
    "center": CENTRE,
    "middle": CENTRE,
}


@dataclass(frozen=True)
class TypedStake:
    """The parts that were given, for the side on roll. They replace those that an ID states."""

    away: tuple[int, int] | None = None
    crawford: bool = False
    cube: int | None = None
    owner: int | None = None

    @classmethod
    def read(
        cls, away: str | None, crawford: bool, cube: int | None, owner: str | None
    ) -> Self | None:
        """From the options, or None if none was given."""
        typed = cls(
            away=None if away is None else _read_away(away),
            crawford=crawford,
            cube=cube,
            owner=None if owner is None else _read_owner(owner),
        )
        return None if typed == cls() else typed

    def over(self, stated: Stake) -> Stake:
        """`stated`, with these parts in place of its own."""
        cube = stated.cube if self.cube is None else self.cube
        stake = replace(stated, cube=1, owner=CENTRE)  # so that the score is checked by itself
        if self.away:
            stake = _at_score(stake, self.away)
        if self.crawford:
            _check_crawford(stake.away)
            stake = replace(stake, crawford=True)
        return replace(stake, cube=cube, owner=self._owner(cube, stated, stake))

    def _owner(self, cube: int, stated: Stake, scored: Stake) -> int:
        if self.owner is not None:
            if cube == 1 and self.owner != CENTRE:
                raise InputError("nobody can own a cube at 1: give its value, such as --cube-at 2")
            return self.owner
        if cube == 1:
            return CENTRE
        # Only automatic doubles leave a higher cube in the middle, and a match has none.
        stays_centred = stated.cube > 1 and not scored.away
        return 0 if stated.owner == CENTRE and not stays_centred else stated.owner


def _at_score(stake: Stake, away: tuple[int, int]) -> Stake:
    """The match keeps its length if that is long enough. The rules for money go."""
    length = stake.length if stake.length >= max(away) else Stake.at(away=away).length
    return Stake(length=length, score=(length - away[0], length - away[1]), limit=stake.limit)


def _check_crawford(away: tuple[int, int] | None) -> None:
    if away is None:
        raise InputError("--crawford needs a score with one side 1 away, such as --away 1,3")
    if away.count(1) != 1:
        raise InputError(
            f"the Crawford game has exactly one side 1 away, so it cannot be at {away[0]},{away[1]}"
        )


def _read_away(text: str) -> tuple[int, int]:
    found = _AWAY.fullmatch(" ".join(as_ascii(text).lower().split()))
    if not found or not all(1 <= int(points) <= MAX_LENGTH for points in found.groups()):
        raise InputError(
            f"--away takes the points that each side needs, from 1 to {MAX_LENGTH} and the side on"
            f" roll first, such as 3,5, not {quoted(text)}"
        )
    return int(found[1]), int(found[2])


def _read_owner(text: str) -> int:
    owner = _OWNERS.get(text.strip().lower())
    if owner is None:
        raise InputError(f"--cube-owner is me, opponent or centre, not {quoted(text)}")
    return owner
