import json
import re

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.report import long_texts
from tests.steps import APPROVAL, REJECTION, review, run_tests

BROKEN_HOOK = "Failed with non-blocking status code: /bin/sh: chime.sh: command not found"


def data_of(file):
    data = json.loads(re.search(r'id="data">(.*?)</script>', file.read_text(encoding="utf-8"))[1])
    for name, column in data["checks"].items():
        data["checks"][name] = [column["values"][place] for place in column["places"]]
    return data


@pytest.fixture
def wordy(ledger_of):
    """Thirty reviews of 40 kB, half of them rejections, whose markup grows when it is escaped."""
    log = Transcript()
    for number in range(30):
        padding = "\n".join(f'<p id="{number}-{line}">It reads well.</p>' for line in range(1200))
        review(log, f"{REJECTION if number % 2 else APPROVAL}\n\n```\n{padding}\n```")
    run_tests(log, passes=True)
    return ledger_of(log)


def test_every_text_is_whole_while_there_is_room(wordy):
    data = data_of(wordy.report())
    stored = dict(wordy.sql("select check_id, feedback from gate_checks").rows())
    ids = data["checks"]["check_id"]
    assert dict(zip(ids, data["texts"]["feedback"], strict=True)) == stored
    assert data["notes"] == []


def test_past_the_limit_the_newest_rejections_stay_and_the_rest_is_named(wordy, monkeypatch):
    monkeypatch.setattr(long_texts, "MOST_MEGABYTES", 0.5)
    file = wordy.report()
    data = data_of(file)
    kept = [row for row, text in enumerate(data["texts"]["feedback"]) if text]
    decisions = data["checks"]["decision"]
    rejections = [row for row, decision in enumerate(decisions) if decision == "NEEDS_REVISION"]
    assert 400_000 < file.stat().st_size < 500_000
    assert len(decisions) == 31 and kept == rejections[: len(kept)] != []
    assert f"the full text of {30 - len(kept)} reviews, the output of 1 other" in data["notes"][0]


def test_hooks_that_never_block_are_counted_and_not_listed(ledger_of):
    log = Transcript()
    run_tests(log, passes=True)
    log.stop_hook("chime.sh")
    data = data_of(ledger_of(log).report())
    assert data["checks"]["gate"] == ["pytest"]
    assert data["notes"][0].startswith("Not listed: 1 run of hooks that never block.")


def test_of_a_broken_hook_that_never_blocks_only_the_failed_runs_take_space(ledger_of):
    logs = [Transcript(f"s{number}") for number in range(3)]
    for log in logs:
        for _ in range(3):
            log.stop_hook("chime.sh")
            log.records[-1]["hookErrors"] = [BROKEN_HOOK]
        log.stop_hook("chime.sh")
    data = data_of(ledger_of(*logs).report())
    assert data["checks"]["decision"] == ["API_ERROR"] * 9
    assert data["notes"][0].startswith("Not listed: 3 runs")


def test_a_request_that_was_empty_or_is_the_title_is_not_said_to_be_left_out(
    ledger_of, monkeypatch
):
    log = Transcript()
    log.call("Agent", {"subagent_type": "code-reviewer", "prompt": ""}, APPROVAL)
    run_tests(log, passes=True)
    ledger = ledger_of(log)
    assert sorted(ledger.sql("select request from gate_checks")["request"]) == ["", "pytest"]
    assert data_of(ledger.report())["texts"]["request"] == [None, None]
    monkeypatch.setattr(long_texts, "MOST_MEGABYTES", 0.01)
    [note] = data_of(ledger.report())["notes"]
    assert "MB: the full text of 1 review, the output of 1 other check. " in note
