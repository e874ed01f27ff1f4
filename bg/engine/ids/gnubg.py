"""GNU Backgammon's Position ID and Match ID."""

import base64
import re

from bg.engine.board import BAR, Board, make_board
from bg.engine.dice import Dice
from bg.engine.ids.fields import doublings, possible_stake, trimmed
from bg.engine.stake import CENTRE, MONEY, Stake
from bg.errors import PositionError, quoted

_POSITION_ID = re.compile(r"[A-Za-z0-9+/]{14}")
_MATCH_ID = re.compile(r"[A-Za-z0-9+/]{12}")
_LABEL = re.compile(
    r"(?:gnubg|gnu\s?backgammon)(?:\s?id\b|\s)|(?:position|match)[\s-]?id\b", re.IGNORECASE
)
# The fields of a Match ID and their widths in bits, from the lowest bit up.
_MATCH_FIELDS = {
    "doublings": 4,
    "owner": 2,
    "on_roll": 1,
    "crawford": 1,
    "state": 3,
    "to_act": 1,
    "offers": 3,
    "first_die": 3,
    "second_die": 3,
    "length": 15,
    "score_0": 15,
    "score_1": 15,
    "no_jacoby": 1,
}
_MATCH_CENTRE = 3
_PLAYING = 1


def position_id(board: Board) -> str:
    # A 1 for each checker and a 0 to end each point, lowest bit first, the waiting side first.
    counts = board[::-1, 1 : BAR + 1].ravel().tolist()
    digits = "0".join("1" * count for count in counts)
    return base64.b64encode(int(digits[::-1], 2).to_bytes(10, "little")).decode()[:14]


def read_position_id(text: str) -> tuple[Board, Dice | None]:
    """Read a Position ID, alone or on either side of a Match ID, which may give the dice."""
    parts = _gnubg_parts(text)
    digits = f"{_number(parts[0] + '=='):080b}"[::-1]
    counts = [len(run) for run in digits.split("0")]
    if len(counts) <= 2 * BAR or any(counts[2 * BAR :]):
        raise PositionError(f"{parts[0]} is not a Position ID: it has too many checkers")
    board = make_board(counts[BAR : 2 * BAR], counts[:BAR])
    return board, _match_dice(parts[1]) if len(parts) == 2 else None


def match_id(dice: Dice | None = None, stake: Stake | None = None) -> str:
    """The Match ID that goes with a Position ID. The side on roll is GNU Backgammon's player 1."""
    stake = stake or Stake()
    first, second = sorted(dice or (0, 0), reverse=True)
    fields = {
        "doublings": doublings(stake.cube),
        "owner": _MATCH_CENTRE if stake.owner == CENTRE else 1 - stake.owner,
        "on_roll": 1,
        "to_act": 1,
        "state": _PLAYING,
        "first_die": first,
        "second_die": second,
        "length": stake.length,
        "score_0": stake.score[1],
        "score_1": stake.score[0],
        "crawford": stake.crawford,
        "no_jacoby": not stake.jacoby,
    }
    number = 0
    for name, width in reversed(_MATCH_FIELDS.items()):
        number = number << width | min(int(fields.get(name, 0)), (1 << width) - 1)
    return base64.b64encode(number.to_bytes(9, "little")).decode()


def fits_match_id(stake: Stake) -> bool:
    """A Match ID has no place for beavers or for a limit on the cube."""
    return not stake.beavers and not stake.is_limited


def read_match_stake(text: str) -> Stake | None:
    """The cube and score, if there is a Match ID beside the Position ID."""
    parts = _gnubg_parts(text)
    return _match_stake(parts[1]) if len(parts) == 2 else None


def _gnubg_parts(text: str) -> list[str]:
    """The Position ID, then the Match ID if there is one."""
    parts = re.findall(r"[^\s:=]+", _LABEL.sub(" ", trimmed(text)))
    parts.sort(key=len, reverse=True)
    patterns = (_POSITION_ID, _MATCH_ID)
    if len(parts) not in (1, 2) or not all(map(re.fullmatch, patterns, parts)):
        raise PositionError(
            f"{quoted(text)} is not a Position ID, which has 14 characters, like 4HPwATDgc/ABMA"
        )
    return parts


def _match_fields(encoded: str) -> dict[str, int]:
    number = _number(encoded)
    fields = {}
    for name, width in _MATCH_FIELDS.items():
        number, fields[name] = divmod(number, 1 << width)
    return fields


def _match_dice(encoded: str) -> Dice | None:
    fields = _match_fields(encoded)
    first = fields["first_die"]
    second = fields["second_die"]
    return (first, second) if 1 <= first <= 6 and 1 <= second <= 6 else None


def _match_stake(encoded: str) -> Stake:
    fields = _match_fields(encoded)
    return possible_stake(
        cube=2 ** fields["doublings"],
        owner=CENTRE if fields["owner"] == _MATCH_CENTRE else fields["owner"],
        length=fields["length"],
        score=(fields["score_0"], fields["score_1"]),
        crawford=bool(fields["crawford"]),
        jacoby=fields["length"] == MONEY and not fields["no_jacoby"],
    ).seen_by(fields["on_roll"])


def _number(encoded: str) -> int:
    return int.from_bytes(base64.b64decode(encoded), "little")
