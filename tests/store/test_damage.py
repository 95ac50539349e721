"""A damaged ledger is named as such, is left alone, and can be restored as the advice says."""

from pathlib import Path

import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.store import damage, opening
from tests.keeping.test_keep import ids, session, views

COMMANDS = [
    ["update"],
    ["extract"],
    ["stats"],
    ["sql", "select 1"],
    ["export", "out"],
    ["merge", "backup"],
    ["forget", "--session", "s1", "--yes"],
    ["trial", "report"],
    ["doctor"],
]
HEADER, BLOCK = 3 * 4096, 2**18


@pytest.fixture
def ledger(ledger_of):
    ledger = ledger_of(session("s1"))
    ledger.export("backup")
    return ledger


def test_an_empty_file_where_no_ledger_stood_is_used_with_a_warning(ledger, run):
    Path("made-by-mktemp").touch()
    outcome = run("extract", "--ledger", "made-by-mktemp")
    assert outcome.code == 0
    assert "is empty, so a new ledger starts there" in outcome.err
    assert views(Ledger("made-by-mktemp")) == views(ledger)


@pytest.mark.parametrize(
    ("share", "named"), [(0, "is empty"), (0.001, "is cut short"), (0.5, "is cut short")]
)
def test_every_command_names_a_file_that_was_cut(ledger, run, share, named):
    expected, whole = views(ledger), ledger.path.read_bytes()
    ledger.path.write_bytes(left := whole[: int(len(whole) * share)])
    for command in COMMANDS:
        outcome = run(*command)
        said = outcome.words + outcome.err
        assert outcome.code == 1, command
        assert f"is damaged: the file {named}" in said and "gate-ledger merge BACKUP" in said
        assert "free space" not in said
    assert ledger.path.read_bytes() == left

    ledger.path.rename(ledger.path.with_suffix(".damaged"))
    ledger.merge("backup")
    assert views(ledger) == expected


def test_a_ledger_that_shrank_is_as_long_as_it_says_and_so_needs_no_search(ledger):
    filler = "create table filler as select md5(range::varchar) from range(100000)"
    for statement in (filler, "drop table filler", "from _private.state"):
        with opening.writing(ledger.path) as db:
            db.rows(statement)
            db.raise_revision()
        with opening.reading(ledger.path) as db:
            assert ledger.path.stat().st_size >= damage.full_length(db)


def test_no_cut_that_loses_data_is_opened(ledger):
    expected, whole = views(ledger), ledger.path.read_bytes()
    for size in range(len(whole) - 1, HEADER, -BLOCK):
        ledger.path.write_bytes(whole[:size])
        try:
            with opening.reading(ledger.path):
                pass
        except LedgerError as error:
            assert "cut short" in str(error)
        else:
            assert views(ledger) == expected


def test_corrupt_text_is_found_by_doctor_and_blamed_on_the_right_file(ledger, run, tmp_path):
    with opening.reading(ledger.path) as db:
        block = db.value("""
            select block_id from pragma_storage_info('_private.results') where column_name = 'text'
            order by segment_type = 'VALIDITY' limit 1
        """)
    with ledger.path.open("rb+") as file:
        file.seek(HEADER + block * BLOCK + 100)
        file.write(b"scribbled over")
    for command in (["doctor"], ["sql", "select result from tool_calls"], ["export", "out"]):
        outcome = run(*command)
        assert outcome.code == 1
        assert "part of the file is corrupt" in outcome.words + outcome.err

    sound = Ledger(tmp_path / "sound.duckdb")
    sound.merge("backup")
    assert f"{ledger.path} is damaged" in run("merge", ledger.path, "--ledger", sound.path).err
    assert ids(sound) == ["s1"]
