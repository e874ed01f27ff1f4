"""The source stays easy to find one's way in."""

import ast
import graphlib
from collections import Counter

import pytest

from tests.helpers import ROOT, sources

MOST_FILES = 16


@pytest.fixture(scope="module")
def nodes():
    return {name: list(ast.walk(ast.parse(text))) for name, text in sources().items()}


def imported_by(node):
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        names = [f"{node.module}.{alias.name}" for alias in node.names]
        return [name if name in sources() else node.module for name in names]
    return []


def test_no_modules_import_each_other_in_a_circle(nodes):
    """Imports inside functions, and those only for annotations, count too."""
    imports = {
        module: {name for node in nodes[module] for name in imported_by(node)} for module in nodes
    }
    order = list(graphlib.TopologicalSorter(imports).static_order())  # which raises at a circle
    assert order.index("bg.engine.moves") < order.index("bg.train.loop")


def test_a_class_name_means_one_thing(nodes):
    classes = [node for module in nodes.values() for node in module if type(node) is ast.ClassDef]
    names = Counter(node.name.lstrip("_") for node in classes)
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("top", ["bg", "train", "tests", "benchmarks", "examples", "docs"])
def test_no_folder_is_crowded(top):
    files = [path for path in (ROOT / top).rglob("[!.]*.*") if "__pycache__" not in path.parts]
    folders = Counter(path.parent for path in files)
    assert [folder for folder, count in folders.items() if count > MOST_FILES] == []
