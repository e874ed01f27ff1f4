"""What a file's games were played for, and the points that they can have scored."""

from collections import defaultdict

from bg.engine.rules import MARGIN_NAMES
from bg.engine.stake import MAX_CUBE, MONEY, NO_CUBE, limit_meant
from bg.engine.step import Action
from bg.formats.transcript import CubeEntry, Entry, SetUp, Terms, Transcript

_AUTOMATIC_CUBES = (1, 2, 4, 8)  # which a .mat file may show by nothing but its points
# How many doubles have been offered in a row, at the least, once this one has.
_OFFERS = {Action.DOUBLE: 1, Action.BEAVER: 2, Action.RACCOON: 3}


def cube_limit(stated: int) -> int:
    """The highest cube within a stated limit. Below 1 is no limit, and 1 is no cube."""
    if stated < 1:
        return MAX_CUBE
    return min(1 << (stated.bit_length() - 1), MAX_CUBE)


def with_shared_rules(games: list[Transcript]) -> list[Transcript]:
    """What one game shows of the cube's rules holds for the others of its match or session."""
    sessions: dict[tuple[int, int | None], list[tuple[Transcript, Terms]]] = defaultdict(list)
    for game in games:
        if game.terms:
            sessions[game.terms.length, game.terms.limit].append((game, game.terms))

    for (length, stated), session in sessions.items():
        limit = _limit(length, stated, session)
        in_a_row = max(_most_offers_in_a_row(game.entries) for game, _ in session)
        for game, terms in session:
            raccoons = terms.raccoons or in_a_row >= _OFFERS[Action.RACCOON]
            beavers = terms.beavers or raccoons or in_a_row >= _OFFERS[Action.BEAVER]
            game.terms = terms._replace(beavers=beavers, raccoons=raccoons, limit=limit)
            if length == MONEY and limit == NO_CUBE:
                game.terms = None
    return games


def _limit(length: int, stated: int | None, session: list[tuple[Transcript, Terms]]) -> int:
    """A cube that is used outweighs a file's word that there is none."""
    highest = max(terms.cube << _offers(game) for game, terms in session)
    if stated is not None and stated != NO_CUBE:
        return limit_meant(stated, highest)
    if any(terms.cube > 1 or any(map(_uses_cube, game.entries)) for game, terms in session):
        return MAX_CUBE
    has_rules = any(terms.jacoby or terms.beavers or terms.raccoons for _, terms in session)
    return MAX_CUBE if stated is None and (length != MONEY or has_rules) else NO_CUBE


def _uses_cube(entry: Entry) -> bool:
    return isinstance(entry, CubeEntry) or (isinstance(entry, SetUp) and entry.cube > 1)


def _offers(game: Transcript) -> int:
    return sum(isinstance(entry, CubeEntry) and entry.action in _OFFERS for entry in game.entries)


def _most_offers_in_a_row(entries: list[Entry]) -> int:
    """Some formats write a beaver as a second double, and a raccoon as a third."""
    most = 0
    count = 0
    for entry in entries:
        if isinstance(entry, CubeEntry) and entry.action in _OFFERS:
            count = max(count + 1, _OFFERS[entry.action])
        else:
            count = 0
        most = max(most, count)
    return most


def points_scored(game: Transcript, cube: int, worth: int | None = None) -> int:
    """The points as the file gives them, unless the game cannot have scored those.

    Args:
        game: A game with a result.
        cube: Its last value.
        worth: The game's points by the rules, or None if it was resigned.
    """
    assert game.result
    terms = game.terms or Terms()
    most = worth or max(cube * max(MARGIN_NAMES), terms.length)  # a whole match can be resigned
    least = cube
    hidden_cubes: tuple[int, ...] = (1,)
    if terms.length != MONEY:  # the points may be capped at what the winner needed
        least = min(cube, terms.length - terms.score[game.result.winner])
    elif cube == 1 and not _offers(game):
        hidden_cubes = _AUTOMATIC_CUBES
    for points in filter(None, (game.result.points, game.gained)):
        if any(points % each == 0 and least <= points // each <= most for each in hidden_cubes):
            return points
    return worth or cube


def points_with_unknown_cube(game: Transcript) -> int | None:
    """For a game that cannot be replayed to its end: the file's points, if any cube gives them."""
    assert game.result
    length = game.terms.length if game.terms else MONEY
    cubes = range(MAX_CUBE.bit_length())
    possible = {margin << doublings for margin in MARGIN_NAMES for doublings in cubes}
    stated = (game.result.points, game.gained)
    return next((each for each in stated if each in possible or 0 < each <= length), None)
