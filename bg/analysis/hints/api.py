"""`bg.hint` and `bg.rollout`: from what a user gives to a checked question."""

import os
import re
from collections.abc import Iterable
from typing import TypeAlias

from bg.analysis.hints.hint import Hint
from bg.analysis.hints.judging import hint_before_roll, hint_for_roll, roll_out
from bg.analysis.rollout import Rollout
from bg.analysis.terms import stake_to_judge
from bg.engine.dice import Dice, checked_seed, parse_dice
from bg.engine.ids.any_id import read_stake
from bg.engine.ids.typed import is_typed, is_well_typed
from bg.engine.ids.typed_stake import TypedStake
from bg.engine.position import Play, Position, read_position
from bg.engine.rules import STANDARD, Rules, rules_named
from bg.engine.stake import Stake
from bg.errors import InputError, PositionError, quoted
from bg.files import user_path
from bg.formats.match_files import read_saved_position
from bg.formats.record import SavedPosition
from bg.parallel.workers import Workers, checked_count
from bg.players.evaluator import Evaluator
from bg.players.names import load_network
from bg.players.search_player import SearchPlayer
from bg.players.turns import checked_stake, unfinished

Judge: TypeAlias = str | os.PathLike[str] | SearchPlayer | Evaluator
AnyPosition: TypeAlias = Position | str | os.PathLike[str]
Plays: TypeAlias = Play | str | Iterable[Play | str]

MAX_LISTED = 10**9
_ROLLED_PLAYS = 5
_FILE_NAME = re.compile(r".*\.[A-Za-z]{2,4}")


def hint(
    position: AnyPosition,
    dice: Dice | str | None = None,
    *,
    network: Judge = "net@2",
    top: int | None = None,
    plays: Plays = (),
    cube: bool | Stake | TypedStake | None = None,
    rules: Rules | str = STANDARD,
) -> Hint:
    """Rank the plays of a roll, or without dice give the chances and the cube decision.

    Args:
        position: A Position, `start`, a Position ID, `POSITION:MATCH`, an XGID, a typed position
            such as `"6(2) 5 / bar 24(2)"`, or the file of a saved position.
        dice: Such as `(3, 1)` or `"31"`. By default those in the ID, if it has any.
        network: The judge: a name, or anything that `bg.load_network` takes or returns.
        top: How many of the best plays to list. By default all, or with `plays` only the best.
        plays: Plays to list as well, judged at full depth and with the tutor's remark.
        cube: By default the score, cube and rules that the position states, if any. False gives
            cubeless figures, True a centred money cube if it states none, and a Stake that one.
        rules: The rule set.

    Returns:
        A Hint with `plays`, best first, `chances`, `equity`, `remarks`, `cube`,
        `take_point`, `mwc` and `ids`.

    Example:
        >>> bg.hint("start", (3, 1), network="net").plays[0].play
        <Play 31: 8/5 6/5>
    """
    rules = rules_named(rules)
    if cube is None and not rules.allows_cube:
        cube = False
    with_stake = cube is not False and not isinstance(cube, Stake)
    saved = _read(position, with_stake, with_dice=dice is None)
    position = unfinished(saved.position)
    stake = _stake(saved.stake, cube, rules)

    if dice is None:
        dice = saved.dice
    elif isinstance(dice, str):
        dice = parse_dice(dice)

    given = list(plays) if isinstance(plays, Iterable) and not isinstance(plays, str) else [plays]
    if dice is None:
        if given:
            raise InputError("a play needs its dice: give them after the position, such as 31")
        return hint_before_roll(load_network(network), position, rules, stake)

    named = [_play(position, each, dice, rules) for each in given]
    if top is not None:
        top = checked_count(top, "top", MAX_LISTED, least=0 if named else 1)
    elif named:
        top = 1
    return hint_for_roll(load_network(network), position, dice, rules, stake, top=top, named=named)


def _read(asked: AnyPosition, with_stake: bool, with_dice: bool) -> SavedPosition:
    """An ID's cube and score are read only if they are wanted, since they may be impossible."""
    if isinstance(asked, os.PathLike) or (isinstance(asked, str) and names_a_file(asked)):
        return read_saved_position(user_path(asked))
    if not isinstance(asked, str):
        return SavedPosition(asked, None, None)
    if is_typed(asked) and not with_dice:  # so a last number can only be a checker
        return SavedPosition(Position.from_id(asked), None, None)
    position, dice = read_position(asked)
    try:
        return SavedPosition(position, dice, read_stake(asked) if with_stake else None)
    except PositionError as error:
        raise PositionError(f"{error}; --no-cube leaves them out") from None


def names_a_file(text: str) -> bool:
    """A suffix is enough, so that a file that is missing is reported as one."""
    if text.strip().lower() == "start" or (is_typed(text) and is_well_typed(text)):
        return False
    return bool(_FILE_NAME.fullmatch(text)) or os.path.isfile(user_path(text))  # noqa: PTH113


def _stake(
    stated: Stake | None, cube: bool | Stake | TypedStake | None, rules: Rules
) -> Stake | None:
    if isinstance(cube, TypedStake):
        cube = cube.over(stake_to_judge(stated, cube=None) or Stake())
    elif cube is None or isinstance(cube, bool):
        cube = stake_to_judge(stated, cube)
    return None if cube is None else checked_stake(cube, rules)


def _play(position: Position, given: object, dice: Dice, rules: Rules) -> Play:
    if isinstance(given, Play):
        return given
    if not isinstance(given, str):
        raise InputError(f"a play is a bg.Play or text such as '8/5 6/5', not {quoted(given)}")
    return position.parse_play(given, dice, rules)


def rollout(
    position: AnyPosition,
    dice: Dice | str | None = None,
    *,
    games: int = 1296,
    network: Judge = "net",
    top: int | None = None,
    plays: Plays = (),
    cube: bool | Stake | None = None,
    rules: Rules | str = STANDARD,
    seed: int | None = None,
    workers: int | None = None,
) -> Rollout:
    """Play a roll's plays out to the end, or without dice the position itself.

    Args:
        position, dice, cube, rules: As for `hint`.
        games: How many for each play, or for each cube action.
        network: It plays both sides, at its own depth.
        top: How many of its best plays to roll out. By default 5, or with `plays` none.
        plays: Plays to roll out.
        seed: Fixes the dice. The result is then the same on any number of workers.
        workers: By default one for each core.

    Returns:
        A Rollout with `plays`, best first, each with `equity`, `loss` and their 95% intervals.
        Without dice it has `equities` instead.

    Example:
        >>> result = bg.rollout("start", (3, 1), plays=["8/5 6/5", "24/20"], games=36, seed=1)
        >>> result.plays[0].play
        <Play 31: 8/5 6/5>
    """
    player = load_network(network)
    seed = checked_seed(seed)
    if top is None:
        top = 0 if plays else _ROLLED_PLAYS

    asked = hint(position, dice, network=player, top=top, plays=plays, cube=cube, rules=rules)
    with Workers(workers) as pool:
        for so_far in roll_out(asked, player, games, seed, pool):
            result = so_far
    return result
