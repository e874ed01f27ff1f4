"""Why one choice is better than another, in a sentence or three."""

from bg.analysis.decisions import CubeChoice, Decision, Judged
from bg.analysis.rating import SLIGHT
from bg.analysis.tutor.cube_reasons import explain_cube
from bg.analysis.tutor.outlook import Outlook, ReplyFinder
from bg.analysis.tutor.phrases import Reason
from bg.analysis.tutor.position_reasons import position_reasons
from bg.analysis.tutor.roll_reasons import (
    Shots,
    event_reasons,
    pip_value,
    shot_reasons,
    telling_rolls,
)
from bg.engine.board import BAR
from bg.engine.position import Play
from bg.engine.rules import MARGIN_NAMES, SINGLE
from bg.evaluation.outcomes import (
    LOSE,
    LOSE_BACKGAMMON,
    LOSE_GAMMON,
    WIN,
    WIN_BACKGAMMON,
    WIN_GAMMON,
)
from bg.players.search_player import SearchPlayer

VAGUE = "No one feature explains the difference."
MAX_REASONS = 2
_LEAST_SHARE = 0.15  # of the loss, that a reason must account for
_SECOND_SHARE = 0.35  # of the first reason's weight, that the second needs
# Each chance, and the outcome that it replaces. The two differ by what the chance is worth.
_CHANCES = {
    WIN: ("win", LOSE),
    WIN_GAMMON: ("win a gammon", WIN),
    WIN_BACKGAMMON: ("win a backgammon", WIN_GAMMON),
    LOSE_GAMMON: ("lose a gammon", LOSE),
    LOSE_BACKGAMMON: ("lose a backgammon", LOSE_GAMMON),
}


def explain(decision: Judged, judge: SearchPlayer) -> str:
    """The tutor's remark on a decision that this judge has judged."""
    if isinstance(decision, CubeChoice):
        return explain_cube(decision, judge)
    play = decision.play
    better = decision.better
    if decision.spread is None:
        return f"{play} was forced."
    if decision.loss < SLIGHT:
        return f"{play} was best." if play == better else f"{play} was as good as {better}."

    verdict = f"{better} was better than {play}, by {decision.loss:.2f}."
    return f"{verdict} {_why(decision, judge)} {_odds(decision, judge)}"


def _why(decision: Decision, judge: SearchPlayer) -> str:
    texts = [reason.text for reason in reasons(decision, judge)]
    if not texts:
        return VAGUE

    start = "It"
    hits = _hits(decision.better)
    if hits < _hits(decision.play):
        start = "With fewer hits, it" if hits else "Without the hit, it"
    joint = ", and " if any("," in text or ":" in text for text in texts) else " and "
    return f"{start} {joint.join(texts)}."


def _hits(play: Play) -> int:
    return play.after.on_roll[BAR] - play.before.waiting[BAR]


def reasons(decision: Decision, judge: SearchPlayer) -> list[Reason]:
    """The measured differences that the judge's own values bear out, the weightiest first."""
    better = decision.better
    worse = decision.play
    if better.margin:
        prize = "the game" if better.points == SINGLE else f"a {MARGIN_NAMES[better.margin]}"
        return [Reason("win", f"wins {prize} at once", decision.loss)]
    if worse.margin:
        return [Reason("win", "plays on for a bigger win", decision.loss)]

    finder = ReplyFinder(judge.at_depth(0).search(worse.rules), decision.stake)
    good = Outlook.after(better.after.board, finder)
    bad = Outlook.after(worse.after.board, finder)
    pip = (pip_value(good) + pip_value(bad)) / 2
    risk = max(Shots.of(good).risk - Shots.of(bad).risk, 0)
    found = [
        *position_reasons(better, worse, finder, pip, risk),
        *shot_reasons(good, bad),
        *event_reasons(good, bad),
    ]

    least = _LEAST_SHARE * decision.loss
    return _weightiest(found, least) or _weightiest(list(telling_rolls(good, bad)), least)[:1]


def _weightiest(found: list[Reason], least: float) -> list[Reason]:
    chosen: dict[str, Reason] = {}
    for reason in sorted(found, key=lambda reason: -reason.weight):
        if reason.weight >= least:
            chosen.setdefault(reason.topic, reason)
            least = max(least, _SECOND_SHARE * reason.weight)
    return list(chosen.values())[:MAX_REASONS]


def _odds(decision: Decision, judge: SearchPlayer) -> str:
    """The chance that the better play improves most, by what it is worth at the score."""
    good = decision.best.chances
    bad = decision.played.chances
    rules = decision.play.rules
    payoffs = rules.payoffs
    if decision.stake:
        payoffs = judge.search(rules).cube.payoffs(decision.stake.repeated(1))[0]

    gains = {
        chance: (good[chance] - bad[chance]) * (payoffs[chance] - payoffs[replaced])
        for chance, (_, replaced) in _CHANCES.items()
    }
    most = max(gains, key=lambda chance: gains[chance])
    if gains[most] <= 0:  # the chances are no better, so the gain lies with the cube
        return "It does better with the cube."
    words, _ = _CHANCES[most]
    return f"You would {words} {good[most]:.1%} of the time, not {bad[most]:.1%}."
