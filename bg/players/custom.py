"""A user's own bot or evaluator as a player, behind the referee."""

import inspect
from abc import ABC, abstractmethod
from typing import Any, Self

from bg.engine.board import Boards
from bg.engine.dice import Dice
from bg.engine.position import Position
from bg.engine.rules import STANDARD, Rules
from bg.engine.stake import Stake
from bg.errors import InputError, PlayerError, quoted
from bg.evaluation.outcomes import BoardEvaluator, Outcomes
from bg.players import referee
from bg.players.base import Player
from bg.players.evaluator import Evaluator
from bg.players.loading import Origin, loading
from bg.players.search_player import SearchPlayer
from bg.players.turns import Answers, Offers, Turns


class RefereedPlayer(Player, ABC):
    """A player of ours around a user's function, which it puts behind the referee itself."""

    def choose(self, turns: Turns) -> Boards:
        return self._choose_as(self, turns)

    @abstractmethod
    def _choose_as(self, who: object, turns: Turns) -> Boards:
        """As `choose`, with any foul charged to `who`: the name that the user typed."""


class CustomPlayer(Player):
    """Any object with a `play` method, as a player of batches. Every answer is checked.

    Each question goes to the bot's batch method if it has its own, and else to its method for one
    turn, row by row.
    """

    def __init__(self, bot: Any, name: str = "", origin: Origin | None = None) -> None:
        self.bot = bot
        self.name = name or _name_of(bot)
        self._origin = origin
        # A bot that is no Player has no batch methods, whatever its helpers are called.
        self._as_player = bot if isinstance(bot, Player) else Player()

        plays = _overrides(bot, "play") or _overrides(self._as_player, "choose")
        if not plays or referee.extra_arguments(bot.play) is None:
            raise InputError(f"{self} must define play(self, position, dice, rules)")

    def choose(self, turns: Turns) -> Boards:
        base = RefereedPlayer if isinstance(self.bot, RefereedPlayer) else Player
        if _overrides(self._as_player, "choose", base):
            return referee.ask_turns(self, self._as_player.choose, turns)
        if _overrides(self.bot, "play"):
            return referee.ask_each_turn(self, self.bot.play, turns)
        assert isinstance(self.bot, RefereedPlayer)
        return self.bot._choose_as(self, turns)

    def choose_doubles(self, offers: Offers) -> Answers:
        if self._goes_row_by_row("should_double", "choose_doubles"):
            return referee.ask_each_offer(self, self.bot.should_double, offers)
        return referee.ask_offers(self, self._as_player.choose_doubles, offers)

    def choose_takes(self, offers: Offers) -> Answers:
        if self._goes_row_by_row("should_take", "choose_takes"):
            return referee.ask_each_offer(self, self.bot.should_take, offers)
        return referee.ask_offers(self, self._as_player.choose_takes, offers)

    def accepts_resignation(
        self,
        position: Position,
        margin: int,
        stake: Stake | None = None,
        dice: Dice | None = None,
        rules: Rules = STANDARD,
    ) -> bool:
        decide = getattr(self.bot, "accepts_resignation", self._as_player.accepts_resignation)
        args = (position, margin, stake, dice, rules)
        return referee.ask_whether(self, decide, args, lambda: f"in position {position.id}")

    def _goes_row_by_row(self, one_turn_method: str, batch_method: str) -> bool:
        has_batches = _overrides(self._as_player, batch_method)
        return _overrides(self.bot, one_turn_method) and not has_batches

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
        depth = f"@{plies}" if plies else ""
        super().__init__(plies, name or _name_of(theirs) + depth)
        self._theirs = theirs
        self._origin = origin

    @property
    def evaluator(self) -> BoardEvaluator:
        return _RefereedEvaluator(self._theirs, self.name)

    def _copy(self, plies: int, name: str) -> Self:
        return type(self)(self._theirs, plies, name, self._origin)

    def close(self) -> None:
        _close(self, self._theirs, self._origin)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin:
            return load_custom, (self._origin, self.plies, self.name)
        return type(self), (self._theirs, self.plies, self.name)


def load_custom(origin: Origin, plies: int | None, name: str) -> CustomPlayer | EvaluatorPlayer:
    """A new instance of a user's class, or the player that their file or function makes."""
    with loading(name):
        origin = origin.resolved()
        theirs = _made(origin.load(ready_made=(Player, Evaluator)))
    if isinstance(theirs, Evaluator):
        return EvaluatorPlayer(theirs, plies or 0, name, origin)
    if hasattr(theirs, "estimate") and not hasattr(theirs, "play"):
        raise InputError(f"{quoted(name, 200)} has estimate, so it must inherit from bg.Evaluator")
    if plies is not None:
        raise InputError(f"{quoted(name)}: only a bg.Evaluator looks ahead, so leave out @{plies}")
    return CustomPlayer(theirs, name, origin)


def _made(found: Any) -> Any:
    if isinstance(found, Player | Evaluator):
        return found
    if inspect.isfunction(found):
        try:
            inspect.signature(found).bind()
        except TypeError:
            advice = f"write player = bg.rl.PolicyPlayer({found.__name__}) and name that"
            raise InputError(
                f"it is a function with arguments. If it is a policy, {advice}"
            ) from None
    return found()


class _RefereedEvaluator(BoardEvaluator):
    def __init__(self, theirs: Evaluator, name: str) -> None:
        self._theirs = theirs
        self._name = name

    def estimate(self, boards: Boards) -> Outcomes:
        return referee.ask_outcomes(self._name, self._theirs.estimate, boards)


def _name_of(theirs: object) -> str:
    return str(getattr(theirs, "name", "") or type(theirs).__name__)


def _overrides(bot: object, name: str, base: type[Player] = Player) -> bool:
    """Whether the bot has this method, and not just by inheriting the base's."""
    if not hasattr(bot, name):
        return False
    function = getattr(getattr(bot, name), "__func__", None)
    return function is not getattr(base, name)


def _close(who: Player, theirs: Any, origin: Origin | None) -> None:
    """What was handed in ready-made is for its owner to close."""
    if origin and hasattr(theirs, "close"):
        try:
            theirs.close()
        except (Exception, SystemExit) as error:
            raise PlayerError(f"{who} failed to close: {referee.cause(error)}") from error
