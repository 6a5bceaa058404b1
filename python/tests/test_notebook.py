"""The first lesson runs from top to bottom, and shows its tables and pictures."""

from pathlib import Path

import nbclient
import nbformat

LESSON = Path(__file__).resolve().parents[2] / "examples/first-lesson.ipynb"


def test_the_first_lesson_runs():
    notebook = nbclient.execute(nbformat.read(LESSON, as_version=4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = [kind for output in outputs for kind in output.get("data", {})]
    assert (kinds.count("text/html"), kinds.count("image/svg+xml")) == (1, 4)
    assert any("'divergent': 31" in output.get("text", "") for output in outputs)
