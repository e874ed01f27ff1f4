"""The sentences that both views use. They are ASCII apart from names, and hold no markup."""

import copy
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from bg.analysis.decisions import Judged
from bg.analysis.rating import severity
from bg.analysis.review.game import WORST_PLAYS
from bg.engine.board import BAR
from bg.engine.dice import Dice
from bg.engine.game import CubeMove, Game
from bg.engine.ids.any_id import whole_id
from bg.engine.position import Play, Position
from bg.engine.rules import STANDARD
from bg.engine.stake import Stake
from bg.engine.step import Action, Ending
from bg.engine.turn import Turn, point_name
from bg.errors import plural
from bg.play import opponents
from bg.play.coach import COACH
from bg.play.played_match import OPPONENT, YOU
from bg.play.profiles import MAX_NAME_LENGTH
from bg.play.saves import CUBE_ACTIONS, GameSetup, SavedGame
from bg.play.session import Session
from bg.play.study import history, progress, reports
from bg.play.study.kept import KeptSetup

MARKS = {"white": "O", "black": "X"}  # for checkers, where there is no colour
MARGINS = {1: "a single game", 2: "a gammon", 3: "a backgammon"}


def sentence(clause: object) -> str:
    """An error's message, as a sentence on its own."""
    text = str(clause)
    first = text.split(" ", 1)[0]
    if first.isalpha():  # and so no path or play
        text = text[:1].upper() + text[1:]
    return text.rstrip(".") + "."


def joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def roll(dice: Dice) -> str:
    return f"{max(dice)}-{min(dice)}"


def dice_left(turn: Turn) -> str:
    return " ".join(map(str, turn.dice_left))


def moves(text: object, seat: int, session: Session) -> str:
    """A seat's play in the numbers that the board shows."""
    if seat in session.people or not session.settings.fixed_numbers:
        return str(text)
    return re.sub(r"(?<![(\d])\d+", lambda point: str(BAR - int(point[0])), str(text))


# During a game


def opening(session: Session) -> str:
    first = session.game.moves[0].seat if session.game.moves else session.seat
    starter = session.names[first]
    dice = session.saved.turns[0].dice
    if session.game.start or not dice:
        return f"{starter} is on roll in the position that was set up."
    if not session.rules.opening_roll:
        return f"Coin flip: {starter} starts."
    rolls = (f"{session.names[seat]} {dice[seat]}" for seat in (YOU, OPPONENT))
    return f"Opening roll: {', '.join(rolls)}. {starter} starts."


def greeting(session: Session) -> str:
    resuming = f"Resuming your saved {noun(session.setup)}." if session.resumed else ""
    if session.resumed and session.game.moves:
        return resuming
    crawford = "Crawford game: no cube." if session.stake and session.stake.crawford else ""
    return joined(resuming, crawford, opening(session))


def played(name: str, play: Play, written: str = "") -> str:
    if not play.steps:
        return f"{name} rolls {roll(play.dice)} and cannot move, so the turn passes."
    return f"{name} rolls {roll(play.dice)} and plays {written or play}."


def cube_action(name: str, made: CubeMove) -> str:
    cube = made.stake.cube
    verbs = {
        Action.DOUBLE: f"doubles to {2 * cube}",
        Action.TAKE: "takes",
        Action.PASS: "passes",
        Action.BEAVER: f"beavers to {4 * cube}",
        Action.RACCOON: f"raccoons to {8 * cube}",
    }
    return f"{name} {verbs[made.action]}."


def announcement(session: Session, seat: int, choice: Play | Action) -> str:
    """What a seat has just done. A roll is not announced."""
    name = session.names[seat]
    if isinstance(choice, Play):
        return played(name, choice, moves(choice, seat, session))
    if choice in CUBE_ACTIONS:
        return cube_action(name, session.game.cube_actions[-1])
    if choice in (Action.ACCEPT, Action.REJECT):
        return f"{name} {choice.name.lower()}s the resignation."
    return f"{name} offers to resign {MARGINS[choice]}." if choice in MARGINS else ""


def landings(source: int, targets: set[int]) -> str:
    places = ", ".join(point_name(target) for target in sorted(targets, reverse=True))
    return f"From {point_name(source)} you can reach: {places}."


def kind_of_game(setup: GameSetup) -> str:
    if setup.to:
        return f"match to {setup.to}"
    return "with the cube" if setup.cube else f"{setup.rules} rules"


def score(names: Sequence[str], points: Sequence[int]) -> str:
    return f"{names[0]} {points[0]}, {names[1]} {points[1]}"


def standing(names: Sequence[str], stake: Stake) -> str:
    """The cube and the score, from a stake by seats."""
    match = f"Match to {stake.length}: {score(names, stake.score)}." if stake.length else ""
    if stake.crawford:
        return joined(match, "This is the Crawford game, with no cube.")
    place = f"owned by {names[stake.owner]}" if stake.owner in (0, 1) else "in the middle"
    return joined(match, f"The cube is at {stake.cube}, {place}.")


def cube_hint(position: Position, stake: Stake, answering: bool) -> list[str]:
    """The right action, and then the equities for whoever is asking. No line is over 20 wide."""
    answer = COACH.judge_cube(position, stake, Action.NO_DOUBLE).equities
    if answering:
        rows = {"Take": -answer.double_take, "Pass": -answer.double_pass}
        best = "Take." if answer.takes else "Pass."
    else:
        rows = {
            "No double": answer.no_double,
            "Double, take": answer.double_take,
            "Double, pass": answer.double_pass,
        }
        best = "Double." if answer.doubles else "Do not double."
    return [best, *(f"{action:13}{equity:+.3f}" for action, equity in rows.items())]


# What a game is worth, and the questions before losing that


def prize(session: Session) -> str:
    """What a win is worth, or why it is worth nothing."""
    if session.prize:
        return f"A win earns {session.prize} ranking points."
    if session.setup.start:
        return "A game from a set-up position is unranked."
    if not opponents.ranking_points(session.setup.opponent):
        return "No ranking points against this opponent."
    if session.saved.hinted:
        return "No ranking points: a hint or a second try was used."
    return "No ranking points: these dice were dealt before."


def confirm_aid(session: Session, aid: str) -> str:
    return f"{aid} gives up the {session.prize} ranking points for a win. Go on?"


def confirm_restart(session: Session) -> str:
    return f"Drop this {noun(session.setup)} and begin a new one? No loss is recorded."


def confirm_pass(session: Session) -> str:
    return f"Pass, and lose {_worth(session, 1)}?"


def confirm_resignation(session: Session, margin: int) -> str:
    return f"Offer to resign {MARGINS[margin]}, for {_worth(session, margin)}? It is a loss."


def offered_resignation(session: Session) -> str:
    """The question to a person who is offered one."""
    margin = session.state.offer
    name = session.names[session.seat]
    return f"{name} offers to resign {MARGINS[margin]}, for {_worth(session, margin)}. Accept?"


def _worth(session: Session, margin: int) -> str:
    return plural(margin * (session.stake.cube if session.stake else 1), "point")


def noun(setup: GameSetup) -> str:
    return "match" if setup.to else "game"


# After a game


def result(game: Game) -> str:
    assert game.winner is not None
    name = game.names[game.winner]
    if game.rules != STANDARD:
        return f"{name} wins!"
    margin = game.result.margin if game.result else game.moves[-1].play.margin
    ending = game.result.ending if game.result else Ending.BORNE_OFF
    if ending == Ending.PASSED:
        return f"{name} wins {plural(game.points, 'point')}: the double was passed."
    how = " by resignation" if ending == Ending.RESIGNED else ""
    return f"{name} wins {MARGINS.get(margin, MARGINS[1])}{how}: {plural(game.points, 'point')}!"


def earnings(session: Session) -> str:
    """What a finished game did to the match, and to the record."""
    if not session.setup.to:
        return _recorded(session)
    points = session.state.score
    if not session.is_finished:
        return f"Match to {session.setup.to}: {score(session.names, points)}."
    winner = session.game.winner
    assert winner is not None
    won = f"{session.names[winner]} wins the match {points[winner]}-{points[1 - winner]}."
    return joined(won, _recorded(session))


def _recorded(session: Session) -> str:
    if session.setup.start:
        return prize(session)
    if not session.counted:
        return "This result was not added to the record."
    if session.game.winner != YOU or OPPONENT in session.people:
        return "The result is on the record."
    if session.prize:
        return f"{session.names[YOU]} earns {session.prize} ranking points."
    return prize(session)


def reviewer(session: Session) -> Callable[[], str]:
    """The slow job of reviewing the game that has just ended, even if another begins meanwhile."""
    ended = copy.copy(session)
    ended.saved = session.saved.model_copy(deep=True)
    ended.games = list(session.games)
    return lambda: _review(ended)


def _review(session: Session) -> str:
    """PR, luck and worst choices for each person."""
    number = len(session.games) - 1
    verdict, report = history.review(session, number)
    unaided = reports.unaided(session, number, verdict)

    lines = []
    for seat in session.people:
        player = verdict.players[seat]
        rival = verdict.players[1 - seat]
        tally = report.tally(seat)
        lines += [
            f"How {player.name} played: {progress.rating(tally)}",
            f"  Error rate {tally.mean_error:.3f} points a decision,"
            f" over {plural(tally.decisions, 'decision')}.",
            f"  Luck {player.luck:+z.2f} points, against {rival.luck:+z.2f} for {rival.name}.",
            *_worst_choices([judged for judged in unaided if judged.seat == seat]),
            "",
        ]

    if session.is_finished:  # until then, the seed would give away the dice to come
        seed, restarts = session.saved.stream
        after = f", after {plural(restarts, 'restart')}" if restarts else ""
        lines.append(f"  The dice came from seed {seed}{after}.")
    return "\n".join(lines).rstrip()


def _worst_choices(decisions: Sequence[Judged]) -> list[str]:
    errors = [judged for judged in decisions if severity(judged.loss)]
    if not errors:
        return ["  No play lost anything worth showing."]

    errors.sort(key=lambda judged: -judged.loss)
    lines = ["Worst plays"]
    for judged in errors[:WORST_PLAYS]:
        when = f"Turn {judged.move + 1}, {roll(judged.dice) if judged.dice else 'cube'}"
        position = whole_id(judged.position.board, judged.dice, judged.stake)
        lines.append(f"  {when}: {judged.choice} lost {judged.loss:.3f}")
        lines.append(f"    best {judged.better} (position {position})")
    return lines


# Lists of games


def saved_game(saved: SavedGame) -> str:
    you, opponent = saved.setup.names
    game = f"game {len(saved.earlier) + 1}, " if saved.setup.to else ""
    return f"{you} against {opponent}, {kind_of_game(saved.setup)}, {game}turn {len(saved.turns)}"


def finished_games(profile: str) -> dict[Path, str]:
    """A line for each, the latest first."""
    entries = history.reviewed_entries(profile)
    dated = [(entry.order, entry.path, finished_game(entry)) for entry in entries]
    return {path: line for _, path, line in sorted(dated, reverse=True)}


def finished_game(entry: history.Entry) -> str:
    setup = entry.setup
    mine = entry.score[entry.seat]
    theirs = entry.score[1 - entry.seat]
    outcome = "won" if mine > theirs else "lost"
    if mine == theirs or (setup.to and max(entry.score) < setup.to):
        outcome = "left at"

    finished = time.localtime(entry.finished)
    opponent = setup.names[1 - entry.seat]
    if isinstance(setup, KeptSetup):
        when = time.strftime("%Y-%m-%d kept ", finished)
        kind = f"match to {setup.to}" if setup.to else plural(entry.games, "game")
        if len(opponent) > MAX_NAME_LENGTH:
            opponent = f"{opponent[: MAX_NAME_LENGTH - 3]}..."
    else:
        when = time.strftime("%Y-%m-%d %H:%M", finished)
        kind = kind_of_game(setup)
    line = f"{when}  {outcome} {mine}-{theirs} against {opponent}, {kind}"
    tally = entry.tally
    return f"{line}, PR {tally.pr:.1f}" if tally.decisions else line
