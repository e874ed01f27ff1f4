"""Telling single keys from typed words, on every screen.

Most keys act at once, so the first letter of `roll` has opened Restart's question before the `o`
arrives. The `o` shows that it was a word: the key is taken back, and the letters go on a line.
A key that cannot be taken back waits a moment for such a second letter.
"""

import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

from textual import events
from textual.timer import Timer
from textual.widgets import Input

from bg.engine.notation import MAX_LENGTH

YES = "yes"  # the action that agrees to a question
KEY_DELAY = 0.5  # seconds for which such a key waits for the next letter
_PAUSE = 1.0  # after this, a letter no longer continues a word
_HASTE = 0.6  # a Y this soon after another letter may be part of a word, such as `hyper`
# Words, and starts of words, whose every letter is a key, so that no letter gives them away.
_ALL_KEYS = {"cha", "cry", "cu", "lo", "no", "ta", "thy", "to", "try", "tu"}


class Listener(Protocol):
    """A screen."""

    @property
    def is_asking(self) -> bool: ...

    @property
    def is_active(self) -> bool: ...

    def set_timer(self, delay: float, callback: Callable[[], None]) -> Timer: ...

    def action_for(self, key: str) -> str | None:
        """The name of what a key does now, if anything."""

    def is_final(self, action: str) -> bool:
        """Whether it leaves the screen, or does something else that cannot be taken back."""

    def act(self, action: str) -> None: ...

    def take_back(self, actions: list[str]) -> None:
        """These were fired by the first letters of a word."""

    def obey(self, line: str) -> None: ...


class _WaitingKey(NamedTuple):
    """A key that cannot be taken back, and may yet be the start of a word."""

    letter: str
    action: str
    timer: Timer


class Keyboard:
    """Takes a screen's keys while its line is empty. `spell` puts a word's start on that line."""

    def __init__(self, listener: Listener, spell: Callable[[str], None]) -> None:
        self._listener = listener
        self._spell = spell
        self._letters = ""  # the latest run of letters that acted as keys
        self._fired: list[str] = []
        self._last_letter = 0.0
        self._waiting: _WaitingKey | None = None

    def press(self, event: events.Key) -> bool:
        """False if the key is left to the screen's widgets."""
        if event.character and event.character.isalpha():
            self._letter(event.character.lower())
            return True
        if self._waiting and event.key == "enter":
            self._fire_waiting()
            return True
        self.forget()
        if action := self._listener.action_for(event.key):
            self._listener.act(action)
        return bool(action)

    def forget(self) -> None:
        """The next letter starts afresh."""
        if self._waiting:
            self._waiting.timer.stop()
        self._waiting = None
        self._letters = ""
        self._fired = []

    def follow(self, other: "Keyboard") -> None:
        """A letter on another screen has opened this one, and its word may go on here."""
        self._letters = other._letters
        self._last_letter = other._last_letter
        other.forget()

    def _letter(self, letter: str) -> None:
        listener = self._listener
        now = time.monotonic()
        gap = now - self._last_letter
        self._last_letter = now

        if self._waiting and letter == self._waiting.letter:  # impatience, and no word
            self._fire_waiting()
            return
        answered = self._letters in ("y", "n") and self._letters + letter not in ("ye", "no")
        if not self._waiting and not listener.is_asking and (gap > _PAUSE or answered):
            self.forget()

        action = None if self._waiting else listener.action_for(letter)
        self._letters += letter
        if action is None or self._letters in _ALL_KEYS:
            listener.take_back(self._fired)
            self._spell(self._letters)
            self.forget()
        elif listener.is_final(action) or (action == YES and self._fired and gap < _HASTE):
            timer = listener.set_timer(KEY_DELAY, self._fire_waiting)
            self._waiting = _WaitingKey(letter, action, timer)
        else:
            if listener.is_asking:  # an answer may itself go on, as `yes` or `no`
                self._letters = letter
                self._fired = []
            self._fired.append(action)
            listener.act(action)

    def _fire_waiting(self) -> None:
        """The key that waits was no start of a word."""
        waiting = self._waiting
        self.forget()
        if waiting and self._listener.is_active:
            self._listener.act(waiting.action)


class PlayInput(Input):
    """A board's line, always in focus. While it is empty, the keys that start no play are commands.

    It calls its listener directly: a binding or a message would be overtaken by quick typing.
    """

    def __init__(self, listener: Listener) -> None:
        example = " like 8/5 6/5, or use mouse or arrows"
        super().__init__(
            placeholder=example, compact=True, max_length=MAX_LENGTH, select_on_focus=False
        )
        self.cursor_blink = False
        self._listener = listener
        self.keyboard = Keyboard(listener, self._spell)

    def give_back(self, text: str) -> None:
        """Show a refused line again: typing replaces it, and an arrow key edits it."""
        if not self.value:
            self.value = text
            self.select_all()

    def on_key(self, event: events.Key) -> None:
        if not self.screen.is_active:  # an earlier key has opened another screen
            taken = True
        elif self.value.strip():
            taken = self._end_line(event.key)
        else:
            taken = self.keyboard.press(event)
        if taken:
            event.stop()
            event.prevent_default()

    def _end_line(self, key: str) -> bool:
        if key in ("enter", "escape"):
            line = self.value
            self.clear()
            if key == "enter":
                self._listener.obey(line)
        return key in ("enter", "escape")

    def _spell(self, letters: str) -> None:
        self.value = letters
        self.cursor_position = len(letters)
