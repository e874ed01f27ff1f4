"""Every example in a docstring runs, and prints what it says."""

import doctest
import importlib
import re

import pytest

import bg
from tests.helpers import sources

SOURCES = sources()


@pytest.mark.parametrize("name", [name for name, source in SOURCES.items() if ">>> " in source])
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(importlib.import_module(name), extraglobs={"bg": bg})
    assert failed == 0
    assert tried == len(re.findall(r'^\s*(?:""")?>>> ', SOURCES[name], re.MULTILINE))


def test_every_example_is_one_that_runs():
    idle = re.compile(r"^\s*Examples?:\n(?!\s*>>> )|doctest: \+SKIP", re.MULTILINE)
    assert [name for name, source in SOURCES.items() if idle.search(source)] == []
