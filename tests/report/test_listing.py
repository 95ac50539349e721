import random

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.report import as_page, long_texts
from tests.report.reading import data_of
from tests.steps import APPROVAL, REJECTION, review, run_tests

BROKEN_HOOK = "Failed with non-blocking status code: /bin/sh: chime.sh: command not found"


@pytest.fixture
def wordy(ledger_of, monkeypatch):
    """Thirty reviews of 40 kB that pack poorly, half of them rejections."""
    monkeypatch.setattr(long_texts, "PACK_BYTES", 50_000)
    log, chance = Transcript(), random.Random(1)
    for number in range(30):
        padding = "\n".join(f"<p>{chance.random()}</p>" for _ in range(1600))
        said = f"{REJECTION}\n   Add it first." if number % 2 else APPROVAL
        review(log, f"{said}\n\n## Log\n\n```\n{padding}\n```")
    run_tests(log, passes=True)
    return ledger_of(log)


def test_every_text_is_whole_while_there_is_room(wordy):
    file = wordy.report()
    data = data_of(file)
    stored = dict(wordy.sql("select check_id, feedback from gate_checks").rows())
    ids = data["checks"]["check_id"]
    assert {ids[row]: text for row, text in data["texts"]["feedback"].items()} == stored
    details = wordy.sql("select detail from findings")["detail"].to_list()
    assert list(data["texts"]["detail"].values()) == details != []
    assert file.stat().st_size < sum(map(len, stored.values()))


@pytest.mark.parametrize(
    "limit", [(as_page, "MOST_MEGABYTES", 0.3), (long_texts, "MOST_BYTES", 300_000)]
)
def test_past_a_limit_the_newest_rejections_stay(limit, wordy, monkeypatch):
    monkeypatch.setattr(*limit)
    file = wordy.report()
    data = data_of(file)
    kept, decisions = list(data["texts"]["feedback"]), data["checks"]["decision"]
    rejections = [row for row, decision in enumerate(decisions) if decision == "NEEDS_REVISION"]
    assert 200_000 < file.stat().st_size < 300_000
    assert len(decisions) == 31 and kept == rejections[: len(kept)] != []


def test_of_a_hook_that_never_blocks_only_the_failed_runs_take_space(ledger_of):
    log = Transcript()
    run_tests(log, passes=True)
    log.stop_hook("chime.sh")
    log.records[-1]["hookErrors"] = [BROKEN_HOOK]
    for _ in range(3):
        log.stop_hook("chime.sh")
    data = data_of(ledger_of(log).report())
    assert data["checks"]["decision"] == ["API_ERROR", "APPROVED"]
    assert data["unlisted"] == 3
