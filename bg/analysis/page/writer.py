"""Filling the page's template, and saving the result."""

import base64
import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterable, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from bg.analysis import rating
from bg.analysis.hints.ids import HintIds
from bg.analysis.page import words
from bg.analysis.page.graph import stretches
from bg.analysis.page.outline import Outline
from bg.analysis.page.pictures import Pictures
from bg.analysis.page.turns import listed_plays
from bg.analysis.review.match_file import Review
from bg.analysis.review.text import result_text
from bg.analysis.tutor.cube_reasons import cube_equities, right_action
from bg.analysis.tutor.remarks import explain
from bg.engine import svg
from bg.engine.game import Game
from bg.engine.rules import STANDARD
from bg.errors import GammonError, InputError, plural
from bg.formats.match_files import count_turns
from bg.outputs import writing
from bg.players.search_player import SearchPlayer
from bg.text import escaped

MAX_TURNS = 10_000  # about twenty long matches, and as much as a phone opens with ease


Progress = Callable[[list[Any]], Iterable[Any]]  # is given the turns, and yields each to be written


def check_files(paths: Iterable[Path]) -> None:
    """Refuse too many turns before the review, which is the slow part."""
    turns = 0
    for path in paths:
        # The review reports a file that cannot be read, and a pipe can be read only once.
        with contextlib.suppress(GammonError, OSError):
            turns += count_turns(path) if path.is_file() else 0
        _check_turns(turns)


def check_games(games: Iterable[Game]) -> None:
    _check_turns(sum(len(game.moves) + len(game.cube_actions) for game in games))


def _check_turns(turns: int) -> None:
    if turns > MAX_TURNS:
        raise InputError(f"a page holds at most {MAX_TURNS:,} turns: give it fewer games")


def save_page(
    reviews: Sequence[Review], judge: SearchPlayer, path: Path, progress: Progress = iter
) -> None:
    """`judge` made the reviews. It is asked again, for each turn's best plays and remark."""
    page = _page(reviews, judge, progress).encode()
    with writing(path) as file:
        file.write(page)


def _page(reviews: Sequence[Review], judge: SearchPlayer, progress: Progress) -> str:
    games = [game.game for review in reviews for game in review.games]
    check_games(games)
    search = judge.search(games[0].rules if games else STANDARD)
    outline = Outline(reviews, search)
    if not outline.matches:
        raise InputError("there is nothing to put on a page: no game has a play")

    turns = [
        (shown, game, match, number)
        for number, match in enumerate(outline.matches, 1)
        for game in match.games
        for shown in game.turns
    ]
    script = _source("page.js")
    template = _environment().get_template("page.html")
    return template.render(
        outline=outline,
        turns=progress(turns),
        pictures=Pictures(),
        listed_plays=functools.partial(listed_plays, search=search),
        taking=functools.partial(words.taking, model=search.cube),
        remark=functools.partial(explain, judge=judge),
        style=_source("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_markup),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(signed=words.signed, percent=words.percent, visible=escaped)
    environment.globals.update(
        cube_equities=cube_equities,
        ids_of=HintIds.of,
        plural=plural,
        rating=rating,
        result_text=result_text,
        right_action=right_action,
        stretches=stretches,
        svg=svg,
        words=words,
    )
    return environment


def _markup(name: str) -> str:
    """A template without its indents and line ends, which would be a third of a page."""
    return "".join(line.strip() for line in _source(name).splitlines())


def _source(name: str) -> str:
    return (resources.files(__package__) / name).read_text("utf-8")
