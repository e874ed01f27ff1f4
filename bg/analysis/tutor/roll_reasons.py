"""Reasons that lie in the next two rolls: shots, builders, the blot next turn, awkward numbers.

The network weighs them. A shot weighs what the hit gains. Any other event weighs what a least
squares fit gives it, of the equity between the two plays over the 441 pairs of rolls.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from bg.analysis.tutor.outlook import (
    CHANCES,
    ESCAPED,
    FAR_BAR_POINT,
    PAIR_CHANCES,
    THEIR_BAR,
    Flags,
    Outlook,
    Sides,
    Values,
)
from bg.analysis.tutor.phrases import Reason, counted, point_title, roll_names, ways
from bg.engine.board import BAR, CHECKERS, HOME, OFF
from bg.engine.dice import ALL_ROLLS, ROLL_WAYS
from bg.errors import plural

HURTS = 0.05  # a hit that gains less than this is harmless
_NOTICEABLE = 0.025  # how much more often an event must happen to be worth a mention
_RIDGE = 1e-3  # keeps events that always come together from getting huge opposite weights
_FEW_ROLLS = 4
_DIRECT_SHOT = 11  # the rolls that hold a given die
_POINTS = np.arange(BAR + 1)
# Row p marks the points from which the opponent hits on p with one die.
_DIRECT = np.array([(point - HOME <= _POINTS) & (point > _POINTS) for point in _POINTS])


class Shots(NamedTuple):
    """The opponent's rolls that hit."""

    total: int  # out of 36
    costly: int  # those of them that hurt
    cost: float  # of the average one that hurts
    risk: float  # the equity that hits cost, over all rolls
    blots: list[int]  # where they hurt

    @classmethod
    def of(cls, outlook: Outlook) -> "Shots":
        hits = ~np.isnan(outlook.hit_costs)
        costs = np.nan_to_num(outlook.hit_costs)
        # Back checkers are hit loose all the time, so there each roll counts for itself. Any
        # other blot counts with all its shots or with none, as a person would count them.
        usual = CHANCES @ costs / np.maximum(CHANCES @ hits, 1e-9)
        hurting = hits & (np.where(_POINTS < FAR_BAR_POINT, usual, costs) >= HURTS)
        worst = costs.max(axis=1)
        hurts = _any(hurting)
        return cls(
            total=ways(_any(hits)),
            costly=ways(hurts),
            cost=float(np.average(worst[hurts], weights=CHANCES[hurts])) if hurts.any() else 0.0,
            risk=float(CHANCES @ worst),
            blots=np.flatnonzero(hurting.any(axis=0)).tolist(),
        )


def shot_reasons(good: Outlook, bad: Outlook) -> Iterator[Reason]:
    ours = Shots.of(good)
    others = Shots.of(bad)
    weight = others.risk - ours.risk

    # The risk is the number of shots times the cost of each. The larger factor is the reason.
    fewer = ours.costly < others.costly
    if fewer and ours.costly / others.costly <= max(ours.cost / others.cost, 0.75):
        text = _fewer_shots(ours, others)
        dice = _duplicated(good.now, ours) - _duplicated(bad.now, others)
        # With as many blots in reach, it is the shared numbers that cut the shots.
        if dice and ours.costly >= _DIRECT_SHOT and len(ours.blots) >= len(others.blots):
            yield Reason("duplication", f"duplicates their {max(dice)}s, so it {text}", weight)
        else:
            yield Reason("shots", text, weight)
    elif ours.costly and others.costly and others.cost - ours.cost >= 0.02:
        text = f"loses less when hit ({ours.cost:.2f} instead of {others.cost:.2f})"
        yield Reason("shots", text, weight)


def _fewer_shots(ours: Shots, others: Shots) -> str:
    some_are_harmless = ours.total > ours.costly or others.total > others.costly
    noun = "costly shot" if some_are_harmless else "shot"
    if ours.costly:
        return f"leaves {plural(ours.costly, noun)} out of 36 instead of {others.costly}"
    text = f"avoids {plural(others.costly, noun)} out of 36"
    if len(others.blots) == 1:
        text += f" at the blot on {others.blots[0]}"
    return text


def _duplicated(now: Sides, shots: Shots) -> set[int]:
    """The dice that the opponent needs both to hit a blot and for something else."""
    # They hit my blots, and cover their own in either home board or on a bar point.
    covers = [point for point in (3, 4, 5, 7, *range(18, 23)) if now.theirs[point] == 1]
    found = set()
    for die in range(1, 7):
        uses = [point for point in shots.blots + covers if point >= die and now.theirs[point - die]]
        if len(uses) > 1 and uses[0] in shots.blots:
            found.add(die)
    return found


class _Event(NamedTuple):
    topic: str
    sign: int  # 1 if it is good for the mover
    text: str  # with {} for how often it happens after each play
    happens: Callable[[Outlook], Flags]  # (21, 1) on their roll, or (21, 21) on the mover's


def event_reasons(good: Outlook, bad: Outlook) -> Iterator[Reason]:
    events = list(_last_events(good.now, bad.now))
    if good.now.in_contact or bad.now.in_contact:
        events += [*_their_events(good.now, bad.now), *_my_events(good, bad)]
    seen = [(event.happens(good), event.happens(bad)) for event in events]

    # For each event and pair of rolls: 1 if only the better play leads to it, -1 if only the other.
    changes = np.array(
        [np.broadcast_to(1.0 * ours - others, PAIR_CHANCES.shape).ravel() for ours, others in seen]
    )
    means = changes @ PAIR_CHANCES.ravel()
    worths = _least_squares(changes - means[:, None], (good.values - bad.values).ravel())

    for event, (ours, others), mean, worth in zip(events, seen, means, worths, strict=True):
        if mean * event.sign >= _NOTICEABLE:
            yield Reason(event.topic, event.text.format(_how_often(ours, others)), mean * worth)


def _least_squares(changes: Values, gains: Values) -> Values:
    """What each event is worth, by ridge regression over the pairs of rolls."""
    weighted = changes * PAIR_CHANCES.ravel()
    covariance = weighted @ changes.T + _RIDGE * np.eye(len(changes))
    return np.asarray(np.linalg.solve(covariance, weighted @ gains))


def _how_often(ours: Flags, others: Flags) -> str:
    if ours.shape[1] == 1:
        return _rolls_of_36(ours[:, 0], others[:, 0])
    if all((each == each[:1]).all() for each in (ours, others)):  # whatever they roll first
        return _rolls_of_36(ours[0], others[0])
    chance = float((ours * PAIR_CHANCES).sum())
    other = float((others * PAIR_CHANCES).sum())
    return f"{chance:.0%} of the time instead of {other:.0%}"


def _rolls_of_36(ours: Flags, others: Flags) -> str:
    return f"with {counted(ways(ours), 'roll')} instead of {ways(others) or 'none'}"


def _their_events(good: Sides, bad: Sides) -> Iterator[_Event]:
    def makes(points: range) -> Callable[[Outlook], Flags]:
        return lambda outlook: _any(
            ((outlook.now.theirs < 2) & (outlook.replied.theirs > 1))[..., points]
        )

    def points_on(outlook: Outlook) -> Flags:
        return _any(((outlook.now.mine == 1) & (outlook.replied.theirs > 1))[..., 1:BAR])

    # A plain hit is here for the fit's sake: other events must not take the credit for it.
    yield _Event("", 0, "", lambda outlook: outlook.replied.mine[..., BAR] > outlook.now.mine[BAR])
    yield _Event("attack", -1, "lets them point on a blot {}", points_on)
    yield _Event("their anchor", -1, "lets them anchor {}", makes(range(1, 8)))
    yield _Event("their point", -1, "lets them make a good point {}", makes(range(18, 23)))
    if good.theirs[:ESCAPED].sum() == bad.theirs[:ESCAPED].sum():
        yield _Event(
            "blocking", -1, "lets them escape {}", lambda outlook: outlook.escapes[:, None]
        )
    if good.theirs[THEIR_BAR] == bad.theirs[THEIR_BAR]:
        text = "keeps them on the bar {}"
        yield _Event(
            "blocking", 1, text, lambda outlook: outlook.replied.theirs[..., THEIR_BAR] > 0
        )


def _my_events(good: Outlook, bad: Outlook) -> Iterator[_Event]:
    mine = good.now.mine
    other = bad.now.mine

    def makes(points: list[int]) -> Callable[[Outlook], Flags]:
        return lambda outlook: _any(outlook.followed.mine[..., points] > 1)

    def gain(point: int) -> float:
        return float(((1.0 * makes([point])(good) - makes([point])(bad)) * PAIR_CHANCES).sum())

    def hits(outlook: Outlook) -> Flags:
        return np.asarray(
            outlook.followed.theirs[..., THEIR_BAR] > outlook.replied.theirs[..., THEIR_BAR]
        )

    def escapes(outlook: Outlook) -> Flags:
        back = outlook.followed.mine[..., FAR_BAR_POINT:].sum(axis=-1)
        return np.asarray(back < outlook.now.mine[FAR_BAR_POINT:].sum())

    def exposed(outlook: Outlook) -> Flags:
        aimed_at = (outlook.followed.theirs > 0) @ _DIRECT.T
        blots = ((outlook.followed.mine == 1) & aimed_at)[..., 1:BAR].any(axis=-1)
        return np.asarray(blots & (outlook.replied.mine[..., BAR] == 0))

    def breaks(outlook: Outlook) -> Flags:
        shared = (mine > 1) & (other > 1) & ((_POINTS <= 8) | (_POINTS >= FAR_BAR_POINT))
        return _any((shared & (outlook.followed.mine < 2))[..., 3:BAR])

    # Only points that neither play holds count: the other play has no need to make its own.
    open_points = np.flatnonzero(np.maximum(mine, other) < 2).tolist()
    if points := [point for point in open_points if 2 <= point <= 7]:
        best = max(points, key=gain)
        topic = "builders"
        text = f"has the builders to make {point_title(best)} next turn {{}}"
        if mine[best] > other[best]:
            topic = "slot"
            text = f"slots {point_title(best)}, to make it next turn {{}}"
        elif mine[best]:
            text = f"covers {point_title(best)} next turn {{}}"
        yield _Event(topic, 1, text, makes([best]))
    if anchors := [point for point in open_points if FAR_BAR_POINT <= point <= 22]:
        yield _Event("anchor", 1, "makes a high anchor next turn {}", makes(anchors))
    if good.now.theirs[THEIR_BAR] == bad.now.theirs[THEIR_BAR]:
        yield _Event("next hit", 1, "lets you hit next turn {}", hits)
    if mine[FAR_BAR_POINT:].sum() == other[FAR_BAR_POINT:].sum():
        yield _Event("escape", 1, "gets a back checker out next turn {}", escapes)
    if not (mine[FAR_BAR_POINT:].any() or other[FAR_BAR_POINT:].any()):
        yield _Event("next blot", -1, "leaves a shot next turn {}", exposed)
    if mine[HOME + 1 :].any():
        yield _Event("timing", -1, "has to break a point next turn {}", breaks)


def _last_events(good: Sides, bad: Sides) -> Iterator[_Event]:
    text = "gets you off next turn {}"
    yield _Event("last roll", 1, text, lambda outlook: outlook.followed.mine[..., OFF] == CHECKERS)
    if not (good.mine[OFF] or bad.mine[OFF]) and good.theirs[BAR] >= CHECKERS - 6:
        text = "gets a checker off next turn {}"
        yield _Event("gammon", 1, text, lambda outlook: outlook.followed.mine[..., OFF] > 0)


def _any(by_point: Flags) -> Flags:
    return np.asarray(by_point.any(axis=-1))


def telling_rolls(good: Outlook, bad: Outlook) -> Iterator[Reason]:
    """The few rolls, of either side, on which much of the difference hangs."""
    gaps = good.values - bad.values
    mine = (CHANCES @ gaps, "plays your {rolls} better next turn, by {gain:.2f}")
    theirs = (gaps @ CHANCES, "takes {gain:.2f} from their {rolls}")
    for by_roll, wording in (mine, theirs):
        usual = float(np.median(np.repeat(by_roll, ROLL_WAYS)))
        excess = CHANCES * (by_roll - max(usual, 0))
        rolls = np.argsort(-excess)[:_FEW_ROLLS]
        rolls = rolls[excess[rolls] > max(excess[rolls[0]] / 2, 0)]
        if len(rolls):
            gain = np.average(by_roll[rolls], weights=CHANCES[rolls])
            text = wording.format(rolls=roll_names(rolls), gain=gain)
            yield Reason("rolls", text, float(excess[rolls].sum()))


def pip_value(outlook: Outlook) -> float:
    """The equity of a pip, from how much better large rolls are than small ones next turn."""
    plain = ALL_ROLLS[:, 0] != ALL_ROLLS[:, 1]
    values: Values = (CHANCES @ outlook.values)[plain]
    return float(np.polyfit(ALL_ROLLS[plain].sum(axis=1), values, 1)[0])
