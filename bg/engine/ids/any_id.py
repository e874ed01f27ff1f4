"""Reading an ID of any kind or a typed position, and writing the ID that can hold a stake."""

import re

from bg.engine.board import START, Board
from bg.engine.dice import Dice, parse_dice
from bg.engine.ids.fields import as_ascii, possible_stake, trimmed
from bg.engine.ids.gnubg import (
    fits_match_id,
    match_id,
    position_id,
    read_match_stake,
    read_position_id,
)
from bg.engine.ids.opengammon import is_ogid, read_ogid
from bg.engine.ids.typed import is_typed, read_typed, split_typed_dice
from bg.engine.ids.xgid import is_xgid, read_xgid, read_xgid_stake, xgid
from bg.engine.stake import Stake
from bg.errors import InputError, PositionError

_SHORTEST_ID = 12  # a Match ID
_DICE_WORD = re.compile(r"(?i)dice\b|[-(,]|\d")  # how one begins


def whole_id(board: Board, dice: Dice | None, stake: Stake | None) -> str:
    """An ID that states all that a verdict rests on. With no stake it is a bare Position ID."""
    if stake is None:
        return position_id(board)
    if fits_match_id(stake):
        return f"{position_id(board)}:{match_id(dice, stake)}"
    return xgid(board, dice, stake)


def split_dice(words: list[str]) -> tuple[str, str]:
    """A position, which may be several words as in `Position ID: ...`, and the dice after it."""
    if is_typed(" ".join(words)):
        return split_typed_dice(" ".join(words), dice_expected=True)

    numbered = list(enumerate(words, 1))
    ids = [at for at, word in numbered if len(word) >= _SHORTEST_ID or _is_start(word)]
    others = [at for at, word in numbered if not _DICE_WORD.match(word)]
    end = max(ids or others, default=1)
    return " ".join(words[:end]), dice_text(words[end:])


def dice_text(words: list[str]) -> str:
    """The words after a position, for `parse_dice`."""
    return re.sub(r"(?i)^dice:? *", "", " ".join(as_ascii(" ".join(words)).split()))


def read_any_id(text: str) -> tuple[Board, Dice | None]:
    """The board in `start`, any kind of ID or a typed position, and any dice in it or after it."""
    named, roll = _without_dice(text)
    board, dice = _read_board(named)
    try:
        return board, parse_dice(roll) if roll else dice
    except InputError as error:
        raise PositionError(f"after the position, {error}") from None


def read_stake(text: str) -> Stake | None:
    """The cube and score in the same texts, with the side on roll as side 0.

    A Position ID alone has none. While a double is on offer, the cube is as it was before it.
    """
    named, _ = _without_dice(text)
    if _is_start(named) or is_typed(named):
        return None
    if is_ogid(trimmed(named)):
        return possible_stake(**read_ogid(trimmed(named))[2])
    if is_xgid(named):
        return read_xgid_stake(named)
    return read_match_stake(named)


def _without_dice(text: str) -> tuple[str, str]:
    if is_typed(text):
        return split_typed_dice(text, dice_expected=False)
    if len(trimmed(text).splitlines()) > 1:
        return text, ""
    return split_dice(trimmed(text).split())


def _read_board(text: str) -> tuple[Board, Dice | None]:
    if _is_start(text):
        return START, None
    if is_typed(text):
        return read_typed(text), None
    if is_ogid(trimmed(text)):
        return read_ogid(trimmed(text))[:2]
    return read_xgid(text) if is_xgid(text) else read_position_id(text)


def _is_start(text: str) -> bool:
    return text.strip().lower() == "start"
