"""The manual's commands and code run, its links lead somewhere, and it lists every setting."""

import doctest
import io
import re
import shlex
from pathlib import Path

import pytest

from bg.players.external.gnubg import find_gnubg
from bg.train.run.config import Config, MonitorSettings, NetworkSettings, Stage

ROOT = Path(__file__).parents[1]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    *sorted(ROOT.glob("[!.]*/README.md")),
    *sorted((ROOT / "docs").rglob("*.md")),
]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def shortened(arguments):
    """The same command with few games, and without the closing match of a training run."""
    if arguments[0] == "train" and "--resume" not in arguments:
        length = [] if "games" in " ".join(arguments) else ["--games", "64"]
        return [*arguments, *length, "--set", "final_games=2", "--set", "monitor.games=2"]
    if arguments[0] in ("match", "tournament") and "--save" not in arguments:
        return [*arguments, "--games", "10"]
    return arguments


@every_page
def test_commands_run(page, gammon, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())
    for line in "".join(blocks(page, "sh")).splitlines():
        line = line.replace("make train", "gammon train quick")
        program, *arguments = shlex.split(line, comments=True) or [""]
        if program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text("utf-8")
        elif program.endswith("gammon") and ("gnubg" not in line or find_gnubg()):
            ended = gammon(*shortened(arguments))
            assert ended.status == 0, f"{line}\n{ended.err}"


@every_page
def test_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks(page, "python"):
        exec(code, {})
    examples = doctest.DocTestParser().get_doctest(
        "".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner().run(examples).failed == 0


@every_page
def test_links_and_benchmarks_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    for name in re.findall(r"benchmarks\.(\w+(?:\.\w+)*)", text):
        assert (ROOT / "benchmarks" / f"{name.replace('.', '/')}.py").exists()


def test_every_setting_is_explained():
    text = "".join(page.read_text("utf-8") for page in PAGES if page.stem in ("training", "runs"))
    tables = {"": [Config, Stage], "network.": [NetworkSettings], "monitor.": [MonitorSettings]}
    keys = {
        prefix + (field.alias or name)
        for prefix, classes in tables.items()
        for settings in classes
        for name, field in settings.model_fields.items()
    }
    assert {key for key in keys if f"`{key}`" not in text} == {
        "version",
        "network",
        "monitor",
        "stages",
    }
