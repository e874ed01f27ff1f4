"""The game line by line, for pipes and screen readers."""

from collections.abc import Callable
from typing import TextIO

from bg.analysis.decisions import Judged
from bg.engine.game import Move
from bg.engine.position import Play
from bg.engine.rules import MARGIN_NAMES, STANDARD
from bg.engine.step import Action, Phase
from bg.errors import InputError, quoted
from bg.play import coach, export, help_pages, lobby, opponents, profiles, wording
from bg.play.course import OPPONENT, YOU
from bg.play.moment import events
from bg.play.opponents import NO_PLUGINS, NetworkCode
from bg.play.session import Attempt, Session
from bg.play.settings import PlaySettings
from bg.play.storage import StorageError
from bg.play.study import progress
from bg.play.study.quiz import Quiz
from bg.play.study.replay import Replay
from bg.tui.plain import menu as plain_menu
from bg.tui.plain import study as plain_study
from bg.tui.plain.console import Console, action_in, command, prompt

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
  save [FILE]  write a finished game as a .mat file
  help [PAGE]  the pages are rules, strategy, odds, openings and questions
  quit         leave; an unfinished game is kept"""

_MAX_LISTED = 60
_ANSWERS = {"y": "save", "yes": "save", "n": "quit", "no": "quit"}  # to the offer of a .mat file
_MARGINS = {"": 1} | {key: n for n, name in MARGIN_NAMES.items() for key in (name, str(n))}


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
        self._console = console = Console(settings, source, sink)
        self._say = console.say
        self._print = console.print
        self._remarked: tuple[Attempt, Judged] | None = None  # what the tutor last spoke about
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
        (word, rest) = command(line)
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
        attempt = session.attempt
        if self._console.move(session, line):
            if session.state.turn > plays:
                self._say(wording.news(session, *session.game.moves[-1]))
            self._go_on(attempt)

    def _act(self, action: Action) -> None:
        session = self._in_play()
        seat = session.actor
        attempt = session.attempt
        passes = action == Action.PASS and session.phase == Phase.DOUBLED
        if not passes or self._console.agrees(wording.passing(session)):
            session.make(action)
            self._say(wording.news(session, seat, action))
            self._go_on(attempt)

    def _resign(self, words: str) -> None:
        session = self._in_play()
        session.check_resignation()
        if (margin := _MARGINS.get(words.lower().removeprefix("a ").removesuffix(" game"))) is None:
            raise InputError("say resign, resign gammon or resign backgammon")
        if self._console.agrees(wording.resigning(session, margin)):
            self._act(Action(margin))

    def _undo(self) -> None:
        self._in_play().undo()
        self._board()

    def _greet(self) -> None:
        session = self.session
        setup = self.session.setup
        session.settings = self._settings
        self._remarked = None
        marks = [wording.MARKS[colour] for colour in session.colours]
        you, opponent = (f"{session.names[seat]} ({marks[seat]})" for seat in (YOU, OPPONENT))
        self._say(
            f"{you} against {opponent}, {wording.kind_of_game(setup)}. {wording.prize(session)}"
        )
        unawares = "opponent" not in setup.model_fields_set and not session.resumed
        if unawares and profiles.is_newcomer(setup.profile):
            strength = opponents.MENU[setup.opponent].strength
            gentler = opponents.FOR_NEWCOMERS
            self._say(
                f"{setup.opponent} is {strength}. If you are new, type menu and try {gentler}."
            )
        self._say("Type a play such as 8/5 6/5, or help, menu or quit.")
        self._say(wording.greeting(session))
        self._go_on(session.attempt)

    def _go_on(self, judged: Attempt | None) -> None:
        """Take every turn that needs no person, and show where that leads.

        The tutor looks at the person's latest choice, unless that is the one `judged` already.
        """
        session = self.session
        if session.attempt and session.attempt is not judged:
            self._consult_tutor(session.attempt)
        while not (session.is_over or session.awaits_person):
            seat = session.actor
            choice = session.automatic_choice()
            session.make(choice)
            self._say(wording.news(session, seat, choice))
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
        chances = coach.winning_chances(session.game, session.actor)
        self._say(f"Winning chances for {session.names[session.actor]}: {chances:.0%}.")

    def _describe(self) -> None:
        self._console.describe(self.session.moment(), self.session.near, self.session.names)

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
        for before, event in (listed := events(session.game)):
            name = session.names[event.seat]
            if isinstance(event, Move):
                play = wording.moves(event.play, event.seat, session)
                self._print(f"{before + 1:4}. {name} {wording.roll(event.play.dice)}: {play}")
            else:
                self._print(f"      {wording.cube_action(name, event)}")
        if not listed:
            self._say("Nobody has played yet.")

    def _help(self, page: str) -> None:
        if (page := page.lower()) and page not in help_pages.PAGES:
            raise InputError(f"there is no page {quoted(page)}: try {', '.join(help_pages.PAGES)}")
        self._print(help_pages.PAGES[page]() if page else COMMANDS)

    # Learning

    def _hint(self) -> None:
        session = self._in_play()
        prize = self.session.prize
        answering = session.phase == Phase.DOUBLED
        if not (answering or session.state.may_double):
            session.in_play()
        if prize and not self._console.agrees(wording.unranking(session, "A hint")):
            return
        if session.dice is None and session.stake:
            lines = wording.cube_hint(session.position, session.stake, answering)
        else:
            lines = self._best_plays()
        session.note_hint()
        self._print("\n".join(f"  {line}" for line in lines))
        self._mention_undo()
        if prize:
            self._say(wording.prize(session))

    def _best_plays(self) -> list[str]:
        session = self.session
        lines = []
        assert session.dice is not None
        hints = coach.hints(session.position, session.dice, session.rules, session.stake)
        for place, hint in enumerate(hints, 1):
            gammon = f"  gammon {hint.gammon:5.1%}" if session.rules == STANDARD else ""
            loss = f"  loses {hint.loss:.3f}" if place > 1 else ""
            lines.append(f"{place}. {hint.play!s:26} win {hint.win:5.1%}{gammon}{loss}")
        return lines

    def _consult_tutor(self, attempt: Attempt) -> None:
        self._remarked = None
        if self._settings.tutor and (found := attempt.remark()):
            self._remarked = attempt, found[0]
            self._say(f"Tutor: {found[1]}")
            see = "Type see to compare the two." if isinstance(attempt.choice, Play) else ""
            again = "" if self.session.is_over else "Type again to take yours back."
            self._say(wording.joined(see, again))

    def _see(self) -> None:
        if not (self._remarked and isinstance(self._remarked[0].choice, Play)):
            raise InputError("the tutor has no play to show you")
        attempt, judged = self._remarked
        plain_study.see_both(self._console, Replay.of_play(self.session, attempt.seat, judged))

    def _again(self) -> None:
        session = self._in_play()
        prize = self.session.prize
        if not self._remarked:
            raise InputError("you can try again when the tutor has spoken")
        if not prize or self._console.agrees(wording.unranking(session, "Trying again")):
            session.try_again(*self._remarked)
            self._remarked = None
            self._say(wording.joined("Try again.", wording.prize(session) if prize else ""))
            self._go_on(session.attempt)

    def _replay(self, name: str) -> None:
        if shown := plain_study.choose_replay(self._console, self.session.setup.profile, name):
            plain_study.replay(self._console, shown)
            self._board()

    def _quiz(self) -> None:
        plain_study.quiz(self._console, Quiz(self.session.setup.profile))
        self._board()

    def _progress(self) -> None:
        self._print(progress.text(self.session.setup.profile))

    # Coming and going

    def _options(self, words: str) -> None:
        name, _, word = " ".join(words.lower().split()).partition(" ")
        if not name:
            plain_menu.list_options(self._console)
            return
        plain_menu.set_option(self._console, name, word)
        if self.session.is_over:
            return
        if name == "home" or not self.session.awaits_person:
            self._go_on(self.session.attempt)
        elif name == "chances" and self._settings.chances:
            self._chances()

    def _save(self, name: str) -> None:
        if not self.session.is_over:
            raise InputError("the game saves itself after every move; a .mat file is for the end")
        self._print(f"Saved as {export.save_mat(self.session.games, name)}")

    def _new(self) -> None:
        between_games = self.session.is_over and not self.session.is_finished
        (self._next if between_games else self._restart)()

    def _next(self) -> None:
        self.session.next_game()
        self._remarked = None
        self._say(wording.greeting(self.session))
        self._go_on(None)

    def _restart(self) -> None:
        if self.session.is_finished or self._console.agrees(wording.restarting(self.session)):
            self.session = lobby.restart(self.session)
            self._greet()

    def _menu(self) -> None:
        session = plain_menu.choose_game(self._console, self.session.setup, self._plugins)
        self.session.close()
        self.session = session
        self._settings.change("profile", session.setup.profile)
        self._greet()


def _leave() -> None:
    raise EOFError
