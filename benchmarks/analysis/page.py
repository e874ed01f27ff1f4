"""A review as a web page: its size, the time to write it, and the time that Chromium takes.

python -m benchmarks.analysis.page [MATCH_FILE...]

With no file it plays three matches to 11 between a weak bot and the network.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import bg
from bg.engine.game import Game

REPEATS = 5
# From the request for the page to the first frame after its script has run, in milliseconds.
OPENED = (
    "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
)
STEP = """() => {
    const start = performance.now();
    document.querySelector("#next").click();
    document.body.offsetHeight;
    return performance.now() - start;
}"""


def played_match(seed: int) -> list[Game]:
    games: list[Game] = []
    bg.play_match("expert", "net", to=11, games=1, seed=seed, on_game=games.append)
    return games


def in_browser(browser: Browser, path: Path) -> tuple[float, float]:
    """The median milliseconds to open the page, and to step one turn."""
    openings = []
    steps = []
    for _ in range(REPEATS):
        page = browser.new_page()
        page.goto(path.as_uri())
        openings.append(page.evaluate(OPENED))
        steps += [page.evaluate(STEP) for _ in range(REPEATS)]
        page.close()
    return statistics.median(openings), statistics.median(steps)


def main() -> None:
    matches = sys.argv[1:] or [played_match(seed) for seed in (1, 2, 3)]
    bg.review(matches[0])  # so that no timing includes loading the kernels
    print("turns     MB   review s   with page s   open ms   step ms")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        path = Path(folder, "page.html")
        for match in matches:
            start = time.perf_counter()
            review = bg.review(match)
            reviewed = time.perf_counter()
            bg.review(match, html=path)
            written = time.perf_counter()

            turns = sum(len(game.plays) for game in review.games)
            opening, step = in_browser(browser, path)
            print(
                f"{turns:5}{path.stat().st_size / 1e6:7.2f}{reviewed - start:11.1f}"
                f"{written - reviewed:14.1f}{opening:10.0f}{step:10.1f}"
            )


if __name__ == "__main__":
    main()
