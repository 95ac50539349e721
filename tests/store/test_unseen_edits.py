"""What release 0.1.0 stored has no text of edits, so it cannot tell a fix from a silencing."""

import duckdb

from gate_ledger.demo.writer import Transcript
from tests.steps import run_tests


def test_a_failure_that_an_unread_edit_of_tests_ended_has_no_resolution(ledger_of):
    log = Transcript()
    for file in ("cart.py", "tests/test_a.py"):
        run_tests(log, passes=False)
        log.call("Edit", {"file_path": f"{log.cwd}/{file}"})
        run_tests(log, passes=True)
        log.bash("git commit -am Mend")
    ledger = ledger_of(log)
    with duckdb.connect(ledger.path) as connection:
        for table in ("calls", "responses"):
            connection.execute(f"update _private.{table} set reader = 1")
        connection.execute("insert into _private.stale_sessions values ('s1')")

    failed = ledger.sql("from gate_checks where decision = 'NEEDS_REVISION' order by checked_at")
    commits = ledger.sql("select tests, silenced from commits order by committed_at")
    assert failed["resolution"].to_list() == ["fixed", None]
    assert commits.rows() == [("passed", 0), ("passed", None)]
