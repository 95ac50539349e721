"""One call for each review: what it shows, and how its answer merges with the rules."""

import json
import re

import pytest

from gate_ledger.classify.judgments import merge_findings
from gate_ledger.demo.writer import Transcript
from gate_ledger.labelling.account import LONGEST_ACCOUNT
from gate_ledger.prices import list_price
from gate_ledger.records.checks import Finding
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.stamps import digest, now
from gate_ledger.records.vocabulary import Topic
from gate_ledger.store import judgments, opening
from tests.fakes.openai import FakeOpenAI
from tests.labelling.answers import finding, reviewed

FINDINGS = """## Critical
1. **The refund is rounded twice** (till.py:3). `round_cents` runs on each line and on the sum.
2. **The receipt omits the tax number** (receipt.py:9).
3. **Coupons stack without limit** (cart.py:4).
"""
REVIEW = FINDINGS + "\nVerdict: REQUEST CHANGES\n\nBy the way, the drawer opens at every sale."
OPENAI = ("--llm", "openai", "--model", "small")


def session(review=REVIEW):
    log = Transcript()
    log.agent("Review the till", review, subagent_type="code-reviewer")
    return log


def change(log, path, old, new, **result):
    call = log.call("Edit", {"file_path": path, "old_string": old, "new_string": new})
    log.result(call, "Done", **result)


def id_of(words, text):
    return re.search(rf"^(\w{{6}}): .*{words}", text, re.M)[1]


def followed(run):
    requests = run("update", "--dry-run", "--format", "json").json["requests"]
    return requests[-1]["text"].partition("<followed-")[2]


@pytest.fixture
def model(monkeypatch):
    """A fake whose `reply` is given each request's text."""
    with FakeOpenAI(lambda _, text: fake.reply(text)) as fake:
        fake.reply = lambda _: reviewed()
        monkeypatch.setenv("OPENAI_BASE_URL", f"{fake.url}/v1")
        yield fake


def test_one_answer_labels_strikes_and_adds_and_the_rest_stay(ledger_of, model, run):
    log = session()
    change(log, "till.py", "total = round_cents(sum(lines))", "total = sum(lines)")
    ledger = ledger_of(log)
    model.reply = lambda text: reviewed(
        finding("rounded twice", "fixed", "total = sum(lines)", id=id_of("refund", text)),
        finding("the drawer opens at every sale", "disputed", "never said", severity="low"),
        struck=[id_of("Coupons", text)],
    )
    done = run("update", *OPENAI, "--format", "json")
    rows = ledger.sql("select lower(title), severity, fate_source = 'model' from findings").rows()
    assert {(title, severity, bool(by_model)) for title, severity, by_model in rows} == {
        ("the refund is rounded twice", "high", True),
        ("the receipt omits the tax number", "critical", False),
        ("the drawer opens at every sale", "low", False),
    }
    changed = {row.pop("label"): row for row in done.json["model_changes"]}
    assert changed["findings"] == {"added": 1, "changed": 0, "removed": 1}
    assert "1 call, with about" in done.err and "No list price" in done.err


def test_no_command_sends_a_review_again(ledger_of, model, run):
    ledger_of(session("The cart and the till each keep a total of their own."))
    model.reply = lambda _: reviewed(finding("each keep a total"), evidence="The cart")
    for command in ("classify", "classify-errors", "update"):
        assert run(command, *OPENAI).code == 0
    assert len(model.requests) == 1


def test_only_classify_sends_the_output_of_tests(ledger_of, model, run):
    log = session()
    log.bash("pytest | tail -1", "quite unlike a summary")
    ledger = ledger_of(log)
    run("update", *OPENAI)
    assert len(model.requests) == 1 and "quite unlike" not in json.dumps(model.requests)
    model.reply = lambda _: {"evidence": "quite", "decision": "APPROVED", "conditional": False}
    run("classify", *OPENAI)
    query = "select decision, decision_source from gate_checks where gate_type = 'test'"
    assert ledger.sql(query).rows() == [("APPROVED", "model")]


@pytest.mark.parametrize(
    ("review", "said", "decisions"),
    [
        (FINDINGS, {"decision": "APPROVED"}, [("APPROVED", "model")]),
        (FINDINGS, {"is_review": False}, []),
        (REVIEW, {"decision": "APPROVED"}, [("NEEDS_REVISION", "stated")]),
        (REVIEW, {"is_review": False}, [("NEEDS_REVISION", "stated")]),
    ],
)
def test_a_model_outranks_only_what_was_inferred(review, said, decisions, ledger_of, model, run):
    ledger = ledger_of(session(review))
    model.reply = lambda _: reviewed(evidence="rounded twice", **said)
    run("classify-errors", *OPENAI)
    assert ledger.sql("select decision, decision_source from gate_checks").rows() == decisions


def test_another_model_can_bring_back_a_removed_check(ledger_of, model, run):
    ledger = ledger_of(session(FINDINGS))
    model.reply = lambda _: reviewed(evidence="rounded twice", is_review=False)
    run("classify-errors", *OPENAI)
    run("classify", *OPENAI)
    assert len(model.requests) == 1
    model.reply = lambda _: reviewed(evidence="rounded twice")
    run("classify", "--llm", "openai", "--model", "large")
    assert ledger.sql("select decision from gate_checks").rows() == [("NEEDS_REVISION",)]


def test_an_answer_holds_when_the_rules_retitle_a_finding():
    now_read = [Finding("Tax", None, True), Finding("Rounding", None, True, "It is rounded twice.")]
    said = finding("is rounded twice", "fixed", "done", title="The refund is off")
    merged = merge_findings(now_read, reviewed(said))
    assert [(found.title, found.fate) for found in merged] == [("Tax", None), ("Rounding", "fixed")]


def test_a_later_edit_withdraws_the_models_ignored(ledger_of, model, run):
    log = session()
    log.say("On to the next task.")
    ledger = ledger_of(log)
    model.reply = lambda _: reviewed(finding("The refund is rounded twice", "ignored"))
    run("classify-errors", *OPENAI)
    by_model = "select fate from findings where fate_source = 'model'"
    assert ledger.sql(by_model).rows() == [("ignored",)]
    change(log, "till.py", "round_cents(line)", "line")
    assert ledger_of(log).sql(by_model).rows() == []


def test_an_answer_of_the_first_release_holds_and_is_not_asked_for_again(ledger_of, model, run):
    ledger = ledger_of(session())
    [(check_id, session_id)] = ledger.sql("select check_id, session_id from gate_checks").rows()
    old = Judgment(
        judgment_id=digest(check_id, "errors", "small", REVIEW, "0"),
        subject=check_id,
        session_id=session_id,
        topic=Topic.ERRORS,
        author="small",
        text_hash=digest(REVIEW),
        answer=json.dumps({"findings": [], "evidence": "refund", "error_class": "INCOHERENT"}),
        made_at=now(),
    )
    with opening.writing(ledger.path) as db:
        judgments.add(db, [old])
    run("classify-errors", *OPENAI)
    assert model.requests == []
    query = "select error_class, error_class_source from gate_checks"
    assert ledger.sql(query).rows() == [("INCOHERENT", "model")]


def test_the_account_tells_words_changed_lines_and_commands_in_order(ledger_of, run):
    log = Transcript()
    log.say("Said before the review.")
    log.agent("Review the till", REVIEW, subagent_type="code-reviewer")
    log.prompt("Do only the first.")
    change(log, "till.py", "kept\nrounded", "kept\nexact", is_error=True)
    log.bash("git commit -m 'Round once'", "printed by git")
    ledger_of(log)
    assert followed(run).splitlines()[1:-1] == [
        *("[The person says]", "Do only the first."),
        *("[Edit of till.py (failed)]", "- rounded", "+ exact"),
        *("[Command]", "git commit -m 'Round once'"),
    ]


def test_a_long_account_keeps_what_bears_on_the_findings(ledger_of, run):
    log = session()
    for number in range(120):
        change(log, f"page{number}.css", "a", f"margin{number}: 0; " * 30)
        if number == 100:
            change(log, "receipt.py", "pass", "print(shop.tax_number)")
    ledger_of(log)
    account = followed(run)
    assert "shop.tax_number" in account and "left out]" in account
    assert len(account) < LONGEST_ACCOUNT


def test_a_dry_run_states_tokens_and_the_price(ledger_of, run):
    ledger_of(session())
    [request] = run("update", "--llm", "claude", "--dry-run", "--format", "json").json["requests"]
    assert request["input_tokens"] > len(request["instructions"] + request["text"]) / 5
    assert 0 < request["cost_usd"] < 0.01
    assert "under $0.01" in run("update", "--llm", "claude", "--dry-run").words
    assert list_price("a-model-of-my-own", 1000, 100) is None
