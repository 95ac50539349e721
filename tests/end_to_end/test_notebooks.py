import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from tests.steps import APPROVAL, REJECTION, review

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
NAMES = sorted(path.name for path in NOTEBOOKS.glob("*.ipynb"))


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def client_in(tmp_path, notebook):
    """Runs in a copy of the repository's layout."""
    for folder in ("notebooks", "data"):
        (tmp_path / folder).mkdir()
    return NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "notebooks"}})


def executed(name, tmp_path):
    notebook = client_in(tmp_path, nbformat.read(NOTEBOOKS / name, 4)).execute()
    return [output.get("data", {}) for cell in code_cells(notebook) for output in cell.outputs]


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_is_kept_without_outputs_and_uses_nothing_private(name):
    for cell in code_cells(nbformat.read(NOTEBOOKS / name, 4)):
        assert (cell.outputs, cell.execution_count) == ([], None)
        assert "_private" not in cell.source and "._" not in cell.source


def test_the_tour_shows_a_receipt_a_remedy_and_a_review_and_writes_the_report(tmp_path):
    shown = [data.get("text/plain", "") for data in executed("tour.ipynb", tmp_path)]
    ledger = Ledger(tmp_path / "data" / "demo.duckdb")
    sha = ledger.commits().tables["commits"]["sha"].drop_nulls()[0]
    assert any(text.startswith("Receipt") and sha[:7] in text for text in shown)
    remedy_id = ledger.remedies().tables["remedies"]["remedy_id"][0]
    assert any(text.startswith(f"Remedy {remedy_id}") for text in shown)
    scorecard = ledger.stats().tables["scorecard"].to_dicts()
    gate = next(row["gate"] for row in scorecard if row["findings"])
    finding = ledger.findings(gate=gate).tables["findings"].drop_nulls("fate").row(0, named=True)
    [in_full] = [text for text in shown if f"Finding {finding['check_id'][:8]}" in text]
    assert gate in in_full and finding["fate"] in in_full
    assert any("Before asking for review" in text for text in shown)
    assert "<html" in (tmp_path / "data" / "report.html").read_text(encoding="utf-8")


def test_every_recipe_finds_rows_in_the_demo(tmp_path):
    frames = [data["text/plain"] for data in executed("sql-recipes.ipynb", tmp_path) if data]
    assert len(frames) > 10
    assert [frame for frame in frames if frame.startswith("shape: (0,")] == []


def test_an_open_notebook_never_blocks_update_and_then_sees_its_work(ledger_of, logs, tmp_path):
    first, second = Transcript("first"), Transcript("second")
    review(first, REJECTION)
    review(second, APPROVAL)
    ledger_of(first)
    holding, asking = map(
        nbformat.v4.new_code_cell,
        [
            "from gate_ledger import Ledger\n"
            "ledger = Ledger()\n"
            "held = ledger.stats(), ledger.checklist(), ledger.sql('from gate_checks')",
            "held[-1].height, ledger.sql('from gate_checks').height",
        ],
    )
    client = client_in(tmp_path, nbformat.v4.new_notebook(cells=[holding, asking]))
    with client.setup_kernel(cwd=str(tmp_path)):
        client.execute_cell(holding, 0)
        second.write(logs)
        program = "from gate_ledger.cli.main import main; main()"
        subprocess.run([sys.executable, "-c", program, "update"], check=True, timeout=300)
        client.execute_cell(asking, 1)
    assert asking.outputs[0].data["text/plain"] == "(1, 2)"
