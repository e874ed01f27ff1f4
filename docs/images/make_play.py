"""Draws play.svg, the README's picture, from the real game: `python docs/images/make_play.py`.

Textual's own export loads a web font, and leaves seams between block characters. This one draws
the blocks as rectangles and uses whatever monospace font the reader has.
"""

import asyncio
import os
import tempfile
from collections.abc import Iterable
from html import escape
from pathlib import Path

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from bg.engine.position import Play
from bg.play import lobby, steps
from bg.play.coach import COACH
from bg.play.session import Session
from bg.play.settings import PlaySettings
from bg.tui.screen.app import GammonApp

SIZE = 116, 34
SEED = 15
TURNS = 9
CELL_WIDTH = 8
CELL_HEIGHT = 16
INK = "#dddddd"
PAPER = "#000000"
# Each block character as (left, top, width, height), in eighths of a cell.
BLOCKS = {letter: (0, 0, n, 8) for n, letter in enumerate("▏▎▍▌▋▊▉█", 1)}
BLOCKS |= {letter: (0, 8 - n, 8, n) for n, letter in enumerate("▁▂▃▄▅▆▇", 1)}
BLOCKS |= {"▗": (4, 4, 4, 4), "▖": (0, 4, 4, 4), "▝": (4, 0, 4, 4), "▘": (0, 0, 4, 4)}
BLOCKS |= {"┃": (3, 0, 2, 8), "─": (0, 4, 8, 1)}
LOOKS = {
    "bold": ' font-weight="bold"',
    "dim": ' opacity=".5"',
    "underline": ' text-decoration="underline"',
}


class Picture:
    """The cells of a screen, as one path for each colour, and the letters over them."""

    def __init__(self) -> None:
        self.shapes: dict[tuple[bool, str], str] = {}  # by (in front, colour)
        self.texts: list[str] = []

    def draw(self, x: int, y: int, text: str, style: Style) -> None:
        front = hex_of(style.color, INK)
        back = hex_of(style.bgcolor, PAPER)
        if style.reverse:
            front, back = back, front
        self.fill((False, back), x, y, (0, 0, 8 * cell_len(text), 8))

        words: list[dict[int, str]] = [{}]  # apart, since some viewers place only a first letter
        for letter in text:
            if letter in BLOCKS:
                self.fill((True, front), x, y, BLOCKS[letter])
            elif not letter.isspace():
                words[-1][x] = letter
            elif words[-1]:
                words.append({})
            x += CELL_WIDTH * cell_len(letter)

        look = "".join(attribute for name, attribute in LOOKS.items() if getattr(style, name))
        for letters in filter(None, words):
            places = " ".join(map(str, letters))
            word = escape("".join(letters.values()))
            self.texts.append(f'<text x="{places}" y="{y + 12}" fill="{front}"{look}>{word}</text>')

    def fill(self, key: tuple[bool, str], x: int, y: int, block: tuple[int, ...]) -> None:
        left, top, across, down = block
        box = f"M{x + left} {y + 2 * top}h{across}v{2 * down}h-{across}z"
        self.shapes[key] = self.shapes.get(key, "") + box


def hex_of(colour: Color | None, usual: str) -> str:
    return colour.get_truecolor().hex if colour and not colour.is_default else usual


def svg(rows: Iterable[Iterable[Segment]]) -> str:
    picture = Picture()
    width = 0
    y = 0
    for row in rows:
        x = 0
        for text, style, _ in row:
            picture.draw(x, y, text, style or Style())
            x += CELL_WIDTH * cell_len(text)
        width = max(width, x)
        y += CELL_HEIGHT

    shapes = sorted(picture.shapes.items())  # the backgrounds first
    paths = [f'<path fill="{fill}" d="{boxes}"/>' for (_, fill), boxes in shapes]
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {y}" width="{width}"'
        ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="13"'
        ' shape-rendering="crispEdges">'
    )
    return "\n".join([start, *paths, *picture.texts, "</svg>\n"])


def ranked(session: Session) -> list[Play]:
    return [hint.play for hint in COACH.hints(session.game.position, session.dice, session.rules)]


async def screenshot() -> str:
    """A few good turns, a poor one for the tutor to mend, and a checker in hand."""
    session = lobby.start(lobby.checked_setup("Player", seed=SEED))
    while len(session.game.moves) < TURNS or not session.awaits_person:
        session.make(ranked(session)[0] if session.awaits_person else session.automatic_choice())
    app = GammonApp(
        session.setup, PlaySettings(tutor=True, chances=True, theme="dark"), session, pace=0
    )
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press(*str(ranked(session)[-1]), "enter")
        await pilot.pause(2)
        turn = session.turn
        widest = max(steps.sources(turn), key=lambda point: len(steps.landings(turn, point)))
        await pilot.press(*str(widest))
        await pilot.press("enter")
        await pilot.pause(0.5)
        return svg(app.screen._compositor.render_strips())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GAMMON_HOME=home, TERM="xterm-256color", COLORTERM="truecolor")
        os.environ.pop("NO_COLOR", None)
        Path(__file__).with_name("play.svg").write_text(asyncio.run(screenshot()), encoding="utf-8")
