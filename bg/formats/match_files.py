"""Reading a match or a saved position from a file of any format.

A new format needs a module that makes transcripts, a line in `_transcribe`, and its suffix here.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from bg.engine.game import DOUBLINGS
from bg.errors import InputError
from bg.files import decode, read_bytes, shell_word
from bg.formats import bgf_reader, sgf_reader, xg_reader
from bg.formats.mat import reader as mat_reader
from bg.formats.record import RecordedGame, SavedPosition
from bg.formats.replay import is_bare, replay
from bg.formats.transcript import CubeEntry, Roll, SetUp, Transcript
from bg.text import escaped

__all__ = ["MAX_FILE_SIZE", "SUFFIXES", "SavedPosition", "read_games", "read_saved_position"]

Watcher: TypeAlias = Callable[[list[Transcript]], Iterable[Transcript]]  # such as a progress bar

MAX_FILE_SIZE = 5_000_000
SUFFIXES = frozenset({".mat", ".txt", ".sgf", ".xg", ".bgf"})  # of the match files in a folder


def read_games(path: Path, progress: Watcher = iter) -> list[RecordedGame]:
    """Every game of a `.mat`, `.sgf`, `.xg` or `.bgf` file, faulty and empty ones too.

    The format is told by the content. A file without games raises InputError.

    Args:
        path: The file.
        progress: Is given the games, and yields each as it is to be replayed.

    Example:
        for record in read_games(Path("final.sgf")):
            print(record.game.names, len(record.game.moves), record.result)
    """
    transcripts = _read(path)
    if not transcripts:
        raise InputError(f"{escaped(path)} holds no games in the .mat, .sgf, .xg or .bgf format")
    if all(_is_position(transcript, path) for transcript in transcripts):
        _check_only_one(transcripts, path)
        command = f"gammon hint {shell_word(path)}"
        raise InputError(escaped(f"{path} is a saved position, not a game: use {command}"))
    return [replay(transcript) for transcript in progress(transcripts)]


def read_saved_position(path: Path) -> SavedPosition:
    """The position in an `.sgf` or `.xgp` file. A file of whole games raises InputError.

    Example:
        position, dice, stake = read_saved_position(Path("problem.xgp"))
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
    try:
        return _transcribe(data)
    except InputError as error:
        raise InputError(f"cannot read {escaped(path)}: {error}") from error


def _transcribe(data: bytes) -> list[Transcript]:
    if xg_reader.is_xg(data):
        return xg_reader.transcribe(data)
    if bgf_reader.is_bgf(data):
        return bgf_reader.transcribe(data)
    text = decode(data)
    return sgf_reader.transcribe(data) if sgf_reader.is_sgf(text) else mat_reader.transcribe(text)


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
    record = replay(replace(transcript, entries=transcript.entries[:-1] if roll else [set_up]))
    if record.faults:
        cause = record.faults[0].message.rsplit("; ", 1)[0]
        raise InputError(f"cannot use {escaped(path)}: {cause}")
    stake = record.game.stake.seen_by(set_up.seat) if record.game.stake else None
    for cube in record.game.cube_actions:
        if cube.action in DOUBLINGS:
            stake = cube.stake.taken(DOUBLINGS[cube.action])
    return SavedPosition(record.game.position, roll.dice if roll else None, stake)
