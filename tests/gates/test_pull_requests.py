import json
from datetime import datetime

import pytest

from gate_ledger.demo.writer import Transcript

FETCH = "gh api repos/acme/shop/pulls/7/comments"
MAJOR = "_⚠️ Potential issue_ | _🟠 Major_\n\n**Refunds skip the tax.**\n\nThe sum leaves it out."
CHECKS = "select gate, decision from gate_checks where gate_type = 'pr' order by checked_at"
FINDINGS = "select file, line, severity, blocking from findings order by line"


def comments(*bodies, login="coderabbitai[bot]", **more):
    fields = {"user": {"login": login}, "path": "cart.py", **more}
    return json.dumps([{**fields, "line": n, "body": body} for n, body in enumerate(bodies, 1)])


def session(*steps, name="s1", day=2):
    log = Transcript(name, start=datetime(2026, 3, day, 9))
    log.prompt("Look after the pull request")
    for command, output in steps:
        log.bash(command, output)
    return log


@pytest.mark.parametrize(
    ("login", "body", "gate", "severity"),
    [
        ("coderabbitai[bot]", MAJOR, "pr:coderabbit", "high"),
        ("Copilot", "[nitpick] This name is vague.", "pr:copilot", "low"),
        ("cursor[bot]", "### The lock leaks\n\n**Medium Severity**", "pr:bugbot", "medium"),
        (None, "**<sub><sub>![P1 Badge](b.svg)</sub></sub> Keep the lock**", "pr:codex", "high"),
        (None, "![critical](c.svg)\n\nThe lock leaks.", "pr:gemini", "critical"),
        (None, "**style:** this name is vague", "pr:greptile", "low"),
        ("dev", "This drops the last row.", "pr:people", None),
    ],
)
def test_a_comment_is_its_reviewers_finding(ledger_of, login, body, gate, severity):
    ledger = ledger_of(session((FETCH, comments(body, login=login))))
    blocks = severity != "low"
    assert ledger.sql(CHECKS).rows() == [(gate, "NEEDS_REVISION" if blocks else "APPROVED")]
    assert ledger.sql(FINDINGS).rows() == [("cart.py", 1, severity, blocks)]


def test_what_is_no_review_is_no_check(ledger_of):
    own = "This loop needs a bound on its retries."
    log = session(
        (FETCH, "[]"),
        (FETCH, comments("The cart may be empty here.", login="dev", in_reply_to_id=5)),
        (f"{FETCH} -f body='{own}'", comments(own, login="dev")),
        (FETCH, comments(own, login="dev")),
        (f"git commit -F - <<EOF\nRun {FETCH}\nEOF", comments(MAJOR)),
    )
    assert ledger_of(log).sql(CHECKS).rows() == []


def test_only_a_new_comment_after_a_push_is_a_new_round(ledger_of):
    log = session(
        (FETCH, comments(MAJOR)[:-20]),
        ("git push", ""),
        (f"""{FETCH} --jq '.[] | "\\(.path):\\(.line)\\n\\(.body)"'""", f"cart.py:9\n{MAJOR}"),
        (FETCH, comments(MAJOR, "_🧹 Nitpick_ | _🔵 Trivial_\n\n**Rename it.**")),
    )
    ledger = ledger_of(log)
    assert [decision for _, decision in ledger.sql(CHECKS).rows()] == ["NEEDS_REVISION", "APPROVED"]
    assert [row[1] for row in ledger.sql(FINDINGS).rows()] == [1, 2]


@pytest.mark.parametrize("page", [100, 600])
def test_each_of_very_many_comments_counts_once_however_it_is_read_again(page, log, checks):
    bodies = [f"Case {number} drops a row." for number in range(600)]
    for start in range(0, 600, page):
        log.bash(FETCH, comments(*bodies[start : start + page], login="dev"))
    log.bash("git push", "")
    for start in range(0, 600, page):
        lines = (f"cart.py:1\n{body[:-4]}" for body in bodies[start : start + page])
        log.bash(f"""{FETCH} --jq '.[] | "\\(.path):\\(.line)\\n\\(.body)"'""", "\n".join(lines))
    [check] = checks()
    assert [comment.body for comment in check.comments] == bodies


def test_what_the_agent_posted_from_a_file_is_no_review(log, checks):
    own, other = "This loop needs a bound on its retries.", "This loop needs a name."
    log.call("Write", {"file_path": "/tmp/my reply.md", "content": own}, "Written")
    log.bash("gh pr comment 7 --body-file='/tmp/my reply.md'", "")
    log.bash(FETCH, comments(own, other, login="dev"))
    [check] = checks()
    assert [comment.body for comment in check.comments] == [other]


def test_a_comment_read_in_two_sessions_counts_once_and_has_its_fate(ledger_of):
    later = session((FETCH, comments(MAJOR)), name="s2", day=3)
    later.say("Refunds skip the tax: this is a false positive, since the sum already has the tax.")
    ledger = ledger_of(session((FETCH, comments(MAJOR))), later)
    assert ledger.sql("select session_id from gate_checks").rows() == [("s1",)]
    assert ledger.sql("select fate from findings").rows() == [("disputed",)]


@pytest.mark.parametrize(("command", "ships"), [("git push", False), ("gh pr merge 7", True)])
def test_only_a_merge_ships_over_a_comment(ledger_of, command, ships):
    ledger = ledger_of(session((FETCH, comments(MAJOR)), (command, "")))
    shipped = ledger.sql("select shipped_at is not null, minutes from gate_checks")
    assert shipped.rows() == [(ships, None)]


def test_comments_whose_words_were_cut_off_are_no_recurring_finding(ledger_of):
    cut_off = comments("_⚠️ Potential issue_ | _🟠 Major_")
    fetches = [(FETCH.replace("7", str(number)), cut_off) for number in range(3)]
    ledger = ledger_of(*(session(one, name=f"s{n}", day=n + 1) for n, one in enumerate(fetches)))
    assert ledger.sql("select count(*) from findings where blocking").item() == 3
    assert ledger.stats().tables["actions"].is_empty()
    assert ledger.checklist(llm="none").tables["checklist"].is_empty()
