"""A game or match on screen: the opponent's turns, resigning, the result, coming and going."""

import asyncio
import contextlib
import functools
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.message import Message

from bg.engine.notation import format_steps
from bg.engine.position import Play
from bg.engine.step import Action, Phase
from bg.errors import GammonError
from bg.play import lobby, wording
from bg.play.coaching import Coaching
from bg.play.session import Session
from bg.play.settings import PlaySettings
from bg.play.study.replay import Replay
from bg.tui.screen.background import in_background
from bg.tui.screen.board.picker import Picker
from bg.tui.screen.coached_screen import CoachedScreen
from bg.tui.screen.dialogs import EndScreen, OptionsDialog
from bg.tui.screen.keyboard import YES
from bg.tui.screen.moving_screen import NO, Prompt
from bg.tui.screen.replay_screen import ReplayScreen


class GameScreen(CoachedScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "scroll_plays(-1)"),
        Binding("pagedown", "scroll_plays(1)"),
    ]
    KEYS: ClassVar[dict[str, str]] = CoachedScreen.KEYS | {"r": "restart", "m": "menu"}
    WORDS: ClassVar[dict[str, str]] = CoachedScreen.WORDS | {
        "resign": "resign",
        "resign single": "single",
        "resign gammon": "gammon",
        "resign backgammon": "backgammon",
        "restart": "restart",
        "menu": "menu",
        "options": "options",
        "new": "restart",
        "replay": "replay",
    }
    FINAL: ClassVar[set[str]] = {"quit", "menu"}

    class Left(Message):
        """The user wants the menu."""

    def __init__(self, session: Session, settings: PlaySettings, pace: float) -> None:
        """`pace` is the seconds for which each of the opponent's steps is shown."""
        super().__init__(session, settings)
        self._pace = pace
        self._hurry = asyncio.Event()
        self._fault = ""  # stops the game until the user tries again
        self._result_due = False

    def on_mount(self) -> None:
        self._begin()

    def on_screen_resume(self) -> None:
        if self._result_due:
            self._show_result()

    def on_unmount(self) -> None:
        self.session.close()

    # The flow of the game

    def _begin(self) -> None:
        self.announcement = wording.greeting(self.session)
        self.question = None
        self.coaching = Coaching(self.session, self)
        self.hide_remark()
        self._go_on()

    def chosen(self) -> None:
        self.coaching.consult_tutor()
        self._go_on()

    def _go_on(self) -> None:
        session = self.session
        self.workers.cancel_group(self, "automatic")
        self._fault = ""
        self.stage = None
        self.close_hints()
        self.picker = Picker(session, self.picker.cursor)
        self.table.show_plays(session)
        self.judge_chances()
        if session.is_over:
            self.question = None
            self._show_result()
        elif not session.awaits_person:
            self._take_automatic_turn()
        self.show()

    @work(exclusive=True, group="automatic")
    async def _take_automatic_turn(self) -> None:
        session = self.session
        seat = session.actor
        self._hurry.clear()
        # Longer when there is something to read: who starts, or why the turn passes.
        beats = 3 if session.must_pass or not session.game.moves else 1
        try:
            pause = self._wait(0 if session.phase == Phase.ROLL else beats)
            choice, _ = await asyncio.gather(in_background(session.automatic_choice), pause)
        except GammonError as error:
            self._fault = f"{wording.sentence(error)} Enter tries again."
            self.notify(str(error), severity="error", markup=False, timeout=20)
            self.show()
            return

        if isinstance(choice, Play):
            for stage in session.stages(choice):
                self.stage = stage
                self.show()
                await self._wait(1)
        session.make(choice)
        self.announce(seat, choice)
        self._go_on()

    async def _wait(self, beats: int) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._hurry.wait(), beats * self._pace)

    def can_act(self) -> bool:
        """If it is nobody's move, the same keys and clicks hurry things on."""
        if self.session.is_over:
            self._show_result()
        elif self._fault:
            self._go_on()
        elif not self.session.awaits_person:
            self._hurry.set()
        return self.session.awaits_person

    def action_for(self, key: str) -> str | None:
        if not self.question and key == "g" and self.session.stake:
            return "resign"
        if not self.question and key == "o" and self.picker.picked is None:  # else it starts `off`
            return "options"
        return super().action_for(key)

    # Resigning

    def action_resign(self) -> None:
        with self.refusing():
            self.session.check_resignation()
            self.ask(
                "Resign a single game, a gammon or a backgammon?",
                single=self.action_single,
                gammon=self.action_gammon,
                backgammon=self.action_backgammon,
            )

    def _resign(self, margin: Action) -> None:
        with self.refusing():
            self.session.check_resignation()
            question = wording.confirm_resignation(self.session, margin)
            self.ask(question, yes=functools.partial(self.do, margin))

    def action_single(self) -> None:
        self._resign(Action.RESIGN_SINGLE)

    def action_gammon(self) -> None:
        self._resign(Action.RESIGN_GAMMON)

    def action_backgammon(self) -> None:
        self._resign(Action.RESIGN_BACKGAMMON)

    # Coming and going

    def action_restart(self) -> None:
        if self.session.is_finished:
            self.ask(f"Begin a new {wording.noun(self.session.setup)}?", yes=self._restart)
        else:
            self.ask(wording.confirm_restart(self.session), yes=self._restart)

    def _restart(self) -> None:
        self.workers.cancel_node(self)
        self.session = lobby.restart(self.session)
        self._begin()

    def _show_result(self) -> None:
        """If the game ends behind another screen, the result waits for that to close."""
        self._result_due = not self.is_active and not isinstance(self.app.screen, EndScreen)
        if self.session.is_over and self.is_active:
            self.app.push_screen(EndScreen(self.session), self._follow)

    def _follow(self, choice: str | None) -> None:
        if choice == "new" and self.session.is_finished:
            self._restart()
        elif choice == "new":
            self.session.next_game()
            self._begin()
        elif choice == "replay":
            self.action_replay()
        elif choice == "menu":
            self.action_menu()

    def action_replay(self) -> None:
        if not self.session.is_over:
            self.show("A game can be replayed once it is over.")
            return
        with self.refusing():
            replay = Replay.of_match(self.session)
            replay.go_to(len(replay.games) - 1)
            self.app.push_screen(ReplayScreen(replay, self.settings), lambda _: self._show_result())

    def action_options(self) -> None:
        options = self.app.get_screen("options", OptionsDialog)
        options.keyboard.follow(self.typed.keyboard)
        self.app.push_screen(options, lambda _: self._follow_options())

    def _follow_options(self) -> None:
        self.table.tutor.display &= self.settings.tutor
        if not self.session.is_over:
            self._go_on()

    def action_menu(self) -> None:
        self.workers.cancel_node(self)
        self.session.close()
        self.post_message(self.Left())

    def action_scroll_plays(self, pages: int) -> None:
        plays = self.table.plays
        plays.scroll_relative(y=pages * plays.size.height, animate=False)

    # Showing

    def fit(self) -> None:
        super().fit()
        self.table.show_plays(self.session)

    def show(self, complaint: str = "") -> None:
        session = self.session
        if session.phase == Phase.RESIGNED and session.awaits_person and not self.question:
            accept = functools.partial(self.do, Action.ACCEPT)
            reject = functools.partial(self.do, Action.REJECT)
            self.question = Prompt(wording.offered_resignation(session), {YES: accept, NO: reject})
        super().show(complaint or self._fault)

    def note(self) -> str:
        session = self.session
        prize = f"a win earns {session.prize}" if session.prize else "unranked"
        return prize if session.setup.to else f"{session.rules.name}, {prize}"

    def buttons(self) -> tuple[list[str], str]:
        names, ready = super().buttons()
        names.append("options")
        if self.session.stake and "take" not in names and not self.session.is_over:
            names.append("resign")
        return names, ready

    def guidance(self) -> str:
        session = self.session
        if session.is_over:
            return f"{wording.result(session.game)} Enter shows the review."
        if session.awaits_person:
            return super().guidance()
        name = session.names[session.actor]
        if session.dice is None or session.phase != Phase.PLAY:
            return f"{name} is thinking..."
        roll = wording.roll(session.dice)
        steps = (self.stage or session.turn).steps
        if session.must_pass:
            return f"{name} cannot move with {roll}, so the turn passes."
        so_far = wording.moves(format_steps(steps), session.seat, session) if steps else "..."
        return f"{name} rolls {roll}: {so_far}"
