"""Reading a user's own set of decisions. docs/experiments/evaluation.md has the format."""

import dataclasses
import re
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import pydantic

from bg.analysis.benchmark.decision_set import Labelled
from bg.analysis.benchmark.labels import Labeller
from bg.analysis.terms import stake_to_judge
from bg.arena.statistics import Values
from bg.engine.dice import Dice, checked_dice, parse_dice
from bg.engine.ids.any_id import read_stake, split_dice
from bg.engine.position import Play, Position, read_position
from bg.engine.stake import Stake
from bg.errors import InputError, plural, quoted
from bg.files import read_text
from bg.players.turns import unfinished

MAX_SIZE = 50_000_000
MAX_LINES = 100_000
MAX_EQUITY = 100
_MAX_LINE_SIZE = 200_000  # enough to list the most plays that a roll can have
_POSITION_ID = re.compile(r"[A-Za-z0-9+/]{14}")

_Equity = Annotated[float, pydantic.Field(ge=-MAX_EQUITY, le=MAX_EQUITY)]


class _Fields(pydantic.BaseModel, extra="forbid", allow_inf_nan=False):
    id: str
    dice: list[pydantic.StrictInt] | pydantic.StrictInt | str | None = None
    plays: dict[str, _Equity] | None = None
    others: _Equity | None = None
    no_double: _Equity | None = None
    double_take: _Equity | None = None
    double_pass: _Equity | None = None
    game: int | str | None = None
    note: str | None = None


@dataclass(frozen=True)
class ListedDecision:
    """A line of the file. It has no equities if it leaves the answer to us."""

    position: Position
    dice: Dice | None
    stake: Stake | None
    equities: Values | None
    game: Hashable

    def labelled(self, labeller: Labeller) -> Labelled:
        equities = self.equities
        if equities is None:
            equities = labeller.equities(self.position, self.dice, self.stake)
        return Labelled(self.position, self.dice, self.stake, equities, self.game)


def read_decisions(path: Path) -> list[ListedDecision]:
    lines = read_text(path, MAX_SIZE).rstrip().split("\n")
    if len(lines) > MAX_LINES:
        raise InputError(f"{path} has more than the limit of {MAX_LINES:,} lines")

    decisions: dict[Hashable, ListedDecision] = {}
    for number, line in enumerate(map(str.strip, lines), start=1):
        if not line or line.startswith("#"):
            continue
        try:
            listed = _decision(_fields(line))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        # To ask the same again would tell no more, and would only narrow the intervals.
        decisions.setdefault((listed.position, listed.dice, listed.stake), listed)
    if not decisions:
        raise InputError(f"{path} has no positions")
    return list(decisions.values())


def _fields(line: str) -> _Fields:
    if len(line) > _MAX_LINE_SIZE:
        raise InputError(f"it has more than the limit of {_MAX_LINE_SIZE:,} characters")
    if not line.startswith(("{", "[")):
        position, dice = split_dice(line.partition("#")[0].split())
        return _Fields(id=position, dice=dice or None)
    try:
        return _Fields.model_validate_json(line)
    except pydantic.ValidationError as failure:
        error = failure.errors()[0]

    if not error["loc"]:
        raise InputError("it is not a whole JSON object on one line")
    key = quoted(error["loc"][0])
    if error["type"] == "extra_forbidden":
        raise InputError(f"unknown key {key}: choose from {', '.join(_Fields.model_fields)}")
    raise InputError(f"{key}: {error['msg'].lower()}")


def _decision(fields: _Fields) -> ListedDecision:
    position, dice = read_position(fields.id)
    unfinished(position)
    stated = read_stake(fields.id)
    if isinstance(fields.dice, list):
        dice = checked_dice(fields.dice)
    elif fields.dice is not None:
        dice = parse_dice(str(fields.dice))

    if dice:
        dice = (max(dice), min(dice))
        stake = stake_to_judge(stated, cube=None)
        equities = _play_equities(fields, position, dice)
    else:
        stake = stated or Stake()
        equities = _cube_equities(fields, stake)

    game = object() if fields.game is None else str(fields.game)
    return ListedDecision(position, dice, stake, equities, game)


def _play_equities(fields: _Fields, position: Position, dice: Dice) -> Values | None:
    if (fields.no_double, fields.double_take, fields.double_pass) != (None, None, None):
        raise InputError("a cube decision comes before the roll, so it has no dice")
    if fields.plays is None and fields.others is None:
        return None
    if not fields.plays:
        raise InputError("'plays' lists no play")

    legal = position.legal_plays(dice)
    listed: dict[Play, float] = {}
    for text, equity in fields.plays.items():
        play = _named_play(text, legal)
        if listed.setdefault(play, equity) != equity:
            raise InputError(f"{play} is listed twice, with two equities")

    missing = [play for play in legal if play not in listed]
    if missing and fields.others is None:
        count = plural(len(missing), "legal play")
        raise InputError(f"'plays' leaves out {count}, such as {missing[0]}: add them or 'others'")
    return np.array([listed.get(play, fields.others) for play in legal])


def _named_play(text: str, legal: list[Play]) -> Play:
    """From its notation, or from the Position ID that it leads to."""
    first = legal[0]
    if not _POSITION_ID.fullmatch(text) or re.fullmatch(r"(bar|off|[\d/])+", text.lower()):
        try:
            return first.before.parse_play(text, first.dice)
        except InputError as error:
            raise InputError(f"{quoted(text)}: {error}") from None

    play = dataclasses.replace(first, after=Position.from_id(text))
    if play not in legal:
        raise InputError(f"no legal play leads to {text}, with the opponent on roll")
    return play


def _cube_equities(fields: _Fields, stake: Stake) -> Values | None:
    if fields.plays is not None or fields.others is not None:
        raise InputError("'plays' needs 'dice'")
    if not stake.may_double:
        raise InputError("it has no dice, and the side on roll has no cube to turn")
    if (fields.no_double, fields.double_take, fields.double_pass) == (None, None, None):
        return None
    if fields.no_double is None or fields.double_take is None:
        raise InputError("a cube decision needs both 'no_double' and 'double_take'")
    passed = 1.0 if fields.double_pass is None else fields.double_pass
    return np.array([fields.no_double, fields.double_take, passed])
