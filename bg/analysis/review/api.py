"""`bg.review`: from a user's file or games to their review."""

import os
from collections.abc import Iterable

from bg.analysis.hints.api import MAX_LISTED, Judge
from bg.analysis.page.writer import check_games, save_page
from bg.analysis.review.game import WORST_PLAYS, review_games
from bg.analysis.review.match_file import Review
from bg.engine.game import Game
from bg.errors import InputError, quoted
from bg.files import user_path
from bg.formats.match_files import read_games
from bg.formats.record import RecordedGame, RecordedResult
from bg.outputs import PAGE, checked_output
from bg.parallel.workers import checked_count
from bg.players.names import load_network


def review(
    games: "str | os.PathLike[str] | Game | Iterable[Game]",
    *,
    network: Judge = "net@1",
    cube: bool | None = None,
    top: int = WORST_PLAYS,
    html: str | os.PathLike[str] | None = None,
) -> Review:
    """Judge every decision of a match.

    Args:
        games: A match file, or games that `bg.play_match` gave to `on_game`.
        network: The judge, as for `hint`.
        cube: By default the score, the cube and the rules are those that the games state. False
            gives cubeless figures. True also judges a game with no cube as if it had one.
        top: How many of a player's worst plays in a game to list.
        html: A file to write the review to, as one web page.

    Returns:
        A Review with `players` (each with `pr`, `grade`, `luck` and `by_kind`), `games`,
        `decisions` and `mistakes`. A decision has `position`, `dice`, `choice`, `better`, `loss`
        and `kind`.

    Example:
        >>> games = []
        >>> _ = bg.play_match("random", "normal", games=1, seed=1, on_game=games.append)
        >>> mistakes = bg.review(games, network="net").mistakes
        >>> worst = max(mistakes, key=lambda mistake: mistake.loss)
        >>> worst.better in worst.position.legal_plays(worst.dice)
        True
    """
    judge = load_network(network)
    top = checked_count(top, "top", MAX_LISTED, least=0)
    page = None if html is None else checked_output(html, PAGE)

    path = None
    if isinstance(games, str | os.PathLike):
        path = user_path(games)
        records = read_games(path)
    else:
        given = games if isinstance(games, Iterable) else [games]
        records = [_record(game, number) for number, game in enumerate(given, 1)]

    played = [record.game for record in records]
    if page:
        check_games(played)
    reviews = list(review_games(played, judge, top, cube))
    result = Review(str(judge), reviews, records, path)
    if page:
        save_page([result], judge, page)
    return result


def _record(game: object, number: int) -> RecordedGame:
    """A game from no file has the numbers of its turns in place of lines."""
    if not isinstance(game, Game):
        raise InputError(f"a review takes a match file or games, not {quoted(game)}")
    return RecordedGame(
        number=number,
        line=1,
        game=game,
        lines=list(range(1, len(game.moves) + 1)),
        result=None if game.winner is None else RecordedResult(game.winner, game.points),
        cube_lines=[action.moves + 1 for action in game.cube_actions],
    )
