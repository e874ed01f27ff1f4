import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))


def test_the_notebooks_run_and_plot(tmp_path, monkeypatch):
    """In one kernel, so that torch loads once. No name is left over from one for the next."""
    monkeypatch.setenv("GAMMON_NOTEBOOK_SIZE", "0.002")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # a later notebook's own setting comes too late
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebooks = {path.stem: nbformat.read(path, as_version=4) for path in NOTEBOOKS}
    joined = nbformat.v4.new_notebook()
    for notebook in notebooks.values():
        joined.cells += [*notebook.cells, nbformat.v4.new_code_cell("%reset -f")]
    NotebookClient(joined, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    for name, notebook in notebooks.items():
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert any("image/png" in output.get("data", {}) for output in outputs), name


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_with_the_outputs_of_one_clean_run(path):
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    for output in outputs:
        assert output.output_type != "error" and output.get("name") != "stderr"
        text = output.get("text") or output.data["text/plain"]
        assert not re.search(r"(^|[\s'\"(])(/\w+/|[A-Z]:\\)", text), (
            "a path of the author's machine"
        )


def test_td_from_nothing_borrows_no_learning_and_is_stored_beating_easy():
    """The run above is too short to learn. The notebook's own asserts hold its maths."""
    notebook = nbformat.read(FOLDER / "td_from_nothing.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not re.search(r"bg\.train|torch|load_network", "".join(cell.source for cell in cells))
    printed = "".join(output.get("text", "") for cell in cells for output in cell.outputs)
    assert "It beats easy." in printed
