"""The board with what stands round it, and how that fits the terminal. It changes no game."""

import textwrap
from collections.abc import Collection, Sequence

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Button, Static

from bg.engine.board import OFF
from bg.engine.game import Move
from bg.errors import plural
from bg.play import wording
from bg.play.board_state import BoardState, events
from bg.play.session import Session
from bg.play.settings import PlaySettings
from bg.play.study.replay import BETTER, Replay
from bg.tui.screen.board import painter
from bg.tui.screen.board.scene import FAR, NEAR, Layout, Scene
from bg.tui.screen.keyboard import PlayInput
from bg.tui.screen.widgets import BoardView, HintList, Line, Scroller, button, keyed, panel

_SIDE_WIDTHS = 21, 34  # the least and the most
_OTHER_ROWS = 6  # two players, a message of two rows, and two rows of buttons
# The buttons beside the line for plays, in order. Only those that make sense now are shown.
_ACTIONS: dict[str, str | Content] = {
    "resign": keyed("Resign", 4),
    "double": keyed("Double"),
    "roll": "Roll",
    "done": "End turn",
    "take": keyed("Take"),
    "pass": keyed("Pass"),
    "single": keyed("1 Single"),
    "gammon": keyed("2 Gammon"),
    "backgammon": keyed("3 Backgammon"),
    "yes": keyed("Yes"),
    "no": keyed("No"),
    "see": keyed("See both"),
    "other": "Other play (Space)",
    "inspect": keyed("Inspect"),
    "back": "Back (Esc)",
    "next": keyed("Next"),
    "options": keyed("Options"),
}


class Table(Vertical):
    """Its parts are attributes, since a query would fail if work ended while the screen closes."""

    def __init__(
        self, settings: PlaySettings, side: Sequence[Widget], rows: Sequence[Widget]
    ) -> None:
        """`side` stands beside the board, and the two `rows` under the message."""
        super().__init__()
        self.settings = settings
        self.board = BoardView()
        self._rows = rows
        self._players = Line("near"), Line("far")
        self.bar = Line("bar")
        self._message = Line("message")
        self.bar.display = False
        self._centre = Vertical(self._players[FAR], self.board, self._players[NEAR], self.bar)
        self._top = Horizontal(self._centre, Vertical(*side, id="side"))
        self._side_width = _SIDE_WIDTHS[0]

    def compose(self) -> ComposeResult:
        yield from (self._top, self._message, *self._rows)

    def fit(self, width: int, height: int) -> bool:
        """Lay out for this size and the settings. False if the terminal is too small."""
        least, most = _SIDE_WIDTHS
        plan = Layout.fitting(width - least, height - _OTHER_ROWS - 1, self.settings.home_left)
        self.board.plan = plan
        self._side_width = max(min(width - plan.width, most), least)
        self.styles.width = plan.width + self._side_width
        self._centre.styles.width = plan.width
        self.board.styles.height = plan.height
        self._top.styles.height = plan.height + len(self._players) + self.bar.display
        # One row short will do, for the sake of a status line such as tmux's.
        spare = height - plan.height - _OTHER_ROWS - self.bar.display
        self._message.styles.height = 2 if spare >= 0 else 1
        return width >= plan.width + least and spare >= -1

    def scene(self, state: BoardState, near: int, colours: tuple[str, str]) -> Scene:
        return Scene.of(state, near, colours, self.settings.fixed_numbers)

    def show(
        self,
        scene: Scene,
        state: BoardState,
        names: Sequence[str],
        actor: int | None,
        note: str = "",
    ) -> None:
        """The `note` follows the far player's name."""
        self.board.show(scene)
        for side, line in enumerate(self._players):
            seat = scene.seats[side]
            start = Content.styled("▶ " if seat == actor else "  ", "$accent")
            start += self.chip(f" {names[seat]} ", scene.colours[side])
            stake = state.stake
            if stake and stake.length:
                start = start.truncate(_SIDE_WIDTHS[0], ellipsis=True)
                start += Content.styled(f" {stake.score[seat]} of {stake.length}", "bold")
            aside = note if side == FAR else _cube_note(state, seat)
            line.show(self._with_figures(start + Content.styled(f"  {aside}", "dim"), scene, side))

    def show_replay(self, replay: Replay, message: str = "") -> None:
        self.show_step(replay, replay.board_state())
        aside = message or wording.joined(replay.ending(), replay.space_shows())
        self.say(replay.caption(), aside, "$text-success" if replay.view == BETTER else "")

    def show_step(self, replay: Replay, state: BoardState) -> None:
        """Always in the mover's numbers, as its plays are written."""
        scene = Scene.of(state, replay.near, replay.colours, fixed_numbers=False)
        self.show(scene, state, replay.game.names, replay.actor, replay.place())

    def say(self, message: str, aside: str = "", colour: str = "") -> None:
        self._message.show(Content.assemble((message, f"bold {colour}"), "\n", (aside, "dim")))

    def chip(self, text: str, colour: str) -> Content:
        """Text in a side's colours, or beside its letter."""
        if self.board.coloured:
            return Content.styled(text, f"{painter.against(colour)} on {painter.CHECKERS[colour]}")
        mark = wording.MARKS[colour], "reverse" if colour == "white" else "bold"
        return Content.assemble(mark, " ", text.strip())

    def _with_figures(self, line: Content, scene: Scene, side: int) -> Content:
        checkers = scene.checkers[side]
        pips = sum(point * count for point, count in enumerate(checkers))
        off = f" {checkers[OFF]} off " if checkers[OFF] else ""
        figures = f"{off} {plural(pips, 'pip')} "
        room = self.board.plan.width - len(figures)
        return line.truncate(room, ellipsis=True, pad=True) + figures


def _cube_note(state: BoardState, near: int) -> str:
    if not state.cube:
        return "Crawford game" if state.stake else ""
    if state.offered:
        return f"cube offered at {2 * state.cube}"
    owners = {None: "in the middle", near: "yours", 1 - near: "theirs"}
    return f"cube {state.cube}, {owners[state.owner]}"


class TableScreen(Screen[None]):
    """A screen that is a table, or else a request for a larger terminal."""

    table: Table

    def compose(self) -> ComposeResult:
        yield self.table
        yield Static("Gammon needs 80 columns and 24 rows. Your game is saved.", id="too-small")

    def on_mount(self) -> None:
        self.fit()

    def on_resize(self) -> None:
        self.fit()

    def on_screen_resume(self) -> None:
        self.fit()

    def fit(self) -> None:
        self.set_class(not self.table.fit(*self.app.size), "too-small")
        self.show()

    def show(self) -> None:
        raise NotImplementedError


class PlayTable(Table):
    """With a line to type plays on, and under it buttons that are always there."""

    def __init__(
        self,
        settings: PlaySettings,
        typed: PlayInput,
        side: Sequence[Widget],
        keys: Sequence[Widget],
    ) -> None:
        self._actions = {name: button(label, name) for name, label in _ACTIONS.items()}
        entry = Horizontal(Static("Play:", id="prompt"), typed, *self._actions.values(), id="entry")
        super().__init__(settings, side, [entry, Horizontal(*keys, id="keys")])

    def offer(self, names: Collection[str], ready: str = "") -> None:
        """Show these buttons. The `ready` one is what Enter presses."""
        for name, each in self._actions.items():
            if each.display != (name in names):
                each.display = name in names
            each.set_class(name == ready, "ready")


class GameTable(PlayTable):
    def __init__(self, settings: PlaySettings, typed: PlayInput) -> None:
        self.hints = HintList()
        self.cube_hint = panel("cube-hint", "Hint: equity")
        self._remark = panel("remark", "Tutor")
        self._play_list = Static()
        self._see = button(keyed("See both"), "both")
        self.tutor = Vertical(
            self._remark, Horizontal(self._see, button(keyed("Again"), "again")), id="tutor-panel"
        )
        self.plays = Scroller(self._play_list, id="plays", classes="panel")
        self.plays.border_title = "Plays"
        self._switches = {name: button(name, name) for name in ("tutor", "chances")}
        names = ("undo", "hint", "tutor", "chances", "restart", "menu", "help", "quit")
        keys = [self._switches.get(name) or key_button(name) for name in names]
        side = [self.plays, self.tutor, self.hints, self.cube_hint]
        super().__init__(settings, typed, side, keys)

    def fit(self, width: int, height: int) -> bool:
        self.bar.display = self.settings.chances
        for name, switch in self._switches.items():
            state = "on" if getattr(self.settings, name) else "off"
            label = keyed(f"{name.capitalize()} {state}")
            switch.label = label
            switch.styles.width = label.cell_length + 2  # a new label does not resize its button
        return super().fit(width, height)

    def show_remark(self, text: str, on_a_play: bool) -> None:
        self._remark.update(text)
        self._see.display = on_a_play
        self.tutor.display = True

    def show_chances(self, first_seats: float) -> None:
        """The bar begins with the near side's share."""
        scene = self.board.scene
        if scene is None:
            return
        chances = 1 - first_seats if scene.seats[NEAR] else first_seats
        cells = self.board.plan.width - len(" Wins 100%  100%")
        counts = round(cells * chances), cells - round(cells * chances)
        parts = [
            ("▄" * count, painter.CHECKERS[colour]) if self.board.coloured else letter * count
            for count, colour, letter in zip(counts, scene.colours, "█░", strict=True)
        ]
        near = round(100 * chances)
        self.bar.show(Content.assemble(f" Wins {near:3}% ", *parts, f" {100 - near}%"))

    def show_plays(self, session: Session) -> None:
        lines = []
        for _, event in events(session.game):
            if isinstance(event, Move):
                label = f"{max(event.play.dice)}{min(event.play.dice)}"
                text = wording.moves(event.play, event.seat, session)
            else:
                label = f"x{2 * event.stake.cube}"
                text = event.action.word
            start = self.chip(label, session.colours[event.seat])
            room = self._side_width - start.cell_length - 3  # two margins and a scroll bar
            for part in textwrap.wrap(text, room):
                lines.append(start + " " + part)
                start = Content(" " * start.cell_length)
        self._play_list.update(Content("\n").join(lines))
        self.plays.scroll_end(animate=False)


class ReplayTable(Table):
    """With a line to ask on, and beside the board a verdict or an answer."""

    def __init__(self, settings: PlaySettings, typed: PlayInput, has_games: bool) -> None:
        self._typed = typed
        self._text = Static(markup=False)
        self.scroller = VerticalScroll(self._text, id="verdict", classes="panel", can_focus=False)

        asking = [key_button(name) for name in ("hint", "cube", "deeper", "rollout")]
        asking.append(button(keyed("XGID"), "xgid"))
        entry = Horizontal(Static("Ask:", id="prompt"), typed, *asking, classes="keys")

        moves = {
            "← Back": "back",
            "→ On": "on",
            "↑ Mistake before": "previous_mistake",
            "↓ Next mistake": "next_mistake",
        }
        if has_games:
            moves |= {"PgUp": "previous_game", "PgDn Game": "next_game"}
        self._moving = Horizontal(*map(button, moves, moves.values()), classes="keys")

        self._stop = button("Stop (Esc)", "stop")
        self._close = button("Close (Esc)", "close")
        scrolling = [button("-", "scroll_back"), button("+ Scroll", "scroll_on")]
        others = [button("Other play (Space)", "view"), *scrolling, self._stop, self._close]
        last = Horizontal(*others, key_button("help"), key_button("quit"), classes="keys")
        super().__init__(settings, [self.scroller], [entry, self._moving, last])

    def fit(self, width: int, height: int) -> bool:
        """It has one row more than a game. Without room for that, the arrows need no buttons."""
        fits = super().fit(width, height)
        self._moving.display = height > self.board.plan.height + _OTHER_ROWS
        return fits

    def show_text(self, title: str, text: str) -> None:
        if title != self.scroller.border_title:
            self.scroller.border_title = title
            self.scroller.scroll_home(animate=False)
        if text != self._text.content:
            self._text.update(text)

    def offer(self, has_roll: bool, is_running: bool) -> None:
        """Say what can be typed at this step, and what Esc does."""
        example = "a play, like 8/5 6/5" if has_roll else "double, take, pass..."
        self._typed.placeholder = f" {example}"
        if self._stop.display != is_running:
            self._stop.display = is_running
            self._close.display = not is_running


def key_button(action: str) -> Button:
    return button(keyed("? Help" if action == "help" else action.capitalize()), action)
