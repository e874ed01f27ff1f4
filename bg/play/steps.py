"""What a person who moves a checker at a time needs to know about a turn."""

from collections.abc import Iterator, Sequence

from bg.engine.board import BAR, CHECKERS, OFF, ON_ROLL
from bg.engine.position import Position
from bg.engine.turn import Step, Turn, point_name
from bg.errors import IllegalPlayError

_POINTS = {str(point): point for point in range(BAR + 1)}
_POINTS |= {"bar": BAR, "b": BAR, "off": OFF, "o": OFF}


def unrolled(position: Position) -> Turn:
    """A turn that has no dice yet, so that nothing can move."""
    return Turn(position.board, (), (), frozenset())


def sources(turn: Turn) -> set[int]:
    """The points from which a checker can move now."""
    return {following.steps[-1].source for following in turn.legal_steps()}


def landings(turn: Turn, source: int) -> set[int]:
    """Where a checker can land, by one die or several, and still leave the turn legal."""
    return set(_landings(turn, source))


def _landings(turn: Turn, source: int) -> Iterator[int]:
    for following in turn.any_steps([source]):
        if following.can_complete():
            target = following.steps[-1].target
            yield target
            yield from _landings(following, target)


def pick(turn: Turn, point: int) -> int:
    """The point whose checker a pick selects. Raises IllegalPlayError if that cannot move."""
    mine = turn.board[ON_ROLL]
    movable = sources(turn)
    point = BAR if mine[BAR] else point
    if point in movable:
        return point
    if not movable:
        raise IllegalPlayError("nothing is left to play")
    if point == OFF or not mine[point]:
        raise IllegalPlayError(turn.why_not(point, OFF))
    targets = (max(point - die, OFF) for die in turn.dice_left)
    causes = dict.fromkeys(turn.why_not(point, target) for target in targets)
    raise IllegalPlayError(f"{point_name(point)} cannot move: {'; '.join(causes)}")


def lone_point(text: str) -> int | None:
    """The point that the text names, if it names one and nothing else."""
    return _POINTS.get(text.strip().lower())


def has_won(turn: Turn) -> bool:
    return bool(turn.board[ON_ROLL, OFF] == CHECKERS)


def pairs(steps: Sequence[Step]) -> list[tuple[int, int]]:
    """Steps as they are saved: (source, die)."""
    return [(step.source, step.die) for step in steps]


def after(turn: Turn, steps: Sequence[tuple[int, int]]) -> Turn:
    """The turn after some (source, die) steps."""
    for source, die in steps:
        options = {each.steps[-1].die: each for each in turn.any_steps([source])}
        if die not in options:
            raise IllegalPlayError(f"no checker can move {die} from {source}")
        turn = options[die]
    return turn
