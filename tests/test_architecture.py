"""The examples in docs/architecture.md are true."""

import json
import re
from pathlib import Path

from gate_ledger import Ledger
from gate_ledger.config import load_config
from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.scope import Inputs, Scope
from gate_ledger.sources import files, registry
from tests.steps import APPROVAL, REJECTION, review

PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")


def example(heading):
    return re.search(rf"(?s)## {heading}\n.*?```\w+\n(.*?)```", PAGE)[1]


def test_the_gate_is_found_and_decided(ledger_of):
    Path("gate-ledger.toml").write_text(example("How to add a gate"))
    log = Transcript()
    log.bash("shopcheck run", "2 prices are negative", 1)
    checks = ledger_of(log).sql("select gate, gate_type, decision from gate_checks")
    assert checks.rows() == [("shopcheck", "lint", "NEEDS_REVISION")]


def test_the_sources_test_runs_become_checks(logs, monkeypatch):
    defined = {}
    exec(example("How to add a source"), defined)
    for module in (registry, files):
        monkeypatch.setattr(module, "SOURCES", (*module.SOURCES, defined["Tiny"]()))
    step = {"tiny": "s1", "folder": "/work/shop", "line": "pytest"}
    steps = [
        step | {"id": "a", "at": "2026-03-02T09:00", "output": "1 failed in 0.2s"},
        step | {"id": "b", "at": "2026-03-02T09:05", "output": "4 passed in 0.2s"},
    ]
    (logs / "s1.jsonl").write_text("".join(json.dumps(step) + "\n" for step in steps))
    Ledger().extract()
    checks = Ledger().sql("select decision, follow_up from gate_checks order by checked_at")
    assert checks.rows() == [("NEEDS_REVISION", "recovered"), ("APPROVED", None)]


def test_the_question_gives_its_rates(ledger_of):
    defined, log = {}, Transcript()
    exec(example("How to add a question"), defined)
    for report in (REJECTION, APPROVAL):
        review(log, report)
    with derive.current(ledger_of(log).path) as db:
        tables = defined["by_round"](Inputs(db, Scope(), load_config(None)))
    assert tables["rounds"]["round", "rate"].rows() == [(1, 0), (2, 1)]
    assert defined["present"](tables)[0].blocks
    assert defined["REPORT"].cards[0].answer(tables).sentence.endswith("one round; so far 1.")
