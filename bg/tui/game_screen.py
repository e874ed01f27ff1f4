"""The game on screen: a view of a session, which turns keys and clicks into its moves."""

import asyncio
import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import ClassVar, TypeVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input, OptionList, Static

from bg.engine.board import BAR, OFF
from bg.engine.notation import format_steps
from bg.engine.turn import Turn
from bg.errors import GammonError, InputError
from bg.tui import coach, lobby, painter, wording
from bg.tui.background import in_background
from bg.tui.dialogs import Confirm, EndScreen
from bg.tui.picker import Picker
from bg.tui.scene import FAR, NEAR, Layout, Scene
from bg.tui.session import Session, lone_point
from bg.tui.settings import Settings
from bg.tui.widgets import BoardView, HintList, Key, Line, PlayInput, chances_bar, play_list

Result = TypeVar("Result")

_SIDE_WIDTHS = 21, 34  # the least and the most
_OTHER_ROWS = 7  # two players, the chances, a message of two rows, the play and the buttons
_ARROWS = ("left", "right", "up", "down")
_COMMANDS = {key: f"steer('{key}')" for key in _ARROWS} | {
    "space": "point",
    "enter": "done_or_point",
    "escape": "cancel",
    "u": "undo",
    "h": "hint",
    "t": "tutor",
    "c": "chances",
    "r": "restart",
    "m": "menu",
    "l": "app.switch_theme",
    "question_mark": "help",
    "q": "quit",
}


class GameScreen(Screen[None]):
    AUTO_FOCUS = "PlayInput"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel"),
        Binding("pageup", "scroll_plays(-1)"),
        Binding("pagedown", "scroll_plays(1)"),
    ]

    class Left(Message):
        """The user wants the menu."""

    def __init__(self, session: Session, settings: Settings, pace: float) -> None:
        """`pace` is the seconds for which each of the opponent's steps is shown."""
        super().__init__()
        self.session, self._settings, self._pace = session, settings, pace
        self.picker = Picker(session)
        self.board, self._hints, self._typed = BoardView(), HintList(), PlayInput(_COMMANDS)
        self._stage: Turn | None = None  # how far the opponent's play has been shown
        self._hurry = asyncio.Event()
        self._news = ""
        self._fault = ""  # stops the game until the user tries again
        self._chances = 0.5  # for seat 0
        self._side_width = _SIDE_WIDTHS[0]

    def compose(self) -> ComposeResult:
        with Vertical(id="game"):
            with Horizontal(id="table"):
                with Vertical(id="centre"):
                    yield from (Line("far"), self.board, Line("near"), Line("bar"))
                with Vertical(id="side"):
                    with VerticalScroll(id="plays", can_focus=False) as plays:
                        plays.border_title = "Plays"
                        yield Static(id="play-list")
                    remark = Static(id="remark", markup=False)
                    remark.border_title = "Tutor"
                    yield from (remark, self._hints)
            yield Line("message")
            with Horizontal(id="entry"):
                yield from (Static("Play:", id="prompt"), self._typed, Key("", "done"))
            with Horizontal(id="keys"):
                for action in ("undo", "hint", "tutor", "chances", "restart", "menu"):
                    yield Key(action.capitalize(), action)
                yield from (Key("? Help", "help"), Key("Quit", "quit"))
        yield Static("Gammon needs 80 columns and 24 rows. Your game is saved.", id="too-small")

    def on_mount(self) -> None:
        self.query_one("#done", Key).label = "End turn"
        self._fit()
        self._show_settings()
        self._begin()

    def on_resize(self) -> None:
        self._fit()

    def on_screen_resume(self) -> None:
        self._fit()

    def on_unmount(self) -> None:
        self.session.close()

    # The flow of the game

    def _begin(self) -> None:
        self._news = wording.greeting(self.session)
        self._stage = None
        self.query_one("#remark").display = False
        self._turn_changed()

    def _turn_changed(self) -> None:
        self._fault = ""
        self._close_hints()
        self.picker = Picker(self.session, self.picker.cursor)
        self._show_plays()
        self._show()
        self._judge_chances()
        if self.session.is_over:
            self._show_result()
        elif not self.session.awaits_person:
            self._take_automatic_turn()

    @work(exclusive=True, group="automatic")
    async def _take_automatic_turn(self) -> None:
        session = self.session
        self._hurry.clear()
        try:
            # Longer when there is something to read: who starts, or why the turn passes.
            beats = 3 if session.must_pass or not session.game.moves else 1
            play, _ = await asyncio.gather(in_background(session.automatic_play), self._wait(beats))
        except GammonError as error:
            self._fault = f"{wording.sentence(error)} Enter tries again."
            self.notify(str(error), severity="error", markup=False, timeout=20)
            self._show()
            return
        for self._stage in session.stages(play):
            self._show()
            await self._wait(1)
        self._stage = None
        self._news = wording.played(session.names[session.seat], play)
        session.make(play)
        self.call_later(self._turn_changed)

    async def _wait(self, beats: int) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._hurry.wait(), beats * self._pace)

    @contextlib.contextmanager
    def _moving(self) -> Iterator[None]:
        """Around whatever a person does to the game: shows the outcome, or the rule against it."""
        session, turn, turns = self.session, self.session.turn, len(self.session.game.moves)
        try:
            yield
        except InputError as error:
            self._show(wording.sentence(error))
            return
        if len(session.game.moves) > turns:
            seat, play = session.game.moves[-1]
            self._news = wording.played(session.names[seat], play)
            self._consult_tutor()
            self._turn_changed()
            return
        if session.turn is not turn:
            self.picker = Picker(session, self.picker.cursor)
        self._show()

    def _can_move(self) -> bool:
        """If it is nobody's move, the same keys and clicks hurry things on."""
        if self.session.is_over:
            self._show_result()
        elif self._fault:
            self._turn_changed()
        elif not self.session.awaits_person:
            self._hurry.set()
        return self.session.awaits_person

    # Moving

    def on_board_view_pointed(self, event: BoardView.Pointed) -> None:
        self._typed.focus()
        if event.dragged_from is not None and self.picker.picked not in (event.dragged_from, BAR):
            return
        if event.point is None:
            self.action_done()
        elif self._can_move():
            self.picker.cursor = None
            with self._moving():
                self.picker.point_at(event.point)

    async def on_play_input_command(self, event: PlayInput.Command) -> None:
        await self.run_action(event.action)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._can_move():
            with self._moving():
                if (point := lone_point(event.value)) is not None:
                    self.picker.point_at(point)
                else:
                    self.session.enter(event.value)
                self._typed.value = self._typed.value.removeprefix(event.value)
                return
            self._typed.select_all()  # refused: typing replaces it, and an arrow key edits it

    def action_steer(self, key: str) -> None:
        self.picker.steer(key, self.board.plan)
        self._show()

    def action_point(self) -> None:
        if not self._can_move():
            return
        if self.picker.cursor is None:
            self.action_steer("up")
        else:
            with self._moving():
                self.picker.point_at(self.picker.cursor)

    def action_done_or_point(self) -> None:
        if self.session.turn.is_complete and self.picker.picked is None:
            self.action_done()
        else:
            self.action_point()

    def action_done(self) -> None:
        if self._can_move():
            with self._moving():
                self.session.end_turn()

    def action_undo(self) -> None:
        if self.session.awaits_person:
            with self._moving():
                self.session.undo()

    def action_cancel(self) -> None:
        self._close_hints()
        self.picker.put_back()
        self._show()

    # Coaching

    async def _ask_coach(self, question: Callable[[], Result]) -> Result | None:
        try:
            return await in_background(question)
        except GammonError as error:
            self.notify(str(error), severity="error", markup=False)
            return None

    def action_hint(self) -> None:
        if self._hints.display:
            self.action_cancel()
        elif self.session.awaits_person:
            self._give_hint()

    @work(exclusive=True, group="hint")
    async def _give_hint(self) -> None:
        session = self.session
        turn = session.game.position, session.dice, session.rules
        if hints := await self._ask_coach(functools.partial(coach.hints, *turn)):
            session.note_hint()
            self.query_one("#remark").display = False
            self._hints.show(hints)
            self._hints.display = True
            self._hints.focus()
            self._show()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._hints.display and self.session.awaits_person:
            self._close_hints()
            with self._moving():
                self.session.lay_out(self._hints.plays[event.option_index])

    def _close_hints(self) -> None:
        self.workers.cancel_group(self, "hint")
        self._hints.display = False
        self.set_focus(self._typed)

    def _consult_tutor(self) -> None:
        self.query_one("#remark").display = False
        if self._settings.tutor:
            self._give_remark(functools.partial(coach.remark, self.session.game.moves[-1].play))

    @work(exclusive=True, group="tutor")
    async def _give_remark(self, question: Callable[[], str | None]) -> None:
        if (text := await self._ask_coach(question)) and self._settings.tutor:
            remark = self.query_one("#remark", Static)
            remark.update(text)
            remark.display = True

    @work(exclusive=True, group="chances")
    async def _judge_chances(self) -> None:
        if self._settings.chances:
            game = replace(self.session.game, moves=self.session.game.moves[-1:])
            chances = await self._ask_coach(lambda: coach.winning_chances(game, seat=0))
            self._chances = self._chances if chances is None else chances
            self._show_chances()

    def action_tutor(self) -> None:
        self._settings.change("tutor", not self._settings.tutor)
        self.query_one("#remark").display = False
        self._show_settings()

    def action_chances(self) -> None:
        self._settings.change("chances", not self._settings.chances)
        self._show_settings()
        self._judge_chances()

    # Coming and going

    def action_restart(self) -> None:
        if self.session.is_over:
            self._follow("new")
        else:
            question = "Drop this game and begin a new one? No loss is recorded."
            self.app.push_screen(Confirm(question), lambda yes: self._follow("new" * bool(yes)))

    def _show_result(self) -> None:
        self.app.push_screen(EndScreen(self.session), self._follow)

    def _follow(self, choice: str | None) -> None:
        if choice == "new":
            self.workers.cancel_node(self)
            self.session = lobby.restart(self.session)
            self._begin()
        elif choice == "menu":
            self.action_menu()

    def action_menu(self) -> None:
        self.workers.cancel_node(self)
        self.session.close()
        self.post_message(self.Left())

    async def action_help(self) -> None:
        await self.run_action("app.help")

    def action_quit(self) -> None:
        self.app.exit()

    def action_scroll_plays(self, pages: int) -> None:
        plays = self.query_one("#plays")
        plays.scroll_relative(y=pages * plays.size.height, animate=False)

    # Showing

    def _fit(self) -> None:
        width, height = self.app.size
        least, most = _SIDE_WIDTHS
        plan = self.board.plan = Layout.fitting(width - least, height - _OTHER_ROWS)
        self._side_width = max(min(width - plan.width, most), least)
        self.query_one("#game").styles.width = plan.width + self._side_width
        self.query_one("#centre").styles.width = plan.width
        self.query_one("#table").styles.height = plan.height + 2 + self._settings.chances
        self.board.styles.height = plan.height
        # One row short will do, for the sake of a status line such as tmux's.
        spare = height - plan.height - _OTHER_ROWS + (not self._settings.chances)
        self.query_one("#message").styles.height = 2 if spare >= 0 else 1
        self.set_class(width < plan.width + least or spare < -1, "too-small")
        self._show_plays()
        self._show()

    def _show(self, complaint: str = "") -> None:
        session, picker = self.session, self.picker
        scene = Scene.of(session, self._stage or session.turn)
        scene.sources, scene.landings = picker.sources, picker.landings
        scene.picked, scene.cursor = picker.picked, picker.cursor
        self.board.show(scene)
        for side, name in ((NEAR, "#near"), (FAR, "#far")):
            self.query_one(name, Line).show(self._player_line(scene, side))
        if complaint := complaint or self._fault:
            message = Content.styled(complaint, "bold $text-error")
        else:
            message = Content.assemble(
                (self._guidance(), "bold"), "\n", (self._news, "$text-muted")
            )
        self.query_one("#message", Line).show(message)
        ready = session.awaits_person and session.turn.is_complete
        self.query_one("#done").set_class(ready, "ready")
        self._show_chances()

    def _guidance(self) -> str:
        session, picker = self.session, self.picker
        name, roll = session.names[session.seat], wording.roll(session.dice)
        if session.is_over:
            return f"{wording.result(session)} Enter shows the review."
        if session.must_pass:
            return f"{name} cannot move with {roll}, so the turn passes."
        if not session.awaits_person:
            return (
                f"{name} rolls {roll}: {format_steps(self._stage.steps) if self._stage else '...'}"
            )
        if self._hints.display:
            return "Choose a hint to put it on the board, or press Esc."
        if picker.picked is not None:
            first = "Enter from the bar first. " * (picker.picked == BAR)
            return first + wording.landings(picker.picked, picker.landings)
        if session.turn.is_complete:
            return (
                f"{format_steps(session.turn.steps)}: Enter ends the turn, and U takes a move back."
            )
        if session.turn.steps:
            return (
                f"{format_steps(session.turn.steps)}, with {wording.dice_left(session.turn)} left."
            )
        return f"{name} to play {roll}: click a checker, use the arrows and Space, or type."

    def _player_line(self, scene: Scene, side: int) -> Content:
        session, checkers = self.session, scene.checkers[side]
        seat = scene.seats[side]
        pips = sum(point * count for point, count in enumerate(checkers))
        figures = f" {checkers[OFF]} off  " * bool(checkers[OFF]) + f" {pips} pips "
        marker = "▶ " if side == scene.mover and not session.is_over else "  "
        line = Content.styled(marker, "$accent")
        line += painter.chip(f" {session.names[seat]} ", scene.colours[side], not self.app.no_color)
        if side == FAR:
            stake = f"{session.stake} points to win" if session.stake else "unranked"
            line += Content.styled(f"  {session.rules.name}, {stake}", "$text-muted")
        return (
            line.truncate(self.board.plan.width - len(figures), ellipsis=True, pad=True) + figures
        )

    def _show_chances(self) -> None:
        if self._settings.chances and (scene := self.board.scene):
            chances = 1 - self._chances if scene.seats[NEAR] else self._chances
            bar = chances_bar(chances, scene.colours, self.board.plan.width, not self.app.no_color)
            self.query_one("#bar", Line).show(bar)

    def _show_plays(self) -> None:
        width = self._side_width - 2  # a margin and a scroll bar
        plays = play_list(self.session.game, self.session.colours, width, not self.app.no_color)
        self.query_one("#play-list", Static).update(plays)
        self.query_one("#plays").scroll_end(animate=False)

    def _show_settings(self) -> None:
        for name in ("tutor", "chances"):
            state = "on" if getattr(self._settings, name) else "off"
            self.query_one(f"#{name}", Key).label = Key.caption(f"{name.capitalize()} {state}")
        self.query_one("#bar").display = self._settings.chances
        self._fit()
