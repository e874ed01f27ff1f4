"""From the user's choices to a session: a new game, or the saved one that they mean."""

import re
from dataclasses import replace
from pathlib import Path

from bg.analysis.terms import stake_to_judge
from bg.engine.batch import check_cube_rules
from bg.engine.dice import MAX_SEED, checked_seed
from bg.engine.ids.any_id import read_stake
from bg.engine.ids.typed_stake import TypedStake
from bg.engine.position import read_position
from bg.engine.rules import STANDARD, rules_named
from bg.engine.stake import MAX_CUBE, Stake, checked_length
from bg.errors import GammonError, InputError, quoted
from bg.play import opponents, profiles, saves, storage
from bg.play.opponents import NO_PLUGINS, NetworkCode
from bg.play.saves import COLOURS, GameSetup, SavedGame, SaveFile, Start
from bg.play.session import Session

# A menu offers these beside the rule sets.
CUBE = "cube"
MATCH = "match"
USUAL_LENGTH = 5


def checked_setup(
    profile: str,
    opponent: str | None = None,
    guest: str | None = None,
    colour: str | None = None,
    rules: str | None = None,
    seed: int | None = None,
    cube: bool = False,
    to: int | None = None,
    start: str | None = None,
    typed_stake: TypedStake | None = None,
) -> GameSetup:
    """What was not chosen takes its default, and stays out of the setup's `model_fields_set`."""
    chosen: dict[str, object] = {"profile": profiles.checked_name(profile)}
    if opponent is not None:
        chosen["opponent"] = profiles.checked_opponent(opponents.lasting_name(opponent))
    if guest is not None:
        chosen["guest"] = profiles.checked_name(guest)
        if chosen.setdefault("opponent", opponents.HUMAN) != opponents.HUMAN:
            raise InputError(
                f"a guest is a second person, so the opponent must be {opponents.HUMAN}"
            )
        if chosen["guest"] == chosen["profile"]:
            raise InputError("the two people need different names")
    if colour is not None:
        chosen["colour"] = colour.strip().lower()
        if chosen["colour"] not in COLOURS:
            raise InputError(f"unknown colour {quoted(colour)}: choose {' or '.join(COLOURS)}")
    if rules is not None:
        chosen["rules"] = rules_named(rules).name
    if seed is not None:
        chosen["seed"] = checked_seed(seed)
    if typed_stake and start is None:
        raise InputError("a score or a cube's value goes with a position: add --from POSITION")
    if cube or to is not None or typed_stake:
        check_cube_rules(rules_named(rules or STANDARD.name))
        chosen["cube"] = True
        chosen["to"] = None if to is None else checked_length(to)
    if start is not None:
        begin = _start(start, "cube" in chosen, to, typed_stake)
        chosen["start"] = begin
        if begin.stake:
            chosen["to"] = begin.stake.length or None
    return GameSetup.model_validate(chosen)


def menu_rules(setup: GameSetup) -> str:
    """What stands for this game among a menu's rules."""
    if setup.to:
        return MATCH
    return CUBE if setup.cube else setup.rules


def menu_setup(
    profile: str, opponent: str, guest: str | None, colour: str, rules: str, length: str
) -> GameSetup:
    """From the answers to a menu. The `length` counts only for a match."""
    if rules not in (CUBE, MATCH):
        return checked_setup(profile, opponent, guest, colour, rules)
    to = _read_length(length) if rules == MATCH else None
    return checked_setup(profile, opponent, guest, colour, STANDARD.name, cube=True, to=to)


def needs_easier_opponent(setup: GameSetup) -> bool:
    """Whether a newcomer has the default opponent, without having asked for it."""
    return "opponent" not in setup.model_fields_set and profiles.is_newcomer(setup.profile)


def _read_length(text: str) -> int:
    """The points in a match, as typed."""
    return checked_length(int(text) if re.fullmatch(r"[0-9]{1,9}", text) else text)  # type: ignore[arg-type]


def _start(text: str, cube: bool, to: int | None, typed_stake: TypedStake | None) -> Start:
    """An ID's cube and score count only if the user asks for a cube."""
    position, dice = read_position(text)
    if position.is_over:
        raise InputError(f"the game is over in position {position.id}")
    if not cube:
        return Start.at(position, dice, None)

    stake = stake_to_judge(read_stake(text), cube=None) or Stake()
    if stake.jacoby or stake.beavers or stake.is_limited:
        storage.notices.warning(
            "This game leaves out the ID's rules: it has a cube up to %s, and no Jacoby rule or"
            " beavers. gammon hint follows them.",
            f"{MAX_CUBE:,}",
        )
    if to is not None and stake.length != to:
        if stake.length:
            raise InputError(f"that ID is from a match to {stake.length}, not to {to}")
        stake = replace(stake, length=to, score=(0, 0), jacoby=False, beavers=False)
    if typed_stake:
        stake = typed_stake.over(replace(stake, limit=MAX_CUBE))
        if to is not None and stake.length != to:
            raise InputError(f"nobody can be {stake.length} away in a match to {to}")
    return Start.at(position, dice, stake)


def resume_or_start(setup: GameSetup, plugins: NetworkCode = NO_PLUGINS) -> Session:
    """Go on with the latest unfinished game that fits everything the user chose."""
    typed = setup.opponent if "opponent" in setup.model_fields_set else None
    for path, saved in saves.unfinished():
        if any(getattr(saved.setup, key) != getattr(setup, key) for key in setup.model_fields_set):
            continue
        try:
            if session := resume(path, typed, plugins):
                return session
        except GammonError as error:
            if typed:  # a new game would fail in the same way
                raise
            storage.notices.warning("Skipping a saved game: %s.", error)
    return start(setup, plugins)


def start(setup: GameSetup, plugins: NetworkCode = NO_PLUGINS) -> Session:
    """A new game, against an opponent that the user has just named."""
    bot = opponents.load_opponent(setup.opponent, typed=True, plugins=plugins)
    session = _deal(setup, number=0)
    session.bot = bot
    return session


def restart(old: Session) -> Session:
    """The same players with new dice. What is unfinished is dropped and counts for nothing."""
    # A seed that was not chosen is drawn again, so that `--seed` alone can repeat any such game.
    number = 0 if old.setup.seed is None else (old.saved.stream[1] + 1) % (MAX_SEED + 1)
    session = _deal(old.setup, number)
    session.bot = old.bot
    session.thinking = old.thinking
    session.settings = old.settings
    old.discard()
    return session


def resume(path: Path, typed_opponent: str | None, plugins: NetworkCode) -> Session | None:
    """None if the game is open elsewhere, gone or damaged."""
    claimed = saves.claim(path)
    if claimed is None:
        return None
    file, saved = claimed
    try:
        session = Session(saved, file)
    except ValueError:
        storage.set_aside(path)
        file.release()
        return None

    opponent = saved.setup.opponent
    try:
        if opponent != typed_opponent and not opponents.loads_unasked(opponent):
            raise InputError(f"to go on against {opponent}, give that name to gammon play")
        session.bot = opponents.load_opponent(opponent, opponent == typed_opponent, plugins)
    except GammonError:
        file.release()
        raise

    session.resumed = True
    session.save()  # counts a game that was killed between its last move and its result
    return session


def resume_listed(path: Path, plugins: NetworkCode = NO_PLUGINS) -> Session:
    """A game that the user chose from a list."""
    if session := resume(path, None, plugins):
        return session
    raise InputError("that game is open elsewhere, finished or damaged")


def _deal(setup: GameSetup, number: int) -> Session:
    saved = SavedGame(setup=setup, stream=(checked_seed(setup.seed), number))
    if setup.seed is not None:
        try:
            saved.replayed = not profiles.first_deal(*saved.stream)
        except storage.StorageError:  # there is no telling; saving will say what is wrong
            saved.replayed = True
    session = Session(saved, SaveFile.create(saved))
    session.save()
    return session
