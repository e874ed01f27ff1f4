"""Playing a transcript through the game state. A fault is reported, and the replay goes on."""

import math
import re
from dataclasses import replace

from bg.engine.board import BAR, HOME
from bg.engine.game import CubeMove, Game, Move, Result
from bg.engine.position import Play, Position
from bg.engine.rules import MARGIN_NAMES, SINGLE
from bg.engine.stake import CENTRE, MAX_CUBE, MONEY, Stake
from bg.engine.state import GameState
from bg.engine.step import Action, Ending, Phase
from bg.errors import AmbiguousPlayError, IllegalPlayError, InputError, MalformedPlayError, quoted
from bg.formats.record import Fault, RecordedGame, RecordedResult
from bg.formats.recovery import Hindsight
from bg.formats.stakes import points_scored, points_with_unknown_cube
from bg.formats.transcript import CubeEntry, Entry, Roll, SetUp, Terms, Transcript

MAX_TURNS = 2000  # in one game
_NO_PLAY = re.compile(r"\?*")
_ANY_DICE = (2, 1)
_LOST = "the position is unknown from here, so the rest of the game is left out"
_LEFT_OUT = "the rest is left out"


def replay(transcript: Transcript) -> RecordedGame:
    """The game with only legal plays in it, and what was wrong with the rest."""
    game = Game(transcript.names)
    record = RecordedGame(transcript.number, transcript.line, game, date=transcript.date)
    if transcript.result and (points := points_with_unknown_cube(transcript)):
        record.result = transcript.result._replace(points=points)
    if transcript.unsupported:
        record.faults.append(transcript.unsupported)
        return record
    record.faults += transcript.faults
    try:
        _Replayer(record, transcript).run()
    except _Stop as stop:
        record.faults.append(Fault(*stop.args))
    return record


class _Stop(Exception):
    """The rest of a game cannot be replayed. The arguments are a Fault's."""


class _Replayer:
    def __init__(self, record: RecordedGame, transcript: Transcript) -> None:
        self._record = record
        self._game = record.game
        self._entries = transcript.entries
        self._transcript = transcript
        self._hindsight = Hindsight()
        self._game.stake = self._stake(transcript.terms) if transcript.terms else None
        self._state = GameState.start(stake=self._game.stake, opener=_first_seat(self._entries))
        self._cube_is_settled = False  # what more is said of the cube before the roll is read past
        self._redoubler: int | None = None  # the seat whose beaver or raccoon has no answer yet
        self._dropped: Result | None = None  # if that was dropped, which the engine has no step for

    def run(self) -> None:
        entries = self._entries[:MAX_TURNS]
        # A last roll with no play is no evidence about earlier ones: its player may have resigned.
        last = entries[-1] if 0 < len(self._entries) <= MAX_TURNS else None
        unplayed = last if isinstance(last, Roll) and is_bare(last) else None
        if unplayed:
            entries = entries[:-1]

        for index, entry in enumerate(entries):
            self._follow(entry, entries[index + 1 :])
        if len(self._entries) > MAX_TURNS:
            limit = f"the game is longer than the limit of {MAX_TURNS:,} turns"
            raise _Stop(self._entries[MAX_TURNS].line, f"{limit}; {_LEFT_OUT}")

        if unplayed and not self._state.is_over:
            self._play_bare_last_roll(unplayed)
        self._finish()

    def _follow(self, entry: Entry, later: list[Entry]) -> None:
        if isinstance(entry, CubeEntry):
            if self._redoubler is not None:
                self._answer_redouble(entry, self._redoubler)
                return
            if self._cube_is_settled:
                return
        if self._state.is_over:
            raise _Stop(entry.line, f"the game is already over; {_LEFT_OUT}")

        if isinstance(entry, Fault):
            self._bridge(entry, later, "the later plays fit without it")
        elif isinstance(entry, SetUp):
            self._set_up(entry, later)
        elif isinstance(entry, CubeEntry):
            self._turn_cube(entry, later)
        else:
            self._give_turn_to(entry, later)
            self._play(entry, later)

    def _stake(self, terms: Terms) -> Stake:
        length = terms.length
        score = terms.score
        limit = terms.limit or MAX_CUBE
        try:
            if length == MONEY:
                return Stake(
                    cube=terms.cube,
                    score=score if min(score) >= 0 else (0, 0),
                    jacoby=terms.jacoby,
                    beavers=terms.beavers,
                    raccoons=terms.raccoons,
                    limit=limit,
                )
            # A file that begins after the Crawford game shows that only by using the cube.
            doubled = any(isinstance(entry, CubeEntry) for entry in self._entries)
            crawford = terms.crawford and score.count(length - 1) == 1 and not doubled
            return Stake(length=length, score=score, crawford=crawford, limit=limit)
        except InputError as error:
            self._report(self._record.line, str(error), "taking this for a money game")
            return Stake()

    def _set_up(self, entry: SetUp, later: list[Entry]) -> None:
        # A side that is closed out may have no turn written.
        first: Roll | CubeEntry | SetUp = entry
        if later and isinstance(later[0], Roll | CubeEntry) and not _is_answer(later[0]):
            first = later[0]
        seat = entry.seat if first.seat is None else first.seat
        options = [each if seat == entry.seat else each.turned() for each in entry.positions]
        fits = self._hindsight.fitting(options, later)
        if not fits:
            fits = self._hindsight.fitting(options, later, turns=2)
        position = next(iter(fits or options), None)
        if position is None or position.is_over:
            raise _Stop(entry.line, f"the position that is set up cannot be played; {_LEFT_OUT}")

        stake = self._state.seat_stake
        if entry.cube > 1:
            try:
                stake = replace(stake or Stake(), cube=entry.cube, owner=entry.owner)
            except InputError as error:
                self._report(entry.line, str(error), "leaving the cube as it was")

        if self._game.moves or self._game.cube_actions:
            self._report(entry.line, "the position is set up anew", "going on from there")
        else:
            usual = position == Position.start() and (not stake or stake.owner == CENTRE)
            self._game.stake = stake
            self._game.start = None if usual else position
        self._state = GameState.start(stake=stake, opener=seat, position=position)

    def _turn_cube(self, entry: CubeEntry, later: list[Entry]) -> None:
        """A double that is missing shows by its answer. An answer that is a double is a beaver."""
        action = entry.action
        if self._state.phase == Phase.DOUBLED:
            if action == Action.DOUBLE:
                action = Action.BEAVER
        else:
            if action == Action.DOUBLE:
                self._give_turn_to(entry, later)
            self._act(entry.line, Action.DOUBLE)
        if action != Action.DOUBLE and not self._cube_is_settled:
            self._act(entry.line, action)

    def _answer_redouble(self, entry: CubeEntry, redoubler: int) -> None:
        """Any further double is a raccoon, or what players call an otter."""
        self._redoubler = None
        if entry.action == Action.TAKE:
            return
        if entry.action == Action.PASS:
            self._drop_redouble(redoubler)
        elif self._game.cube_actions[-1].action == Action.BEAVER:
            self._act(entry.line, Action.RACCOON)
        else:
            self._redouble_unjudged(entry.line, 1 - redoubler)

    def _redouble_unjudged(self, line: int, seat: int) -> None:
        state = self._state
        stake = state.seat_stake
        assert stake
        self._report(line, f"{self._name(seat)} redoubles past a raccoon", "that is not judged")
        stake = replace(stake, cube=min(2 * stake.cube, stake.limit))
        self._state = GameState.start(stake=stake, opener=state.seat, position=state.position)
        self._redoubler = seat

    def _drop_redouble(self, redoubler: int) -> None:
        self._dropped = Result(redoubler, self._cube // 2, SINGLE, Ending.PASSED)
        self._state = self._state.resign(SINGLE, 1 - redoubler).accept()

    def _act(self, line: int, action: Action) -> None:
        state = self._state
        actor = state.actor or 0
        self._cube_is_settled = action != Action.DOUBLE
        try:
            self._state = state.step(action)
        except IllegalPlayError as error:
            cause = f"{self._name(actor)}'s {action.word} is illegal ({error})"
            self._report(line, cause, "it is left out")
            self._cube_is_settled = True
            return

        actions = self._game.cube_actions
        stake = actions[-1].stake if action == Action.RACCOON else state.stake
        assert stake
        actions.append(CubeMove(actor, action, len(self._game.moves), state.position, stake))
        self._redoubler = actor if action in (Action.BEAVER, Action.RACCOON) else None
        self._record.cube_lines.append(line)

    def _give_turn_to(self, entry: Roll | CubeEntry, later: list[Entry]) -> None:
        """Supply what the file leaves out before an entry: a take, or the other side's turn."""
        if self._state.phase == Phase.DOUBLED:
            self._act(entry.line, Action.TAKE)
        if entry.seat in (None, self._state.seat):
            return
        position = self._state.position
        name = self._name(self._state.seat)
        self._go_to(position.turned())
        if not _is_closed_out(position):  # such a side need not roll
            gap = Fault(entry.line, f"a turn of {name} is missing before this")
            self._bridge(gap, [entry, *later], "the later plays fit a pass")

    def _bridge(self, gap: Fault, later: list[Entry], reason: str) -> None:
        """Carry the position over a gap in the record, if the later plays agree."""
        if not self._hindsight.fitting([self._state.position], later):
            raise _Stop(gap.line, f"{gap.message}; {_LOST}")
        self._report(gap.line, gap.message, reason)

    def _play(self, roll: Roll, later: list[Entry]) -> None:
        position = self._state.position
        play = self._legal_play(position, roll, later)
        if isinstance(play, Play):
            self._add(roll, play)
        elif found := self._hindsight.position_after(position, roll, later):
            after, how = found
            self._report(roll.line, play, how)
            self._go_to(after)
        else:
            raise _Stop(roll.line, f"{play}; {_LOST}")

    def _legal_play(self, position: Position, roll: Roll, later: list[Entry]) -> Play | str:
        """The play, or what is wrong with it."""
        if roll.dice is None:
            return f"cannot read {self._name(self._state.seat)}'s dice in {quoted(roll.text)}"
        if roll.after and not roll.text:
            plays = {play.after: play for play in position.legal_plays(roll.dice)}
            legal = [plays[after] for after in roll.after if after in plays]
            return legal[0] if legal else f"{self._described(roll)} is illegal"
        try:
            return self._hindsight.legal_play(position, roll.text, roll.dice, later)
        except MalformedPlayError:
            if roll.text.lower().startswith("illegal"):
                return f"{self._described(roll)} is marked as illegal"
            return f"cannot read {self._described(roll)}"
        except AmbiguousPlayError:
            cause = f"{self._described(roll)} does not say which blot it hits"
            raise _Stop(roll.line, f"{cause}; {_LOST}") from None
        except InputError as error:
            return f"{self._described(roll)} is illegal ({error})"

    def _play_bare_last_roll(self, roll: Roll) -> None:
        """It is a pass if nothing could move, or a forced win left blank. Else it is resigned."""
        if self._state.phase == Phase.DOUBLED:
            self._act(roll.line, Action.TAKE)
        seat = self._state.seat
        if not roll.dice or roll.seat not in (None, seat):
            return

        position = self._state.position
        written = self._transcript.result
        play, *others = position.legal_plays(roll.dice)
        is_forced_win = play.points and not others
        may_have_won = not written or written.winner == seat
        if (is_forced_win and may_have_won) or play.after == position.turned():
            self._add(roll, play)

    def _finish(self) -> None:
        """A game that has a result but is not over was resigned, or its last offer dropped."""
        written = self._transcript.result
        if written and self._state.phase == Phase.DOUBLED:
            passed = written.winner == self._state.seat
            self._act(self._record.cube_lines[-1], Action.PASS if passed else Action.TAKE)
        if written and written.winner == self._redoubler and written.points < self._cube:
            self._drop_redouble(written.winner)

        result = self._dropped or self._state.result
        if result and written:
            cube = result.points if self._dropped else self._cube
            points = points_scored(self._transcript, cube, result.points)
        elif result:
            points = result.points
        elif written:
            points = points_scored(self._transcript, self._cube)
            result = self._resigned(written.winner, points)
        else:
            return
        self._record.result = RecordedResult(result.winner, points)
        # A plain game's last play tells its own result.
        if self._game.stake or not self._game.points:
            self._game.result = result

    def _resigned(self, winner: int, points: int) -> Result:
        margin = math.ceil(points / self._cube)  # the points may be capped
        margin = margin if margin in MARGIN_NAMES else SINGLE
        result = self._state.resign(margin, 1 - winner).accept().result
        assert result
        return result

    def _add(self, roll: Roll, play: Play) -> None:
        self._game.moves.append(Move(self._state.seat, play))
        self._record.lines.append(roll.line)
        self._go_to(play.after)

    def _go_to(self, after: Position) -> None:
        self._state = self._state.roll(_ANY_DICE).play(after)
        self._cube_is_settled = False
        self._redoubler = None

    @property
    def _cube(self) -> int:
        stake = self._state.seat_stake
        return stake.cube if stake else 1

    def _report(self, line: int, cause: str, consequence: str) -> None:
        self._record.faults.append(Fault(line, f"{cause}; {consequence}"))

    def _name(self, seat: int) -> str:
        return quoted(self._game.names[seat])[1:-1]

    def _described(self, roll: Roll) -> str:
        dice = "".join(map(str, roll.dice or ()))
        text = "" if roll.after and not roll.text else f": {quoted(roll.text)}"
        return f"{self._name(self._state.seat)}'s {dice}{text}"


def _first_seat(entries: list[Entry]) -> int:
    """Count back from the first roll whose column is certain."""
    rolls = (entry for entry in entries if isinstance(entry, Roll))
    seats = ((roll.seat - turn) % 2 for turn, roll in enumerate(rolls) if roll.seat is not None)
    return next(seats, 0)


def _is_answer(entry: Roll | CubeEntry) -> bool:
    return isinstance(entry, CubeEntry) and entry.action != Action.DOUBLE


def is_bare(roll: Roll) -> bool:
    return bool(roll.dice and not roll.after and _NO_PLAY.fullmatch(roll.text))


def _is_closed_out(position: Position) -> bool:
    return bool(position.on_roll[BAR]) and min(position.waiting[1 : HOME + 1]) >= 2
