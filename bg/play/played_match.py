"""A person's match, or single game: the engine's state, and the record that leads to it.

The engine decides whose turn it is, the dice, the cube and the result. This adds what only a person
needs: a turn made a checker at a time, and dice that stay hidden until they are rolled. Points are
numbered from the side of the seat on roll. Nothing here touches the disk.
"""

from bg.engine.board import turned
from bg.engine.dice import Dice, game_keys
from bg.engine.game import CubeMove, Game, Move
from bg.engine.position import Play, Position
from bg.engine.rules import rules_named
from bg.engine.stake import Stake
from bg.engine.state import GameState
from bg.engine.step import Action, Phase
from bg.engine.turn import Step, Turn
from bg.errors import IllegalPlayError
from bg.play import steps
from bg.play.board_state import BoardState
from bg.play.saves import COLOURS, CUBE_ACTIONS, SavedGame, SavedTurn

YOU = 0  # seats
OPPONENT = 1
_NOT_NOW = {
    Phase.ROLL: "roll the dice first",
    Phase.DOUBLED: "the double must be taken or passed first",
    Phase.RESIGNED: "the resignation must be accepted or rejected first",
    Phase.OVER: "the game is over",
}


class PlayedMatch:
    state: GameState
    games: list[Game]  # of the match so far, the present one last
    seat: int  # on roll, or on roll when the game ended
    position: Position  # at the start of that seat's turn
    last_steps: tuple[Step, ...]  # of the turn before, as its player numbers them
    _history: list[Turn]  # the turn at its start, and after each move

    def __init__(self, saved: SavedGame) -> None:
        """Play through what is saved. Raises ValueError if that is no legal game."""
        self.saved = saved
        self.setup = saved.setup
        self.rules = rules_named(self.setup.rules)
        self.names = self.setup.names
        self.colours = COLOURS if self.setup.colour == COLOURS[YOU] else COLOURS[::-1]
        self._replay()

    # Where the game stands

    @property
    def game(self) -> Game:
        return self.games[-1]

    @property
    def dice(self) -> Dice | None:
        """None until they are rolled."""
        return self.saved.turns[-1].dice

    @property
    def turn(self) -> Turn:
        return self._history[-1]

    @property
    def phase(self) -> Phase:
        hidden = self.state.phase == Phase.PLAY and self.dice is None
        return Phase.ROLL if hidden else self.state.phase

    @property
    def stake(self) -> Stake | None:
        """The cube and score as the seat on roll sees them, or None in a plain game."""
        stake = self.state.seat_stake
        return stake and stake.seen_by(self.seat)

    @property
    def may_double(self) -> bool:
        """Whether the seat on roll has a cube to think about now."""
        return self.state.may_double

    @property
    def is_over(self) -> bool:
        """Whether the present game is."""
        return self.state.is_over

    @property
    def is_finished(self) -> bool:
        """Whether the game is over, and no other follows it."""
        return self.state.match_over if self.setup.to else self.is_over

    @property
    def is_opening(self) -> bool:
        """Whether this is the first turn from the starting position."""
        return not self.game.moves and self.game.start is None

    def board_state(self, turn: Turn | None = None) -> BoardState:
        """What to draw. `turn` is a stage of a play that is about to be made."""
        return BoardState(
            seat=self.seat,
            turn=turn or self.turn,
            dice=self.dice,
            stake=self.state.seat_stake,
            offered=self.saved.turns[-1].cube in (Action.DOUBLE, Action.PASS),
            opening=self.is_opening and self.rules.opening_roll,
            last_steps=self.last_steps,
        )

    def in_play(self) -> Turn:
        """The open turn. Raises IllegalPlayError unless checkers can be moved."""
        if self.phase != Phase.PLAY:
            raise IllegalPlayError(_NOT_NOW[self.phase])
        return self.turn

    # Changing it. Whatever is refused raises IllegalPlayError, and changes nothing.

    def _act(self, action: Action) -> None:
        """Any action but a play."""
        if action == Action.ROLL and self.phase == Phase.ROLL:
            self._roll()
            return
        if action == Action.DOUBLE and self.phase == Phase.ROLL and not self.may_double:
            raise IllegalPlayError(self._why_no_double())

        before = self.state
        self.state = before.step(action)
        if action in CUBE_ACTIONS:
            assert before.actor is not None and before.stake is not None
            made = CubeMove(before.actor, action, before.turn, self.position, before.stake)
            self.game.cube_actions.append(made)
            self.saved.turns[-1].cube = action
        elif action == Action.ACCEPT:
            self.saved.turns[-1].resigned = before.offer
        self.game.result = self.state.result

    def _roll(self) -> None:
        """With no cube to think about, the engine has rolled already, and this shows the dice."""
        if self.state.phase == Phase.ROLL:
            self.state = self.state.roll()
        dice = self.state.dice
        assert dice is not None
        self.saved.turns[-1].dice = dice
        self._history = [Turn.begin(self.position.board, dice, self.rules)]

    def _why_no_double(self) -> str:
        stake = self.stake
        if stake is None:
            return "this game has no cube"
        if stake.crawford:
            return "the Crawford game has no cube"
        if stake.owner == 1:
            return f"{self.names[1 - self.seat]} owns the cube"
        return f"a cube above {stake.cube} would gain you nothing"

    def _move(self, turn: Turn) -> None:
        made = turn.steps[len(self.turn.steps) :]
        if made:
            self.saved.turns[-1].moves.append(steps.pairs(made))
            self._history.append(turn)

    def _take_back(self, moves: int) -> None:
        for _ in range(moves):
            self._history.pop()
            self.saved.turns[-1].moves.pop()

    def _end_turn(self) -> None:
        if not self.in_play().is_complete:
            raise IllegalPlayError(self.turn.why_incomplete())
        assert self.dice is not None
        after = Position.from_board(turned(self.turn.board))
        self.game.moves.append(Move(self.seat, Play(self.position, self.dice, after, self.rules)))
        self.state = self.state.play(after)
        self.last_steps = self.turn.steps
        self.game.result = self.state.result
        if not self.is_over:
            self._open_turn()

    def _next_game(self) -> None:
        if not self.setup.to:
            raise IllegalPlayError("this is a single game, and no match")
        state = self.state.next_game()
        self.saved.earlier.append(self.saved.turns)
        self._open_game(state)

    def _open_first_game(self) -> None:
        start = None
        dice = None
        if self.setup.start:
            start = Position.from_id(self.setup.start.position)
            dice = self.setup.start.dice
            if start.is_over:
                raise IllegalPlayError(f"the game is over in position {start.id}")
        keys = game_keys(*self.saved.stream)
        state = GameState.start(keys, self.rules, self.setup.stake, position=start, dice=dice)
        self._open_game(state, start)

    def _open_game(self, state: GameState, start: Position | None = None) -> None:
        self.state = state
        self.last_steps = ()
        self.saved.turns = []
        self.games.append(Game(self.names, self.rules, stake=state.seat_stake, start=start))
        self._open_turn()
        if start is None or (self.setup.start and self.setup.start.dice):
            self._act(Action.ROLL)

    def _open_turn(self) -> None:
        self.saved.turns.append(SavedTurn())
        self.seat = self.state.seat
        self.position = self.state.position
        self._history = [steps.unrolled(self.position)]

    def _replay(self) -> None:
        """Make every saved action again, so that a saved game obeys the rules like any other."""
        stored = [*self.saved.earlier, self.saved.turns]
        self.saved.earlier = []
        self.games = []
        self._open_first_game()
        for number, turns in enumerate(stored):
            if number:
                self._next_game()
            for turn in turns:
                self._follow(turn, last=turn is turns[-1])

    def _follow(self, stored: SavedTurn, last: bool) -> None:
        if self.is_over:
            raise IllegalPlayError(_NOT_NOW[Phase.OVER])
        self.saved.turns[-1].aided = stored.aided

        if stored.cube:
            self._act(Action.DOUBLE)
            if stored.cube != Action.DOUBLE:
                self._act(stored.cube)

        if stored.dice and not self.dice:
            self._act(Action.ROLL)
        if stored.dice != self.dice:
            raise IllegalPlayError("a turn's dice do not follow from the seed")
        for move in stored.moves:
            self._move(steps.after(self.in_play(), move))
        if self.dice and not self.turn.can_complete():
            raise IllegalPlayError(self.turn.why_incomplete())

        if stored.resigned:
            self._act(Action(stored.resigned))
            self._act(Action.ACCEPT)
        elif not last or steps.has_won(self.turn):
            self._end_turn()
