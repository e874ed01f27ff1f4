"""The record of one game, as saved games, match files and reviews share it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules
from bg.engine.stake import Stake
from bg.engine.step import Action, Ending

# How many times the cube has been turned once a double has had this answer.
DOUBLINGS = {Action.TAKE: 1, Action.BEAVER: 2, Action.RACCOON: 3}


class Move(NamedTuple):
    seat: int  # 0 or 1, an index into the game's names
    play: Play


class CubeMove(NamedTuple):
    """A double or an answer. All keep the position and stake as they were before the double."""

    seat: int  # who acted
    action: Action  # DOUBLE, TAKE, PASS, BEAVER or RACCOON
    moves: int  # how many of the game's moves came before it
    position: Position
    stake: Stake  # the doubler is side 0

    @property
    def doubler(self) -> int:
        return self.seat if self.action in (Action.DOUBLE, Action.RACCOON) else 1 - self.seat


class Result(NamedTuple):
    winner: int  # a seat
    points: int  # with the cube, even beyond a match's length
    margin: int  # 1 to 3 for a single game, a gammon or a backgammon
    ending: Ending


@dataclass
class Game:
    """A game as it was played.

    Args:
        names: The players in seats 0 and 1.
        rules: The rule set.
        moves: The plays, in order.
        stake: The cube and score by seats when the game began, or None for a plain game.
        cube_actions: The doubles and their answers, in order.
        result: How it ended. Without one, a last checker borne off gives the winner.
        start: The position that was set up, seen from the first to move, if not the usual one.
    """

    names: tuple[str, str]
    rules: Rules = STANDARD
    moves: list[Move] = field(default_factory=list)
    stake: Stake | None = None
    cube_actions: list[CubeMove] = field(default_factory=list)
    result: Result | None = None
    start: Position | None = None

    @property
    def position(self) -> Position:
        """The position now, seen from the side that plays next."""
        return self.moves[-1].play.after if self.moves else self.start or Position.start()

    @property
    def points(self) -> int:
        """What the winner won, or 0 if the game is not over."""
        if self.result:
            return self.result.points
        return self.moves[-1].play.points if self.moves else 0

    @property
    def winner(self) -> int | None:
        if self.result:
            return self.result.winner
        return self.moves[-1].seat if self.points else None

    def stake_at(self, move: int) -> Stake | None:
        """The cube and score under which `moves[move]` was played, with its player as side 0."""
        stake = self.stake
        for cube in self.cube_actions:
            if cube.moves <= move and cube.action in DOUBLINGS:
                stake = cube.stake.taken(DOUBLINGS[cube.action]).seen_by(cube.doubler)
        return stake.seen_by(self.moves[move].seat) if stake else None
