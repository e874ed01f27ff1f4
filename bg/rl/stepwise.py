"""A game taken one checker and one die at a time, which both of the environments wrap.

One roll can have over 1,600 plays, too many to give each an action. But every play is at most four
steps, and there are only 150 of those.
"""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import BAR, OFF, Boards, turned
from bg.engine.dice import Dice, checked_dice, game_keys
from bg.engine.position import Position, read_position
from bg.engine.rules import Rules, rules_named
from bg.engine.state import GameState
from bg.engine.turn import Turn, point_name
from bg.errors import GammonError, IllegalPlayError, InputError, quoted
from bg.formats.diagram import diagram
from bg.parallel.workers import checked_count
from bg.players.arrays import encoding_named
from bg.players.base import Player
from bg.players.turns import Turns

FACES = 6
PASS = BAR * FACES  # the only action of a turn with no legal move
ACTIONS = PASS + 1
HIGHEST_INPUT = 8.0  # fifteen checkers on the bar come nearest
RENDER_MODES = ["ansi", "human"]
_MARKS = ("X", "O")  # by seat


def action_of(point: int, die: int) -> int:
    """The action that moves a checker by `die` from the mover's `point`, where 25 is the bar.

    >>> bg.rl.action_of(8, 3)
    44
    """
    return _action(checked_count(point, "a point", BAR), checked_count(die, "a die", FACES))


def _action(point: int, die: int) -> int:
    return (point - 1) * FACES + die - 1


class StepwiseGame:
    """The game's state, and the part of the present turn that has been played."""

    def __init__(self, rules: str | Rules, inputs: str, render_mode: str | None) -> None:
        self._encoding = encoding_named(inputs)
        if not isinstance(render_mode, str | None) or render_mode not in (None, *RENDER_MODES):
            raise InputError(f"unknown render_mode {quoted(render_mode)}: choose ansi or human")

        self.rules = rules_named(rules)
        self.observation_size = self._encoding.size + FACES
        self._scales = self._encoding.scales
        self._render_mode = render_mode
        self._state: GameState | None = None
        self._next_turns: dict[int, Turn] = {}  # where each legal action leads

    @property
    def state(self) -> GameState:
        return self.check_started()

    def check_started(self) -> GameState:
        if self._state is None:
            raise GammonError("call reset() first")
        return self._state

    def reset(self, random: np.random.Generator, options: Mapping[str, Any] | None) -> None:
        """A new game. With a `position` or `dice` among the options, seat 0 is on roll."""
        position, dice = _set_up({} if options is None else options)
        if dice and position is None:
            position = Position.start()
        keys = game_keys(int(random.integers(2**63)), 0)
        self._begin(GameState.start(keys, self.rules, position=position), dice)

    def step(self, action: Any) -> None:
        """An action that is not in the mask raises IllegalPlayError and changes nothing."""
        state = self.state
        if state.is_over:
            raise GammonError("the game is over: call reset()")
        try:
            turn = self._next_turns[operator.index(action)]
        except (KeyError, TypeError):
            raise IllegalPlayError(self._refusal(action)) from None

        if next_turns := _steps(turn, self.rules):
            self._turn = turn
            self._next_turns = next_turns
        else:
            self._begin(GameState(state.batch.play(turned(turn.board[None]))))

    def let_play(self, player: Player) -> None:
        """Have a player from `load_player`, and so a refereed one, take this whole turn."""
        games = self.state.batch
        after = player.choose(Turns(games.boards, games.rolls, self.rules, games.player_keys))
        self._begin(GameState(games.play(after)))

    def position(self, seat: int) -> Position:
        """The checkers as they stand now, even in mid-turn, with `seat` as the side on roll."""
        return Position.from_board(self._board(seat))

    def dice_left(self, seat: int) -> tuple[int, ...]:
        return self._turn.dice_left if self._is_acting(seat) else ()

    def observation(self, seat: int) -> NDArray[np.float32]:
        """The network's inputs from this seat's side, then how many of each die it has to play."""
        inputs = self._encoding.counts(self._board(seat)[None])[0] * self._scales
        dice = self.dice_left(seat)
        counts = [dice.count(face) for face in range(1, FACES + 1)]
        return np.concatenate([inputs, counts], dtype=np.float32)

    def mask(self, seat: int) -> NDArray[np.int8]:
        mask = np.zeros(ACTIONS, np.int8)
        if self._is_acting(seat):
            mask[list(self._next_turns)] = 1
        return mask

    def reward(self, seat: int) -> float:
        """The points that the seat has won or lost: 0 until the game is over."""
        result = self.state.result
        if result is None:
            return 0.0
        return float(result.points if result.winner == seat else -result.points)

    def render(self) -> str | None:
        if self._render_mode is None:
            return None
        seat = self.state.seat
        text = diagram(self.position(seat), marks=(_MARKS[seat], _MARKS[1 - seat]))
        if dice := self.dice_left(seat):
            text += f"\n{_MARKS[seat]} to play {'-'.join(map(str, dice))}"
        if self._render_mode == "ansi":
            return text
        print(text)
        return None

    def _board(self, seat: int) -> Boards:
        return self._turn.board if seat == self.state.seat else turned(self._turn.board)

    def _is_acting(self, seat: int) -> bool:
        return seat == self.state.seat and bool(self._next_turns)

    def _begin(self, state: GameState, dice: Dice | None = None) -> None:
        board = state.batch.boards[0]
        dice = dice or state.dice
        self._state = state
        if dice is None:  # the game is over
            self._turn = Turn(board, (), (), frozenset())
            self._next_turns = {}
        else:
            self._turn = Turn.begin(board, dice, self.rules)
            self._next_turns = _steps(self._turn, self.rules) or {PASS: self._turn}

    def _refusal(self, action: Any) -> str:
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if number not in range(ACTIONS):
            return f"an action is a whole number from 0 to {PASS}, not {quoted(action)}"
        if number == PASS:
            return f"action {PASS} is a pass, and there is a legal move"

        source = number // FACES + 1
        die = number % FACES + 1
        reason = f"there is no {die} to play"
        if die in self._turn.dice_left:
            reason = self._turn.why_not(source, max(source - die, OFF))
        return f"action {number}, a {die} from {point_name(source)}, is illegal: {reason}"


def _steps(turn: Turn, rules: Rules) -> dict[int, Turn]:
    """The turn after each legal action."""
    # Only the first of two different dice can be played so as to strand the other.
    can_strand = rules.forced_dice and len(set(turn.dice_left)) == 2
    turns = turn.legal_steps() if can_strand else turn.any_steps()
    return {_action(after.steps[-1].source, after.steps[-1].die): after for after in turns}


def _set_up(options: Mapping[str, Any]) -> tuple[Position | None, Dice | None]:
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, not {quoted(options)}")
    position = options.get("position")
    dice = None
    if isinstance(position, str):
        position, dice = read_position(position)
    if position is not None and not isinstance(position, Position):
        raise InputError(f"the option position is a Position or an ID, not {quoted(position)}")
    if position is not None and position.is_over:
        raise InputError(f"the game is over in position {position.id}")

    if options.get("dice") is not None:
        dice = checked_dice(options["dice"])
    return position, dice
