"""Unfinished games on disk: one file a game, locked for as long as it is open."""

import contextlib
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from filelock import BaseFileLock
from pydantic import AfterValidator, Field, PlainSerializer, PlainValidator

from bg.engine.dice import Dice
from bg.engine.position import Position
from bg.engine.stake import MONEY, Stake, checked_length
from bg.engine.step import Action
from bg.play import opponents, storage
from bg.play.profiles import Name, OpponentName, Seed
from bg.play.storage import MAX_NUMBER, Count

Colour = Literal["white", "black"]
COLOURS: tuple[Colour, Colour] = ("white", "black")
RulesName = Literal["standard", "casual"]
Die = Annotated[int, Field(ge=1, le=6)]
Kind = Annotated[str, Field(pattern=r"^[a-z -]{1,20}$")]  # of position
Equity = Annotated[float, Field(ge=0, le=MAX_NUMBER, allow_inf_nan=False)]
MAX_TURNS = 10_000
CUBE_ACTIONS = (Action.DOUBLE, Action.TAKE, Action.PASS)  # a person's game has no beavers


def _cube_action(stored: object) -> Action:
    for action in CUBE_ACTIONS:
        if stored is action or stored == action.word:
            return action
    raise ValueError("not a cube action")


# A file holds its word.
SavedCubeAction = Annotated[
    Action, PlainValidator(_cube_action), PlainSerializer(lambda action: action.word, str)
]


class SavedStake(storage.Record):
    """The engine's Stake, with the side on roll as side 0."""

    cube: int
    owner: int
    length: int
    score: tuple[int, int]
    crawford: bool

    @classmethod
    def of(cls, stake: Stake) -> Self:
        return cls(**{name: getattr(stake, name) for name in cls.model_fields})

    def restored(self) -> Stake:
        """Raises InputError if it cannot happen."""
        return Stake(**dict(self))


class StakeWithRules(SavedStake):
    """With the cube's rules, which only a game from a match file can have."""

    jacoby: bool
    beavers: bool
    raccoons: bool
    limit: int


def whole_stake(stake: Stake) -> SavedStake:
    """The rules are left out where they are those of a game played here."""
    plain = SavedStake.of(stake)
    return plain if plain.restored() == stake else StakeWithRules.of(stake)


AnyStake = StakeWithRules | SavedStake


class Start(storage.Record):
    """A position to play from."""

    position: str  # a Position ID
    dice: tuple[Die, Die] | None = None
    stake: AnyStake | None = None

    @classmethod
    def at(cls, position: Position, dice: Dice | None, stake: Stake | None) -> Self:
        """For a game to be played here, and so without the stake's rules."""
        return cls(position=position.id, dice=dice, stake=SavedStake.of(stake) if stake else None)


class GameSetup(storage.Record):
    """What is chosen before a game. The profile has seat 0 and the opponent seat 1."""

    profile: Name
    opponent: OpponentName = opponents.DEFAULT
    guest: Name | None = None  # the second person's profile
    colour: Colour = "white"
    rules: RulesName = "standard"
    seed: Seed | None = None  # only if the user chose one
    cube: bool = False  # also in a match
    to: Annotated[int, AfterValidator(checked_length)] | None = None  # the length of a match
    start: Start | None = None  # with seat 0 on roll

    @property
    def names(self) -> tuple[str, str]:
        if self.opponent == opponents.HUMAN:
            return self.profile, self.guest or "Guest"
        return self.profile, opponents.short_name(self.opponent)

    @property
    def people(self) -> tuple[int, ...]:
        """The seats that are played by hand."""
        return (0, 1) if self.opponent == opponents.HUMAN else (0,)

    @property
    def stake(self) -> Stake | None:
        """The cube and score of the first game."""
        length = self.to or MONEY
        if self.start and self.start.stake:
            return self.start.stake.model_copy(update={"length": length}).restored()
        return Stake(length=length) if self.cube or self.to else None


class SavedTurn(storage.Record):
    dice: tuple[int, int] | None = None  # None until they are rolled
    # Each move is what one undo takes back. Each of its steps is (source point, die).
    moves: list[list[tuple[int, int]]] = Field(default_factory=list)
    cube: SavedCubeAction | None = None  # a double that awaits its answer, or the answer
    resigned: int = Field(default=0, ge=0, le=3)  # the margin that the seat on roll gave up
    aided: bool = False  # hinted, tried again or played automatically, so it is left out of PR


class Mistake(storage.Record):
    """A costly choice, with all that it takes to ask the question again."""

    game: Count  # of the match, from 0
    seat: int = Field(ge=0, le=1)
    start: Start  # with the mover or the doubler on roll
    choice: str = Field(pattern=r"^[0-9a-z/*() ]{1,80}$")  # a play, or a cube action
    kind: Kind
    loss: Equity
    solved: Count = 0  # how often the quiz has had the right answer

    @property
    def answers_a_double(self) -> bool:
        return self.choice in (Action.TAKE.word, Action.PASS.word, Action.BEAVER.word)


SavedTurns = Annotated[list[SavedTurn], Field(max_length=MAX_TURNS)]


class SavedGame(storage.Document):
    version: int = Field(default=2, ge=1)
    id: str = Field(default_factory=lambda: uuid.uuid4().hex, pattern=r"^[\w-]{1,64}$")
    setup: GameSetup
    stream: tuple[Seed, Seed]  # the seed and game number that all the dice follow from
    hinted: bool = False  # or a play was tried again
    replayed: bool = False  # these dice had been dealt before
    earlier: list[SavedTurns] = Field(default_factory=list)  # the finished games of a match
    turns: SavedTurns = Field(default_factory=list)  # of the present game; the last is open
    retried: list[Mistake] = Field(default_factory=list)  # first tries that were taken back


class SaveFile:
    """One game's file. Failing to save never stops the game, but the user is told."""

    def __init__(self, path: Path, lock: BaseFileLock | None = None) -> None:
        self.path = path
        self._lock = lock
        self.failed = False  # whether the last save did

    @classmethod
    def create(cls, game: SavedGame) -> Self:
        return cls(_folder() / f"{game.id}.json")

    def save(self, game: SavedGame) -> None:
        try:
            self._lock = self._lock or storage.take_lock(self.path)
            storage.write(self.path, game)
            self.failed = False
        except storage.StorageError as error:
            if not self.failed:
                storage.notices.warning("This game is not being saved: %s.", error)
            self.failed = True

    def release(self) -> None:
        if self._lock:
            self._lock.release()
        self._lock = None

    def discard(self) -> None:
        # A file that stays does no harm: it is an unfinished game, or one that is counted already.
        with contextlib.suppress(OSError):
            self.path.unlink()
        self.release()
        with contextlib.suppress(OSError):
            self.path.with_suffix(".lock").unlink()


def claim(path: Path) -> tuple[SaveFile, SavedGame] | None:
    """Open a saved game, unless it is open elsewhere, gone or unusable."""
    file = None
    try:
        if lock := storage.take_lock(path):
            file = SaveFile(path, lock)
            if game := storage.read(path, SavedGame):
                return file, game
    except storage.StorageError as error:
        storage.notices.warning("Skipping a saved game: %s.", error)
    if file:
        file.release()
    return None


def unfinished() -> Iterator[tuple[Path, SavedGame]]:
    """The games that are not open elsewhere, the latest first."""
    paths = []
    with contextlib.suppress(OSError):
        paths = list(_folder().glob("*.json"))
    for path in sorted(paths, key=_last_change, reverse=True):
        if claimed := claim(path):
            file, game = claimed
            file.release()
            yield path, game


def _last_change(path: Path) -> int:
    try:
        return path.stat().st_mtime_ns
    except OSError:  # another game has just finished it
        return 0


def _folder() -> Path:
    return storage.data_folder() / "games"
