import tracemalloc

from gate_ledger import Ledger
from gate_ledger.demo.logs import write_demo_logs
from gate_ledger.demo.writer import Transcript
from gate_ledger.pipeline import deriving_job
from gate_ledger.store import deriving, spool
from gate_ledger.store.tables import DERIVED
from tests.steps import REJECTION, review

NOISE = "collecting the next case\n" * 400


def treat_all_as_large(patch):
    patch.setattr(deriving, "_COPIED_BYTES", 0)
    patch.setattr(deriving_job, "_HELD_BYTES", 0)
    patch.setattr(deriving_job, "_SHORT_BYTES", 0)
    patch.setattr(spool, "_PART_BYTES", 200_000)


def tables(path):
    ledger = Ledger(path)
    ledger.extract()
    return {t: ledger.sql(f"from _private.{t} order by all").rows() for t in DERIVED}


def test_texts_left_on_disk_give_the_same_rows(logs, tmp_path, monkeypatch):
    write_demo_logs(logs)
    log = Transcript("long")
    log.bash("pytest | cat", f"{NOISE}FAILED tests/test_a.py::test_x\n1 failed in 0.1s\n{NOISE}")
    log.bash("codex exec 'Review the cart for bugs'", f"{NOISE}\n{REJECTION}\n\n{NOISE}")
    review(log, f"{NOISE}\n{REJECTION}\n\n{NOISE}")
    log.write(logs)
    held = tables(tmp_path / "held.duckdb")
    treat_all_as_large(monkeypatch)
    assert tables(tmp_path / "left.duckdb") == held
    assert not held["set_aside"]
    long = Ledger(tmp_path / "left.duckdb").sql("from gate_checks where session_id = 'long'")
    assert long["decision"].to_list() == ["NEEDS_REVISION"] * 3
    assert long["feedback"].str.len_chars().min() > 2 * len(NOISE)


def test_a_sessions_outputs_are_never_in_memory_together(ledger_of, monkeypatch):
    log, output = Transcript(), f"{NOISE * 5}1 failed in 0.1s"
    for _ in range(100):
        log.bash("pytest", output, 1)
    ledger, peaks = ledger_of(log), []
    treat_all_as_large(monkeypatch)
    derive_sessions = deriving_job.derive_sessions

    def watched(job):
        tracemalloc.start()
        try:
            return derive_sessions(job)
        finally:
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()

    monkeypatch.setattr(deriving_job, "derive_sessions", watched)
    assert ledger.sql("from gate_checks where decision = 'NEEDS_REVISION'").height == 100
    assert peaks[0] < 100 * len(output) / 2
