"""What every kind of ID needs: finding it in pasted text, and its cube and score."""

import re
from typing import Any

from bg.engine.stake import Stake
from bg.errors import InputError, PositionError

_MAX_LENGTH = 200
MAX_PASTE = 20_000
# The IDs among the lines that a program copies with them, such as a diagram and an analysis.
_PASTED_XGID = re.compile(r"(?im)^\W{0,9}(xgid ?[=:] ?\S+)")
_PASTED_GNUBG = re.compile(r"(?im)\b(?:position|match)[ -]id[ :]+([A-Za-z0-9+/]{12,})")
# What keyboards and word processors put for ASCII. NFKC would also make 6\u2075 into 65.
_LOOKALIKES: dict[int, str | int] = {
    **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},  # the full-width forms
    **str.maketrans("\u2044\u2215\u3001\u2013\u2014\u2212", "//,---"),
    **str.maketrans("\u2018\u2019\u201c\u201d", "''''"),
    **dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"), ""),
}


def as_ascii(text: str) -> str:
    """With full-width characters, typographic marks and invisible ones as they were meant."""
    return text.translate(_LOOKALIKES)


def trimmed(text: str) -> str:
    """The ID alone, without the quotes or the pasted lines around it."""
    if isinstance(text, str) and len(text) <= MAX_PASTE and len(text.strip().splitlines()) > 1:
        xgids = _PASTED_XGID.findall(text)
        gnubg_ids = _PASTED_GNUBG.findall(text)
        if len(xgids) > 1 or len(gnubg_ids) > 2:
            raise PositionError("the text has the IDs of several positions: give one")
        if xgids or len(gnubg_ids) == 2 or (gnubg_ids and len(text) > _MAX_LENGTH):
            text = ":".join(xgids or gnubg_ids)
    if not isinstance(text, str) or len(text) > _MAX_LENGTH:
        raise PositionError(f"an ID is text of at most {_MAX_LENGTH} characters")
    return text.strip().strip("\"'`\ufeff\u200b").strip()


def possible_stake(**fields: Any) -> Stake:
    try:
        return Stake(**fields)
    except InputError as error:
        raise PositionError(f"the ID's cube and score cannot be used: {error}") from None


def doublings(cube: int) -> int:
    return cube.bit_length() - 1
