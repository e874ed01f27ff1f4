import asyncio

import pytest
from textual import pilot as textual_pilot


@pytest.fixture(autouse=True)
def brisk_pilot(monkeypatch):
    """The pilot sleeps until the CPU is idle. These tests wait for what they expect instead."""

    async def no_wait(*_, **__):
        await asyncio.sleep(0)

    monkeypatch.setattr(textual_pilot, "wait_for_idle", no_wait)
    monkeypatch.setattr("textual.app.wait_for_idle", no_wait)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("COLORTERM", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("COLORFGBG", raising=False)
