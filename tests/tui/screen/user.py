"""A person at the full-screen game, through Textual's pilot."""

import asyncio
import contextlib
import functools

from bg.play import lobby
from bg.play.settings import PlaySettings
from bg.tui.screen.app import GammonApp


def driven(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.press = pilot.press

    async def click(self, selector=None, **where):
        """Once the widget has its place on the screen."""
        await self.until(lambda: not selector or self.app.screen.query_one(selector).region)
        await self.pilot.click(selector, **where)

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    async def until(self, condition):
        for _ in range(1500):
            if condition():
                return
            await asyncio.sleep(0.005)
        raise AssertionError(f"still waiting at:\n{self.text}")

    async def sees(self, *phrases):
        await self.until(lambda: all(phrase in self.text for phrase in phrases))

    async def types(self, text):
        await self.press(*text, "enter")

    def spot(self, point):
        board = self.app.screen.table.board
        place = board.plan.place(point)
        return board.region.offset + (place.x, board.plan.row(place, 0))  # noqa: RUF005

    async def clicks(self, *points):
        for point in points:
            await self.click(offset=self.spot(point))

    async def steers_to(self, point):
        picker = self.app.screen.picker
        while (cursor := picker.cursor) != point:
            await self.press("right")
            await self.until(lambda: picker.cursor != cursor)


@contextlib.asynccontextmanager
async def playing(session=None, size=(80, 24), pace=0, **settings):
    setup = session.setup if session else lobby.checked_setup("Ann")
    app = GammonApp(setup, PlaySettings(**settings), session, pace=pace)
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.sees("Quit")
        yield user
