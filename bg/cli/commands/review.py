"""`gammon review`."""

import contextlib
import functools
import sys
import textwrap
from collections.abc import Callable, Sequence
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bg.cli import output
from bg.cli.commands.play import ProfileOption
from bg.cli.options import FeaturesOption, JsonOption, ModuleOption, WorkersOption
from bg.errors import InputError, plural, quoted
from bg.text import escaped

if TYPE_CHECKING:
    from bg.analysis.review.game import PlayerReview
    from bg.analysis.review.many_files import FileReport, ReviewOptions
    from bg.analysis.review.match_file import Review
    from bg.play.study.keeping import Keeper

# What options do with each file's whole review, in this process and before it is printed.
Uses = Sequence[Callable[["Review"], object]]


def review(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE_OR_FOLDER...",
            help="Matches as .mat, .txt, .sgf, .xg or .bgf, or their folders.",
        ),
    ],
    network: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="net, a model file, a run folder or an evaluator as FILE.py:Class,"
            " with @0 to @3 for the depth.",
        ),
    ] = "net@1",
    top: Annotated[
        int, typer.Option(metavar="N", min=0, help="Worst plays to list for a player in a game.")
    ] = 3,
    cube: Annotated[
        bool | None,
        typer.Option(
            "--cube/--no-cube",
            help="Judge even a game with no sign of a cube as if it had one, or give cubeless"
            " figures. Default: the score, cube and rules that the file states.",
            show_default=False,
        ),
    ] = None,
    html: Annotated[
        str | None,
        typer.Option(
            metavar="PAGE.html", help="Also write one web page, with every turn on a board."
        ),
    ] = None,
    keep: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Take this player's games into your profile, for replay, quiz and stats.",
        ),
    ] = None,
    profile: ProfileOption = None,
    module: ModuleOption = None,
    features: FeaturesOption = None,
    workers: WorkersOption = None,
    json: JsonOption = False,
) -> None:
    """Find each player's errors, rating and luck in match files."""
    from bg.analysis.review.finding import find_files, is_one_file
    from bg.analysis.review.many_files import ReviewOptions
    from bg.parallel.workers import checked_workers

    workers = checked_workers(workers)
    paths = find_files(files)
    if not paths:
        raise InputError(f"there are no match files in {quoted(files[0], 200)}")

    options = ReviewOptions(network, module, features, worst=top, cube=cube, json=json)
    keeper = _keeper(keep, profile, options)
    uses: list[Callable[[Review], object]] = [keeper.keep] if keeper else []
    page = None if html is None else _checked_page(html, paths)
    for_page: list[Review] = []
    if page:
        uses.append(for_page.append)

    show = functools.partial(output.show, file=sys.stdout)
    try:
        with contextlib.redirect_stdout(sys.stderr):  # what a user's evaluator prints is no result
            if is_one_file(files):
                show(_one_file(paths[0], options, uses, keeper))
            else:
                if keeper:
                    keeper.check_files(paths)
                _many_files(paths, options, workers, uses, show)
            if page:
                _write_page(for_page, options, page)
    finally:
        if keeper and (account := keeper.account()):
            output.notify(f"\n{account}")
    if keeper:
        keeper.check_outcome()


def _keeper(name: str | None, profile: str | None, options: "ReviewOptions") -> "Keeper | None":
    if name is None:
        if profile is not None:
            raise InputError("--profile says whose games are kept, so it needs --keep NAME")
        return None

    from bg.play.study.keeping import Keeper

    own_code = options.module or options.features
    return Keeper(name, profile, reviewer=None if own_code else options.network)


def _checked_page(name: str, paths: list[Path]) -> Path:
    from bg.analysis.page.writer import check_files
    from bg.outputs import PAGE, checked_output

    page = checked_output(name, PAGE)
    check_files(paths)
    return page


def _write_page(reviews: "list[Review]", options: "ReviewOptions", page: Path) -> None:
    from bg.analysis.page.writer import save_page

    bar = functools.partial(_bar, desc="Writing the page", unit=" turns", delay=1)
    save_page(reviews, options.judge, page, bar)
    output.notify(f"Wrote {escaped(page)}. Open it in a browser.")


def _bar(items: Any, **labels: Any) -> Any:
    from tqdm import tqdm

    return tqdm(items, leave=False, disable=None, **labels)


def _one_file(path: Path, options: "ReviewOptions", uses: Uses, keeper: "Keeper | None") -> str:
    from bg.analysis.review.as_json import review_json
    from bg.analysis.review.game import review_games
    from bg.analysis.review.match_file import Review
    from bg.formats.match_files import read_games

    bar = functools.partial(_bar, unit=" games", delay=1)
    judge = options.judge
    records = read_games(path, functools.partial(bar, desc="Reading"))
    games = [record.game for record in records]
    if keeper:
        keeper.check_games(path, games)
    reviews = review_games(games, judge, options.worst, options.cube)
    reviewed = list(bar(reviews, desc="Reviewing", total=len(games)))
    result = Review(str(judge), reviewed, records, path)
    for use in uses:
        use(result)

    if options.json:
        return dumps(review_json(result), indent=2, allow_nan=False)
    return str(result)


def _many_files(
    paths: list[Path], options: "ReviewOptions", workers: int, uses: Uses, show: Callable[..., None]
) -> None:
    """Each file's review is printed as it comes, so that memory stays flat."""
    from bg.analysis.review.game import Standings
    from bg.analysis.review.many_files import review_files

    network = str(options.judge)
    standings = Standings()
    skipped = []
    files = 0
    games = 0
    interrupted = False

    reports = review_files(paths, options._replace(whole=bool(uses)), workers)
    try:
        with contextlib.closing(reports), _bar(reports, total=len(paths), unit=" files") as bar:
            for report in bar:
                if report.fault:
                    skipped.append({"file": str(report.path), "message": report.fault})
                    bar.write(f"Skipped: {escaped(report.fault)}", sys.stderr)
                    continue
                if report.review:
                    for use in uses:
                        use(report.review)
                text = _file_part(report, network, options.json, first=not files)
                with bar.external_write_mode(sys.stderr):
                    show(text, end="")
                    files += 1
                    games += report.games
                    standings.add(report.players)
    except KeyboardInterrupt:
        if not files:
            raise
        output.notify("Interrupted. This is the result so far.")
        interrupted = True
    if not files:
        raise InputError(f"no file could be reviewed, of {len(paths):,}")

    if options.json:
        show(_json_ending(network, standings.players, skipped, interrupted))
    else:
        show(_summary(standings.players, games, files, len(skipped)))
    if interrupted:
        raise KeyboardInterrupt


def _file_part(report: "FileReport", network: str, json: bool, first: bool) -> str:
    """One file's review, with whatever must come before it."""
    from bg.analysis.review.text import heading_text

    if json:
        start = '{\n  "files": [\n' if first else ",\n"
        return start + textwrap.indent(report.text, "    ")
    start = f"{heading_text(network)}\n\n" if first else ""
    return f"{start}==> {escaped(report.path)}\n\n{report.text}\n\n"


def _json_ending(
    network: str, players: "list[PlayerReview]", skipped: list[dict[str, str]], interrupted: bool
) -> str:
    """It closes the list and the object that the first file's part opened."""
    from bg.analysis.review.as_json import tally_json

    rest = {
        "network": network,
        "players": [tally_json(player) for player in players],
        "skipped": skipped,
        "interrupted": interrupted,
    }
    return "\n  ]," + dumps(rest, indent=2).removeprefix("{")


def _summary(players: "list[PlayerReview]", games: int, files: int, skipped: int) -> str:
    from bg.analysis.review.text import ratings_text, tallies_text

    heading = f"Summary of {plural(games, 'game')} in {plural(files, 'file')}"
    if skipped:
        heading += f", and {skipped:,} skipped"
    players = sorted(players, key=lambda player: -player.decisions)
    return f"{heading}\n{tallies_text(players)}\n\n{ratings_text(players)}".rstrip()
