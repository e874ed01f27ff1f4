"""Takes page.png, the manual's picture of a review: `python docs/images/make_page.py`."""

import base64
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import bg
from bg.engine.game import Game

BLUNDER = 6  # which of the graph's to show
HEIGHT = 800


def picture(browser: Browser, url: str, width: int, scheme: str) -> str:
    """A screenshot, as an image for another page."""
    size = {"width": width, "height": HEIGHT}
    page = browser.new_page(viewport=size, color_scheme=scheme)
    page.goto(url)
    page.goto(url + str(page.locator(".plot a").nth(BLUNDER).get_attribute("href")))
    data = base64.b64encode(page.screenshot()).decode()
    return f'<img src="data:image/png;base64,{data}" style="border-radius:12px">'


def main() -> None:
    games: list[Game] = []
    bg.play_match("normal", "net", to=7, games=1, seed=5, on_game=games.append)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "page.html")
        bg.review(games, html=path)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        desktop = picture(browser, path.as_uri(), 1200, "light")
        phone = picture(browser, path.as_uri(), 390, "dark")

        both = browser.new_page(viewport={"width": 1610, "height": HEIGHT})
        both.set_content(f'<body style="margin:0;display:flex;gap:20px">{desktop}{phone}')
        both.screenshot(path=Path(__file__).with_name("page.png"), omit_background=True)


if __name__ == "__main__":
    main()
