"""The state of a batch of games. `state.py` shows one of them as plain Python values."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bg.engine.board import START, Boards
from bg.engine.dice import NO_KEYS, Keys, Rolls, draws, roll, uniform
from bg.engine.rules import STANDARD, Rules
from bg.engine.stake import CENTRE, MONEY, STAKE, Stake, Stakes, turned_stakes
from bg.engine.step import NOBODY, STATUS, Action, Phase, Statuses, refusal, step_games
from bg.errors import IllegalPlayError, InputError, quoted

# The dice and the players take a stream's draws from 0 up, so these take draws below.
_COIN = -1
_NEXT_GAME = -100
_PLAY = np.array([Action.PLAY], np.int8)
_OVER = int(Phase.OVER)
_STAKE_FIELDS = list(STAKE.names or ())


def _field(name: str, meaning: str) -> Any:
    return property(lambda games: games.status[name], doc=meaning)


@dataclass(slots=True, eq=False)
class GameBatch:
    """Games between seats 0 and 1, one a row. A step gives a new batch and leaves this one alone.

    A game with a dice stream rolls by itself unless the side on roll has a cube to think about, so
    a plain game is always in the phase PLAY or OVER.

    Example:
        >>> from bg.engine.dice import game_keys
        >>> from bg.engine.moves import random_afterstates
        >>> games = GameBatch.start(game_keys(1, range(1000)))
        >>> while games.size:
        ...     after = random_afterstates(games.boards, games.rolls, STANDARD, games.player_keys)
        ...     games = games.play(after).unfinished()
    """

    rules: Rules
    boards: Boards  # seen from the seat on roll, and after the last play from the loser's
    rolls: Rolls  # zeros until the dice are rolled
    keys: Keys  # the dice streams; empty if the caller gives the dice
    player_keys: Keys  # streams for the players' own choices on this turn
    status: Statuses

    phase = _field("phase", "What each game is waiting for: a Phase.")
    seat = _field("seat", "The seat on roll, from whose side `boards` and `stakes` are seen.")
    actor = _field("actor", "The seat that acts next, or NOBODY once the game is over.")
    turn = _field("turn", "The number of plays made so far.")
    opening = _field("opening", "Whether this is the first turn from the starting position.")
    offer = _field("offer", "The margin of the resignation that was offered, or 0.")
    ending = _field("ending", "How the game ended: an Ending.")
    winner = _field("winner", "The seat that won, or NOBODY.")
    margin = _field("margin", "1 to 3 for a single game, a gammon or a backgammon, else 0.")
    points = _field("points", "What the winner won, with the cube, even beyond a match's length.")

    @classmethod
    def start(
        cls,
        keys: Keys | int,
        rules: Rules = STANDARD,
        stake: Stake | Stakes | None = None,
        opener: ArrayLike | None = None,
        boards: Boards | None = None,
        rolls: Rolls | None = None,
    ) -> Self:
        """New games.

        Args:
            keys: A dice stream for each game, or the number of games if the caller gives the dice.
            rules: The rule set.
            stake: The cube and score by seats, for all games or for each. None is the plain game.
            opener: The seat that moves first. None leaves it to the opening roll, or to a coin
                where the rules have none. The dice are the same either way.
            boards: Checked positions to start from, with `opener` on roll and an ordinary roll.
            rolls: Checked dice that are already rolled for the first turn.
        """
        count = keys if isinstance(keys, int) else len(keys)
        streams = NO_KEYS if isinstance(keys, int) else keys

        status = np.zeros(count, STATUS)
        status["cube"] = 1
        status["owner"] = CENTRE
        status["winner"] = NOBODY
        if stake is not None:
            check_cube_rules(rules)
            status[_STAKE_FIELDS] = stake.repeated(1) if isinstance(stake, Stake) else stake
        status["cubeful"] = stake is not None
        status["opening"] = boards is None

        if opener is None:
            opener = _openers(streams, rules) if boards is None and len(streams) else 0
        if not np.isin(opener, (0, 1)).all():
            raise InputError(f"the seat that opens must be 0 or 1, not {quoted(opener)}")
        status["seat"] = status["actor"] = opener

        if boards is None:
            boards = np.repeat(START[None], count, axis=0)
        if rolls is None:
            rolls = np.zeros((count, 2), np.int8)
        else:
            status["phase"] = Phase.PLAY
            status["first_dice"] = 10 * rolls[:, 0] + rolls[:, 1]
        return cls(rules, boards, rolls, streams, streams, status).step(Action.WAIT)

    @property
    def size(self) -> int:
        return len(self.status)

    @property
    def over(self) -> NDArray[np.bool_]:
        return np.asarray(self.status["phase"] == _OVER)

    @property
    def seat_stakes(self) -> Stakes | None:
        """The cube and score by seats, or None for plain games."""
        cubeful = self.status["cubeful"].any()
        return self.status[_STAKE_FIELDS].astype(STAKE) if cubeful else None

    @property
    def stakes(self) -> Stakes | None:
        """The cube and score with the seat on roll as side 0, or None for plain games.

        While a double awaits its answer, the cube is still as it was before it.
        """
        stakes = self.seat_stakes
        return None if stakes is None else turned_stakes(stakes, self.seat == 1)

    @property
    def score(self) -> NDArray[np.int32]:
        """Each seat's points, shape (n, 2), with this game's once it is over."""
        won = self.points[:, None] * (self.winner[:, None] == np.arange(2))
        score = self.status["score"] + won
        length = self.status["length"][:, None]
        return np.asarray(np.where(length == MONEY, score, np.minimum(score, length)))

    @property
    def match_over(self) -> NDArray[np.bool_]:
        """Where a seat has won the match. Never, for money."""
        length = self.status["length"]
        return np.asarray((length != MONEY) & (self.score.max(axis=1) == length))

    def step(
        self, actions: ArrayLike, after: Boards | None = None, rolls: Rolls | None = None
    ) -> Self:
        """The games after each actor's action. One that breaks a rule raises IllegalPlayError.

        Args:
            actions: An Action for all games, or one for each. WAIT leaves a game alone.
            after: A board for each game, read where the action is PLAY: one of the results of
                `expand`. It is not checked here; plays from outside go through the referee.
            rolls: Dice for each game, read where the action is ROLL, if there are no dice streams.
        """
        actions = np.full(self.size, actions, np.int8)
        plays = actions == _PLAY
        boards = self.boards
        if after is not None:
            boards = np.where(plays[:, None, None], after, boards)
        elif plays.any():
            raise InputError("a play needs the board that it leads to")

        games = self._stepped(actions, boards)
        if not len(self.keys):
            rolled = actions == Action.ROLL
            if rolls is None and rolled.any():
                raise InputError("a game with no dice stream needs to be given its dice")
            games.rolls[:] = np.where(plays[:, None], 0, self.rolls)
            if rolls is not None:
                games.rolls[rolled] = rolls[rolled]
        return games

    def play(self, after: Boards) -> Self:
        """`step(Action.PLAY, after)`, but quicker."""
        return self._stepped(_PLAY, after) if len(self.keys) else self.step(_PLAY, after)

    def select(self, rows: NDArray[Any]) -> Self:
        """Some of the games, by their indices or by a mask."""
        rows = rows.nonzero()[0] if rows.dtype.kind == "b" else rows
        arrays = [array.take(rows, axis=0) if len(array) else array for array in self._arrays()]
        return type(self)(self.rules, *arrays)

    def unfinished(self) -> Self:
        rows = (self.status["phase"] != _OVER).nonzero()[0]
        return self.select(rows) if len(rows) < self.size else self

    def put(self, rows: NDArray[Any], games: Self) -> Self:
        """This batch with other games in some rows, such as new games for finished ones."""
        arrays = self.select(np.arange(self.size))._arrays()  # faster than `copy`, for records
        for array, new in zip(arrays, games._arrays(), strict=True):
            if len(array):
                array[rows] = new
        return type(self)(self.rules, *arrays)

    def next_game(self, opener: ArrayLike | None = None) -> Self:
        """The game that follows each finished one, with its score and a new dice stream."""
        if not self.over.all():
            raise IllegalPlayError("a game is not over")
        if self.match_over.any():
            raise IllegalPlayError("the match is over")
        stakes = self.seat_stakes
        if stakes is not None:
            match_point = np.where(stakes["length"] == MONEY, NOBODY, stakes["length"] - 1)
            first_time = stakes["score"].max(axis=1) != match_point
            stakes["cube"] = 1
            stakes["owner"] = CENTRE
            stakes["score"] = self.score
            stakes["crawford"] = first_time & (self.score.max(axis=1) == match_point)
        keys = draws(self.keys, _NEXT_GAME) if len(self.keys) else self.size
        return self.start(keys, self.rules, stakes, opener)

    def _arrays(self) -> tuple[NDArray[Any], ...]:
        return self.boards, self.rolls, self.keys, self.player_keys, self.status

    def _stepped(self, actions: NDArray[np.int8], boards: Boards) -> Self:
        count = len(self.status)
        shape = (count, *START.shape)
        if boards.shape != shape:
            raise InputError(f"the boards must have the shape {shape}, not {boards.shape}")
        status = np.empty(count, STATUS)
        rolls = np.empty((count, 2), np.int8)
        player_keys = np.empty(len(self.keys), np.uint64)
        refused = step_games(
            self.status,
            actions,
            boards,
            self.keys,
            self.rules.opening_roll,
            self.rules.points,
            status,
            rolls,
            player_keys,
        )
        if refused != NOBODY:
            reason = refusal(self.status[refused], actions[min(refused, len(actions) - 1)])
            raise IllegalPlayError(f"in row {refused}, {reason}" if count > 1 else reason)
        return type(self)(self.rules, boards, rolls, self.keys, player_keys, status)


def check_cube_rules(rules: Rules) -> None:
    """Refuse the cube under rules that have none."""
    if not rules.allows_cube:
        raise InputError(f"the {rules.name} rules have no cube and no matches")


def _openers(keys: Keys, rules: Rules) -> NDArray[np.bool_]:
    """Where seat 1 moves first. In an opening roll, each seat throws the die of its number."""
    if not rules.opening_roll:
        return uniform(keys, _COIN) < 0.5
    dice = roll(keys, 0, opening=True)
    return np.asarray(dice[:, 1] > dice[:, 0])
