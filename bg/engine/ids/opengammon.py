"""OpenGammon's position ID, which gvformat reads."""

import re
from typing import Any

from bg.engine.board import BAR, CHECKERS, Board, make_board
from bg.engine.dice import Dice
from bg.engine.stake import CENTRE
from bg.errors import PositionError, needs_extra, quoted

_SHAPE = re.compile(r"(?i:ogid[=:])|[0-9a-p]*:[0-9a-p]*:[BWND?]\d+[OTPN]:")


def is_ogid(text: str) -> bool:
    """Whether the text is meant as an OpenGammon ID, well formed or not."""
    return bool(_SHAPE.match(text))


def read_ogid(text: str) -> tuple[Board, Dice | None, dict[str, Any]]:
    """The board, the dice, and the fields of a Stake."""
    with needs_extra("formats", "an OpenGammon ID"):
        from gvformat.ogid import parse_ogid

    try:
        state = parse_ogid(text)
    except ValueError:
        raise PositionError(f"{quoted(text)} is not an OpenGammon ID") from None
    if state.nrof_checkers != CHECKERS:
        raise PositionError(f"the ID is of a variant with {state.nrof_checkers} checkers a side")
    if state.cube_action == "O":  # it is seen by the side that must answer the double
        state = state.flipped()
    points = state.board[1:BAR]
    mine = [*(max(count, 0) for count in points), state.board[BAR]]
    theirs = [*(max(-count, 0) for count in reversed(points)), state.board[0]]
    written = re.sub(r"(?i)^ogid[=:]\s*", "", text).split(":")[:2]
    if sum(mine) + sum(theirs) != sum(map(len, written)):  # gvformat nets them off
        raise PositionError("the ID has checkers of both sides on one point")
    score = state.score_white, state.score_black
    dead_owner = CENTRE if state.cube_value == 1 else 1
    owners = {"centered": CENTRE, "player": 0, "opponent": 1, "dead": dead_owner}
    stake = {
        "cube": state.cube_value,
        "owner": owners[state.cube_owner],
        "length": state.match_length,
        "score": score if state.mover_is_white else score[::-1],
        "crawford": state.crawford,
    }
    if state.cube_owner == "dead" and not state.crawford:
        stake["limit"] = state.cube_value
    return make_board(mine, theirs), (state.die1, state.die2) if state.die1 else None, stake
