"""The checkers, dice and cube that either view draws: in play, in a replay or in the quiz."""

from typing import NamedTuple

from bg.engine.dice import Dice
from bg.engine.game import CubeMove, Game, Move
from bg.engine.position import Play, Position
from bg.engine.stake import CENTRE, Stake
from bg.engine.turn import Step, Turn
from bg.play import steps


class BoardState(NamedTuple):
    seat: int  # on roll
    turn: Turn  # as far as it has been played
    dice: Dice | None = None
    stake: Stake | None = None  # by seats
    offered: bool = False  # the seat on roll has doubled, and the cube is not turned yet
    opening: bool = False  # each seat threw one of the dice
    last_steps: tuple[Step, ...] = ()  # of the turn before, as its player numbers them

    @classmethod
    def before_roll(cls, seat: int, position: Position, stake: Stake | None) -> "BoardState":
        """`stake` is as the seat on roll sees it."""
        return cls(seat, steps.unrolled(position), None, stake and stake.seen_by(seat))

    @classmethod
    def of_play(cls, seat: int, play: Play, stake: Stake | None, made: bool = True) -> "BoardState":
        """The board after a play, or else before it with the dice rolled."""
        turn = Turn.begin(play.before.board, play.dice, play.rules)
        if made:
            turn = steps.after(turn, steps.pairs(play.steps))
        return cls(seat, turn, play.dice, stake and stake.seen_by(seat))

    @property
    def cube(self) -> int:
        """Its value, or 0 in a game that has none."""
        return self.stake.cube if self.stake and not self.stake.crawford else 0

    @property
    def owner(self) -> int | None:
        """The seat that owns the cube."""
        if self.stake is None or self.stake.owner == CENTRE:
            return None
        return self.stake.owner

    def position_for(self, seat: int) -> Position:
        """The checkers as a seat sees them."""
        position = Position.from_board(self.turn.board)
        return position if seat == self.seat else position.turned()


def events(game: Game) -> list[tuple[int, Move | CubeMove]]:
    """The plays and cube actions in order, each with the number of plays that came before it."""
    actions = [(action.moves, action) for action in game.cube_actions]
    return sorted([*actions, *enumerate(game.moves)], key=lambda event: event[0])
