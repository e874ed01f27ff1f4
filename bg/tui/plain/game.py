"""The game line by line, for pipes and screen readers."""

from collections.abc import Callable
from typing import TextIO, TypeVar

from bg.engine.game import Move
from bg.engine.rules import STANDARD
from bg.engine.step import Action, Phase
from bg.errors import InputError, quoted
from bg.evaluation.ranked_plays import RankedPlay
from bg.play import export, help_pages, lobby, opponents, profiles, wording
from bg.play.board_state import events
from bg.play.coach import COACH
from bg.play.coaching import Coaching, Remark
from bg.play.opponents import NO_PLUGINS, NetworkCode
from bg.play.played_match import OPPONENT, YOU
from bg.play.session import Session
from bg.play.settings import PlaySettings
from bg.play.storage import StorageError
from bg.play.study import progress
from bg.play.study.quiz import Quiz
from bg.tui.plain import menu, study
from bg.tui.plain.console import Console, action_in, command, prompt

T = TypeVar("T")

COMMANDS = """\
Commands
  8/5 6/5      make a play, or a part of one; also bar/22, 6/off, 13/7(2)
  13           say where the checker on that point can go
  undo         take back the last move of this turn
  roll         roll the dice when asked to; so does Enter
  double, take, pass, resign [gammon|backgammon]   with the cube only
  moves        list the legal plays
  hint         list the best plays; the game then earns no points
  tutor        turn remarks on costly plays on or off
  see, again   after a remark: draw both plays, or try again for no points
  chances      turn the winning chances on or off
  options      list the options; options NAME changes one
  board        draw the board again
  describe     say where the checkers are, in words
  history      list the plays so far
  restart      begin a new game or match; no loss is recorded
  menu         choose another opponent, colour, rule set or saved game
  replay [N|FILE]  go through a finished game or a match file
  quiz         play your past blunders again
  progress     your PR by kind of position, and your dice
  leaderboard  rank the profiles
  save [FILE]  write a finished game as .mat, or as a web page in FILE.html
  help [PAGE]  the pages are rules, strategy, odds, openings, questions, replay
  quit         leave; an unfinished game is kept"""

_MAX_LISTED = 60
_ANSWERS = {"y": "save", "yes": "save", "n": "quit", "no": "quit"}  # to the offer of a .mat file
_MARGINS = {"": 1, "single": 1, "1": 1, "gammon": 2, "2": 2, "backgammon": 3, "3": 3}


class PlainGame:
    def __init__(
        self,
        session: Session,
        settings: PlaySettings,
        source: TextIO,
        sink: TextIO,
        plugins: NetworkCode = NO_PLUGINS,
    ) -> None:
        self.session = session
        self._settings = settings
        self._plugins = plugins
        self._console = Console(settings, source, sink)
        self._say = self._console.say
        self._print = self._console.print
        self._coaching = Coaching(session, self)
        self._commands: dict[str, Callable[[], None]] = {
            "undo": self._undo,
            "moves": self._moves,
            "hint": self._hint,
            "see": self._see,
            "again": self._again,
            "board": self._board,
            "describe": self._describe,
            "history": self._history,
            "restart": self._restart,
            "new": self._new,
            "next": self._next,
            "menu": self._menu,
            "quiz": self._quiz,
            "progress": self._progress,
            "leaderboard": lambda: self._print(profiles.leaderboard_text()),
            "quit": _leave,
        }
        self._commands_with_text: dict[str, Callable[[str], None]] = {
            "help": self._help,
            "resign": self._resign,
            "tutor": lambda word: self._options(f"tutor {word}"),
            "chances": lambda word: self._options(f"chances {word}"),
            "options": self._options,
            "replay": self._replay,
            "save": self._save,
        }

    def run(self) -> None:
        """Play until `quit` or the end of the input."""
        try:
            self._greet()
            while True:
                try:
                    self._obey(self._console.ask(prompt(self.session)))
                except (InputError, StorageError) as error:
                    self._say(wording.sentence(error))
        except EOFError:
            if not self.session.is_finished and self.session.is_saved:
                noun = wording.noun(self.session.setup)
                self._say(f"The {noun} is saved. Run gammon play again to go on with it.")
        finally:
            self.session.close()

    def _obey(self, line: str) -> None:
        session = self.session
        word, rest = command(line)
        if session.is_finished:
            word = _ANSWERS.get(word, word)
        elif session.is_over:
            word = word or "next"
        if word in self._commands and not rest:
            self._commands[word]()
        elif word in self._commands_with_text:
            self._commands_with_text[word](rest)
        elif action := action_in(session, line):
            self._act(action)
        elif line or (session.phase == Phase.PLAY and session.turn.is_complete):
            self._play(line)

    # Playing

    def _play(self, line: str) -> None:
        session = self._in_play()
        plays = session.state.turn
        if self._console.move(session, line):
            if session.state.turn > plays:
                self._say(wording.announcement(session, *session.game.moves[-1]))
            self._go_on()

    def _act(self, action: Action) -> None:
        session = self._in_play()
        seat = session.actor
        passes = action == Action.PASS and session.phase == Phase.DOUBLED
        if not passes or self._console.agrees(wording.confirm_pass(session)):
            session.make(action)
            self._say(wording.announcement(session, seat, action))
            self._go_on()

    def _resign(self, words: str) -> None:
        session = self._in_play()
        session.check_resignation()
        margin = _MARGINS.get(words.lower().removeprefix("a ").removesuffix(" game"))
        if margin is None:
            raise InputError("say resign, resign gammon or resign backgammon")
        if self._console.agrees(wording.confirm_resignation(session, margin)):
            self._act(Action(margin))

    def _undo(self) -> None:
        self._in_play().undo()
        self._board()

    def _greet(self) -> None:
        session = self.session
        setup = session.setup
        session.settings = self._settings
        self._coaching = Coaching(session, self)

        you = f"{session.names[YOU]} ({wording.MARKS[session.colours[YOU]]})"
        opponent = f"{session.names[OPPONENT]} ({wording.MARKS[session.colours[OPPONENT]]})"
        kind = wording.kind_of_game(setup)
        self._say(f"{you} against {opponent}, {kind}. {wording.prize(session)}")
        if not session.resumed and lobby.needs_easier_opponent(setup):
            strength = opponents.MENU[setup.opponent].strength
            gentler = opponents.FOR_NEWCOMERS
            self._say(
                f"{setup.opponent} is {strength}. If you are new, type menu and try {gentler}."
            )
        self._say("Type a play such as 8/5 6/5, or help, menu or quit.")
        self._say(wording.greeting(session))
        self._go_on()

    def _go_on(self) -> None:
        """Take every turn that needs no person, and show where that leads."""
        session = self.session
        self._coaching.consult_tutor()
        while not (session.is_over or session.awaits_person):
            seat = session.actor
            choice = session.automatic_choice()
            session.make(choice)
            self._say(wording.announcement(session, seat, choice))
        self._board()
        if session.is_over:
            self._finish()

    def _finish(self) -> None:
        session = self.session
        self._print(f"*** {wording.result(session.game)} ***")
        self._say(wording.earnings(session))
        self._print(wording.reviewer(session)())
        if not session.is_finished:
            self._say("Press Enter for the next game of the match, or type replay 1, menu or quit.")
            return
        offer = f"Type save [FILE] to keep this {wording.noun(session.setup)} as a .mat file."
        going_on = "Type new, replay, menu or quit."
        self._say(wording.joined(offer if session.rules == STANDARD else "", going_on))

    def _in_play(self) -> Session:
        if self.session.is_over:
            word = "new" if self.session.is_finished else "next"
            raise InputError(f"the game is over: type {word}, menu or quit")
        return self.session

    # Looking

    def _board(self) -> None:
        self._console.show(self.session)
        if self._settings.chances and not self.session.is_over:
            self._chances()

    def _chances(self) -> None:
        session = self.session
        chances = COACH.winning_chances(session.game, session.actor)
        self._say(f"Winning chances for {session.names[session.actor]}: {chances:.0%}.")

    def _describe(self) -> None:
        self._console.describe(self.session.board_state(), self.session.near, self.session.names)

    def _moves(self) -> None:
        session = self._in_play()
        session.in_play()
        assert session.dice is not None
        plays = session.position.legal_plays(session.dice, session.rules)
        self._print("\n".join(f"  {play}" for play in plays[:_MAX_LISTED]))
        if len(plays) > _MAX_LISTED:
            self._print(f"  and {len(plays) - _MAX_LISTED} more")
        self._mention_undo()

    def _mention_undo(self) -> None:
        if self.session.turn.steps:
            self._say("These are whole plays, from before the moves that you have made.")

    def _history(self) -> None:
        session = self.session
        listed = events(session.game)
        for before, event in listed:
            name = session.names[event.seat]
            if isinstance(event, Move):
                play = wording.moves(event.play, event.seat, session)
                self._print(f"{before + 1:4}. {name} {wording.roll(event.play.dice)}: {play}")
            else:
                self._print(f"      {wording.cube_action(name, event)}")
        if not listed:
            self._say("Nobody has played yet.")

    def _help(self, page: str) -> None:
        page = page.lower()
        if page and page not in help_pages.PAGES:
            raise InputError(f"there is no page {quoted(page)}: try {', '.join(help_pages.PAGES)}")
        self._print(help_pages.PAGES[page]() if page else COMMANDS)

    # Coaching: the commands, and then what a CoachingView has

    def _hint(self) -> None:
        self._in_play()
        self._coaching.ask_for_hint()

    def _see(self) -> None:
        study.see_both(self._console, self._coaching.both_plays())

    def _again(self) -> None:
        self._in_play()
        self._coaching.ask_to_try_again()

    def confirm(self, question: str, then: Callable[[], object]) -> None:
        if self._console.agrees(question):
            then()

    def wait_for_hint(self, find: Callable[[], T], then: Callable[[T], None]) -> None:
        then(find())

    wait_for_tutor = wait_for_hint

    def show_best_plays(self, plays: list[RankedPlay], cost: str) -> None:
        for place, hint in enumerate(plays, 1):
            gammon = f"  gammon {hint.gammon:5.1%}" if self.session.rules == STANDARD else ""
            loss = f"  loses {hint.loss:.3f}" if place > 1 else ""
            self._print(f"  {place}. {hint.play!s:26} win {hint.win:5.1%}{gammon}{loss}")
        self._mention_undo()
        self._say(cost)

    def show_cube_hint(self, lines: list[str], cost: str) -> None:
        for line in lines:
            self._print(f"  {line}")
        self._say(cost)

    def show_remark(self, remark: Remark) -> None:
        self._say(f"Tutor: {remark.text}")
        see = "Type see to compare the two." if remark.is_on_a_play else ""
        again = "" if self.session.is_over else "Type again to take yours back."
        self._say(wording.joined(see, again))

    def hide_remark(self) -> None:
        """What has been printed stays."""

    def show_second_try(self, cost: str) -> None:
        self._say(wording.joined("Try again.", cost))
        self._go_on()

    # Finished games

    def _replay(self, name: str) -> None:
        if shown := study.choose_replay(self._console, self.session.setup.profile, name):
            study.replay(self._console, shown)
            self._board()

    def _quiz(self) -> None:
        study.quiz(self._console, Quiz(self.session.setup.profile))
        self._board()

    def _progress(self) -> None:
        self._print(progress.text(self.session.setup.profile))

    # Coming and going

    def _options(self, words: str) -> None:
        name, _, word = " ".join(words.lower().split()).partition(" ")
        if not name:
            menu.list_options(self._console)
            return
        menu.set_option(self._console, name, word)
        if self.session.is_over:
            return
        if name == "home" or not self.session.awaits_person:
            self._go_on()
        elif name == "chances" and self._settings.chances:
            self._chances()

    def _save(self, name: str) -> None:
        if not self.session.is_over:
            raise InputError(
                "the game saves itself after every move; a .mat file or a page is for the end"
            )
        self._print(f"Saved as {export.save(self.session.games, name)}")

    def _new(self) -> None:
        if self.session.is_over and not self.session.is_finished:
            self._next()
        else:
            self._restart()

    def _next(self) -> None:
        self.session.next_game()
        self._coaching.close_remark()
        self._say(wording.greeting(self.session))
        self._go_on()

    def _restart(self) -> None:
        question = wording.confirm_restart(self.session)
        if self.session.is_finished or self._console.agrees(question):
            self.session = lobby.restart(self.session)
            self._greet()

    def _menu(self) -> None:
        session = menu.choose_game(self._console, self.session.setup, self._plugins)
        self.session.close()
        self.session = session
        self._settings.change("profile", session.setup.profile)
        self._greet()


def _leave() -> None:
    raise EOFError
