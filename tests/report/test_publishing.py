import os
import re

import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.demo.writer import Transcript
from gate_ledger.store.reports import filtered_reports, remove_outdated, report_beside
from tests.report.reading import all_text
from tests.steps import APPROVAL, review, run_tests


def test_the_report_is_a_private_file_beside_the_ledger(eventful, run):
    ledger = eventful()
    path = ledger.path.with_suffix(".html")
    assert run("report").out == f"{path}\n"
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
    page = path.read_text(encoding="utf-8")
    assert "default-src 'none'" in page and "synthetic" not in page
    parts = ["a push was made", ">To change<", ">Reviewers<", ">Scorecard<", ">Not enough data"]
    assert sorted(parts, key=page.index) == parts


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_a_period_with_no_checks_says_that_nothing_matches(form, eventful):
    page = eventful().report(format=form, since="2031-01").read_text(encoding="utf-8")
    assert "No checks match these filters." in page and "No checks here yet" not in page


def test_the_same_logs_give_the_same_bytes(eventful):
    ledger = eventful()
    first = ledger.report().read_bytes()
    ledger.path.unlink()
    ledger.extract()
    assert ledger.report().read_bytes() == first


def test_markdown_is_printed_unless_a_file_is_named(eventful, run, tmp_path):
    eventful()
    printed = run("report", "--format", "markdown", "--gate", "pytest").out
    assert "| pytest | 4 | 0 | 4/4 100% (51–100) |" in printed and "code-reviewer" not in printed
    run("report", "--format", "markdown", "--gate", "pytest", "--output", tmp_path / "r.md")
    assert (tmp_path / "r.md").read_text(encoding="utf-8") == printed


def test_a_bad_output_or_format_is_refused(eventful, tmp_path):
    ledger = eventful()
    for options, message in [
        ({"output": ledger.path}, "the ledger itself"),
        ({"output": tmp_path}, "not a file"),
        ({"output": ledger.path / "r.html"}, "Could not write"),
        ({"format": "pdf"}, "html, markdown"),
    ]:
        with pytest.raises(LedgerError, match=message):
            ledger.report(**options)
    assert ledger.sql("from sessions").height == 4


@pytest.mark.parametrize(("reviews", "help"), [(0, "No checks here yet"), (1, "too early to say")])
def test_a_nearly_empty_ledger_gives_a_helpful_page(reviews, help, ledger_of):
    log = Transcript()
    log.prompt("Hello")
    for _ in range(reviews):
        review(log, APPROVAL)
    assert help in ledger_of(log).report().read_text(encoding="utf-8")


def test_update_rewrites_the_report_only_when_it_is_out_of_date(eventful, logs, run):
    ledger = eventful()
    path = ledger.path.with_suffix(".html")
    assert run("update").out.endswith(f"Report: {path}\n")
    os.utime(path, (0, 0))
    assert str(path) in run("update", "--format", "json").err
    assert path.stat().st_mtime == 0

    ledger.report(path, gate="pytest")
    run("update")
    assert "16 checks in 4 sessions" in path.read_text(encoding="utf-8")

    log = Transcript("later")
    run_tests(log, passes=True)
    log.write(logs)
    run("update")
    assert "17 checks in 5 sessions" in path.read_text(encoding="utf-8")


def test_each_filtered_report_has_a_name_of_its_own_and_goes_with_its_text(eventful, run):
    ledger = eventful()
    default = ledger.report()
    whole = default.read_bytes()
    by_gate = ledger.report(gate="pytest")
    notes = ledger.report(project="cart", format="markdown")
    shared = ledger.report(project="cart", no_text=True)
    assert default.read_bytes() == whole
    assert "-only-gate-pytest-" in by_gate.name and by_gate.parent == default.parent
    assert "cart" not in shared.name and shared.name.endswith("-no-text.html")

    remove_outdated(ledger.path)
    assert [path.exists() for path in (by_gate, notes, shared)] == [False, False, True]

    assert ledger.report(gate="pytest") == by_gate
    own = default.with_stem(f"{default.stem}-only-mine")
    own.write_text("A person's own file")
    run("forget", "--session", "s0cart", "--yes")
    assert [path.exists() for path in (by_gate, shared, own)] == [False, False, True]


def test_filters_whose_words_are_alike_get_different_names(tmp_path):
    gates = ["a/b", "a:b", "../A b", "审查", "评审", "x" * 400]
    paths = {report_beside(tmp_path / "l[1].duckdb", filters={"gate": gate}) for gate in gates}
    for path in paths:
        path.touch()
    assert len(filtered_reports(tmp_path / "l[1].duckdb")) == len(gates)


def test_update_puts_no_text_into_a_report_made_for_sharing(eventful, run):
    shared = eventful("xmarkerx").report(no_text=True)
    run("update")
    assert "xmarkerx" not in all_text(shared) and shared != Ledger().report()


def test_the_demos_report_says_that_it_is_synthetic(run, tmp_path):
    assert str(tmp_path / "d.html") in run("demo", "--ledger", tmp_path / "d.duckdb").out
    assert "its logs are synthetic" in (tmp_path / "d.html").read_text(encoding="utf-8")


def test_checks_of_no_known_repository_are_in_the_top_for_all_alone(ledger_of):
    logs = [Transcript(f"s{n}", cwd=cwd) for n, cwd in enumerate(["/work/shop", "/work/blog", ""])]
    for log in logs:
        run_tests(log, passes=True)
    page = ledger_of(*logs).report().read_text(encoding="utf-8")
    assert re.findall(r'<option value="(.*?)">', page) == ["", "blog", "shop"]
    assert "3 checks in 3 sessions" in page


@pytest.mark.parametrize(("fate", "is_named"), [("disputed", True), ("ignored", False)])
def test_a_review_whose_findings_were_disputed_is_named_to_read_first(fate, is_named, ledger_of):
    log = Transcript()
    faults = "\n".join(f"{n}. The total is wrong in `part{n}.py:{n}`." for n in range(1, 11))
    review(log, f"Verdict: REQUEST CHANGES\n\n### Critical\n{faults}")
    ledger = ledger_of(log)
    for finding_id in ledger.sql("select finding_id from findings")["finding_id"]:
        ledger.label(finding_id, fate=fate)
    page = ledger.report().read_text(encoding="utf-8")
    assert "does not show that any should be fixed or dropped" in page
    assert ("The one to read first is code-reviewer" in page) == is_named
