"""Text from logs stays text, wherever it is written."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest

from gate_ledger import Ledger
from gate_ledger.config import user_config_file
from tests.report.reading import all_text

HOSTILE = "=1+1 </script><img src=x> [red]a[b](c) | \x1b[2J {{7*7}}"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def ledger(eventful):
    name = json.dumps(f"{HOSTILE}-reviewer")  # only a definition can give a gate such a name
    user_config_file().parent.mkdir(parents=True)
    user_config_file().write_text(f'[[gate]]\nname = {name}\nagent = ["odd-reviewer"]\n')
    built = eventful(HOSTILE, gate="odd-reviewer")
    for column in ("gate", "title", "project"):
        assert built.sql(f"from gate_checks where contains({column}, '<img')").height
    return built


def test_in_the_report(ledger):
    html = ledger.report().read_text(encoding="utf-8")
    page = Page(html)
    assert "img" not in page.tags and "</script><img src=x>" in page.text
    assert html.count("</script>") == page.tags.count("script")


def test_in_a_notebook(ledger):
    for result in (ledger.stats(), ledger.error_analysis(), ledger.checks()):
        page = Page(result._repr_html_())
        assert "table" in page.tags and "img" not in page.tags and "<img src=x>" in page.text


def test_in_altairs_own_html(ledger):
    html = ledger.stats().charts["first_pass"].to_html()
    assert "img src=x" in html and "img" not in Page(html).tags


@pytest.mark.parametrize("command", ["report", "checks"])
def test_in_markdown(command, ledger, run):
    prose = re.sub(r"(?s)```.*?```", "", run(command, "--format", "markdown").out)
    assert "img src=x" in prose and "\x1b" not in prose
    assert not re.search(r"(?<!\\)[<\[]", prose)
    for table in re.findall(r"(?m)(?:^\|.*\n)+", prose):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1


@pytest.mark.parametrize("command", ["stats", "error-analysis", "checks"])
def test_on_a_terminal(command, ledger, run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    printed = run(command).out
    assert "[red]a" in printed and "\x1b" not in printed


def test_in_a_spreadsheet(ledger, run):
    rows = csv.reader(io.StringIO(run("checks", "--format", "csv").out))
    cells = [cell for row in rows for cell in row]
    assert any(cell.startswith("'=1+1") for cell in cells)
    assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize("form", ["html", "markdown"])
@pytest.mark.parametrize("project", [None, "xmarkerx"])
def test_no_text_leaves_out_every_word_from_logs(form, project, eventful, tmp_path):
    eventful("xmarkerx")
    ledger = Ledger(tmp_path / "xmarkerx.duckdb")
    ledger.extract()
    whole, shared = (
        all_text(ledger.report(no_text=no_text, format=form, project=project))
        for no_text in (False, True)
    )
    assert "xmarkerx" in whole and "xmarkerx" not in shared
    assert "code-reviewer" in shared and "Failed to run 4 of 4" in shared
