"""An upgrade reads the logs again. That never leaves less than was stored."""

import shutil

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.store import opening

WHOLE = "collecting\n" * 600 + "1 failed in 0.1s"
PREVIEW = "<persisted-output>\nFull output saved to: /x/tool-results/big.txt\n\nPreview: collecting"


def results_after_an_upgrade(ledger):
    with opening.writing(ledger.path) as db:
        for table in ("calls", "results", "cursors"):
            db.rows(f"update _private.{table} set reader = reader - 1")
    ledger.extract()
    return ledger.sql("select result from tool_calls")["result"].to_list()


def test_a_long_result_outlives_its_own_file(logs, ledger_of):
    log = Transcript()
    log.bash("pytest", PREVIEW)
    side = log.write(logs).with_suffix("") / "tool-results"
    side.mkdir(parents=True)
    (side / "big.txt").write_text(WHOLE)
    ledger = ledger_of()
    shutil.rmtree(side)
    assert results_after_an_upgrade(ledger) == [WHOLE]


@pytest.mark.parametrize(
    ("rewritten", "kept"),
    [("[Old tool result content cleared]", WHOLE), (WHOLE[20:], WHOLE[20:])],
    ids=["a trimmed log changes nothing", "a slightly different reading replaces the old"],
)
def test_the_newer_reading_prevails_unless_it_has_lost_text(rewritten, kept, logs, ledger_of):
    log = Transcript()
    log.bash("pytest", WHOLE)
    ledger = ledger_of(log)
    log.records[-1]["message"]["content"][0]["content"] = rewritten
    log.write(logs)
    assert results_after_an_upgrade(ledger) == [kept]
