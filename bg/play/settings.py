"""What the game remembers about how the user likes it."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from bg.play import storage
from bg.play.profiles import Name


class Option(NamedTuple):
    """A setting that the user switches between two values."""

    key: str  # the field of PlaySettings
    description: str
    words: tuple[str, str] = ("off", "on")  # for False and True


# By the word that names each in plain mode.
OPTIONS = {
    "roll": Option("roll_yourself", "Roll the dice yourself"),
    "forced": Option("play_forced", "Play a forced move at once"),
    "race": Option("finish_races", "Finish a race automatically"),
    "home": Option("home_left", "The side of your home board", ("right", "left")),
    "numbers": Option("fixed_numbers", "Point numbers on a bot's turn", ("turning", "fixed")),
    "tutor": Option("tutor", "The tutor's remarks on costly plays"),
    "chances": Option("chances", "The winning chances"),
}


class PlaySettings(storage.Document):
    version: int = Field(default=2, ge=1)
    profile: Name = "Player"  # who played last
    tutor: bool = False
    chances: bool = False
    theme: Literal["dark", "light"] | None = None  # None follows the terminal
    roll_yourself: bool = False
    play_forced: bool = False
    finish_races: bool = False
    home_left: bool = False
    fixed_numbers: bool = False

    @classmethod
    def load(cls) -> "PlaySettings":
        try:
            return storage.load(_path(), cls)
        except storage.StorageError as error:
            storage.notices.warning("Using the default settings: %s.", error)
            return cls()

    def word_for(self, option: Option) -> str:
        return option.words[bool(getattr(self, option.key))]

    def switch(self, option: Option) -> None:
        self.change(option.key, not getattr(self, option.key))

    def change(self, key: str, value: object) -> None:
        """Only this one setting is written, since another open game may have changed others."""
        if getattr(self, key) == value:
            return
        setattr(self, key, value)
        try:
            with storage.editing(_path(), PlaySettings) as stored:
                setattr(stored, key, value)
        except storage.StorageError as error:
            storage.notices.warning("This setting will not be remembered: %s.", error)


def _path() -> Path:
    return storage.data_folder() / "settings.json"
