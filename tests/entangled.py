"""A history whose sessions bear on each other in every way that we know."""

from copy import deepcopy
from datetime import datetime, timedelta

import polars as pl

from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import derive
from gate_ledger.store import queries
from tests.pipeline.test_started_runs import Work
from tests.steps import APPROVAL, REJECTION, review, run_tests
from tests.store.test_misses import pushed, read_ci, read_comment, session


def fork_of(log, session_id, *, is_marked=True):
    fork = Transcript(session_id, cwd=log.cwd, start=log.now)
    for record in deepcopy(log.records):
        origin = {"sessionId": log.session_id, "messageUuid": record["uuid"]}
        mark = {"forkedFrom": origin} if is_marked else {}
        fork.records.append(record | {"sessionId": session_id} | mark)
    return fork


def write_history(folder):
    logs = [*_forks(), *_late_answer(), *_hand_over(), *_late_gates(), _compacted()]
    for log in logs:
        log.write(folder / "claude")
    _write_long_review(folder / "claude")
    work = Work(folder)
    work.review()
    work.call()
    work.write()


def _forks():
    original = session("original", hours=24)
    review(original, REJECTION)
    original.bash("git push")
    original.prompt("[Request interrupted by user]")
    run_tests(original, passes=False)
    forks = [fork_of(original, "marked"), fork_of(original, "unmarked", is_marked=False)]
    for fork in forks:
        fork.edit("cart.py")
        run_tests(fork, passes=True)
    return [original, *forks]


def _late_answer():
    asker = session("asker", hours=48)
    asker.notify(review(asker, None, reviewer="late-reviewer", background=True), APPROVAL)
    listener = session("listener", hours=49)
    listener.records.append(asker.records.pop() | {"sessionId": "listener"})
    return [asker, listener]


def _hand_over():
    planner, builder = session("planner", hours=72), session("builder", hours=73)
    planner.plan("# Cart", feedback="")
    builder.prompt("Implement the following plan:\n\n# Cart")
    return [planner, builder]


def _late_gates():
    """Two sessions, one of them in a worktree, read the CI run and the comment of one push."""
    readers = [session("reader", 1), session("other-reader", 2, "/work/shop.worktrees/tax")]
    for reader in readers:
        read_ci(reader, test="fail")
        read_comment(reader)
    readers[-1].bash("gh pr merge 7 --squash", "✓ Squashed and merged pull request #7")
    return [pushed("pusher"), *readers]


def _compacted():
    log = Transcript(
        "compacted", cwd="/work/blog", start=datetime(2026, 3, 9), model="acme/own one"
    )
    log.prompt("Always use `Doubloon`.")
    reviewer = log.subagent(review(log, REJECTION))
    reviewer.model = "claude-sonnet-4-6"
    run_tests(reviewer, passes=True)
    log.compact("Use Doubloon.")
    log.say("Done.")
    return log


def _write_long_review(folder):
    """Its verdict is only in a side file."""
    log = Transcript("long", start=datetime(2026, 3, 2) + timedelta(days=8))
    preview = "<persisted-output>\nFull output saved to: /gone/long/tool-results/big.txt"
    log.call("mcp__reviewer__review_code", {"code": "total = 1"}, preview)
    side = log.write(folder).with_suffix("") / "tool-results"
    side.mkdir(parents=True)
    (side / "big.txt").write_text(REJECTION)


def assert_it_is_entangled(ledger):
    """Each join across sessions has had its effect."""
    checks = ledger.sql("from gate_checks")

    def of(**values):
        return checks.filter(**values).select("gate", "decision").sort("gate").rows()

    assert of(session_id="marked") == of(session_id="unmarked") == [("pytest", "APPROVED")]
    assert of(session_id="asker") == [("late-reviewer", "APPROVED")]
    assert [decision for _, decision in of(session_id="planner")] == ["APPROVED"]
    assert of(session_id="long") == [("review_code", "NEEDS_REVISION")]
    assert of(session_id="s1") == [("codex-review", "NEEDS_REVISION")]
    assert of(source="codex", judge="model") == []
    assert "unresolved" in checks.filter(session_id="original")["resolution"]
    sequel = "select tests, reviews, ci, merged_at > pushed_at from commits"
    assert ledger.sql(sequel).rows() == [("passed", 2, "failed", True)]
    assert len(of(gate_type="ci")) == len(of(gate_type="pr")) == 1
    assert set(checks.drop_nulls("caught_by")["gate"]) == {"pytest", "code-reviewer"}
    assert checks.filter(session_id="compacted", judge="model")["cost_usd"].item() > 0


def every_view(ledger, ending=""):
    """As `Ledger.sql` gives them, but with one opening, which for a folder takes long."""
    with derive.for_questions(ledger.path) as db:
        names = queries.public_columns(db)["view"].unique()
        return {name: queries.run_query(db, f"from {name} {ending}") for name in names}


def public_views(ledger):
    views = every_view(ledger)
    assert all(view.height for view in views.values())
    return {name: view.sort(pl.first()).to_dicts() for name, view in views.items()}
