"""The one game loop. Self-play, matches and rollouts all run on it."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bg.engine.batch import GameBatch
from bg.engine.board import Boards, Indices
from bg.engine.dice import Keys, Rolls
from bg.engine.rules import Rules
from bg.engine.stake import Stake, Stakes
from bg.engine.step import Action, Phase
from bg.parallel.stopping import check_stop
from bg.players.base import Player
from bg.players.turns import Offers, Turns


class Doubles(NamedTuple):
    """The doubles before one turn's roll, as the doubler saw them."""

    games: Indices
    boards: Boards
    stakes: Stakes  # before the double
    taken: NDArray[np.bool_]
    state: GameBatch  # after the answers


class Ply(NamedTuple):
    """One turn in every game that is still going. A game that was passed is only in `doubles`."""

    turn: int  # players[turn % 2] moved
    games: Indices  # which games these rows are, as indices into those that the loop began with
    boards: Boards
    rolls: Rolls
    after: Boards
    margins: NDArray[np.int8]  # by how much the play won the game, or 0
    stakes: Stakes | None  # as the mover saw them when it played
    doubles: Doubles | None
    state: GameBatch  # after the play


def play_games(
    players: tuple[Player, Player],
    keys: Keys,
    rules: Rules,
    starts: Boards | None = None,
    stakes: Stake | Stakes | None = None,
) -> Iterator[Ply]:
    """Play one game for each dice stream, in lock step, with `players[0]` moving first.

    Games begin with the opening roll, or from `starts` with an ordinary one. `stakes` is the cube
    and score as `players[0]` sees them, or None for plain games.
    """
    return play_out(players, GameBatch.start(keys, rules, stakes, 0, starts))


def play_out(players: tuple[Player, Player], state: GameBatch) -> Iterator[Ply]:
    """Like `play_games`, from a state. `players[0]` must be the one on roll in every game."""
    games = np.arange(state.size)
    cubeful = state.stakes is not None
    for turn in itertools.count():
        if not len(games):
            return
        check_stop()
        mover = players[turn % 2]
        other = players[1 - turn % 2]

        doubles = None
        stakes = None
        if cubeful:
            state, doubles = _cube_actions(mover, other, state, games)
            games = games[~state.over]
            state = state.unfinished()
            stakes = state.stakes

        turns = Turns(state.boards, state.rolls, state.rules, state.player_keys, stakes)
        state = state.play(mover.choose(turns) if len(games) else state.boards)
        ply = Ply(
            turn=turn,
            games=games,
            boards=turns.boards,
            rolls=turns.rolls,
            after=state.boards,
            margins=state.margin,
            stakes=stakes,
            doubles=doubles,
            state=state,
        )
        yield ply

        going = (ply.margins == 0).nonzero()[0]
        if len(going) < len(games):
            games = games[going]
            state = state.select(going)


def _cube_actions(
    mover: Player, other: Player, state: GameBatch, games: Indices
) -> tuple[GameBatch, Doubles | None]:
    """Bring each game to its play or its end. Only those with a live cube have yet to roll."""
    rows = np.flatnonzero(state.phase == Phase.ROLL)
    stakes = state.stakes
    if stakes is None or not len(rows):
        return state, None

    def offers(rows: Indices) -> Offers:
        return Offers(state.boards[rows], stakes[rows], state.player_keys[rows])

    actions = np.full(state.size, Action.WAIT, np.int8)
    doubling = mover.choose_doubles(offers(rows))
    actions[rows] = np.where(doubling, Action.DOUBLE, Action.ROLL)
    asked = state.step(actions)
    rows = rows[doubling]
    if not len(rows):
        return asked, None

    taken = other.choose_takes(offers(rows))
    actions[:] = Action.WAIT
    actions[rows] = np.where(taken, Action.TAKE, Action.PASS)
    answered = asked.step(actions)
    doubles = Doubles(games[rows], state.boards[rows], stakes[rows], taken, answered.select(rows))
    return answered, doubles
