"""How a match from a file is stored in the history. The profile's player has seat 0 in every game.

A game played here is stored as its seed and its steps. A file's game has no seed, and may have gaps
and rules that no game here has, so each of its turns is stored with its position.
"""

from dataclasses import replace
from typing import ClassVar, NamedTuple, Self

from pydantic import Field

from bg.engine.game import CubeMove, Game, Move, Result
from bg.engine.position import Position
from bg.engine.step import Action, Ending
from bg.errors import IllegalPlayError
from bg.play.profiles import Name, OpponentName
from bg.play.saves import COLOURS, AnyStake, Colour, Die, RulesName, whole_stake
from bg.play.storage import Count, Record


class KeptSetup(Record):
    """What a GameSetup says of a game played here."""

    profile: Name
    names: tuple[OpponentName, OpponentName]  # as the file has them
    colour: Colour  # the profile's, as a replay of the file draws it
    to: Count | None  # the length of a match
    dated: bool  # whether the file gave the match's date
    source: str  # the file's name, only to find it again by

    guest: ClassVar[None] = None
    rules: ClassVar[RulesName] = "standard"


class StoredPlay(Record):
    seat: int = Field(ge=0, le=1)
    before: str  # a Position ID
    dice: tuple[Die, Die]
    after: str

    @classmethod
    def of(cls, move: Move) -> Self:
        seat, play = move
        return cls(seat=seat, before=play.before.id, dice=play.dice, after=play.after.id)

    def restored(self) -> Move:
        after = Position.from_id(self.after)
        for play in Position.from_id(self.before).legal_plays(self.dice):
            if play.after == after:
                return Move(self.seat, play)
        raise IllegalPlayError(f"no play leads from {self.before} to {self.after}")


class StoredCubeAction(Record):
    seat: int = Field(ge=0, le=1)
    action: str = Field(pattern="^(double|take|pass|beaver|raccoon)$")
    moves: Count  # the plays that came before it
    position: str
    stake: AnyStake  # with the doubler as side 0

    @classmethod
    def of(cls, made: CubeMove) -> Self:
        return cls(
            seat=made.seat,
            action=made.action.word,
            moves=made.moves,
            position=made.position.id,
            stake=whole_stake(made.stake),
        )

    def restored(self) -> CubeMove:
        action = Action[self.action.upper()]
        position = Position.from_id(self.position)
        return CubeMove(self.seat, action, self.moves, position, self.stake.restored())


class StoredResult(Record):
    winner: int = Field(ge=0, le=1)
    points: Count
    margin: int = Field(ge=1, le=3)
    ending: str = Field(pattern="^(borne_off|passed|resigned)$")

    @classmethod
    def of(cls, result: Result) -> Self:
        winner, points, margin, ending = result
        return cls(winner=winner, points=points, margin=margin, ending=ending.name.lower())

    def restored(self) -> Result:
        return Result(self.winner, self.points, self.margin, Ending[self.ending.upper()])


class StoredGame(Record):
    """The engine's Game, less its names."""

    stake: AnyStake | None
    start: str | None
    plays: list[StoredPlay]
    cube_actions: list[StoredCubeAction]
    result: StoredResult | None

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(
            stake=whole_stake(game.stake) if game.stake else None,
            start=game.start.id if game.start else None,
            plays=[StoredPlay.of(move) for move in game.moves],
            cube_actions=[StoredCubeAction.of(made) for made in game.cube_actions],
            result=StoredResult.of(game.result) if game.result else None,
        )

    def restored(self, names: tuple[str, str]) -> Game:
        if not self.plays and not self.cube_actions:
            raise IllegalPlayError("a game has no turns")
        if any(made.moves > len(self.plays) for made in self.cube_actions):
            raise IllegalPlayError("a cube action follows a play that is not there")
        return Game(
            names,
            moves=[play.restored() for play in self.plays],
            stake=self.stake.restored() if self.stake else None,
            cube_actions=[made.restored() for made in self.cube_actions],
            result=self.result.restored() if self.result else None,
            start=Position.from_id(self.start) if self.start else None,
        )


class KeptMatch(NamedTuple):
    setup: KeptSetup
    games: list[Game]

    @property
    def colours(self) -> tuple[str, str]:
        return COLOURS if self.setup.colour == COLOURS[0] else COLOURS[::-1]


class StoredMatch(Record):
    """A match, or a money session."""

    setup: KeptSetup
    games: list[StoredGame] = Field(min_length=1)

    def restored(self) -> KeptMatch:
        """Raises ValueError if a position, a play or a stake is impossible."""
        return KeptMatch(self.setup, [game.restored(self.setup.names) for game in self.games])


def seated_first(game: Game, seat: int) -> Game:
    """The same game with the player of `seat` in seat 0."""
    if seat == 0:
        return game
    result = game.result
    return replace(
        game,
        names=(game.names[1], game.names[0]),
        moves=[Move(1 - mover, play) for mover, play in game.moves],
        stake=game.stake.turned() if game.stake else None,
        cube_actions=[made._replace(seat=1 - made.seat) for made in game.cube_actions],
        result=result._replace(winner=1 - result.winner) if result else None,
    )
