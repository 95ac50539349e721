from gate_ledger.derive.session import derive_checks
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.sources.claude.live import LiveTranscript
from tests.sessions import read_sessions
from tests.steps import REJECTION, review, run_tests


def test_the_guard_reads_the_checks_and_ids_that_the_ledger_does(log, logs):
    run_tests(log, False)
    review(log, REJECTION.replace("ignores tax", "logs ghp_" + "Zq7Lw2Xe9Rk4Tn8Bv6Hs" * 2))
    log.prompt("Now add an export to the shop")
    # A result is logged twice, and the fuller copy is kept.
    log.result(log.bash("pytest", "collecting"), "collecting\n5 passed in 0.10s")
    path = log.write(logs)

    def seen(session, **options):
        checks = derive_checks(session, load_catalog(), {}, **options).checks
        return [
            (c.check_id, c.arc_id, c.label, c.answer.text, [f.finding_id for f in c.findings])
            for c in checks
        ]

    live = seen(LiveTranscript({"transcript_path": str(path)}).session(), is_live=True)
    assert live == seen(*read_sessions([path]))
    assert "[masked]" in live[1][3] and "5 passed" in live[2][3]
