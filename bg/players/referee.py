"""The one place that checks what comes from code and programs that we did not write.

Nothing that they return reaches a kernel. It only selects among the engine's own results.
"""

import contextlib
import functools
import importlib
import inspect
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bg.engine.board import Boards
from bg.engine.checks import board_fault, public_boards
from bg.engine.ids.gnubg import position_id
from bg.engine.moves import Plays, expand
from bg.engine.position import Play, Position
from bg.engine.rules import UNFINISHED, margins
from bg.engine.stake import Stake
from bg.errors import PlayerError, plural, quoted
from bg.evaluation.outcomes import OUTCOMES, Outcomes
from bg.parallel.stopping import one_at_a_time
from bg.players.turns import Answers, Offers, Turns

# The code that calls a user's, and so comes before it in a traceback.
_CALLERS = (Path(__file__).parents[1], Path(importlib.__file__).parent, Path(contextlib.__file__))
_LIBRARIES = tuple(Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib"))
_BATCH_METHOD = "choose(self, turns) is bg.Player's batch method, so any helper needs another name"
_ROUNDING = 0.01  # enough for chances that were computed in 16 bits


def _foul(who: object, what: str) -> PlayerError:
    """A player broke the rules, or failed."""
    return PlayerError(f"{who} {what}")


@contextlib.contextmanager
def _supervising(who: object, where: Callable[[], str], advice: str = "") -> Iterator[None]:
    """Let one thread at a time into a user's method, and turn whatever it raises into one line."""
    try:
        with one_at_a_time():
            yield
    except (Exception, SystemExit) as error:  # or the match would end without a word
        raise _foul(who, f"failed {where()}: {cause(error)}{advice}") from error


def cause(error: BaseException) -> str:
    """One line that stands in for a traceback, so it ends with the place in the bot's own file."""
    what = f"it called exit({error})" if isinstance(error, SystemExit) else error
    text = " ".join(f"{type(error).__name__}: {what}".split())

    frames = traceback.extract_tb(error.__traceback__)
    last_lines = {Path(frame.filename): frame.lineno for frame in frames}
    called = [path for path in last_lines if path.suffix == ".py" and not _is_in(path, _CALLERS)]
    if not called:
        return text
    # The bot's file is the first that we called, unless a decorator like torch.no_grad came first.
    path = next((path for path in called if not _is_in(path, _LIBRARIES)), called[0])
    return f"{text} ({path.name}, line {last_lines[path]})"


def _is_in(path: Path, places: tuple[Path, ...]) -> bool:
    return any(path.is_relative_to(place) for place in places)


def checked_results(
    who: object,
    turns: Turns,
    claimed: NDArray[Any],
    replies: Mapping[int, bytes] | None = None,
    legal: Plays | None = None,
    advice: str = "",
) -> Boards:
    """The legal afterstates that equal the `claimed` ones. `replies` are a program's words."""
    legal = legal or expand(turns.boards, turns.rolls, turns.rules)
    matches = (legal.after == claimed[legal.turns]).all(axis=(1, 2))
    found = np.logical_or.reduceat(matches, legal.offsets[:-1])
    if found.all():
        return np.asarray(legal.after[matches])

    row = int(found.argmin())
    detail = ""
    if replies:
        detail = _spoken(replies[row])
    elif claimed.dtype == np.int8 and not board_fault(claimed[row]):
        detail = f"it leads to {position_id(claimed[row])}"
    raise illegal_play(who, turns, row, detail, advice)


def illegal_play(who: object, turns: Turns, row: int, detail: str, advice: str = "") -> PlayerError:
    what = f"made an illegal play {turns.describe(row)}"
    return _foul(who, f"{what}: {detail}{advice}" if detail else what + advice)


def checked_word(
    who: object, offers: Offers, row: int, reply: bytes, words: Mapping[bytes, bool]
) -> bool:
    """What a program's reply to a cube decision means."""
    answer = words.get(reply.strip())
    if answer is None:
        what = f"answered {_spoken(reply)} to a cube decision {offers.describe(row)}"
        raise _foul(who, what)
    return answer


def ask_turns(who: object, choose: Callable[[Turns], Any], turns: Turns) -> Boards:
    """The afterstates that a user's `choose` picks. It gets copies, which it is free to spoil."""
    turns.check()
    if not len(turns.boards):
        return turns.boards.copy()

    advice = f". {_BATCH_METHOD}"
    with _supervising(who, lambda: f"on a batch that starts {turns.describe(0)}", advice):
        claimed = np.array(choose(Turns(*map(_copied, turns))))

    if claimed.shape != turns.boards.shape or claimed.dtype.kind not in "iuf":
        wanted = f"boards of shape {turns.boards.shape}"
        raise _foul(who, f"returned {_shown(claimed)}, not {wanted}{advice}")
    return checked_results(who, turns, claimed, advice=advice)


def ask_each_turn(who: object, play: Callable[..., Any], turns: Turns) -> Boards:
    """The afterstates that a user's `play` picks, one turn at a time."""
    turns.check()
    by_position, by_name = extra_arguments(play) or ((), ())
    claimed = np.empty_like(turns.boards)

    with one_at_a_time():  # for the whole batch, so that threads do not swap at every turn
        for row, dice in enumerate(turns.rolls.tolist()):
            position = Position.from_board(turns.boards[row])
            extras: dict[str, object] = {"rules": turns.rules, "stake": None}
            if turns.stakes is not None and "stake" in by_name:
                extras["stake"] = Stake.from_record(turns.stakes[row])
            args = [extras[name] for name in by_position]
            keywords = {name: extras[name] for name in by_name}

            with _supervising(who, functools.partial(turns.describe, row)):
                answer = play(position, tuple(dice), *args, **keywords)
                if isinstance(answer, Play):
                    claimed[row] = answer.after.board
                    continue
                shown = quoted(answer)  # this too runs the user's code
            raise _foul(who, f"returned {shown}, which is not a Play, {turns.describe(row)}")

    return checked_results(who, turns, claimed)


def ask_actions(
    who: object,
    policy: Callable[..., Any],
    observations: NDArray[Any],
    masks: NDArray[Any],
    where: Callable[[], str],
) -> NDArray[np.integer]:
    """A whole number from a user's policy for each observation. It may still be illegal."""
    shape = (len(masks),)
    with _supervising(who, lambda: f"on a batch that starts {where()}"):
        answer = policy(observations, masks)
        try:
            actions = np.asarray(answer)
        except ValueError:  # ragged, as a pair of actions and a state is
            actions = np.empty(0, object)
        if actions.shape == shape and actions.dtype.kind in "iu":
            return actions
        is_array = actions.ndim and actions.dtype.kind in "biuf"
        shown = f"{actions.dtype} of shape {actions.shape}" if is_array else quoted(answer)
    raise _foul(who, f"returned {shown} from its policy, not whole numbers of shape {shape}")


def ask_offers(who: object, choose: Callable[[Offers], Any], offers: Offers) -> Answers:
    """A user's answers to a batch of cube decisions."""
    if not len(offers.boards):
        return np.zeros(0, np.bool_)

    with _supervising(who, lambda: f"on a batch that starts {offers.describe(0)}"):
        answers = np.array(choose(Offers(*map(_copied, offers))))

    if answers.shape != offers.keys.shape or not _is_yes_or_no(answers):
        wanted = f"True or False for each of {plural(len(offers.keys), 'cube decision')}"
        raise _foul(who, f"returned {quoted(answers.tolist())}, not {wanted}")
    return answers.astype(np.bool_)


def ask_each_offer(
    who: object, decide: Callable[[Position, Stake], Any], offers: Offers
) -> Answers:
    """A user's answers to cube decisions, one at a time."""
    answers = np.empty(len(offers.boards), np.bool_)
    with one_at_a_time():
        for row, board in enumerate(offers.boards):
            args = (Position.from_board(board), Stake.from_record(offers.stakes[row]))
            answers[row] = ask_whether(who, decide, args, functools.partial(offers.describe, row))
    return answers


def ask_whether(
    who: object, decide: Callable[..., Any], args: tuple[Any, ...], where: Callable[[], str]
) -> bool:
    """A user's yes or no. It must be one of the two: "pass" and None would pass for answers."""
    with _supervising(who, where):
        answer = decide(*args)
        if np.ndim(answer) == 0 and _is_yes_or_no(np.asarray(answer)):
            return bool(answer)
        shown = quoted(answer)

    method = getattr(decide, "__name__", "a decision")
    raise _foul(who, f"returned {shown} from {method}, not True or False, {where()}")


def ask_outcomes(who: object, estimate: Callable[[Boards], Any], boards: Boards) -> Outcomes:
    """A user's evaluator's chances. It is not asked about games that are over."""
    outcomes = np.zeros((len(boards), OUTCOMES), np.float32)
    going = np.flatnonzero(margins(boards) == UNFINISHED)
    if not len(going):
        return outcomes

    asked = boards[going]
    with _supervising(who, lambda: f"on a batch that starts in position {position_id(asked[0])}"):
        answer = np.array(estimate(public_boards(asked)))

    _check_chances(who, answer, asked)
    outcomes[going] = answer.clip(0, 1)
    return outcomes


def _check_chances(who: object, answer: NDArray[Any], boards: Boards) -> None:
    shape = (len(boards), OUTCOMES)
    if answer.shape != shape or answer.dtype.kind not in "biuf":
        raise _foul(who, f"returned {_shown(answer)} from estimate, not numbers of shape {shape}")

    with np.errstate(all="ignore"):
        sound = (answer >= -_ROUNDING).all(axis=1) & (abs(answer.sum(axis=1) - 1) <= _ROUNDING)
    if not sound.all():
        row = int(sound.argmin())
        chances = ", ".join(f"{chance:.3g}" for chance in answer[row].tolist())
        what = f"estimated [{chances.replace('nan', 'NaN')}] in position {position_id(boards[row])}"
        raise _foul(who, f"{what}, which is not six chances that sum to 1")


def _is_yes_or_no(answers: NDArray[Any]) -> bool:
    return answers.dtype.kind in "biu" and bool(((answers == 0) | (answers == 1)).all())


def _copied(field: Any) -> Any:
    return field.copy() if isinstance(field, np.ndarray) else field


def _spoken(reply: bytes) -> str:
    return quoted(reply.decode(errors="replace").strip())


def _shown(answer: NDArray[Any]) -> str:
    if not answer.ndim:
        return quoted(answer)
    return f"the shape {answer.shape}" if answer.dtype.kind in "biuf" else quoted(answer.tolist())


def extra_arguments(play: Any) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """What `play` takes after a position and dice, by position and by name. None if not those."""
    try:
        signature = inspect.signature(play)
    except (TypeError, ValueError):
        return None

    stake = ("stake",) if "stake" in signature.parameters else ()
    # A third parameter with another name and a default is the bot's own business.
    ways_to_call = [
        ((), ("rules", *stake)),
        ((), stake),
        (("rules",), stake),
    ]
    for by_position, by_name in ways_to_call:
        with contextlib.suppress(TypeError):
            signature.bind(None, None, *by_position, **dict.fromkeys(by_name))
            return by_position, by_name
    return None
