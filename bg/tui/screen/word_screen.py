"""The keys and words of a screen that has no line for plays."""

from typing import ClassVar, TypeVar

from textual import events
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, Static

from bg.errors import quoted
from bg.tui.screen.keyboard import Keyboard

Answer = TypeVar("Answer")

THEME = "app.switch_theme"


class WordScreen(Screen[Answer]):
    """A word shows on the bottom row as it is typed, and its Enter presses nothing else.

    Letters belong in KEYS, never in BINDINGS. Both KEYS and WORDS give Textual's actions.
    """

    KEYS: ClassVar[dict[str, str]] = {}
    WORDS: ClassVar[dict[str, str]] = {}
    HARMLESS: ClassVar[set[str]] = {THEME}  # the actions whose keys need not wait
    is_asking = False

    def __init__(self, **identity: str | None) -> None:
        super().__init__(**identity)
        self.keyboard = Keyboard(self, self._spell)
        self._word = ""
        self._word_line = Static(id="word", markup=False)

    def on_mount(self) -> None:
        self.mount(self._word_line)

    def on_key(self, event: events.Key) -> None:
        """A field for text has kept its own letters."""
        if not self.is_active:  # an earlier key has opened another screen
            taken = True
        elif self._word:
            taken = self._edit(event)
        else:
            self._spell("")
            taken = self.keyboard.press(event)
        if taken:
            event.stop()
            event.prevent_default()

    def on_mouse_up(self) -> None:
        self.keyboard.forget()
        self._spell("")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Input):  # its Enter is its own
            self._spell("")

    def action_for(self, key: str) -> str | None:
        return self.KEYS.get(key)

    def is_final(self, action: str) -> bool:
        return action not in self.HARMLESS

    def act(self, action: str) -> None:
        self.call_next(self.run_action, action)

    def take_back(self, actions: list[str]) -> None:
        if actions.count(THEME) % 2:
            self.act(THEME)

    def obey(self, line: str) -> None:
        action = self.WORDS.get(line.strip().lower())
        if action is None:
            self._show_line(f"{quoted(line, 20)} is no command here.")
        elif action:
            self.act(action)

    def _edit(self, event: events.Key) -> bool:
        word = self._word
        if event.is_printable:
            self._spell(f"{word}{event.character}")
        else:
            self._spell(word[:-1] if event.key == "backspace" else "")
        if event.key == "enter":
            self.obey(word)
        return event.is_printable or event.key in ("backspace", "enter", "escape")

    def _spell(self, word: str) -> None:
        self._word = word
        self._show_line(f"> {word}" if word else "")

    def _show_line(self, text: str) -> None:
        if text or self._word_line.display:
            self._word_line.update(text)
            self._word_line.display = bool(text)


class Dialog(ModalScreen[Answer], WordScreen[Answer]):
    """It opens over a game or the menu."""

    WORDS: ClassVar[dict[str, str]] = {"close": "dismiss", "quit": "app.quit"}
