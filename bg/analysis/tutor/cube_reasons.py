"""Why one cube action is better than another."""

import numpy as np

from bg.analysis.decisions import ANSWERS, CubeChoice
from bg.analysis.rating import SLIGHT
from bg.engine.dice import ROLL_WAYS
from bg.engine.rules import STANDARD
from bg.engine.stake import CENTRE, Stake
from bg.engine.step import Action
from bg.errors import plural
from bg.evaluation.cube.model import CubeDecision
from bg.evaluation.outcomes import LOSE, LOSE_GAMMON, WIN, WIN_GAMMON
from bg.evaluation.ranked_plays import cumulative_chances
from bg.players.search_player import SearchPlayer

_NAMES = {
    Action.NO_DOUBLE: "holding the cube",
    Action.DOUBLE: "doubling",
    Action.TAKE: "taking",
    Action.PASS: "passing",
    Action.BEAVER: "a beaver",
    Action.NO_RACCOON: "accepting the beaver",
    Action.RACCOON: "a raccoon",
}
_RARE = 0.005  # gammons that are less likely than this go unmentioned
_CASH = 0.999  # a roll after which the equity is this high has lost the market


def double_name(stake: Stake) -> str:
    """A cube in the middle is doubled, whatever its value."""
    return "double" if stake.owner == CENTRE else "redouble"


def cube_equities(cube: CubeDecision, stake: Stake) -> dict[str, float]:
    """The doubler's equities by their usual names, such as `double, take`."""
    double = double_name(stake)
    equities = {
        f"no {double}": cube.no_double,
        f"{double}, take": cube.double_take,
        f"{double}, pass": cube.double_pass,
    }
    if cube.double_beaver is not None:
        equities[f"{double}, beaver"] = cube.double_beaver
    return equities


def right_action(equities: CubeDecision, stake: Stake) -> str:
    """The usual name for both sides' best actions, such as `double, take`."""
    double = double_name(stake)
    answer = _right_answer(equities).word
    if equities.doubles:
        return f"{double}, {answer}"
    if not equities.takes and equities.no_double > equities.double_pass:
        return f"too good to {double}, pass"
    return f"no {double}, {answer}"


def _right_answer(equities: CubeDecision) -> Action:
    if equities.beavers:
        return Action.BEAVER
    return Action.TAKE if equities.takes else Action.PASS


def explain_cube(judged: CubeChoice, judge: SearchPlayer) -> str:
    """The tutor's remark, to the side that chose."""
    choice = _NAMES[judged.action]
    better = _NAMES[judged.best_action]
    if judged.loss < SLIGHT:
        return f"{choice.capitalize()} was right. {_chances(judged)}"
    verdict = f"{better.capitalize()} was better than {choice}, by {judged.loss:.2f}."
    why = _why(judged, judge)
    why = f"At this score, {why}" if judged.stake.away else why.capitalize()
    return f"{verdict} {_chances(judged)} {why}"


def _chances(judged: CubeChoice) -> str:
    chances = cumulative_chances(judged.outcomes)  # the doubler's
    if judged.action in ANSWERS:
        win = chances[LOSE]
        verb = "lose"
        gammons = chances[WIN_GAMMON]
    else:
        win = chances[WIN]
        verb = "win"
        gammons = chances[WIN_GAMMON] + chances[LOSE_GAMMON]

    if gammons < _RARE:
        return f"You win {win:.0%} of the time."
    return f"You win {win:.0%} of the time and {verb} a gammon {chances[WIN_GAMMON]:.0%}."


def _why(judged: CubeChoice, judge: SearchPlayer) -> str:
    options = judged.options
    if Action.RACCOON in options:
        raccoon = options[Action.RACCOON]
        beaver = options[Action.NO_RACCOON]
        return f"a raccoon is worth {raccoon:+.2f} to you, and the beaver {beaver:+.2f}."
    if judged.action in ANSWERS:
        take = f"a take is worth {options[Action.TAKE]:+.2f} to you"
        if Action.BEAVER in (judged.action, judged.best_action):
            return f"{take}, and a beaver {options[Action.BEAVER]:+.2f}."
        return f"{take}, and a pass {options[Action.PASS]:+.2f}."
    if judged.best_action == Action.DOUBLE:
        return _why_double(judged, judge)
    return _why_wait(judged)


def _why_double(judged: CubeChoice, judge: SearchPlayer) -> str:
    held = judged.equities.no_double
    taken = judged.equities.double_take
    if taken > judged.equities.double_pass:
        return f"they would have to pass, and playing on is worth only {held:.2f} of that point."
    if losers := _market_losers(judged, judge):
        return f"they can still take now, but not after {plural(losers, 'roll')} of your 36."
    return f"their take is worth {taken:+.2f} to you, and waiting {held:+.2f}."


def _why_wait(judged: CubeChoice) -> str:
    held = judged.equities.no_double
    taken = judged.equities.double_take
    if judged.equities.beavers:
        beavered = judged.options[Action.DOUBLE]
        return f"their beaver leaves you {beavered:+.2f}, and waiting {held:+.2f}."
    if min(held, taken) > judged.equities.double_pass:
        return f"you are too good: they would pass, and playing on is worth {held:.2f} points."
    return f"their take leaves you {taken:+.2f}, and waiting {held:+.2f}."


def _market_losers(judged: CubeChoice, judge: SearchPlayer) -> int:
    """The rolls, out of 36, after which the opponent would usually pass a double."""
    search = judge.at_depth(0).search(STANDARD)
    boards = judged.position.board[None]
    stakes = judged.stake.repeated(1)
    after_take = judged.stake.taken().repeated(1)
    taken = search.cube.worth(search.equities_by_roll(boards, after_take), after_take)[0]
    cash = search.cube.worth(np.array([_CASH]), stakes)[0]
    return int(ROLL_WAYS[taken >= cash].sum())
