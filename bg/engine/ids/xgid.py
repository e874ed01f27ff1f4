"""eXtreme Gammon's XGID."""

import re

from bg.engine.board import BAR, ON_ROLL, START, WAITING, Board, make_board
from bg.engine.dice import Dice
from bg.engine.ids.fields import doublings, possible_stake, trimmed
from bg.engine.stake import CENTRE, MAX_CUBE, MONEY, USUAL_LIMIT, Stake, limit_meant
from bg.errors import PositionError, quoted

_XGID = re.compile(
    r"(?P<letters>[-a-oA-O]{26}):(?P<doublings>\d{1,2}):(?P<owner>-1|0|1):(?P<turn>-1|1)"
    r":(?P<dice>00|[1-6]{2}|[DBR])(?P<match>(?::\d{1,5}){0,5})"
)
_XGID_DEFAULTS = [0, 0, 0, 0, 10]  # for last fields that are left out
_MAX_XGID_SCORE = 99_999  # a money session's score changes no equity
_XGID_OWNERS = {CENTRE: 0, 0: 1, 1: -1}  # with side 0 at the bottom


def xgid(board: Board, dice: Dice | None = None, stake: Stake | None = None) -> str:
    """The XGID with the side on roll at the bottom. With no stake it is a money game."""
    letters = ["-"] * (BAR + 1)
    for point in range(1, BAR + 1):
        if count := int(board[ON_ROLL, point]):
            letters[point] = chr(ord("A") + count - 1)
        if count := int(board[WAITING, point]):
            letters[BAR - point] = chr(ord("a") + count - 1)
    stake = stake or Stake()
    first, second = dice or (0, 0)
    rules = int(stake.crawford or stake.jacoby) + 2 * stake.beavers
    is_usual = stake.limit == limit_meant(USUAL_LIMIT, stake.cube)
    fields = (
        "".join(letters),
        doublings(stake.cube),
        _XGID_OWNERS[stake.owner],
        1,
        f"{first}{second}",
        *(min(points, _MAX_XGID_SCORE) for points in stake.score),
        rules,
        stake.length,
        doublings(USUAL_LIMIT if is_usual else stake.limit),
    )
    return "XGID=" + ":".join(map(str, fields))


def is_xgid(text: str) -> bool:
    """Whether the text is meant as an XGID, well formed or not."""
    text = trimmed(text)
    return bool(re.search(r"(?i)\bxgid\s?[=:]", text)) or text.count(":") > 3


def read_xgid(text: str) -> tuple[Board, Dice | None]:
    letters, turn, dice = _xgid_fields(text).group("letters", "turn", "dice")
    if letters[0].isupper() or letters[BAR].islower():
        raise PositionError("the XGID has a checker on the wrong side's bar")
    bottom = [ord(letter) - ord("A") + 1 if letter.isupper() else 0 for letter in letters]
    top = [ord(letter) - ord("a") + 1 if letter.islower() else 0 for letter in reversed(letters)]
    on_roll, waiting = (bottom, top) if turn == "1" else (top, bottom)
    rolled = (int(dice[0]), int(dice[1])) if dice[0] in "123456" else None
    return make_board(on_roll[1:], waiting[1:]), rolled


def read_xgid_stake(text: str) -> Stake:
    fields = _xgid_fields(text)
    numbers = [int(number) for number in fields["match"].split(":")[1:]]
    bottom, top, rules, length, most_doublings = numbers + _XGID_DEFAULTS[len(numbers) :]
    cube = 2 ** int(fields["doublings"])
    limit = limit_meant(2 ** min(most_doublings, doublings(MAX_CUBE)), cube)
    if limit < cube:
        limit = MAX_CUBE
    return possible_stake(
        cube=cube,
        limit=limit,
        owner=next(side for side, mark in _XGID_OWNERS.items() if mark == int(fields["owner"])),
        length=length,
        score=(bottom, top),
        crawford=length != MONEY and bool(rules & 1),
        jacoby=length == MONEY and bool(rules & 1),
        beavers=length == MONEY and bool(rules & 2 or fields["dice"] in ("B", "R")),
    ).seen_by(fields["turn"] == "-1")


def _xgid_fields(text: str) -> re.Match[str]:
    unlabelled = re.sub(r"(?i)^xgid\s*[=:]\s*", "", trimmed(text))
    fields = _XGID.fullmatch(unlabelled)
    if not fields:
        raise PositionError(f"{quoted(text)} is not an XGID, like {xgid(START)}")
    return fields
