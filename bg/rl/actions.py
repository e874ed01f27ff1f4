"""An action is one checker moved by one die.

One roll can have over 1,600 plays, too many to give each an action. But every play is at most four
steps, and there are only 150 of those.
"""

import operator
from typing import Any

from bg.engine.board import BAR, OFF
from bg.engine.turn import Turn, point_name
from bg.errors import quoted
from bg.parallel.workers import checked_count

FACES = 6
PASS = BAR * FACES  # the only action of a turn with no legal move
ACTIONS = PASS + 1
NO_ACTION = -1  # in no mask


def action_of(point: int, die: int) -> int:
    """The action that moves a checker by `die` from the mover's `point`, where 25 is the bar.

    >>> bg.rl.action_of(8, 3)
    44
    """
    point = checked_count(point, "a point", BAR)
    die = checked_count(die, "a die", FACES)
    return (point - 1) * FACES + die - 1


def action_number(action: Any) -> int:
    """What a user gave as an action, or NO_ACTION if it is none of the 151."""
    try:
        number = operator.index(action)
    except TypeError:
        return NO_ACTION
    return number if 0 <= number < ACTIONS else NO_ACTION


def why_illegal(action: Any, turn: Turn) -> str:
    """The rule that an action outside the mask breaks."""
    number = action_number(action)
    if number == NO_ACTION:
        return f"an action is a whole number from 0 to {PASS}, not {quoted(action)}"
    if number == PASS:
        return f"action {PASS} is a pass, and there is a legal move"

    source = number // FACES + 1
    die = number % FACES + 1
    reason = f"there is no {die} to play"
    if die in turn.dice_left:
        reason = turn.why_not(source, max(source - die, OFF))
    return f"action {number}, a {die} from {point_name(source)}, is illegal: {reason}"
