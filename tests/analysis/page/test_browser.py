"""The page in a real browser, opened from its file."""

import re
import shutil

import pytest

import bg
from bg.analysis.page.writer import save_page
from tests.analysis.page.helpers import MARKUP, match_file, match_games

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
ON_ITS_SIDE = PHONE | {"viewport": {"width": 740, "height": 360}}


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def review_and_page(tmp_path_factory):
    """Of two matches that North played. The second's opponent has markup for a name."""
    folder = tmp_path_factory.mktemp("page")
    judge = bg.load_network("net")
    first = bg.review(match_file(folder), network=judge)
    second = bg.review(match_games(folder, (MARKUP[0] + MARKUP[1] * 9, "North")), network=judge)
    save_page([first, second], judge, folder / "page.html")
    return first, folder / "page.html"


@pytest.fixture
def opened(browser, review_and_page):
    """Opens the page. A test fails if the page fetches anything, or has an error or a dialog."""
    url = review_and_page[1].as_uri()
    contexts = []
    faults = []

    def open_page(address="", device=DESKTOP, **options):
        contexts.append(browser.new_context(offline=True, **device, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.goto(url + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def address(page):
    return page.evaluate("location.hash").removeprefix("#")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return address(page)


def test_keys_and_buttons_step_through_turns_games_and_matches(opened):
    page = opened()
    assert page.inner_text("#turn h2") == "North plays 3-1: 24/23 24/21"
    assert press(page, "ArrowLeft", "ArrowRight", "ArrowRight") == "game-1-turn-3"
    assert press(page, "Shift+ArrowRight") == "game-2-turn-1"
    page.click("#previous")
    assert page.inner_text("#turn h2") == "North passes"
    assert "South wins 2 points." in page.inner_text("#turn")
    assert press(page, "Shift+ArrowRight", "Shift+ArrowRight") == "match-2-game-1-turn-1"
    assert page.inner_text("#near-name") == "North"
    assert page.inner_text("#far-name").startswith("".join(MARKUP))
    page.select_option("#matches", index=0)
    assert address(page) == "game-1-turn-1"
    page.click(".sheet a:has-text('doubles to 2')")
    assert address(page) == "game-1-turn-5"


def test_a_link_opens_on_its_turn_with_the_cubes_equities(opened, review_and_page):
    page = opened("#game-1-turn-5")
    double = next(each for each in review_and_page[0].decisions if each.choice == "double")
    cells = page.locator("#turn td:nth-child(2)").all_inner_texts()
    equities = [float(cell.replace("\N{MINUS SIGN}", "-")) for cell in cells]
    assert equities == pytest.approx(double.equities[:3], abs=0.0006)
    assert bg.hint(page.inner_text("#turn code"), network="net").cube == double.equities

    page.evaluate("location.hash = 'game-2-turn-3'")
    page.wait_for_selector("#turn h2:has-text('South plays 4-2')")
    assert address(opened("#game-2-turn-%")) == "game-2-turn-1"


def test_a_mistake_has_arrows_a_remark_and_an_id_to_copy(opened):
    page = opened(permissions=["clipboard-read", "clipboard-write"])
    assert page.locator("#position circle[r='15.5']").count() == 30
    assert page.locator("#arrows .best path").count() == 2
    assert page.locator("#arrows .made path").count() == 2
    assert "8/5 6/5 was better than 24/23 24/21" in page.inner_text("#turn")
    press(page, "2")
    assert page.locator("#arrows > g").count() == 1

    press(page, "c")
    page.wait_for_selector("button:has-text('Copied')")
    hint = bg.hint(page.evaluate("navigator.clipboard.readText()"), network="net")
    assert (hint.position, hint.dice, hint.stake.away) == (bg.Position.start(), (3, 1), (3, 3))


def test_one_players_mistakes_alone_by_keyboard(opened):
    page = opened()
    press(page, "Tab", "Tab", "Tab", "Enter")  # past the skip link and the list of matches
    assert page.get_attribute(":focus", "aria-pressed") == "true"
    count = int(re.fullmatch(r"Mistake 1/(\d+) of North", page.inner_text("#studied"))[1])
    seen = set()
    for _ in range(count):
        assert page.inner_text("#turn h2").startswith("North")
        assert page.locator("#turn .blunder, #turn .error").count()
        seen.add(address(page))
        press(page, "ArrowRight")
    assert len(seen) == count and {"game-1-turn-1", "game-2-turn-2"} <= seen
    assert page.get_attribute("#next", "aria-disabled") == "true"

    press(page, "m")
    assert not page.inner_text("#turn h2").startswith("North")
    page.select_option("#matches", index=0)  # which that player is not in
    assert page.is_hidden("#studied")
    press(page, "m")
    page.click("#studied")
    assert press(page, "ArrowRight", "ArrowRight") == "game-1-turn-3"


def test_a_click_on_the_graph_goes_to_that_turn(opened):
    page = opened()
    page.click(".plot a[title^='North doubles to 2']:visible")
    assert address(page) == "game-1-turn-5"
    plot = page.locator(".plot:visible")
    plot.click(position={"x": plot.bounding_box()["width"] * 11.5 / 14, "y": 2})
    assert address(page) == "game-2-turn-1"
    page.go_back()
    page.wait_for_selector("#turn h2:has-text('North doubles to 2')")


@pytest.mark.parametrize(
    ("device", "scheme"), [(DESKTOP, "light"), (PHONE, "dark"), (ON_ITS_SIDE, "light")]
)
def test_a_linked_board_and_its_buttons_are_on_the_screen(opened, device, scheme):
    page = opened("#match-2-game-1-turn-1", device, color_scheme=scheme)
    size = device["viewport"]
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    assert page.eval_on_selector("#turn", "panel => panel.scrollWidth <= panel.clientWidth")
    for part in ("#board", "#next"):
        box = page.locator(part).bounding_box()
        assert 0 <= box["y"] <= size["height"] - box["height"]
    background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    red = int(background.removeprefix("rgb(").split(",")[0])
    assert (red < 128) == (scheme == "dark")
