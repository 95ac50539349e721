"""Comments that are folded away or come late, and threads that are answered and resolved."""

import json

import pytest

from gate_ledger.derive.session import derive_session
from gate_ledger.derive.shipping import shipped_while_open
from gate_ledger.gates.catalog import load_catalog

BODIES = {"PRRT_a": "Refunds skip the tax.", "PRRT_b": "The lock leaks on errors."}
QUERY = (
    "gh api graphql -f query='{ pullRequest(number: 7) { reviewThreads(first: 9) "
    "{ nodes { id isResolved comments(first: 1) { nodes { databaseId body } } } } } }'"
)
RESOLVE = 'gh api graphql -f query="mutation { resolveReviewThread(input: {threadId: $t}) { a } }"'
REST = "gh api repos/acme/shop/pulls/7/comments"
FIRST_ID = 3000000001


def threads(is_resolved=False):
    nodes = [
        {
            "id": name,
            "isResolved": is_resolved,
            "comments": {"nodes": [{"databaseId": n, "body": b}]},
        }
        for n, (name, b) in enumerate(BODIES.items(), FIRST_ID)
    ]
    return json.dumps({"nodes": nodes})


@pytest.fixture
def outcome(log, session):
    """Merges, and gives the fates that replies stated and whether anything was open."""

    def merge():
        log.bash("gh pr merge 7 --squash")
        derived = derive_session(session(), load_catalog(), {})
        [check] = derived.checks
        fates = [f.fate for f in check.findings if f.fate_source == "stated"]
        return fates, bool(shipped_while_open(check, derived.history))

    return merge


@pytest.mark.parametrize(
    ("line", "output", "fates", "is_open"),
    [
        (f"for t in PRRT_a PRRT_b; do {RESOLVE}; done", "true\ntrue", [], False),
        (f"for t in PRRT_a; do {RESOLVE}; done", "true", [], True),
        (f"for t in PRRT_a PRRT_b; do {RESOLVE}; done", "gh: Forbidden (HTTP 403)", [], True),
        (f"for t in PRRT_a PRRT_b; do {RESOLVE.replace('res', 'unres')}; done", "", [], True),
        (f"{QUERY} -q '.nodes[].id' | while read t; do {RESOLVE}; done", "true\ntrue", [], False),
        (QUERY, threads(is_resolved=True), [], False),
        (QUERY, threads(), [], True),
        (f"{QUERY} -q '.nodes[] | [.id, .isResolved] | @tsv'", "PRRT_a\ttrue\nPRRT_b\ttrue", [],
         False),
        (f"{QUERY} -q '.nodes[] | select(.isResolved | not) | .id'", "", [], False),
        (f'say() {{\n{REST}/$1/replies -f body="$2"\n}}\n'
         "say 3000000001 'Fixed in 9fceb02: the rest is by design.'\n"
         "say 3000000002 'A false positive, as the caller frees it.'", "", ["fixed", "disputed"],
         False),
        (f"for c in 3000000001 3000000002; do {REST}/$c/replies -f body='Out of scope.'; done", "",
         ["deferred", "deferred"], False),
        (f"{REST} -f body='Fixed in 9fceb02.' -F in_reply_to=3000000001", "", ["fixed"], True),
    ],
    ids=lambda value: str(value)[:20],
)  # fmt: skip
def test_a_thread_is_open_until_answered_or_resolved(line, output, fates, is_open, log, outcome):
    log.bash(QUERY, threads())
    log.bash(line, output)
    assert outcome() == (fates, is_open)


@pytest.mark.parametrize(("resolved", "is_open"), [(["PRRT_a"], True), (list(BODIES), False)])
def test_tools_resolve_comments_that_were_read_without_their_threads(
    resolved, is_open, log, outcome
):
    rows = [{"id": n, "path": "a.py", "body": b} for n, b in enumerate(BODIES.values(), FIRST_ID)]
    log.bash(REST, json.dumps(rows))
    reply = {"commentId": FIRST_ID, "body": "Fixed in 9fceb02."}
    log.call("mcp__github__add_reply_to_pull_request_comment", reply, "{}")
    for name in resolved:
        request = {"method": "resolve_thread", "threadId": name}
        log.call("mcp__github__pull_request_review_write", request, "Resolved")
    assert outcome() == (["fixed"], is_open)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        (f"{QUERY} -q '.nodes[] | .id + .path'", "PRRT_a false cart.py\nPRRT_b false tax.py"),
        (f"{REST} --jq '.[] | .id, .path'", "3000000001 cart.py\n3000000002 tax.py"),
    ],
)
def test_a_list_without_text_is_no_review(line, output, log, checks):
    log.bash(line, output)
    assert checks() == []


@pytest.mark.parametrize(
    "name", ["Suppressed comments", "Comments suppressed due to low confidence"]
)
def test_what_copilot_folds_away_is_found(name, log, checks):
    body = (
        "## Pull request overview\n\nCopilot reviewed 1 file and generated no new comments.\n"
        f"<details>\n<summary>{name} (2)</summary>\n\n**cart.py:3**\n* Refunds skip the tax.\n"
        "```\ntotal = net\n```\n**tax.py:9**\n* The lock leaks.\n</details>"
    )
    log.bash("gh api repos/acme/shop/pulls/7/reviews --jq '.[].body'", body)
    [check] = checks()
    assert check.gate.name == "pr:copilot"
    assert [(c.path, c.line) for c in check.comments if c.path] == [("cart.py", 3), ("tax.py", 9)]


def test_a_verdict_edited_into_a_note_counts_from_the_poll_that_shows_it(log, checks):
    opening = "## Code review\n" + "The basket now keeps its totals in cents. " * 15
    for ending in ("- [ ] Finish the review and post what it finds", "Verdict: approved"):
        note = {"id": 5, "user": {"login": "claude[bot]"}, "body": f"{opening}\n{ending}"}
        poll = log.bash("gh api repos/acme/shop/issues/7/comments", json.dumps([note]))
    [check] = checks()
    assert check.tool_use_id == poll
    assert check.answer.text.endswith("Verdict: approved")


@pytest.mark.parametrize(
    ("output", "states"),
    [
        ("chatgpt-codex-connector[bot]:+1", ["APPROVED"]),
        ('[{"user":{"login":"chatgpt-codex-connector[bot]","id":1},"content":"+1"}]', ["APPROVED"]),
        ("dev:+1,chatgpt-codex-connector[bot]:eyes", []),
    ],
)
def test_codex_approves_with_a_thumbs_up_in_a_later_poll(output, states, log, checks):
    poll = "gh api repos/acme/shop/issues/7/reactions"
    log.bash(poll, "chatgpt-codex-connector[bot]:eyes")
    log.bash(poll, output)
    assert [comment.state for check in checks() for comment in check.comments] == states
