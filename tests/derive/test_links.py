from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from tests.sessions import read_sessions


def rechecked_titles(folder, *titles):
    """For each of a reviewer's rejections, the title of the one that it re-checks."""
    log = Transcript()
    log.prompt("Add a basket to the shop.")
    for title in titles:
        log.agent(title, "Verdict: request changes", subagent_type="reviewer", prompt="See it.")
    log.write(folder)
    [session] = read_sessions([folder])
    checks = derive_session(session, load_catalog(), {}).checks
    return [check.previous and check.previous.title for check in checks]


def test_a_synthesis_does_not_recheck_the_review_that_it_sums_up(tmp_path):
    titles = ["Review PR 7, round 2", "Synthesis for PR 7, round 2", "Review PR 7, round 3"]
    assert rechecked_titles(tmp_path, *titles) == [None, None, titles[0]]


def test_a_range_of_phases_is_the_same_work_as_its_first(tmp_path):
    titles = ["Review phase 2.1-2.4", "Re-review phase 2.1"]
    assert rechecked_titles(tmp_path, *titles) == [None, titles[0]]
