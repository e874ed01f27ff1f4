"""A set of decisions with their answers, and the one that ships."""

import functools
import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bg.analysis.benchmark.problems import CubeProblems, PlayProblems, Problems
from bg.analysis.decisions import IDLE
from bg.analysis.kinds import CUBE, KINDS, kind_of
from bg.arena.statistics import Values
from bg.engine.board import Indices
from bg.engine.checks import checked_boards, public_boards
from bg.engine.dice import Dice
from bg.engine.position import Position
from bg.engine.stake import Stake, stack_stakes
from bg.errors import InputError
from bg.files import replacing

SHIPPED = "the shipped benchmark"


class Labelled(NamedTuple):
    """A turn to play, or without dice a cube decision."""

    position: Position
    dice: Dice | None
    stake: Stake | None
    equities: Values  # of the legal plays in their order, or the doubler's three
    game: Hashable  # errors in one game go together

    @property
    def counts(self) -> bool:
        """As in a review, a turn is no decision if its plays are all alike."""
        return self.dice is None or bool(np.ptp(self.equities) >= IDLE)


@dataclass(frozen=True, eq=False)
class DecisionSet:
    name: str
    batches: tuple[Problems, ...]
    # For each decision, batch after batch:
    kinds: Indices  # into KINDS
    games: Indices  # numbered from 0

    @classmethod
    def of(cls, name: str, labelled: Sequence[Labelled]) -> Self:
        counted = [each for each in labelled if each.counts]
        if not counted:
            raise InputError(f"{name} has no decision: no cube, and no choice that matters")
        cubeless = [each for each in counted if each.dice and not each.stake]
        cubeful = [each for each in counted if each.dice and each.stake]
        cubes = [each for each in counted if not each.dice]

        batches: list[Problems] = [_play_problems(turns) for turns in (cubeless, cubeful) if turns]
        if cubes:
            batches.append(_cube_problems(cubes))

        kinds = []
        games = []
        numbers: dict[Hashable, int] = {}
        for each in cubeless + cubeful + cubes:
            for kind in [kind_of(each.position)] if each.dice else [CUBE, CUBE]:
                kinds.append(KINDS.index(kind))
                games.append(numbers.setdefault(each.game, len(numbers)))
        return cls(name, tuple(batches), np.array(kinds), np.array(games))

    def __len__(self) -> int:
        return len(self.kinds)

    def of_kind(self, kind: str | None) -> NDArray[np.bool_]:
        """Which decisions are of this kind. None means all."""
        return np.ones(len(self), np.bool_) if kind is None else self.kinds == KINDS.index(kind)

    @functools.cached_property
    def digest(self) -> str:
        """Scores can be compared only if their sets have the same one."""
        digest = hashlib.sha256()
        for batch in self.batches:
            digest.update(batch.boards.tobytes())
            digest.update(batch.losses.tobytes())
        return digest.hexdigest()[:12]


def _play_problems(turns: Sequence[Labelled]) -> PlayProblems:
    stakes = [each.stake for each in turns if each.stake]
    return PlayProblems(
        boards=np.array([each.position.board for each in turns]),
        rolls=np.array([each.dice for each in turns], np.int8),
        stakes=stack_stakes(stakes) if stakes else None,
        losses=np.concatenate([each.equities.max() - each.equities for each in turns]),
        offsets=np.cumsum([0, *(len(each.equities) for each in turns)]),
    )


def _cube_problems(cubes: Sequence[Labelled]) -> CubeProblems:
    return CubeProblems.from_equities(
        boards=np.array([each.position.board for each in cubes]),
        stakes=stack_stakes(each.stake or Stake() for each in cubes),
        equities=np.array([each.equities for each in cubes]),
    )


# The shipped set is packed as arrays, since reading it as text would take longer than scoring a
# network on it. It has cubeless plays, and cube decisions for money.


def shipped_set_path() -> Path:
    return Path(str(resources.files(__package__) / "shipped.npz"))


@functools.cache
def shipped_set() -> DecisionSet:
    return unpack(shipped_set_path())


def pack(decisions: DecisionSet, path: Path) -> None:
    plays, cubes = decisions.batches
    assert isinstance(plays, PlayProblems) and isinstance(cubes, CubeProblems)
    with replacing(path) as file:
        np.savez_compressed(
            file,
            boards=public_boards(plays.boards),
            rolls=plays.rolls,
            losses=plays.losses.astype(np.float16),
            offsets=plays.offsets,
            cube_boards=public_boards(cubes.boards),
            cube_values=cubes.stakes["cube"],
            cube_losses=cubes.losses.astype(np.float16),
            kinds=decisions.kinds,
            games=decisions.games,
        )


def unpack(path: Path) -> DecisionSet:
    with np.load(path) as packed:
        plays = PlayProblems(
            boards=checked_boards(packed["boards"]),
            rolls=packed["rolls"],
            stakes=None,
            losses=packed["losses"].astype(np.float64),
            offsets=packed["offsets"],
        )
        cubes = CubeProblems(
            boards=checked_boards(packed["cube_boards"]),
            stakes=stack_stakes(map(Stake.at, packed["cube_values"].tolist())),
            losses=packed["cube_losses"].astype(np.float64),
        )
        return DecisionSet(SHIPPED, (plays, cubes), packed["kinds"], packed["games"])
