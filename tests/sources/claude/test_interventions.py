from gate_ledger.demo.writer import DENIAL, Transcript
from gate_ledger.sources.claude.stops import interventions_of
from tests.sessions import read_sessions

NOTICE = "[Request interrupted by user for tool use]"


def test_each_stop_counts_once_and_a_plan_turned_down_is_none(tmp_path):
    log = Transcript()
    log.call("Bash", {"command": "rm -r data"}, DENIAL, is_error=True)
    log.prompt(NOTICE)
    log.prompt("Keep the data")
    log.plan("# Cart", "")
    log.prompt(NOTICE)
    log.prompt("Plan the tests too")
    log.say("Starting.")
    log.wait(1)
    log.prompt(NOTICE)
    [session] = read_sessions([log.write(tmp_path)])
    found = [(stop.kind, stop.words) for stop in interventions_of(session)]
    assert found == [("refusal", "Keep the data"), ("interrupt", None)]
