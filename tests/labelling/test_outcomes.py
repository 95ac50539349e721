import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.demo.writer import Transcript
from gate_ledger.labelling.outcomes import import_outcomes
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.runs import load_runs
from gate_ledger.questions.common.scope import Scope

HEADER = "session_id,task,outcome"


@pytest.fixture
def ledger(shared_ledger_of):
    log = Transcript()
    log.say("Done")
    return shared_ledger_of(log)


@pytest.fixture
def given(ledger, tmp_path):
    def given(text, encoding="utf-8"):
        (tmp_path / "outcomes.csv").write_bytes(text.encode(encoding))
        import_outcomes(ledger.path, tmp_path / "outcomes.csv")
        with derive.current(ledger.path) as db:
            return load_runs(db, Scope())

    return given


def stored(ledger):
    with derive.current(ledger.path) as db:
        return db.value("select count(*) from _private.outcomes")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"{HEADER},score\ns1,cart,pass,1234.5\n", "utf-8-sig"),
        ("sep=;\r\nRuns\r\n\r\nSession ID; Task ;OUTCOME;Score\r\ns1;cart;Yes;1.234,5", "utf-16"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(given, text, encoding):
    runs = given(text, encoding)
    row = runs.frame.select("task", "outcome", "outcome_source", "score").row(0)
    assert row == ("cart", "pass", "human", 1234.5)
    assert runs.extra == runs.numeric == ["score"]


@pytest.mark.parametrize(
    "line",
    [
        "s2,cart,maybe,1",
        "s1,cart,fail,1",
        's2,cart,pass,"1,234"',
        "s2,cart,pass,1,5",
        "s2,Cart,pass,1",
    ],
)
def test_a_doubtful_line_is_named_and_nothing_is_stored(given, ledger, line):
    with pytest.raises(LedgerError, match="line 3"):
        given(f"{HEADER},score\ns1,cart,pass,1\n{line}\n")
    assert stored(ledger) == 0


def test_a_measure_survives_error_cells_and_wide_digits(given):
    runs = given(f"{HEADER},score\ns1,cart,pass,#DIV/0!\ns2,cart,pass,\uff17")
    assert runs.frame["score"].to_list() == [None, 7.0]


def test_the_latest_outcome_holds_and_a_repeat_adds_nothing(given, ledger, tmp_path):
    for word in ("pass", "fail", "pass", "pass"):
        assert given(f"{HEADER}\ns1,cart,{word}").frame["outcome"].to_list() == [word]
    assert stored(ledger) == 3
    ledger.export(tmp_path / "export")
    other = Ledger(tmp_path / "other.duckdb")
    other.merge(tmp_path / "export")
    assert other.sql("select outcome from runs").rows() == [("pass",)]


def test_a_column_overrides_the_logs_and_an_unknown_session_is_kept(given):
    runs = given(f"{HEADER},model\ns1,cart,pass,mine\ns9,cart,fail,")
    assert runs.frame.select("model", "steps").rows() == [("mine", 1), (None, None)]
    assert runs.extra == []
