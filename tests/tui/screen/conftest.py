import asyncio
import gc

import pytest
from textual.css import stylesheet
from textual.dom import DOMNode
from textual.screen import Screen

_parse = stylesheet.parse
_parsed = {}
_restyle = DOMNode.update_node_styles


def parse_once(scope, css, read_from, variable_tokens, **options):
    theme = tuple(token.value for tokens in variable_tokens.values() for token in tokens)
    key = (scope, css, read_from, theme, *options.items())
    if key not in _parsed:
        _parsed[key] = list(
            _parse(scope, css, read_from, variable_tokens=variable_tokens, **options)
        )
    return _parsed[key]


def restyle_once_mounted(node, animate=True):
    if node.is_attached:
        _restyle(node, animate)


async def no_wait(*_, **__):
    await asyncio.sleep(0)


@pytest.fixture(autouse=True)
def brisk_textual(monkeypatch):
    """Leaves out what Textual does for a real terminal, or again for each app."""
    # The pilot sleeps until the CPU is idle. These tests wait for what they expect instead.
    monkeypatch.setattr("textual.pilot.wait_for_idle", no_wait)
    monkeypatch.setattr("textual.app.wait_for_idle", no_wait)
    monkeypatch.setattr(stylesheet, "parse", parse_once)
    monkeypatch.setattr(DOMNode, "update_node_styles", restyle_once_mounted)
    # A test draws the screen when it looks at it.
    monkeypatch.setattr(Screen, "_compositor_refresh", lambda self: self._dirty_widgets.clear())
    gc.disable()  # it would go through every widget again and again
    yield
    gc.enable()


@pytest.fixture(autouse=True)
def terminal_of_256_colours(monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    for name in ("COLORTERM", "NO_COLOR", "COLORFGBG"):
        monkeypatch.delenv(name, raising=False)
