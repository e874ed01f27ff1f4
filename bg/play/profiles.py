"""Named local players: their results, and the leaderboard."""

import unicodedata
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field
from rich.cells import cell_len, set_cell_size

from bg.engine.dice import MAX_SEED
from bg.errors import InputError, quoted
from bg.play import storage
from bg.text import is_unsafe

MAX_NAME_LENGTH = 24


def checked_name(text: str) -> str:
    """The name as typed, less any stray spaces."""
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(f"a name has 1 to {MAX_NAME_LENGTH} characters, unlike {quoted(text)}")
    if any(map(is_unsafe, name)):
        raise InputError(f"the name {quoted(text)} has a character that cannot be shown")
    return name


def checked_opponent(name: str) -> str:
    if not name or any(map(is_unsafe, name)):
        raise InputError(f"{quoted(name)} cannot be the name of an opponent")
    return name


Name = Annotated[str, AfterValidator(checked_name)]
OpponentName = Annotated[str, AfterValidator(checked_opponent)]
Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]


class ProfileResult(storage.Record):
    opponent: OpponentName
    won: bool
    points: storage.Count  # ranking points


class Profiles(storage.Document):
    """Results are keyed by the game's ID, so that none can count twice."""

    results: dict[Name, dict[str, ProfileResult]] = Field(default_factory=dict)
    dealt: list[tuple[Seed, Seed]] = Field(default_factory=list)  # (chosen seed, game number)


class Standing(NamedTuple):
    name: str
    points: int
    records: dict[str, tuple[int, int]]  # wins and losses against each opponent

    @property
    def total(self) -> tuple[int, int]:
        records = self.records.values()
        return sum(wins for wins, _ in records), sum(losses for _, losses in records)


def _path() -> Path:
    return storage.data_folder() / "profiles.json"


def record(game_id: str, results: dict[str, ProfileResult]) -> bool:
    """Count a game for each named profile. False if it had been counted already."""
    with storage.editing(_path(), Profiles) as profiles:
        if any(game_id in games for games in profiles.results.values()):
            return False
        for name, result in results.items():
            profiles.results.setdefault(name, {})[game_id] = result
    return True


def first_deal(seed: int, number: int) -> bool:
    """Note that these dice are being played. False if anyone here has seen them before."""
    with storage.editing(_path(), Profiles) as profiles:
        if (seed, number) in profiles.dealt:
            return False
        profiles.dealt.append((seed, number))
    return True


def is_newcomer(name: str) -> bool:
    """Whether the profile has yet to finish a game."""
    try:
        return not storage.load(_path(), Profiles).results.get(name)
    except storage.StorageError:  # there is no telling; recording a result will say what is wrong
        return False


def standings() -> list[Standing]:
    """Every profile that has finished a game, the best first."""
    table = []
    for name, games in storage.load(_path(), Profiles).results.items():
        records: dict[str, tuple[int, int]] = {}
        for result in games.values():
            wins, losses = records.get(result.opponent, (0, 0))
            records[result.opponent] = wins + result.won, losses + (not result.won)
        table.append(Standing(name, sum(result.points for result in games.values()), records))
    return sorted(table, key=lambda row: (-row.points, -row.total[0], row.total[1], row.name))


def leaderboard_text() -> str:
    """Profiles with equal points share a rank."""
    table = standings()
    if not table:
        return "No games have been finished yet. Start one with: gammon play"
    width = max(cell_len(name) for name in ("Name", *(row.name for row in table)))
    lines = [f"Rank  {'Name':{width}}  Points  Won  Lost  Record by opponent"]
    for row in table:
        rank = 1 + sum(other.points > row.points for other in table)
        wins, losses = row.total
        start = f"{rank:4}  {set_cell_size(row.name, width)}  {row.points:6}  {wins:3}  {losses:4}"
        for opponent, (wins, losses) in sorted(row.records.items()):
            lines.append(f"{start}  {opponent} {wins}-{losses}")
            start = " " * cell_len(start)
    return "\n".join(lines)
