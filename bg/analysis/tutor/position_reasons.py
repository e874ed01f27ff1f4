"""Reasons that can be seen on the board: hits, points, back checkers, spares and the race.

The network weighs them. The two positions differ in a few separate parts. Each part is swapped
from one position into the other, and a feature weighs what the network gives for its part.
"""

import collections
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bg.analysis.kinds import points_held, prime, rearmost
from bg.analysis.terms import listed
from bg.analysis.tutor.outlook import FAR_BAR_POINT, THEIR_BAR, Flags, ReplyFinder, Sides, Values
from bg.analysis.tutor.phrases import MIDPOINT, Reason, counted, point_title
from bg.engine.board import BAR, HOME, OFF, ON_ROLL, WAITING, in_contact
from bg.engine.position import Play
from bg.errors import plural
from bg.evaluation.endgame.one_sided import mean_rolls

_POINTS = np.arange(BAR + 1)
_FAR_HOME = BAR - HOME
_ZONE = 11  # checkers up to here can reach the home board with one die
_SHARED = 0.6  # each further feature of a part gets this much of the last one's weight


class _Feature(NamedTuple):
    topic: str
    text: str
    points: list[int]  # where it is to be seen
    share: float  # of its part's weight: hits and key points are what usually moves the equity


class _Shape:
    """What a play leaves, for the side that made it."""

    def __init__(self, play: Play) -> None:
        self.after = play.after
        self.board = play.after.board
        self.mine, self.theirs = Sides.of(self.board)
        self.before = play.before.on_roll
        self.hits = [p for p in range(1, BAR) if self.theirs[p] < play.before.waiting[BAR - p]]
        self.lead = play.after.pips[0] - play.after.pips[1]
        self.contact = bool(in_contact(self.board))
        self.rear = rearmost(play.after.waiting)
        self.their_rear = BAR - rearmost(play.after.on_roll)  # 0 if they are on the bar

    def count(self, low: int, high: int) -> int:
        return int(self.mine[low : high + 1].sum())

    def blots(self, low: int, high: int) -> list[int]:
        return [point for point in range(low, high + 1) if self.mine[point] == 1]

    @property
    def builders(self) -> list[int]:
        """The points near the home board that have a checker to spare."""
        return [point for point in range(5, _ZONE + 1) if self.mine[point] not in (0, 2)]

    @property
    def prime(self) -> int:
        return prime(self.after.waiting, self.after.on_roll)

    @property
    def borne_off(self) -> int:
        """By this play."""
        return int(self.mine[OFF]) - self.before[OFF]

    @property
    def crossovers(self) -> int:
        """Moves from one quarter of the board to the next, to bring everyone home."""
        return int(self.mine @ np.maximum((_POINTS - 1) // 6, 0))

    @property
    def pips_to_home(self) -> int:
        return int(self.mine @ np.maximum(_POINTS - HOME, 0))

    @property
    def rolls_left(self) -> float:
        """On average, once everyone is home."""
        return float(mean_rolls(self.board[None], WAITING)[0])

    def fuller_than(self, other: "_Shape") -> list[int]:
        """The points on which this has more checkers."""
        return [int(point) for point in np.flatnonzero(self.mine > other.mine)]


def position_reasons(
    better: Play, worse: Play, finder: ReplyFinder, pip: float, risk: float
) -> Iterator[Reason]:
    """The features in the better play's favour.

    `pip` is the equity of one pip, so that a part gets no credit for merely moving forward. `risk`
    is what the better play's extra shots cost: a hit is worth that much more than its part shows.
    """
    good = _Shape(better)
    bad = _Shape(worse)
    parts = _parts(good, bad) if good.contact and bad.contact else np.ones((1, BAR + 1), bool)
    worths = _worths(good, bad, parts, finder, pip)
    features = _contact_features(good, bad) if good.contact else _race_features(good, bad)

    named: collections.Counter[int] = collections.Counter()
    for topic, text, points, share in sorted(features, key=lambda feature: -feature.share):
        touched = parts[:, points].any(axis=1)
        part = int(np.argmax(touched))
        worth = float(worths[touched].sum()) + (risk if topic == "hit" else 0)
        yield Reason(topic, text, worth * share * _SHARED ** named[part])
        named[part] += 1


def _parts(good: _Shape, bad: _Shape) -> Flags:
    """Sets of points, none shared, on each of which both positions have as many checkers."""
    labels = _POINTS.copy()
    surplus = good.mine - bad.mine
    here = np.repeat(_POINTS, np.maximum(surplus, 0))
    there = np.repeat(_POINTS, np.maximum(-surplus, 0))
    for one, other in zip(here, there, strict=True):  # each checker is paired with the nearest
        labels[labels == labels[one]] = labels[other]
    differs = (surplus != 0) | ((good.theirs != bad.theirs) & (_POINTS != THEIR_BAR))
    return np.asarray(labels == np.unique(labels[differs])[:, None])


def _worths(good: _Shape, bad: _Shape, parts: Flags, finder: ReplyFinder, pip: float) -> Values:
    """The mean of what each part adds to the worse position, and of what it gives the better."""
    # Each row is a board, as the points that it takes from the better play: all, none, one part,
    # and all but one part.
    everything = np.ones((1, BAR + 1), bool)
    from_good = np.concatenate([everything, ~everything, parts, ~parts])
    theirs = np.where(from_good, good.theirs, bad.theirs)
    theirs[:, THEIR_BAR] = good.theirs.sum() - theirs[:, THEIR_BAR + 1 :].sum(axis=1)
    boards = np.repeat(good.board[None], len(from_good), axis=0)
    boards[:, WAITING, : BAR + 1] = np.where(from_good, good.mine, bad.mine)
    boards[:, ON_ROLL, : BAR + 1] = theirs[:, ::-1]

    values = finder.values(boards)
    better, worse = values[:2]
    added, removed = np.split(values[2:], 2)
    pips = parts @ ((bad.mine - good.mine) * _POINTS) if len(parts) > 1 else 0
    return np.asarray((added - worse + better - removed) / 2 - pip * pips)


def _contact_features(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    if not bad.contact:
        yield _Feature("contact", f"keeps contact while you are {_race(good.lead)}", [OFF], 1)
        return
    yield from _hits(good, bad)
    yield from _points(good, bad)
    yield from _back_checkers(good, bad)
    yield from _buried(good, bad)
    yield from _blots(good, bad)
    if good.rear > HOME:
        yield from _slot(good, bad)
        yield from _builders(good, bad)
        yield from _spares(good, bad)
    yield from _clearing(good, bad)
    yield from _borne_off(good, bad, 0.7)


def _clearing(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    if good.rear < bad.rear < FAR_BAR_POINT and bad.rear > good.their_rear:
        text = f"clears {point_title(bad.rear)}"
        share = 0.7
        if bad.mine[bad.rear] == 1:
            text = f"brings your last checker up to {good.rear} instead of {bad.rear}"
            share = 0.4
        yield _Feature("clearing", text, [bad.rear], share)


def _hits(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    extra = [point for point in good.hits if point not in bad.hits]
    pips = sum(good.hits)
    fewer = sum(bad.hits)
    if len(good.hits) > max(len(bad.hits), 1):
        yield _Feature("hit", f"hits {len(good.hits)} blots", extra, 1.2)
    elif len(good.hits) > len(bad.hits):
        (point,) = extra
        gain = f"gaining {plural(pips, 'pip')}"
        if point <= HOME:
            first = good.theirs[THEIR_BAR] == 1
            gain = "taking away half their roll" if first else "putting another checker on the bar"
        yield _Feature("hit", f"hits on {point_title(point)}, {gain}", extra, 1.2)
    elif len(good.hits) == len(bad.hits) and pips > fewer + 3:
        others = [point for point in bad.hits if point not in good.hits]
        text = f"hits the blot that gains {pips} pips instead of {fewer}"
        yield _Feature("hit", text, extra + others, 0.9)


def _point_rank(point: int, shape: _Shape) -> float:
    """How much a point usually matters, from 0 to 1."""
    if point >= FAR_BAR_POINT:
        if point <= 22:
            return 1
        anchors = points_held(shape.after.waiting, FAR_BAR_POINT, BAR - 1)
        return 0.8 if anchors == 1 or shape.lead < -40 else 0.4
    if point <= HOME:
        return {1: 0.4, 2: 0.6, 3: 0.85, 4: 0.95}.get(point, 1)
    if point < shape.their_rear:  # it blocks nothing
        return 0
    return {7: 0.9, 8: 0.8, 9: 0.7, MIDPOINT: 0.6}.get(point, 0.5)


def _points(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    ours = _held_only_by(good, bad)
    others = _held_only_by(bad, good)
    for kept in (False, True):
        points = [point for point in ours if (good.before[point] > 1) == kept]
        rivals = [point for point in others if (good.before[point] > 1) == kept]
        if points:
            points.sort(key=lambda point: -ours[point])
            yield _points_feature(good, bad, points[:2], rivals, kept)


def _held_only_by(shape: _Shape, other: _Shape) -> dict[int, float]:
    """The points that matter, with their ranks."""
    held = [point for point in range(1, BAR) if shape.mine[point] > 1 and other.mine[point] < 2]
    ranks = {point: _point_rank(point, shape) for point in held}
    return {point: rank for point, rank in ranks.items() if rank}


def _points_feature(
    good: _Shape, bad: _Shape, points: list[int], rivals: list[int], kept: bool
) -> _Feature:
    """`points` are those that only the better play makes or keeps, and `rivals` the other's."""
    verb = "keeps" if kept else "makes"
    topic = "anchor" if points[0] >= FAR_BAR_POINT else "point"
    share = _point_rank(points[0], good)
    if len(points) > 1 and min(points) >= FAR_BAR_POINT:
        text = f"{verb} anchors on {listed(map(str, points))}"
    else:
        text = f"{verb} {listed(map(_held_title, points))}"

    if good.prime > max(bad.prime, 3) and min(points) < MIDPOINT:
        return _Feature(topic, f"{text}, for {good.prime} points in a row", points, 1.1)
    if len(points) == len(rivals) == 1:
        both = points + rivals
        if min(both) >= FAR_BAR_POINT:
            return _Feature(topic, f"{text} rather than on {rivals[0]}", both, share)
        if not kept or max(both) < FAR_BAR_POINT:
            return _Feature(topic, f"{text} rather than {_held_title(rivals[0])}", both, share)
    return _Feature(topic, text, points, share)


def _held_title(point: int) -> str:
    return f"an anchor on {point}" if point >= FAR_BAR_POINT else point_title(point)


def _back_checkers(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    back = range(FAR_BAR_POINT, BAR)
    arrived = [point for point in back if good.mine[point] > bad.mine[point]]
    left = [point for point in back if good.mine[point] < bad.mine[point]]
    stay = good.count(FAR_BAR_POINT, BAR)
    others = bad.count(FAR_BAR_POINT, BAR)
    if stay < others and left:
        which = "a back checker" if stay else "your last back checker"
        if others - stay > 1:
            which = f"{others - stay} back checkers"
        yield _Feature("escape", f"gets {which} out", left, 0.85)
    elif arrived and (stay > others or (left and arrived[-1] > left[-1])):
        if good.mine[arrived[-1]] != 1:
            return
        if good.lead < 0 and good.their_rear > HOME:
            text = f"stays back on {arrived[-1]} for a shot, since you are {_race(good.lead)}"
            yield _Feature("contact", text, arrived, 0.8)
        elif left and stay == others:
            text = f"keeps a back checker on {arrived[-1]} instead of {left[-1]}"
            yield _Feature("back checkers", text, arrived, 0.3)
    elif arrived and left and good.mine[arrived[0]] == 1:
        text = f"brings a back checker up to {arrived[0]} instead of {left[-1]}"
        if 0 < good.mine[left[-1]] < good.before[left[-1]]:
            text = f"splits your back checkers, to {arrived[0]}"
        yield _Feature("back checkers", text, arrived, 0.65)


def _buried(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    if good.rear <= HOME:
        return
    fuller = bad.fuller_than(good)
    deep = [point for point in fuller if point in (1, 2) and bad.mine[point] > bad.before[point]]
    piled = [p for p in fuller if p in (3, 4) and bad.mine[p] > max(bad.before[p], 2)]
    if deep and good.count(1, 2) < bad.count(1, 2):
        yield _Feature("burying", f"buries no checker on {point_title(deep[0])}", deep, 0.75)
    elif piled and good.count(1, 4) < bad.count(1, 4):
        text = f"keeps a checker in play instead of piling it on {point_title(piled[0])}"
        yield _Feature("burying", text, piled, 0.5)


def _blots(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    """In the home board, or failing that anywhere."""
    for last_point, place, share in ((HOME, " in your board", 0.55), (BAR - 1, "", 0.45)):
        blots = good.blots(1, last_point)
        others = bad.blots(1, last_point)
        if len(blots) < len(others):
            text = f"leaves {counted(len(blots), 'blot')}{place} instead of {len(others)}"
            yield _Feature("blots", text, sorted({*blots} ^ {*others}), share)
            return


def _slot(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    for point in (5, 4, 6, 7, 3):
        new = good.mine[point] == 1 and not bad.mine[point] and not good.before[point]
        if new and point not in good.hits and (point <= HOME or good.their_rear < point):
            yield _Feature("slot", f"slots {point_title(point)}", [point], 0.6)
            return


def _builders(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    builders = good.builders
    others = bad.builders
    near = good.count(1, _ZONE)
    fewer = bad.count(1, _ZONE)
    if len(builders) > max(len(others), 1) and points_held(good.after.waiting, 1, HOME) < HOME:
        text = f"aims {len(builders)} builders at your board instead of {len(others)}"
        yield _Feature("builders", text, sorted({*builders} ^ {*others}), 0.5)
    elif near > fewer and good.their_rear <= HOME:
        text = f"brings {near} checkers near your board instead of {fewer}"
        points = [point for point in good.fuller_than(bad) if point <= _ZONE]
        yield _Feature("builders", text, points, 0.4)


def _spares(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    stacks = [point for point in bad.fuller_than(good) if 0 < point < BAR and bad.mine[point] >= 5]
    if stacks:
        point = max(stacks, key=lambda point: bad.mine[point])
        verb = "unstacks" if good.mine[point] < good.before[point] else "does not stack"
        text = f"{verb} {point_title(point)} ({good.mine[point]} checkers, not {bad.mine[point]})"
        yield _Feature("stack", text, [point], 0.45)

    spares = [
        point
        for point in good.fuller_than(bad)
        if 0 < point < FAR_BAR_POINT and bad.mine[point] == 2 and good.before[point] > 2
    ]
    if spares:
        text = f"keeps a spare checker on {point_title(spares[-1])}"
        yield _Feature("spare", text, spares[-1:], 0.4)


def _borne_off(good: _Shape, bad: _Shape, share: float) -> Iterator[_Feature]:
    if good.borne_off > bad.borne_off:
        text = f"bears off {plural(good.borne_off, 'checker')} instead of {bad.borne_off or 'none'}"
        yield _Feature("bearing off", text, [OFF], share)


def _race_features(good: _Shape, bad: _Shape) -> Iterator[_Feature]:
    def feature(topic: str, text: str, share: float) -> _Feature:
        return _Feature(topic, text, [OFF], share)

    if bad.contact:
        yield feature("contact", f"breaks contact while you are {_race(good.lead)}", 1)
        return
    yield from _borne_off(good, bad, 1)
    if good.count(_FAR_HOME, BAR) < bad.count(_FAR_HOME, BAR) and not good.mine[OFF]:
        yield feature("escape", "gets a checker out of their home board", 1)

    pips = good.pips_to_home
    if pips < bad.pips_to_home:
        text = f"leaves {plural(pips, 'pip')} to bring everyone home instead of {bad.pips_to_home}"
        yield feature("wastage", text if pips else "brings your last checker home", 0.95)
    if pips and good.crossovers < bad.crossovers:
        crossovers = plural(good.crossovers, "crossover")
        text = f"leaves {crossovers} to get home instead of {bad.crossovers}"
        yield feature("crossovers", text, 0.9)
    if good.lead > bad.lead:
        yield feature("wastage", f"wastes {plural(good.lead - bad.lead, 'pip')} less", 0.85)

    highest = min(good.rear, HOME, bad.rear - 1)
    gaps = [point for point in range(highest, 0, -1) if good.mine[point] and not bad.mine[point]]
    if gaps:
        yield feature("gap", f"leaves no gap on {point_title(gaps[0])}", 0.8)
    if good.rear <= HOME and bad.rear <= HOME:
        rolls = good.rolls_left
        slower = bad.rolls_left
        if rolls < slower - 0.01:
            text = f"needs {rolls:.2f} rolls to finish on average instead of {slower:.2f}"
            yield feature("rolls left", text, 0.75)


def _race(lead: int) -> str:
    if lead == 0:
        return "level"
    return f"{plural(abs(lead), 'pip')} {'ahead' if lead > 0 else 'behind'}"
