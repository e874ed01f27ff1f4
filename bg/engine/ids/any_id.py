"""Reading an ID of any kind, and writing the kind that can hold a stake."""

from bg.engine.board import Board
from bg.engine.dice import Dice
from bg.engine.ids.fields import possible_stake, trimmed
from bg.engine.ids.gnubg import (
    fits_match_id,
    match_id,
    position_id,
    read_match_stake,
    read_position_id,
)
from bg.engine.ids.opengammon import is_ogid, read_ogid
from bg.engine.ids.xgid import is_xgid, read_xgid, read_xgid_stake, xgid
from bg.engine.stake import Stake

_SHORTEST_ID = 12  # a Match ID


def whole_id(board: Board, dice: Dice | None, stake: Stake | None) -> str:
    """An ID that states all that a verdict rests on. With no stake it is a bare Position ID."""
    if stake is None:
        return position_id(board)
    if fits_match_id(stake):
        return f"{position_id(board)}:{match_id(dice, stake)}"
    return xgid(board, dice, stake)


def split_dice(words: list[str]) -> tuple[str, str]:
    """An ID, which may be several words as in `Position ID: ...`, and the dice typed after it."""
    end = max((at for at, word in enumerate(words, 1) if len(word) >= _SHORTEST_ID), default=1)
    return " ".join(words[:end]), " ".join(words[end:])


def read_any_id(text: str) -> tuple[Board, Dice | None]:
    """The board in any kind of ID, and the dice if it has them."""
    if is_ogid(trimmed(text)):
        return read_ogid(trimmed(text))[:2]
    return read_xgid(text) if is_xgid(text) else read_position_id(text)


def read_any_stake(text: str) -> Stake | None:
    """The cube and score in any kind of ID, with the side on roll as side 0.

    A Position ID alone has none. While a double is on offer, the cube is as it was before it.
    """
    if is_ogid(trimmed(text)):
        return possible_stake(**read_ogid(trimmed(text))[2])
    if is_xgid(text):
        return read_xgid_stake(text)
    return read_match_stake(text)
