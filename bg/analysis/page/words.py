"""The page's sentences and figures. The template escapes them."""

from collections.abc import Sequence
from pathlib import Path

from bg.analysis.decisions import CubeChoice, Judged
from bg.analysis.page.outline import PageMatch, PageTurn, match_score
from bg.analysis.page.turns import ReviewedTurn
from bg.engine.position import Play
from bg.engine.step import Action
from bg.engine.svg import NEAR
from bg.errors import plural
from bg.evaluation.cube.figures import take_point
from bg.evaluation.cube.model import CubeModel

_VERBS = {
    Action.DOUBLE: "doubles to {}",
    Action.TAKE: "takes",
    Action.PASS: "passes",
    Action.BEAVER: "beavers to {}",
    Action.RACCOON: "raccoons to {}",
}


def signed(number: float, places: int = 3) -> str:
    return f"{number:+z.{places}f}".replace("-", "\N{MINUS SIGN}")


def percent(chance: float) -> str:
    return f"{100 * chance:.1f}"


def title(matches: Sequence[PageMatch]) -> str:
    if len(matches) > 1:
        return f"{len(matches):,} matches"
    return " v ".join(person.name for person in matches[0].games[0].people)


def terms(match: PageMatch) -> str:
    """Such as `3 games, judged as a match to 7 with the cube. North won 7-4.`"""
    text = f"{plural(len(match.games), 'game')}, judged as {match.review.terms}."
    last = match.review.records[-1]
    if last.result and (score := match_score(last)):
        text += f" {last.game.names[last.result.winner]} won {score[0]}-{score[1]}."
    elif len(match.games) > 1:
        text += f" Points won: {_points_won(match)}."
    return text


def _points_won(match: PageMatch) -> str:
    points = {person.name: 0 for game in match.games for person in game.people}
    for game in match.games:
        if result := game.record.result:
            points[game.record.game.names[result.winner]] += result.points
    return ", ".join(f"{name} {won}" for name, won in points.items())


def judge_name(match: PageMatch) -> str:
    """Without its folder, which a page that is shared must not give away."""
    return Path(match.review.network).name


def roll(decision: Judged) -> str:
    return "{}-{}".format(*sorted(decision.dice or (), reverse=True))


def moves(play: Play) -> str:
    """The notation's own word, `pass`, would read as the answer to a double."""
    return str(play) if play.steps else "no move"


def action(turn: ReviewedTurn) -> str:
    """What a player did, to follow their name."""
    last = turn.last
    if isinstance(last, CubeChoice):
        return _VERBS[last.action].format(turn.offer)
    if not last.play.steps:
        return f"rolls {roll(last)} and cannot move"
    return f"plays {roll(last)}: {last.play}"


def entry(turn: ReviewedTurn) -> str:
    """The same on a score sheet."""
    last = turn.last
    if isinstance(last, CubeChoice):
        return action(turn)
    return f"{roll(last)}: {moves(last.play)}"


def aside(shown: PageTurn, match: PageMatch) -> str:
    """The kind of position, the roll's luck, and the chances that the turn left its player."""
    play = shown.turn.play
    chances = shown.chances if shown.side == NEAR else 1 - shown.chances
    parts = [f"{percent(chances)}% to win the {'match' if match.at_score else 'game'}"]
    if play:
        parts = [play.kind, f"luck {signed(shown.turn.luck)}", *parts]
    return " \N{MIDDLE DOT} ".join(parts)


def taking(choice: CubeChoice, model: CubeModel) -> str:
    board = choice.position.board
    point = take_point(model, board, choice.stake, choice.outcomes, choice.equities)
    return f"The taker wins {percent(point.win)}%, and needs {percent(point.needed)}%."


def standing(shown: PageTurn, side: int) -> str:
    """One side's pips and score before a turn."""
    last = shown.turn.last
    index = 0 if side == shown.mover else 1  # the position and stake have the side on roll first
    parts = [f"{last.position.pips[index]} pips"]
    if last.stake and last.stake.length:
        parts.append(f"score {last.stake.score[index]} of {last.stake.length}")
    if last.stake and last.stake.crawford and last.stake.score[index] == last.stake.length - 1:
        parts.append("Crawford")
    return ", ".join(parts)


def board_in_words(shown: PageTurn) -> str:
    """For a screen reader."""
    position = shown.turn.last.position
    sides = []
    for title, counts in (("On roll", position.on_roll), ("Other side", position.waiting)):
        *points, bar = counts[1:]
        stacks = [f"{count} on {point}" for point, count in enumerate(points, 1) if count]
        if bar:
            stacks.append(f"{bar} on the bar")
        sides.append(f"{title}: {', '.join(reversed(stacks))}.")
    return " ".join(sides)
