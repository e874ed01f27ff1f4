"""The one step of a game: who acts next, what the cube does, and how the game ends."""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bg.compiled.jit import brief_kernel, inline
from bg.engine.board import Boards
from bg.engine.dice import Keys, Rolls, dice_of, draw
from bg.engine.rules import SINGLE, UNFINISHED, margin_of
from bg.engine.stake import CENTRE, NO_CUBE, STAKE, has_cube, has_live_cube


class Phase(IntEnum):
    """What a game is waiting for."""

    ROLL = 0  # the side on roll, to roll or double
    PLAY = 1  # that side, to play its dice
    DOUBLED = 2  # the other side, to take or pass
    RESIGNED = 3  # the answer to a resignation
    OVER = 4


class Action(IntEnum):
    """All that a side can do. It is also how records and analysis name a cube action."""

    WAIT = 0  # leaves a game as it is, in any phase
    RESIGN_SINGLE = 1  # a resignation's number is its margin
    RESIGN_GAMMON = 2
    RESIGN_BACKGAMMON = 3
    ACCEPT = 4
    REJECT = 5
    ROLL = 6
    PLAY = 7
    DOUBLE = 8
    TAKE = 9
    PASS = 10
    BEAVER = 11
    RACCOON = 12  # by the doubler, before its roll
    NO_RACCOON = 13  # the doubler lets a beaver stand
    NO_DOUBLE = ROLL  # by a side that could have doubled

    @property
    def word(self) -> str:
        """A cube action as people, JSON and saved games spell it, such as `no double`."""
        name = "NO_DOUBLE" if self is Action.NO_DOUBLE else self.name
        return name.lower().replace("_", " ")


class Ending(IntEnum):
    NONE = 0
    BORNE_OFF = 1
    PASSED = 2
    RESIGNED = 3


NOBODY = -1

# One record a game. Its stake is by seats.
STATUS = np.dtype(
    [
        ("cubeful", np.bool_),  # first, since numba warns of a record that begins as another does
        *((name, STAKE[name]) for name in STAKE.names or ()),
        ("opening", np.bool_),  # this is the first turn from the starting position
        ("beavered", np.bool_),  # this turn's double was, and no raccoon has followed
        ("phase", np.int8),
        ("seat", np.int8),  # on roll
        ("actor", np.int8),  # the seat that acts next
        ("turn", np.int32),  # the plays made so far
        ("offer", np.int8),  # the margin of a resignation that awaits its answer
        ("interrupted", np.int8),  # the phase that a refused resignation goes back to
        ("ending", np.int8),
        ("winner", np.int8),
        ("margin", np.int8),
        ("points", np.int16),
        ("first_dice", np.int8),  # such as 31, if the first turn's dice do not come from the stream
    ]
)
Statuses: TypeAlias = NDArray[Any]
Status: TypeAlias = Any
Actions: TypeAlias = NDArray[np.int8]


@inline
def _may_double(game: Status) -> bool:
    """For the side on roll. Nobody doubles before the opening roll."""
    return bool(game.cubeful and not game.opening and has_cube(game, game.seat))


@inline
def _may_beaver(game: Status) -> bool:
    return bool(game.beavers and 4 * game.cube <= game.limit)


@inline
def _may_raccoon(game: Status) -> bool:
    return bool(game.raccoons and game.beavered and 2 * game.cube <= game.limit)


@inline
def _finish(game: Status, ending: int, winner: int, margin: int, points: tuple[int, ...]) -> None:
    counted = SINGLE if game.jacoby and game.owner == CENTRE else margin
    game.phase = Phase.OVER
    game.actor = NOBODY
    game.ending = ending
    game.winner = winner
    game.margin = margin
    game.points = game.cube * points[counted - 1]


@inline
def _act(game: Status, action: int, margin: int, points: tuple[int, ...]) -> bool:
    """Make an action, and say whether it was legal. `margin` is what a play would win by."""
    phase = game.phase
    actor = game.actor
    if action == Action.PLAY and phase == Phase.PLAY:
        game.turn += 1
        game.opening = False
        game.phase = Phase.ROLL
        game.seat = game.actor = 1 - actor
        game.beavered = False
        if margin != UNFINISHED:
            _finish(game, Ending.BORNE_OFF, actor, margin, points)
    elif action == Action.ROLL and phase == Phase.ROLL:
        game.phase = Phase.PLAY
    elif action == Action.DOUBLE and phase == Phase.ROLL and _may_double(game):
        game.phase = Phase.DOUBLED
        game.actor = 1 - actor
    elif action == Action.TAKE and phase == Phase.DOUBLED:
        game.cube *= 2
        game.owner = actor
        game.phase = Phase.ROLL
        game.actor = game.seat
    elif action == Action.BEAVER and phase == Phase.DOUBLED and _may_beaver(game):
        game.cube *= 4
        game.owner = actor
        game.phase = Phase.ROLL
        game.actor = game.seat
        game.beavered = True
    elif action == Action.RACCOON and phase == Phase.ROLL and _may_raccoon(game):
        game.cube *= 2  # the side that beavered keeps it
        game.beavered = False
    elif action == Action.NO_RACCOON and phase == Phase.ROLL and game.beavered:
        game.beavered = False
    elif action == Action.PASS and phase == Phase.DOUBLED:
        _finish(game, Ending.PASSED, game.seat, SINGLE, points)
    elif Action.WAIT < action <= Action.RESIGN_BACKGAMMON and phase <= Phase.PLAY:
        game.offer = action
        game.interrupted = phase
        game.phase = Phase.RESIGNED
        game.actor = 1 - actor
    elif action == Action.ACCEPT and phase == Phase.RESIGNED:
        _finish(game, Ending.RESIGNED, actor, game.offer, points)
    elif action == Action.REJECT and phase == Phase.RESIGNED:
        game.offer = 0
        game.phase = game.interrupted
        game.actor = game.seat
    else:
        return bool(action == Action.WAIT)
    return True


@inline
def _roll_from_streams(
    games: Statuses, keys: Keys, opening_roll: bool, rolls: Rolls, player_keys: Keys
) -> None:
    turn = games[0].turn
    in_step = True
    for row in range(len(games)):
        in_step &= games[row].turn == turn
    if in_step:  # as nearly always, and then the loop is vectorised
        for row in range(len(keys)):
            player_keys[row] = draw(keys[row], 2 * turn + 1)
        for row in range(len(keys)):
            rolls[row, 0], rolls[row, 1] = dice_of(keys[row], turn, True)
    for row in range(len(games)):
        game = games[row]
        if game.phase == Phase.ROLL and not (_may_double(game) and has_live_cube(game, game.seat)):
            game.phase = Phase.PLAY
        if not in_step or game.opening:
            player_keys[row] = draw(keys[row], 2 * game.turn + 1)
            doubles = not (game.opening and opening_roll)
            rolls[row, 0], rolls[row, 1] = dice_of(keys[row], game.turn, doubles)
        phase = game.interrupted if game.phase == Phase.RESIGNED else game.phase
        if phase != Phase.PLAY:
            rolls[row, 0] = rolls[row, 1] = 0
        elif game.first_dice and game.turn == 0:
            rolls[row, 0], rolls[row, 1] = divmod(game.first_dice, 10)


@brief_kernel
def step_games(
    before: Statuses,
    actions: Actions,
    after: Boards,
    keys: Keys,
    opening_roll: bool,
    points: tuple[int, int, int],
    games: Statuses,
    rolls: Rolls,
    player_keys: Keys,
) -> int:
    """Fill the last three arrays. Returns the first row whose action is illegal, or NOBODY.

    One action may stand for all rows. With no `keys`, the caller gives the dice.
    """
    for row in range(len(games)):
        games[row] = before[row]
    for row in range(len(games)):
        game = games[row]
        action = actions[row if len(actions) > 1 else 0]
        if not _act(game, action, margin_of(after, row), points):
            return row
    if len(keys):
        _roll_from_streams(games, keys, opening_roll, rolls, player_keys)
    return NOBODY


def refusal(game: Status, action: int) -> str:
    """The rule that an illegal action breaks."""
    if game["phase"] == Phase.OVER:
        return "the game is over"
    if game["phase"] == Phase.RESIGNED:
        return "the resignation must be accepted or rejected first"
    past_limit = f"the cube would pass its limit of {game['limit']}"
    if game["phase"] == Phase.DOUBLED and action == Action.BEAVER:
        return past_limit if game["beavers"] else "this game has no beavers"
    if game["phase"] == Phase.DOUBLED:
        return "the double must be taken or passed first"
    if action == Action.RACCOON and game["beavered"] and game["phase"] == Phase.ROLL:
        return past_limit if game["raccoons"] else "this game has no raccoons"
    if action in (Action.RACCOON, Action.NO_RACCOON):
        return "there is no beaver to answer"
    if action == Action.DOUBLE:
        return _why_no_double(game)
    if action in (Action.TAKE, Action.PASS, Action.BEAVER):
        return "there is no double to answer"
    if action in (Action.ACCEPT, Action.REJECT):
        return "there is no resignation to answer"
    if action in (Action.ROLL, Action.PLAY):
        return "the dice are already rolled" if action == Action.ROLL else "roll the dice first"
    return f"{action} is no action"


def _why_no_double(game: Status) -> str:
    if not game["cubeful"] or game["limit"] == NO_CUBE:
        return "this game has no cube"
    if game["crawford"]:
        return "the Crawford game has no cube"
    if game["opening"]:
        return "nobody may double before the opening roll"
    if game["owner"] == 1 - game["seat"]:
        return "the other side owns the cube"
    if game["cube"] == game["limit"]:
        return f"the cube is at its limit of {game['limit']}"
    return "a double comes before the roll, and the dice are rolled"
