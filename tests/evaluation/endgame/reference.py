"""Endings by plain recursion: slow, and sharing nothing with the tables but the legal plays."""

import functools

from bg.engine.dice import ALL_ROLLS, ROLL_WAYS
from bg.evaluation.cube.model import shipped_cube
from tests.helpers import position

ROLLS = list(zip(map(tuple, ALL_ROLLS.tolist()), ROLL_WAYS.tolist(), strict=True))


def side(checkers):
    """From {point: checkers}, a side as its points in order."""
    return tuple(sorted(point for point, count in checkers.items() for _ in range(count)))


def counts(points):
    return {point: points.count(point) for point in points}


@functools.cache
def results(points, dice):
    """Where a side that has passed the other can stand after a roll."""
    plays = position(counts(points), {1: 1}).legal_plays(dice)
    return [side(dict(enumerate(play.after.waiting[1:], 1))) for play in plays]


turned = functools.cache(lambda stake: stake and stake.turned())
taken = functools.cache(lambda stake: stake.taken())


@functools.cache
def rolling(mine, theirs, stake):
    """For the side on roll, if it does not double: points, or its match chance less a half."""
    total = 0
    for dice, ways in ROLLS:
        total += ways * max(
            -on_roll(theirs, after, turned(stake)) if after else single_win(stake)
            for after in results(mine, dice)
        )
    return total / 36


@functools.cache
def on_roll(mine, theirs, stake):
    held = rolling(mine, theirs, stake)
    if not stake or not stake.may_double:
        return held
    take = rolling(mine, theirs, taken(stake))
    answers = [take, single_win(stake)]
    if stake.beavers:
        answers.append(2 * take)
    return max(held, min(answers))


@functools.cache
def single_win(stake):
    if not stake or not stake.away:
        return stake.cube if stake else 1
    mine, theirs = stake.away
    past_crawford = int(1 in stake.away)
    return shipped_cube().match_table[past_crawford, max(mine - stake.cube, 0), theirs] - 0.5


def normalised(worth, stake):
    loss = -single_win(stake.turned())
    return 2 * (worth - loss) / (single_win(stake) - loss) - 1


@functools.cache
def extra_points(winner, runner):
    """What a sure winner on roll gains beyond a single game, if both sides play for that."""
    if len(runner) < 15:
        return 0
    total = 0
    for dice, ways in ROLLS:
        if () in results(winner, dice):
            total += ways * (2 if max(runner) > 18 else 1)
        else:
            total += ways * max(_running(after, runner) for after in results(winner, dice))
    return total / 36


@functools.cache
def _running(winner, runner):
    best = (min(extra_points(winner, x) for x in results(runner, dice)) for dice, _ in ROLLS)
    return sum(ways * points for (_, ways), points in zip(ROLLS, best, strict=True)) / 36
