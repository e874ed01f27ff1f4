"""A user's own bot or evaluator as a player, behind the referee."""

from typing import Any, Self

from bg.engine.board import Boards
from bg.engine.dice import Dice
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD, Rules
from bg.engine.stake import Stake
from bg.errors import InputError, PlayerError, quoted
from bg.evaluation import outcomes
from bg.players import referee
from bg.players.base import BatchPlayer, Player, fresh_keys
from bg.players.evaluator import Evaluator
from bg.players.loading import Origin, loading
from bg.players.search_player import SearchPlayer
from bg.players.turns import Answers, Offers, Turns

_METHODS = ("play", "should_double", "should_take", "accepts_resignation")


class CustomPlayer(BatchPlayer):
    """Any object with a `play` method. Every answer is checked, whichever method gives it."""

    def __init__(self, bot: Any, name: str = "", origin: Origin | None = None) -> None:
        self.bot = bot
        self.name = name or _name_of(bot)
        self._origin = origin
        if not _can_play(bot):
            raise InputError(f"{self} must define play(self, position, dice, rules)")
        self._player = bot if isinstance(bot, Player) else _Adopted(bot)

    def play(
        self, position: Position, dice: Dice, rules: Rules = STANDARD, stake: Stake | None = None
    ) -> Play:
        turn = Turns.one(position, dice, rules, fresh_keys(), stake)
        return turn.play(0, referee.ask_each_turn(self, self._player.play, turn))

    def accepts_resignation(
        self,
        position: Position,
        margin: int,
        stake: Stake | None = None,
        dice: Dice | None = None,
        rules: Rules = STANDARD,
    ) -> bool:
        decide = self._player.accepts_resignation
        args = (position, margin, stake, dice, rules)
        return referee.ask_whether(self, decide, args, lambda: f"in position {position.id}")

    def choose(self, turns: Turns) -> Boards:
        return referee.ask_turns(self, self._player.choose, turns)

    def choose_doubles(self, offers: Offers) -> Answers:
        return referee.ask_offers(self, self._player.choose_doubles, offers)

    def choose_takes(self, offers: Offers) -> Answers:
        return referee.ask_offers(self, self._player.choose_takes, offers)

    def close(self) -> None:
        _close(self, self.bot, self._origin)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin:
            return load_custom, (self._origin, None, self.name)
        return type(self), (self.bot, self.name)


class EvaluatorPlayer(SearchPlayer):
    """Our search on a user's `Evaluator`."""

    def __init__(
        self, theirs: Evaluator, plies: int = 0, name: str = "", origin: Origin | None = None
    ) -> None:
        super().__init__(plies, name or _name_of(theirs) + (f"@{plies}" if plies else ""))
        self._theirs = theirs
        self._origin = origin

    @property
    def evaluator(self) -> outcomes.BoardEvaluator:
        return _Refereed(self._theirs, self.name)

    def _copy(self, plies: int, name: str) -> Self:
        return type(self)(self._theirs, plies, name, self._origin)

    def close(self) -> None:
        _close(self, self._theirs, self._origin)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin:
            return load_custom, (self._origin, self.plies, self.name)
        return type(self), (self._theirs, self.plies, self.name)


def load_custom(origin: Origin, plies: int | None, name: str) -> CustomPlayer | EvaluatorPlayer:
    """A new instance of a user's class."""
    with loading(name):
        origin = origin.resolved()
        theirs = origin.load()()
    if isinstance(theirs, Evaluator):
        return EvaluatorPlayer(theirs, plies or 0, name, origin)
    if hasattr(theirs, "estimate") and not hasattr(theirs, "play"):
        raise InputError(f"{quoted(name, 200)} has estimate, so it must inherit from bg.Evaluator")
    if plies is not None:
        raise InputError(f"{quoted(name)}: only a bg.Evaluator looks ahead, so leave out @{plies}")
    return CustomPlayer(theirs, name, origin)


class _Refereed(outcomes.BoardEvaluator):
    def __init__(self, theirs: Evaluator, name: str) -> None:
        self._theirs = theirs
        self._name = name

    def estimate(self, boards: Boards) -> outcomes.Outcomes:
        return referee.ask_outcomes(self._name, self._theirs.estimate, boards)


class _Adopted(Player):
    """Gives a bot that is no `Player` the methods that it lacks."""

    def __init__(self, bot: Any) -> None:
        vars(self).update({name: getattr(bot, name) for name in _METHODS if hasattr(bot, name)})


def _name_of(theirs: object) -> str:
    return str(getattr(theirs, "name", "") or type(theirs).__name__)


def _can_play(bot: Any) -> bool:
    methods = (getattr(getattr(bot, name, None), "__func__", None) for name in ("play", "choose"))
    is_bare = tuple(methods) == (Player.play, Player.choose)
    return not is_bare and referee.extra_arguments(getattr(bot, "play", None)) is not None


def _close(who: Player, theirs: Any, origin: Origin | None) -> None:
    """What was handed in ready-made is for its owner to close."""
    if origin and hasattr(theirs, "close"):
        try:
            theirs.close()
        except (Exception, SystemExit) as error:
            raise PlayerError(f"{who} failed to close: {referee.cause(error)}") from error
