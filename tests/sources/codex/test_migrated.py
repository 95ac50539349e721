"""`codex migrate-rollouts --apply` rewrites old logs, and no figure may change for it."""

import copy
import json
from itertools import count

import pytest

from gate_ledger import Ledger
from gate_ledger.store import opening
from tests.sources.codex.rollouts import PATCH, Rollout, printed

FIGURES = """
    select (select count(*) from sessions), (select count(*) from tool_calls),
        (select count(*) from responses), (select sum(output_tokens) from responses),
        (select count(*) from _private.messages),
        (select list(check_id order by check_id) from gate_checks)
"""


def migrated(log):
    """What Codex 0.177 changes that bears on a record's identity."""
    log = copy.deepcopy(log)
    head, *rest = log.records
    records, numbers = [head], count(1)
    for record in rest:
        payload = record["payload"]
        for usage in (payload.get("info") or {}).values():
            usage["cache_write_input_tokens"] = 0
        if payload.get("type") == "entered_review_mode":
            turn = {"turn_id": f"rollout-{next(numbers)}"}
            records.append(record | {"payload": {"type": "task_started", **turn}})
            records += [record, record | {"payload": {"type": "task_complete", **turn}}]
        elif record["type"] != "session_meta":
            records.append(record)
    head["payload"].setdefault("session_id", log.id)
    if isinstance(head["payload"]["source"], dict):
        head["payload"]["subagent_history_start_ordinal"] = len(records)
    log.records = [record | {"ordinal": number} for number, record in enumerate(records)]
    return log


@pytest.fixture
def history():
    main = Rollout()
    reviewer = main.review()
    main.prompt("Round the cart's total")
    main.run("pytest", "1 failed in 0.1s", exit_code=1)
    main.finish()
    fork = main.fork()
    worker = main.fork(source={"subagent": {"thread_spawn": {"parent_thread_id": main.id}}})
    for log in (fork, worker):
        log.prompt("Try again")
        log.run("ruff check .", "All checks passed!")
        log.finish(f"Done in {log.id}.")
    return [main, reviewer, fork, worker]


def test_migrated_logs_give_the_same_figures_alone_and_after_the_old(history, query):
    before = query(FIGURES, *history)
    assert query(FIGURES, *map(migrated, history)) == before
    Ledger().path.unlink()
    assert query(FIGURES) == before


def store_twins():
    """As release 0.2.0 left a ledger that had read a log before and after its migration."""
    with opening.writing(Ledger().path) as db:
        db.rows("""
            insert into _private.responses
            select * replace (left(md5(message_id), 16) as message_id) from _private.responses;
            insert into _private.messages
            select * replace ('review:' || left(md5(message_key), 16) as message_key)
            from _private.messages where kind = 'review';
            insert into _private.settings
            select agent_id, 'project', '/srv/shop', logged_at, logged_at
            from _private.messages where kind = 'agent';
        """)
        for table in ("responses", "messages", "cursors"):
            db.rows(f"update _private.{table} set reader = 2")


def test_reading_again_mends_a_ledger_that_holds_both(history, query):
    before = query(FIGURES, *history)
    store_twins()
    assert query(FIGURES, *map(migrated, history)) == before


def test_a_ledger_that_holds_both_is_mended_without_its_logs(history, query):
    before = query(FIGURES, *history)
    store_twins()
    with opening.writing(Ledger().path) as db:
        db.rows("update _private.format set version = 2")
    assert Ledger().sql(FIGURES).rows() == before


def test_a_script_keeps_its_commands_when_only_its_patch_is_logged_apart(log, decisions):
    script = f"await tools.apply_patch({json.dumps(PATCH)}); tools.exec_command({{cmd: 'pytest'}})"
    call = log.start_call("exec", script)
    log.item("FileChange", id="exec-1", changes={"cart.py": {"type": "update"}}, status="completed")
    log.output(call, printed("1 failed in 0.1s"))
    assert decisions(log) == ["pytest NEEDS_REVISION"]
