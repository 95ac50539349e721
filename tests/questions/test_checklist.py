import re

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.questions.checklist.clusters import clusters_of
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.stamps import digest, now
from gate_ledger.records.vocabulary import Topic
from gate_ledger.store import judgments, opening
from tests.fakes.gemini import FakeGemini
from tests.steps import review

TAX = "The basket total ignores sales tax"
VAT = "Invoices leave out VAT"
ODD = "The logo is upside down"
GEMINI = ("--llm", "gemini")


def report(*titles, verdict="REQUEST CHANGES", heading="Critical"):
    listed = "\n".join(f"{number}. {title}" for number, title in enumerate(titles, 1))
    return f"Verdict: {verdict}\n\n### {heading}\n{listed}"


def sessions(*reports, start=0, repository="shop"):
    logs = [Transcript(f"s{start + n}", cwd=f"/code/{repository}") for n in range(len(reports))]
    for log, text in zip(logs, reports, strict=True):
        review(log, text)
    return logs


def rejecting(*titles, **options):
    return sessions(*map(report, titles), **options)


def items(ledger, **options):
    return ledger.checklist(**options).tables["checklist"].select("advice", "sessions").rows()


def test_like_titles_make_one_item_in_the_reviewers_words_and_the_rest_is_counted(ledger_of, run):
    again = "Basket totals ignore the sales tax again"
    ledger = ledger_of(*rejecting(TAX, f"D1: {TAX}", again, ODD))
    assert items(ledger) == [(TAX, 3)]
    out = run("checklist").out
    assert out.startswith("## Before asking for review in shop\n")
    assert f"1. “{TAX}”" in out
    assert f"Found in 3 sessions, also as “{again}”" in out
    assert "3 listed, 1 in no recurring group" in out
    ids = re.findall(r"\b[0-9a-f]{8}\b", out)
    assert len(set(ids)) == 3
    assert all("sales tax" in run("checks", check_id).words for check_id in ids)


def test_each_repository_has_its_own_list(ledger_of, run):
    ledger = ledger_of(
        *rejecting(TAX, TAX, VAT),
        *rejecting(ODD, ODD, VAT, start=3, repository="blog"),
        *rejecting(TAX, start=6, repository="wiki"),
    )
    assert items(ledger) == [(ODD, 2), (TAX, 2)]
    repositories = ledger.checklist().tables["repositories"]
    assert repositories.rows() == [("blog", 1), ("shop", 2), ("wiki", None)]
    out = run("checklist").out
    assert out.count("\n1. ") == 2
    assert "Nothing recurs in: wiki" in out
    assert items(ledger, project="shop") == [(TAX, 2)]


def test_ten_items_are_listed_and_the_commonest_comes_first(ledger_of):
    titles = [f"Cart{letter} drops order{letter} in shop{letter}" for letter in "abcdefghijk"]
    ledger = ledger_of(*sessions(report(TAX, *titles), report(TAX, *titles), report(TAX)))
    assert [count for _, count in items(ledger)] == [3] + [2] * 9
    assert ledger.checklist().tables["coverage"]["in_rarer_groups"].item() == 4


def test_parallel_reviewers_and_rechecks_count_once(ledger_of, run):
    [log] = rejecting(TAX)
    review(log, report(TAX), "Audit", reviewer="security-reviewer")
    review(log, report(TAX))
    ledger = ledger_of(log)
    assert "Nothing recurs among 3 findings" in run("checklist").out
    ledger_of(*rejecting(TAX, start=1))
    assert items(ledger) == [(TAX, 2)]


def test_a_disputed_fault_is_left_out_with_its_repeats(ledger_of, run):
    first, second = rejecting(TAX, TAX)
    review(first, report(TAX))
    ledger = ledger_of(first, second)
    assert items(ledger) == [(TAX, 2)]
    query = "select min(finding_id) from findings join gate_checks using (check_id) where round = 2"
    run("label", ledger.sql(query).item(), "--fate", "disputed")
    assert items(ledger) == []


def test_one_bug_met_twice_is_no_lesson(ledger_of):
    title = "sumBasket ignores the sales tax in src/{}.ts:4"
    ledger = ledger_of(*rejecting(title.format("cart"), title.format("cart")))
    assert items(ledger) == []
    ledger_of(*rejecting(title.format("cart"), start=2))
    assert [count for _, count in items(ledger)] == [3]


def test_minor_findings_are_left_out(ledger_of, run):
    ledger_of(*sessions(*[report(TAX, verdict="APPROVED", heading="Minor")] * 2))
    assert "Nothing recurs among 0 findings" in run("checklist").out


def test_unrelated_findings_make_no_list(ledger_of, run):
    ledger_of(*rejecting(TAX, ODD))
    assert "Nothing recurs among 2 findings" in run("checklist").out


@pytest.mark.parametrize("path", ["@notes.md", "@./notes.md", "@~/notes.md", "@/srv/notes.md"])
def test_text_from_logs_is_neither_an_import_nor_markup(path, ledger_of, run):
    ledger_of(*rejecting(*[f"The loader reads {path} <!-- twice \x1b[2J over"] * 2))
    out = run("checklist").out
    assert "notes.md" in out
    assert not re.search(r"@|<!--|\x1b", out)


@pytest.mark.parametrize(
    "titles",
    [
        ("Stale page count in the README", "The guide's chapter count is stale"),
        ("Export swallows errors silently", "Silent error swallowing in the importer"),
        ("Dead code after the early return in sumBasket", "Dead code left by the coupon rewrite"),
        ("No tests for refunds", "Missing unit test for coupons"),
        ("合計金額に消費税が含まれていない", "請求の合計金額に消費税が含まれていない"),
    ],
)
def test_one_fault_in_other_words_is_one_cluster(titles):
    assert [sorted(cluster) for cluster in clusters_of(titles)] == [sorted(titles)]


@pytest.mark.parametrize(
    "titles",
    [
        ("The basket page loads slowly", "The basket page shows old prices"),
        ("Stale cache entry", "Stale comment on refunds"),
        ("Inconsistent button colours", "Button order is inconsistent"),
        ("Bad encoding in make-price-list.py", "make-price-list.py sorts by name"),
    ],
)
def test_a_shared_subject_or_word_makes_no_cluster(titles):
    assert len(clusters_of(titles)) == 2


def test_a_title_that_says_too_little_is_left_out_or_comes_last():
    telling = "Dead code in the coupon parser"
    assert clusters_of(["Confidence: 85", "Dead code", telling]) == [[telling, "Dead code"]]


def test_a_very_common_fault_stays_one_cluster():
    assert len(clusters_of(f"Unused import in the test of page{n}" for n in range(9))) == 1
    assert len(clusters_of(f"{TAX} on line {n}" for n in range(300))) == 1


@pytest.fixture
def gemini(monkeypatch):
    with FakeGemini(lambda instructions, text: {"items": fake.items}) as fake:
        fake.items = [{"advice": "Include tax in every total.", "titles": [TAX, VAT]}]
        for name, value in fake.environment.items():
            monkeypatch.setenv(name, value)
        yield fake


def test_a_model_is_paid_once_and_its_answer_serves_until_the_titles_change(ledger_of, gemini):
    ledger = ledger_of(*rejecting(TAX, TAX, VAT, ODD))
    for llm in ("gemini", "gemini", None):
        assert items(ledger, llm=llm) == [("Include tax in every total.", 3)]
    ledger_of(*rejecting(TAX, start=4))
    assert items(ledger) == [("Include tax in every total.", 4)]
    ledger_of(*rejecting("The footer overlaps the form", start=5))
    assert ledger.checklist().tables["coverage"]["source"].item() == "rule"
    assert len(gemini.requests) == 1


def test_only_titles_that_were_sent_count_and_each_only_once(ledger_of, gemini, run):
    ledger_of(*rejecting(TAX, VAT, ODD))
    gemini.items = [
        {"advice": "Add tax.\nSee @./tax.md", "titles": [TAX, TAX, VAT, "Tips are not taxed"]},
        {"advice": "Look twice.", "titles": [VAT, ODD]},
    ]
    out = run("checklist", *GEMINI, "--model", "small").out
    assert "1. Add tax. See ＠./tax.md Found in 2 sessions" in out
    assert "Look twice" not in out
    assert "Grouped by small" in out


def test_an_invented_answer_leaves_the_rules_list(ledger_of, gemini, run):
    ledger_of(*rejecting(ODD, ODD))
    outcome = run("checklist", *GEMINI)
    assert "not in the text" in outcome.err
    assert "Grouped by rules" in outcome.out


def test_nothing_is_sent_without_consent_or_on_a_dry_run(ledger_of, gemini, run):
    ledger_of(*rejecting(TAX, VAT))
    assert "Nothing recurs" in run("checklist").out
    assert f"{VAT}\n{TAX}" in run("checklist", *GEMINI, "--dry-run").out
    assert gemini.requests == []


def test_only_titles_in_scope_are_sent_and_counted(ledger_of, gemini):
    logs = rejecting(TAX, VAT, ODD)
    review(logs[0], report("The password is shown"), "Audit", reviewer="security-reviewer")
    ledger = ledger_of(*logs)
    result = ledger.checklist(llm="gemini", gate="code-reviewer")
    assert result.tables["coverage"].select("findings", "source").row(0) == (3, "model")
    assert "password" not in str(gemini.requests)


def test_each_repository_is_asked_about_its_own_clusters(ledger_of, gemini):
    ledger = ledger_of(*rejecting(TAX, TAX, VAT), *rejecting(ODD, ODD, start=3, repository="blog"))
    blog, shop = ledger.checklist(llm="gemini", dry_run=True).tables["requests"]["text"]
    assert f"\n# Cluster\n{ODD}\n<" in blog
    assert f"\n# Cluster\n{TAX}\n# Others\n{VAT}\n<" in shop
    assert items(ledger, llm="gemini") == [(ODD, 2), ("Include tax in every total.", 3)]


def test_an_answer_stored_by_the_first_release_is_not_used(ledger_of):
    ledger = ledger_of(*rejecting(TAX, TAX, VAT))
    old = Judgment(
        judgment_id="old",
        subject="checklist",
        session_id=None,
        topic=Topic.CHECKLIST,
        author="small",
        prompt_version="first",
        text_hash=digest(f"{VAT}\n{TAX}"),
        vote=0,
        answer='{"items": [{"advice": "Be careful.", "lines": [0, 1]}]}',
        made_at=now(),
    )
    with opening.writing(ledger.path) as db:
        judgments.add(db, [old])
    assert items(ledger) == [(TAX, 2)]
