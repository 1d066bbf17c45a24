"""The Python tutorial, as a script and as a notebook."""

import re
from pathlib import Path

import nbclient
import nbformat
from support import script

DOCS = Path(__file__).parents[3] / "docs"
PAGE = (DOCS / "python-tutorial.md").read_text(encoding="utf-8")


def test_the_page_runs_as_a_script(tmp_path: Path) -> None:
    ran = script(tmp_path, "\n".join(re.findall(r"```python\n(.*?)\n```", PAGE, re.DOTALL)))
    assert ran.returncode == 0, ran.stderr
    assert "2 claims: 2 confirmed" in ran.stdout and (tmp_path / "momentum.pdf").exists()


def test_the_notebook_is_the_page_and_runs(tmp_path: Path) -> None:
    book = nbformat.read(DOCS / "python-tutorial.ipynb", as_version=4)
    cells = [
        f"```python\n{c.source}\n```" if c.cell_type == "code" else c.source for c in book.cells
    ]
    assert "\n\n".join(cells).split() == PAGE.split(), "run `jupytext --to ipynb` on the page"
    nbclient.NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()
    assert (tmp_path / "momentum.pdf").exists()
