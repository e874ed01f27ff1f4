"""A game or match while it is open: who acts, what a person may do, and keeping it safe.

It knows nothing of the screen. Every change is saved before it is shown.
"""

import threading
from typing import NamedTuple

from bg.analysis.decisions import ANSWERS, Judged
from bg.engine.board import in_contact
from bg.engine.notation import Hop, follow_hops, read_hops
from bg.engine.position import Play, Position
from bg.engine.rules import MARGIN_NAMES
from bg.engine.stake import Stake
from bg.engine.step import Action, Phase
from bg.engine.turn import Turn
from bg.errors import IllegalPlayError
from bg.play import opponents, profiles, steps, storage
from bg.play.coach import COACH
from bg.play.played_match import YOU, PlayedMatch
from bg.play.profiles import ProfileResult
from bg.play.saves import CUBE_ACTIONS, SavedGame, SaveFile
from bg.play.settings import PlaySettings
from bg.play.study import history, reports
from bg.players.base import Player
from bg.players.turns import Offers, Turns


class Attempt(NamedTuple):
    """A choice that a person has made for good, for the tutor to judge."""

    seat: int
    turn: int
    position: Position  # with the mover or the doubler on roll
    stake: Stake | None  # as that side sees it
    choice: Play | Action

    def judged(self) -> Judged:
        if isinstance(self.choice, Play):
            return COACH.judge_play(self.choice, self.stake)
        assert self.stake is not None
        return COACH.judge_cube(self.position, self.stake, self.choice)


class Session(PlayedMatch):
    def __init__(self, saved: SavedGame, file: SaveFile | None) -> None:
        """With no file it is an exercise, which is neither saved nor counted."""
        super().__init__(saved)
        self._file = file
        self.bot: Player | None = None
        self.thinking = threading.Lock()  # a bot need not cope with two turns at once
        self.settings = PlaySettings()  # a view puts the user's own here
        self.attempt: Attempt | None = None  # the latest
        self.counted = False  # whether this session put the result on the record
        self.resumed = False

    # Who acts

    @property
    def is_saved(self) -> bool:
        return self._file is not None and not self._file.failed

    @property
    def people(self) -> tuple[int, ...]:
        """The seats that are played by hand."""
        return self.setup.people

    @property
    def actor(self) -> int:
        """The seat on roll, or the other one when there is an offer to answer."""
        return self.seat if self.state.actor is None else self.state.actor

    @property
    def near(self) -> int:
        """The seat at the bottom of the board."""
        return self.actor if self.actor in self.people else YOU

    @property
    def must_pass(self) -> bool:
        """Whether the roll has no legal move."""
        turn = self.turn
        return self.phase == Phase.PLAY and not turn.steps and turn.is_complete

    @property
    def awaits_person(self) -> bool:
        """If not, and the game is not over, `automatic_choice` says what happens next."""
        if self.is_over or self.actor not in self.people:
            return False
        if self.phase == Phase.ROLL:
            return self.may_double or (self.settings.roll_yourself and not self._is_race)
        if self.phase == Phase.PLAY and not self.turn.steps:
            forced = self.settings.play_forced and len(self.turn.results) == 1
            return not (self.must_pass or forced or self._is_race)
        return True

    @property
    def _is_race(self) -> bool:
        """Whether it is one that the user wants played for them."""
        return self.settings.finish_races and not in_contact(self.position.board)

    @property
    def prize(self) -> int:
        """The ranking points that winning would earn."""
        unranked = self.saved.hinted or self.saved.replayed or self.setup.start
        return 0 if unranked else opponents.ranking_points(self.setup.opponent)

    # What a person does

    def move(self, source: int, target: int) -> None:
        """Move one checker. The turn stays open, so that even its last move can be undone."""
        turn = follow_hops(self.in_play(), [Hop(source, target)], whole=False)
        self._advance(turn, confirmed=False)

    def enter(self, text: str, patient: bool = False) -> None:
        """Make typed moves. If that completes the play, it ends the turn.

        With 6-1, `3/off` can be a whole play or its first half. `patient` leaves such a turn open.
        """
        turn = self.in_play()
        assert self.dice is not None
        hops = read_hops(text, self.dice)
        if hops:
            turn = follow_hops(turn, hops, whole=False)
            self._advance(turn, confirmed=not (patient and turn.legal_steps()))
        else:
            self.end_turn()

    def make(self, choice: Play | Action, confirmed: bool = True) -> None:
        """An action, or a whole play in place of the moves so far.

        Unless `confirmed`, a play can still be undone.
        """
        if isinstance(choice, Play):
            self._make_play(choice, confirmed)
        else:
            self._make_action(choice)

    def _make_play(self, play: Play, confirmed: bool) -> None:
        self.in_play()
        chosen = self.awaits_person
        if not chosen and self.seat in self.people and len(self.turn.results) > 1:
            self.saved.turns[-1].aided = True
        self._take_back(len(self._history) - 1)
        self._advance(steps.after(self.turn, steps.pairs(play.steps)), confirmed, chosen)

    def _make_action(self, action: Action) -> None:
        if action in MARGIN_NAMES:  # a resignation, which is not saved until it is accepted
            self.check_resignation()

        attempt = self.attempt
        holds_cube = action == Action.NO_DOUBLE and self.may_double
        if self.awaits_person and (holds_cube or action in CUBE_ACTIONS):
            attempt = self._attempt(action)
        self._act(action)
        self.attempt = attempt  # only now, since the action may be refused
        self._settle()

    def check_resignation(self) -> None:
        """Raises IllegalPlayError unless the seat on roll may resign now."""
        if self.stake is None:
            raise IllegalPlayError("a game with no cube is played to its end; restart drops it")
        self.state.resign()
        if not self.awaits_person:
            raise IllegalPlayError("you can resign on your own turn")

    def undo(self) -> None:
        if len(self._history) == 1 or self.phase != Phase.PLAY:
            raise IllegalPlayError("there is no move to take back in this turn")
        self._take_back(1)
        self.save()

    def end_turn(self) -> None:
        self.in_play()
        self._finish_turn(chosen=True)

    def note_hint(self) -> None:
        """Call this before showing a hint."""
        self.saved.hinted = True
        self.saved.turns[-1].aided = True
        self.save()

    def check_second_try(self) -> None:
        if self.is_over:
            raise IllegalPlayError("the game is over, and its result stands")

    def try_again(self, attempt: Attempt, judged: Judged) -> None:
        """Go back to before a choice. Like a hint, this costs the ranking points."""
        self.check_second_try()
        del self.saved.turns[attempt.turn + 1 :]
        turn = self.saved.turns[-1]
        if not turn.aided:  # the first try is the one that counts, and goes in the quiz
            mistake = reports.mistake(judged, attempt.seat, len(self.saved.earlier))
            self.saved.retried.append(mistake)

        turn.moves = []
        if isinstance(attempt.choice, Action):
            turn.dice = None
            turn.cube = Action.DOUBLE if attempt.choice in ANSWERS else None
        self.attempt = None
        self._replay()
        self.note_hint()

    def next_game(self) -> None:
        """Go on with a match."""
        self._next_game()
        self.attempt = None
        self.resumed = False
        self.save()

    def _attempt(self, choice: Play | Action) -> Attempt:
        return Attempt(self.actor, self.state.turn, self.position, self.stake, choice)

    def _advance(self, turn: Turn, confirmed: bool, chosen: bool = True) -> None:
        self._move(turn)
        if steps.has_won(turn) or (confirmed and turn.is_complete):
            self._finish_turn(chosen)
        else:
            self.save()

    def _finish_turn(self, chosen: bool) -> None:
        attempt = self._attempt(Action.PLAY)  # the play itself is known once the turn has ended
        self._end_turn()
        if chosen:
            self.attempt = attempt._replace(choice=self.game.moves[-1].play)
        self._settle()

    # What happens by itself

    def _settle(self) -> None:
        """Roll, unless somebody has to decide to."""
        if self.phase == Phase.ROLL and not (self.may_double or self.awaits_person):
            self._act(Action.ROLL)
        self.save()

    def automatic_choice(self) -> Play | Action:
        """What the bot does, or what is done for a person.

        It changes nothing, so it can run in another thread.
        """
        # These are read at once, since a second try can change the game while this runs.
        position = self.position
        dice = self.dice
        stake = self.stake
        state = self.state
        keys = state.batch.player_keys

        if self.phase == Phase.ROLL and not state.may_double:
            return Action.ROLL
        if state.phase == Phase.PLAY and dice and (self.must_pass or self.seat in self.people):
            plays = position.legal_plays(dice, self.rules)
            if len(plays) == 1:
                return plays[0]
            return COACH.hints(position, dice, self.rules, stake)[0].play

        assert self.bot is not None
        with self.thinking:
            if state.phase == Phase.RESIGNED:
                accepts = self.bot.accepts_resignation(position, state.offer, stake, dice)
                return Action.ACCEPT if accepts else Action.REJECT
            if dice:
                turn = Turns.one(position, dice, self.rules, keys, stake)
                return turn.play(0, self.bot.choose(turn))
            assert stake is not None
            offer = Offers.one(position, stake, keys)
            if state.phase == Phase.DOUBLED:
                return Action.TAKE if self.bot.choose_takes(offer)[0] else Action.PASS
            return Action.DOUBLE if self.bot.choose_doubles(offer)[0] else Action.NO_DOUBLE

    def stages(self, play: Play) -> list[Turn]:
        """The turn after each step of a play, to show them one at a time."""
        made = steps.pairs(play.steps)
        return [steps.after(self._history[0], made[: count + 1]) for count in range(len(made))]

    # Keeping it

    def save(self) -> None:
        """A finished game's file goes only once its result is safe, so a kill loses neither."""
        if self._file is None:
            return
        self._file.save(self.saved)
        if not self.is_over:
            return

        try:
            history.keep(self)
        except storage.StorageError as error:
            storage.notices.warning("This game cannot be kept for replay: %s.", error)
        if not self.is_finished:
            return

        try:
            if not self.setup.start:
                self.counted = profiles.record(self.saved.id, self._results())
        except storage.StorageError as error:
            storage.notices.warning("The result is not on the record yet: %s.", error)
        else:
            self._file.discard()

    def discard(self) -> None:
        """Forget an unfinished game or match. It counts for nothing."""
        if self._file:
            if not self.is_finished:
                self._file.discard()
            self._file.release()

    def close(self) -> None:
        if self._file:
            self._file.release()
        if self.bot:
            self.bot.close()

    def _results(self) -> dict[str, ProfileResult]:
        won = self.game.winner == YOU
        opponent = self.setup.opponent
        results = {}
        if self.setup.guest:
            results[self.setup.guest] = ProfileResult(opponent=opponent, won=not won, points=0)
        points = self.prize if won else 0
        results[self.setup.profile] = ProfileResult(opponent=opponent, won=won, points=points)
        return results
