"""Why one cube action is better than another."""

import numpy as np

from bg.analysis.decisions import (
    BEAVER,
    DOUBLE,
    NO_DOUBLE,
    NO_RACCOON,
    PASS,
    RACCOON,
    TAKE,
    CubeChoice,
)
from bg.analysis.rating import SLIGHT
from bg.engine.dice import ROLL_WAYS
from bg.engine.rules import STANDARD
from bg.engine.stake import CENTRE, Stake
from bg.errors import plural
from bg.evaluation.cube.model import CubeDecision
from bg.evaluation.outcomes import LOSE, LOSE_GAMMON, WIN, WIN_GAMMON
from bg.evaluation.ranked_plays import cumulative_chances
from bg.players.search_player import SearchPlayer

_NAMES = {
    NO_DOUBLE: "holding the cube",
    DOUBLE: "doubling",
    TAKE: "taking",
    PASS: "passing",
    BEAVER: "a beaver",
    NO_RACCOON: "accepting the beaver",
    RACCOON: "a raccoon",
}
_ANSWERS = (TAKE, PASS, BEAVER)  # the other choices are the doubler's
_CASH = 0.999  # a roll after which the equity is this high has lost the market


def double_name(stake: Stake) -> str:
    """A cube in the middle is doubled, whatever its value."""
    return "double" if stake.owner == CENTRE else "redouble"


def right_action(equities: CubeDecision, stake: Stake) -> str:
    """The usual name for both sides' best actions, such as `double, take`."""
    double = double_name(stake)
    answer = BEAVER if equities.beavers else TAKE if equities.takes else PASS
    if equities.doubles:
        return f"{double}, {answer}"
    if not equities.takes and equities.no_double > equities.double_pass:
        return f"too good to {double}, pass"
    return f"no {double}, {answer}"


def explain_cube(judged: CubeChoice, judge: SearchPlayer) -> str:
    """The tutor's remark, to the side that chose."""
    choice = _NAMES[judged.choice]
    better = _NAMES[judged.better]
    if judged.loss < SLIGHT:
        return f"{choice.capitalize()} was right. {_chances(judged)}"
    verdict = f"{better.capitalize()} was better than {choice}, by {judged.loss:.2f}."
    return f"{verdict} {_chances(judged)} {_why(judged, judge)}"


def _chances(judged: CubeChoice) -> str:
    chances = cumulative_chances(judged.outcomes)
    if judged.choice not in _ANSWERS:
        win, gammons = chances[WIN], f"win a gammon {chances[WIN_GAMMON]:.0%}"
        matter = chances[WIN_GAMMON] + chances[LOSE_GAMMON]
    else:
        win = chances[LOSE]
        gammons = f"lose a gammon {chances[WIN_GAMMON]:.0%}"
        matter = chances[WIN_GAMMON]
    return f"You win {win:.0%} of the time{f' and {gammons}' if matter >= 0.005 else ''}."


def _why(judged: CubeChoice, judge: SearchPlayer) -> str:
    held, taken, passed = judged.equities[:3]
    score = "At this score, " if judged.stake.away else ""
    options = judged.options
    if RACCOON in options:
        why = f"a raccoon is worth {options[RACCOON]:+.2f} to you, and the beaver {2 * taken:+.2f}."
    elif BEAVER in (judged.choice, judged.better):
        why = f"a take is worth {-taken:+.2f} to you, and a beaver {options[BEAVER]:+.2f}."
    elif judged.choice in _ANSWERS:
        why = f"a take is worth {-taken:+.2f} to you, and a pass {-passed:+.2f}."
    elif judged.choice == DOUBLE and judged.equities.beavers:
        why = f"their beaver leaves you {options[DOUBLE]:+.2f}, and waiting {held:+.2f}."
    elif judged.better == DOUBLE and taken > passed:
        why = f"they would have to pass, and playing on is worth only {held:.2f} of that point."
    elif judged.better == DOUBLE and (losers := _market_losers(judged, judge)):
        why = f"they can still take now, but not after {plural(losers, 'roll')} of your 36."
    elif judged.better == DOUBLE:
        why = f"their take is worth {taken:+.2f} to you, and waiting {held:+.2f}."
    elif held > passed and taken > passed:
        why = f"you are too good: they would pass, and playing on is worth {held:.2f} points."
    else:
        why = f"their take leaves you {taken:+.2f}, and waiting {held:+.2f}."
    return score + why if score else why.capitalize()


def _market_losers(judged: CubeChoice, judge: SearchPlayer) -> int:
    """The rolls, out of 36, after which the opponent would usually pass a double."""
    search = judge.at_depth(0).search(STANDARD)
    boards = judged.position.board[None]
    stakes = judged.stake.repeated(1)
    after_take = judged.stake.taken().repeated(1)
    taken = search.cube.worth(search.equities_by_roll(boards, after_take), after_take)[0]
    cash = search.cube.worth(np.array([_CASH]), stakes)[0]
    return int(ROLL_WAYS[taken >= cash].sum())
