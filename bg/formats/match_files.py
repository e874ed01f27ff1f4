"""Reading a match or a saved position from a file of any format."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import bg.formats.mat.reader
from bg.engine.game import DOUBLINGS
from bg.errors import InputError
from bg.files import read_bytes, shell_word
from bg.formats import bgf_reader, sgf_reader, xg_reader
from bg.formats.record import RecordedGame, SavedPosition
from bg.formats.replay import is_bare, replay
from bg.formats.stakes import with_shared_rules
from bg.formats.transcript import CubeEntry, Entry, Roll, SetUp, Transcript
from bg.text import escaped


class Reader(NamedTuple):
    """One format. A file's content decides which is used, and not its name."""

    suffixes: tuple[str, ...]  # by which its files are found in a folder; the usual one first
    recognises: Callable[[bytes], bool]
    transcribe: Callable[[bytes], list[Transcript]]  # raises InputError if it can read nothing


# The first that recognises a file reads it. `.mat` has no mark of its own, so it stays the last.
READERS = (
    Reader((".bgf",), bgf_reader.is_bgf, bgf_reader.transcribe),
    Reader((".xg",), xg_reader.is_xg, xg_reader.transcribe),
    Reader((".sgf",), sgf_reader.is_sgf, sgf_reader.transcribe),
    Reader((".mat", ".txt"), lambda _: True, bg.formats.mat.reader.transcribe),
)
SUFFIXES = frozenset(suffix for reader in READERS for suffix in reader.suffixes)
MAX_FILE_SIZE = 5_000_000

Watcher: TypeAlias = Callable[[list[Transcript]], Iterable[Transcript]]  # such as a progress bar


def read_games(path: Path, progress: Watcher = iter) -> list[RecordedGame]:
    """Every game of a file, faulty and empty ones too. A file without games raises InputError.

    Args:
        path: The file.
        progress: Is given the games, and yields each as it is to be replayed.

    Example:
        >>> path = Path("final.mat")
        >>> _ = path.write_text("Game 1\\n Ann : 0   Bob : 0\\n 1) 31: 8/5 6/5   62: 24/18 13/11")
        >>> [(record.game.names, len(record.game.moves)) for record in read_games(path)]
        [(('Ann', 'Bob'), 2)]
    """
    transcripts = _read(path)
    if not transcripts:
        *others, last = [reader.suffixes[0] for reader in reversed(READERS)]
        formats = f"{', '.join(others)} or {last}"
        raise InputError(f"{escaped(path)} holds no games in the {formats} format")
    if all(_is_position(transcript, path) for transcript in transcripts):
        _check_only_one(transcripts, path)
        command = f"gammon hint {shell_word(path)}"
        raise InputError(escaped(f"{path} is a saved position, not a game: use {command}"))
    return [replay(transcript) for transcript in progress(transcripts)]


def read_names(path: Path) -> list[tuple[str, str]]:
    """Each game's players. It is quick, since no game is replayed."""
    return [transcript.names for transcript in _read(path)]


def count_turns(path: Path) -> int:
    """The rolls, cube actions and set-ups in a file. It is as quick as `read_names`."""
    return sum(len(transcript.entries) for transcript in _read(path))


def read_saved_position(path: Path) -> SavedPosition:
    """The position in an `.sgf` or `.xgp` file. A file of whole games raises InputError.

    Example:
        >>> path = Path("problem.sgf")
        >>> _ = path.write_text("(;GM[6]AE[a:y]AW[e][b]AB[x]PL[W]DI[21])")
        >>> saved = read_saved_position(path)
        >>> saved.position.pips, saved.dice
        ((7, 1), (2, 1))
    """
    transcripts = _read(path)
    if not transcripts:
        raise InputError(f"{escaped(path)} holds no position in the .sgf or .xgp format")
    if not all(map(_is_one_turn, transcripts)):
        command = f"gammon review {shell_word(path)}"
        raise InputError(escaped(f"{path} holds games, not a saved position: use {command}"))
    _check_only_one(transcripts, path)
    return _saved_position(transcripts[0], path)


def _read(path: Path) -> list[Transcript]:
    data = read_bytes(path, MAX_FILE_SIZE)
    reader = next(reader for reader in READERS if reader.recognises(data))
    try:
        return with_shared_rules(reader.transcribe(data))
    except InputError as error:
        raise InputError(f"cannot read {escaped(path)}: {error}") from error


def _is_one_turn(game: Transcript) -> bool:
    """Whether it is a set-up position with no result, and at most the turn that follows."""
    if game.result or not game.entries or not isinstance(game.entries[0], SetUp):
        return False
    return all(isinstance(entry, CubeEntry) for entry in game.entries[1:-1])


def _is_position(game: Transcript, path: Path) -> bool:
    """An `.xgp` file keeps the turn that was played, so only its name tells it from a game."""
    if not _is_one_turn(game):
        return False
    is_unplayed = all(isinstance(entry, Roll) and is_bare(entry) for entry in game.entries[1:])
    return is_unplayed or game.is_position or path.suffix.lower() == ".xgp"


def _check_only_one(positions: list[Transcript], path: Path) -> None:
    if len(positions) > 1:
        held = f"{escaped(path)} holds {len(positions):,} saved positions"
        raise InputError(f"{held}: gammon hint takes a file of one")


def _saved_position(transcript: Transcript, path: Path) -> SavedPosition:
    """With dice, a double before them has been answered. With none, it is the question."""
    set_up = transcript.entries[0]
    last = transcript.entries[-1]
    assert isinstance(set_up, SetUp)
    roll = last if isinstance(last, Roll) else None
    before_roll: list[Entry] = transcript.entries[:-1] if roll else [set_up]

    record = replay(replace(transcript, entries=before_roll))
    if record.faults:
        cause = record.faults[0].message.rsplit("; ", 1)[0]
        raise InputError(f"cannot use {escaped(path)}: {cause}")

    stake = record.game.stake.seen_by(set_up.seat) if record.game.stake else None
    for cube in record.game.cube_actions:
        if cube.action in DOUBLINGS:
            stake = cube.stake.taken(DOUBLINGS[cube.action])
    return SavedPosition(record.game.position, roll.dice if roll else None, stake)
