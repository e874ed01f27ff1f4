import tomllib
from pathlib import Path


def test_the_command_gives_the_projects_version(gammon):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert gammon("--version") == (0, f"gammon {project['project']['version']}\n", "")
