"""A person at the full-screen game, through Textual's pilot."""

import asyncio
import contextlib
import functools

from textual import events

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

    async def click(self, selector, offset=(0, 0)):
        """Once the widget has its place on the screen."""
        await self.until(lambda: self.app.screen.query_one(selector).region)
        self.click_at(self.app.screen.query_one(selector).region.offset + offset)
        await self.pilot.pause()

    def click_at(self, spot, button=1):
        """As a terminal sends it, since the pilot would stop every widget four times a click."""
        for kind in (events.MouseDown, events.MouseUp):
            self.app.post_message(kind(None, *spot, 0, 0, button, False, False, False))

    def tap(self, key):
        """Like `click_at`, it does not wait for what the key does."""
        self.app.post_message(events.Key(key, " " if key == "space" else None))

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.strips)

    async def until(self, condition, every=0.003):
        for _ in range(int(20 / every)):
            if condition():
                return
            await asyncio.sleep(every)
        raise AssertionError(f"still waiting at:\n{self.text}")

    async def sees(self, *phrases):
        def are_shown():
            text = self.text
            return all(phrase in text for phrase in phrases)

        await self.until(are_shown, every=0.03)  # each look draws the whole screen

    async def types(self, text):
        await self.press(*text, "enter")

    def spot(self, point):
        board = self.app.screen.table.board
        place = board.plan.place(point)
        return board.region.offset + (place.x, board.plan.row(place, 0))  # noqa: RUF005

    async def clicks(self, *points):
        for point in points:
            self.click_at(self.spot(point))
        await self.pilot.pause()

    async def steers_to(self, point):
        picker = self.app.screen.picker
        while (cursor := picker.cursor) != point:
            self.tap("right")
            await self.until(lambda: picker.cursor != cursor)


@contextlib.asynccontextmanager
async def playing(session=None, size=(80, 24), pace=0, **settings):
    setup = session.setup if session else lobby.checked_setup("Ann")
    app = GammonApp(setup, PlaySettings(**settings), session, pace=pace)
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.sees("Quit")
        yield user
