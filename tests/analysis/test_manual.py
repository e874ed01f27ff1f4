"""The outputs that docs/analysis.md quotes are what its commands print, with the frozen network."""

import re
import shlex

import pytest

from tests.helpers import ROOT

PAGE = (ROOT / "docs" / "analysis.md").read_text("utf-8")
# A block of commands, and straight after it a part of what the last of them prints.
QUOTES = re.findall(r"^```sh\n([^`]*)```\n\n```text\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_every_quoted_output_follows_its_command():
    assert len(QUOTES) == PAGE.count("```text") > 0


@pytest.mark.parametrize(("commands", "quoted"), QUOTES, ids=[commands for commands, _ in QUOTES])
def test_a_quoted_output_is_real(gammon, tmp_path, monkeypatch, commands, quoted):
    monkeypatch.chdir(tmp_path)
    for command in commands.splitlines():
        ended = gammon(*shlex.split(command)[1:])
        assert ended.status == 0, ended.err
    assert f"\n{quoted}" in ended.out, f"it now prints:\n{ended.out}"
