"""`--no-text` holds, whichever field of a log has the text."""

from pathlib import Path

import polars as pl
import pytest

from gate_ledger import Ledger
from gate_ledger.demo.writer import Transcript
from tests.report.reading import all_text
from tests.steps import APPROVAL, REJECTION, ask, review, run_tests
from tests.store.test_misses import push, read_ci, read_comment, work

MARKER = "zqxj"  # short and early in each planted text, since ids are shown by their start
PLANTINGS = {
    "sentence": lambda value: f"{MARKER} owes us money: {value}",
    "path": lambda value: f"/{MARKER}/clients/{value}",
    "ending": lambda value: f"{value} for {MARKER} ltd",
}


def every_kind_of_gate(session_id):
    log = Transcript(session_id)
    log.add({"type": "api-request-shape", "shapeHash": "5ca1ab1e"})
    log.add({"type": "api-request-route", "provider": "bedrock"})
    log.prompt("Always use `Doubloon`.")
    log.plan("Add a cart.", "Think of tax.")
    log.edit("cart.py")
    log.bash("npm run test:unit", "1 failed", 1)
    log.bash("bun -e 'job.build_spec'")
    log.bash("./run-tests.sh", "1 passed")
    reviewer = log.subagent(review(log, REJECTION, reviewer="sql-reviewer"))
    run_tests(reviewer, passes=True)
    reviewer.compact("So far")
    log.notify(review(log, None, background=True), APPROVAL)
    teammate = {"name": "critic", "team_name": "shop", "prompt": "Review the diff for bugs."}
    log.call("Agent", {"description": "Code review", **teammate}, REJECTION)
    log.call("SendMessage", {"to": "critic", "summary": "Again", "message": "Please re-review."})
    ask(log, "review_code", "NEEDS_REVISION", "No tax.", code="total = 1")
    log.call("Edit", {}, "PreToolUse:Edit hook error: [lint.sh]: No.", is_error=True)
    log.stop_hook("done.sh", "Tests are red.")
    log.bash("git push")
    work(log)
    push(log, opens=7)
    read_ci(log, test="fail")
    read_comment(log)
    log.prompt("[Request interrupted by user]")
    log.prompt("<command-name>/security-review</command-name><command-args>cart</command-args>")
    log.say(APPROVAL)
    log.prompt("Go on.")
    log.call("Skill", {"skill": "code-review", "args": "cart"}, REJECTION)
    log.compact("Use Doubloon.")
    for record in log.records:
        record["gitBranch"] = "tax"
        if record["type"] == "assistant":
            record["message"]["usage"]["speed"] = "fast"
            record["effort"] = "high"
    return [log, reviewer]


def strings(node, path=()):
    """Each string below a node, as its field's path, what holds it, and its key there."""
    if isinstance(node, dict) and node.get("type") == "tool_use":
        path = (*path, node["name"], str(node["input"].get("command")))
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        field = (*path, key) if isinstance(node, dict) else path
        if isinstance(value, str):
            yield field, node, key
        elif isinstance(value, dict | list):
            yield from strings(value, field)


def plant(logs, planting, fields):
    for field, holder, key in list(strings([log.records for log in logs])):
        if field in fields:
            holder[key] = planting(holder[key])


def exported(ledger, folder, no_text):
    """Each table, decoded, as compression would hide the marker from a search of bytes."""
    ledger.export(folder, no_text=no_text)
    tables = {f.parent.relative_to(folder).as_posix() for f in folder.rglob("*.parquet")}
    assert [f.name for f in folder.rglob("*.*") if f.suffix != ".parquet"] == ["manifest.json"]
    assert MARKER not in (folder / "manifest.json").read_text()
    return {table.removeprefix("views/"): pl.read_parquet(folder / table) for table in tables}


def marked_columns(views):
    return {
        f"{view}.{column.name}"
        for view, table in views.items()
        for column in table
        if MARKER in str(column.to_list())
    }


def reports(ledger, no_text):
    files = (ledger.report(no_text=no_text, format=form) for form in ("html", "markdown"))
    return [all_text(file) for file in files]


@pytest.mark.parametrize("planting", PLANTINGS)
def test_text_in_any_one_field_is_left_out(planting, ledger_of, tmp_path):
    fields = {field for field, *_ in strings([log.records for log in every_kind_of_gate("s")])}
    sessions = []
    for number, field in enumerate(sorted(fields)):
        logs = every_kind_of_gate(f"s{number}")
        plant(logs, PLANTINGS[planting], {field})
        sessions.append(logs[0])
    ledger = ledger_of(*sessions)

    whole = marked_columns(exported(ledger, tmp_path / "whole", no_text=False))
    assert whole >= {"tool_calls.tool", "responses.effort", "runs.model", "runs.route"}
    assert whole >= {"internal/checks.branch", "internal/prices.model", "internal/runs.actions"}
    assert marked_columns(exported(ledger, tmp_path / "bare", no_text=True)) == set()
    for source in (ledger, Ledger(tmp_path / "whole")):
        assert not any(MARKER in report for report in reports(source, no_text=True))


def test_names_that_rows_are_joined_by_can_be_neither_read_nor_guessed(ledger_of, tmp_path):
    log = Transcript(cwd=f"/work/{MARKER}")
    log.edit(f"{MARKER}.py")
    review(log, APPROVAL)
    push(log, commit="abc1234", branch=MARKER, opens=7)
    read_ci(log, test="fail")
    read_comment(log, path=f"{MARKER}.py")
    log.bash("pytest", f"FAILED tests/test_{MARKER}.py::test_{MARKER}\n1 failed in 0.1s", 1)
    log.edit(f"{MARKER}.py")
    run_tests(log, passes=True)
    log.bash(f"git commit -am {MARKER}", f"[{MARKER} def5678] {MARKER}")
    log.branch = MARKER
    for number in ("7", ""):
        log.bash(f"gh pr merge {number}", "✓ Merged pull request")
    ledger = ledger_of(log)
    Path("outcomes.csv").write_text(
        f"session_id,task,arm,outcome,model,{MARKER}\n"
        f"{log.session_id},{MARKER},{MARKER},pass,for {MARKER},{MARKER}\n"
    )
    ledger.stability(outcomes="outcomes.csv")
    ledger.label(ledger.findings().tables["findings"]["finding_id"][0], fate="fixed")

    first, second = (exported(ledger, tmp_path / name, no_text=True) for name in "ab")
    assert marked_columns(first) == set()
    assert first["commits"].select("sha", "branch", "pull_request").count().row(0) == (0, 0, 0)
    assert "fixed" in first["gate_checks"]["resolution"]
    keys = {
        "commits": ["sha", "branch"],
        "merges": ["branch", "pull_request"],
        "pushes": ["branch", "commit_hash", "pull_request"],
        "checks": ["late_key", "pull_request"],
        "findings": ["file", "comment_key"],
        "outcomes": ["outcome_id"],
    }
    for table, columns in keys.items():
        for column in columns:
            one, other = (set(e[f"internal/{table}"][column].drop_nulls()) for e in (first, second))
            assert one and one.isdisjoint(other), column
    one, other = (set(e["internal/settings"]["value"]) for e in (first, second))
    assert one & other == {"claude-code"}


def repeat(number):
    """One run of a task that is repeated under two set-ups, and forgets a rule on the way."""
    log = Transcript(f"s{number}", model=f"m{number % 2}", version="2.1.0")
    log.prompt("Always use `Doubloon`.")
    for _ in range(25):
        log.say("There is a Doubloon in the cart.")
    log.compact("Use Doubloon.")
    for _ in range(25):
        log.say("The cart is full.")
    review(log, APPROVAL if number % 2 and number % 7 else REJECTION)
    return log


@pytest.mark.parametrize("planting", PLANTINGS)
def test_text_in_a_set_up_or_an_id_is_left_out_of_the_answers_about_runs(planting, ledger_of):
    logs = [repeat(number) for number in range(40)]
    plant(
        logs, PLANTINGS[planting], {("message", "model"), ("version",), ("uuid",), ("sessionId",)}
    )
    ledger = ledger_of(*logs)
    assert all(MARKER in report for report in reports(ledger, no_text=False))
    for report in reports(ledger, no_text=True):
        assert MARKER not in report
        assert all(words in report for words in ("model 2", "is better than", "repeats"))
        assert "scored compactions fell" in report


@pytest.mark.parametrize(
    ("model", "is_kept"),
    [
        ("claude-opus-4-6[1m]", True),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", True),
        ("claude-sonnet-4-5@20250929", True),
        ("anthropic/claude-sonnet-4.5", True),
        ("arn:aws:bedrock:us-east-1:123456789012:inference-profile/shop", False),
        ("models/tuned-2.gguf", False),
    ],
)
def test_an_export_keeps_a_models_name_but_no_path(model, is_kept, ledger_of, tmp_path):
    log = Transcript(model=model)
    log.say("Done.")
    views = exported(ledger_of(log), tmp_path / "bare", no_text=True)
    assert views["responses"]["model"].to_list() == [model if is_kept else None]


def test_an_id_with_a_teammates_name_gets_a_stand_in_that_still_joins(ledger_of, tmp_path):
    log = Transcript()
    for agent_id in ("a0123456789abcdef", f"a{MARKER}-0123456789abcdef"):
        member = log.subagent(log.agent("Build the cart", "Done."))
        member.agent_id = member.records[0]["agentId"] = agent_id
        run_tests(member, passes=True)
    views = exported(ledger_of(log), tmp_path / "bare", no_text=True)
    joined = views["gate_checks"].join(views["tool_calls"], on="agent_id")
    assert marked_columns(views) == set()
    assert joined.height == 2 and "a0123456789abcdef" in joined["agent_id"]
