"""Plays as people write them: `24/18*/13`, `bar/22 6/off`, `13/7(2)`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bg.engine.board import BAR, OFF, WAITING
from bg.engine.dice import Dice
from bg.engine.turn import Step, Turn, point_name
from bg.errors import AmbiguousPlayError, IllegalPlayError, MalformedPlayError, quoted

PASS = "pass"
MAX_LENGTH = 200
_MAX_HOPS = 4
_PASS_WORDS = {"", PASS, "no move", "no play", "cannot move", "can't move"}
_LOOKALIKES = str.maketrans("\u2010\u2013\u2014\u2212\u2192\\\u00d7,;", "-----/x  ")
_POINT = r"(?:bar|b|off|o|\d{1,2}(?!\d))"
_PATH = re.compile(
    rf"(?P<points>{_POINT}(?:(?: ?(?:/|->?) ?{_POINT}(?: ?\*)?)+| {_POINT}\*?))"
    r"(?: ?\( ?(?P<times>[1-4]) ?\)| ?x ?(?P<x>[1-4])(?!\d))?(?P<star>\*)? ?",
    re.ASCII,
)


class Hop(NamedTuple):
    """One checker's move as written. It may take several dice."""

    source: int
    target: int
    starred: bool = False


def routes(steps: Sequence[Step]) -> list[tuple[int, ...]]:
    """Each checker's points from first to last, with one on the way only where it hits."""
    paths: list[list[int]] = []
    for step in sorted(steps, reverse=True):
        path = next((path for path in paths if path[-1] == step.source), None)
        if path is None:
            paths.append([step.source, step.target])
        else:
            path.append(step.target)
    hits = {step.target for step in steps if step.hit}
    landings = {path[-1] for path in paths}
    unnamed = hits - landings  # a hit that ends no path is named once, on the way
    shown = []
    for source, *on_the_way, target in paths:
        stops = [point for point in on_the_way if point in unnamed]
        unnamed -= set(stops)
        shown.append((source, *stops, target))
    return shown


def format_steps(steps: Sequence[Step]) -> str:
    hits = {step.target for step in steps if step.hit}
    words = []
    for points, count in sorted(Counter(routes(steps)).items(), reverse=True):
        stops_text = [point_name(point) + ("*" if point in hits else "") for point in points[1:]]
        hits -= set(points[1:])
        route = "/".join([point_name(points[0]), *stops_text])
        words.append(f"{route}({count})" if count > 1 else route)
    return " ".join(words) or PASS


def read_hops(text: str, dice: Dice) -> list[Hop]:
    """The moves that the text names, legal or not."""
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise MalformedPlayError(f"a play is text of at most {MAX_LENGTH} characters")
    rest = unicodedata.normalize("NFKC", text).lower().translate(_LOOKALIKES)
    rest = " ".join(rest.split()).strip(".\"'`\ufeff ")
    if prefix := re.match(r"([1-6])[- ]?([1-6]) ?: ?", rest):
        if sorted(map(int, prefix.groups())) != sorted(dice):
            raise IllegalPlayError(f"the dice are {dice[0]}-{dice[1]}, not {prefix[1]}-{prefix[2]}")
        rest = rest[prefix.end() :]
    rest = re.sub(r"^pass | pass$", "", rest)  # OpenSpiel's word for a die that cannot be played
    if rest in _PASS_WORDS:
        return []
    hops = []
    while rest:
        path = _PATH.match(rest)
        if not path:
            raise MalformedPlayError(f"cannot read {quoted(text)} as a play: write it like 8/5 6/5")
        stops = re.findall(rf"({_POINT}) ?(\*?)", path["points"] + (path["star"] or ""))
        for (source, _), (target, star) in pairwise(stops):
            hop = Hop(_point(source), _point(target), bool(star))
            hops += [hop] * int(path["times"] or path["x"] or 1)
        rest = rest[path.end() :]
    return hops


def _point(word: str) -> int:
    if word.isalpha():
        return BAR if word.startswith("b") else OFF
    if int(word) > BAR:
        raise MalformedPlayError(f"there is no point {word}: points run from 1 to 24")
    return int(word)


def follow_hops(turn: Turn, hops: Sequence[Hop], whole: bool = True) -> Turn:
    """The turn after these moves. Unless `whole`, they may be just the start of a legal play."""
    if len(hops) > _MAX_HOPS:
        raise IllegalPlayError(f"that is {len(hops)} moves, and no roll gives more than four")
    attempts = list(_attempts(turn, tuple(sorted(hops, reverse=True))))
    ends = [end for end, hops_left in attempts if not hops_left]
    legal = [end for end in ends if (end.is_complete if whole else end.can_complete())]
    if legal:
        return _intended(turn, hops, legal)
    if ends:
        raise IllegalPlayError(ends[0].why_incomplete())
    # Explain the first move that fails, after as many whole moves as can be made.
    as_written = [attempt for attempt in attempts if set(attempt[1]) <= set(hops)]
    stuck, (hop, *_) = min(as_written, key=lambda attempt: len(attempt[1]))
    raise IllegalPlayError(stuck.why_not(hop.source, hop.target))


def _attempts(turn: Turn, hops: tuple[Hop, ...]) -> Iterator[tuple[Turn, tuple[Hop, ...]]]:
    """Every way to spend dice on the hops, as the turn reached and the hops still to make."""
    yield turn, hops
    if not hops:
        return
    for following in turn.any_steps({hop.source for hop in hops}):
        step = following.steps[-1]
        for hop in dict.fromkeys(hops):
            if hop.source == step.source and hop.target <= step.target:
                index = hops.index(hop)
                arrived = hop.target == step.target
                onward = () if arrived else (hop._replace(source=step.target),)
                yield from _attempts(following, hops[:index] + onward + hops[index + 1 :])


def _intended(start: Turn, hops: Sequence[Hop], ends: list[Turn]) -> Turn:
    """Choose among routes, which can differ only in the blots that they hit on the way."""
    # Where either die bears a checker off, keep the larger one in hand.
    ends = sorted(ends, key=lambda end: sum(end.dice_left))
    routes = list({end.board.tobytes(): end for end in ends}.values())
    named = {hop.target for hop in hops}
    # A star on a point with no blot can only mean a hit on the way.
    stars = {
        hop.target
        for hop in hops
        if hop.starred and (hop.target == OFF or not start.board[WAITING, BAR - hop.target])
    }

    def misfit(route: Turn) -> int:
        steps = route.steps[len(start.steps) :]
        return abs(sum(step.hit and step.target not in named for step in steps) - len(stars))

    closest = min(map(misfit, routes))
    routes = [route for route in routes if misfit(route) == closest]
    if len(routes) > 1:
        choices = " or ".join(format_steps(route.steps[len(start.steps) :]) for route in routes)
        raise AmbiguousPlayError(f"say which route you mean: {choices}")
    return routes[0]
