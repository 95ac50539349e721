"""An export is never replaced with one that holds less."""

import platform
import shlex
import shutil
from pathlib import Path

import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.records.stamps import digest
from gate_ledger.store.exports import manifest
from tests.keeping.test_keep import change, ids, label_first, session

RELEASED = Path(__file__).parent.parent / "promises/formats/1/export"
both_kinds = pytest.mark.parametrize("no_text", [False, True])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my [backup]"


def refusal(ledger, out, **options):
    def files():
        return {file: file.read_bytes() for file in out.rglob("*.*")}

    before = files()
    with pytest.raises(LedgerError, match="left as it is") as refused:
        ledger.export(out, **options)
    assert files() == before
    return str(refused.value)


@both_kinds
def test_a_ledger_started_again_is_refused_though_it_is_larger(ledger_of, logs, out, no_text):
    ledger = ledger_of(session("s1"))
    ledger.export(out, no_text=no_text)
    ledger.path.unlink()
    shutil.rmtree(logs)
    said = refusal(ledger_of(session("s2"), session("s3")), out, no_text=no_text)
    assert "calls: 4" in said
    assert ("gate-ledger merge" in said) != no_text


@both_kinds
def test_labels_and_outcomes_count_when_every_log_is_still_there(ledger_of, out, no_text):
    ledger = ledger_of(session("s1"))
    label_first(ledger)
    Path("outcomes.csv").write_text("session_id,task,outcome\ns1,cart,pass\n")
    ledger.stability(outcomes="outcomes.csv")
    ledger.export(out, no_text=no_text)
    ledger.export(out, no_text=no_text)
    ledger.path.unlink()
    assert "(judgments: 1, outcomes: 1)" in refusal(ledger_of(), out, no_text=no_text)


@both_kinds
def test_growing_and_forgetting_do_not_block_an_export(ledger_of, out, no_text):
    ledger = ledger_of(session("s1"), session("s2", day=3))
    label_first(ledger)
    ledger.export(out, no_text=no_text)
    ledger_of(session("s3", day=4), session("s4", day=5)).forget(session="s1", yes=True)
    ledger.export(out, no_text=no_text)
    assert manifest.read(out).tables["views/sessions"].rows == 3


def test_text_may_be_added_to_an_export_but_not_taken_away(ledger_of, out):
    ledger = ledger_of(session("s1"))
    ledger.export(out, no_text=True)
    ledger.export(out)
    assert "--no-text" in refusal(ledger, out, no_text=True)


def test_a_released_export_is_replaced_after_the_merge_that_is_advised(ledger_of, out, run):
    shutil.copytree(RELEASED, out)
    old = manifest.read(out)
    files = {table: old.file(out, table) for table in old.tables}
    old.origin, old.is_demo = digest(platform.node(), str(Ledger().path)), False
    manifest.write(out, old)
    for table, file in files.items():
        file.rename(old.file(out, table))
    ledger = ledger_of(session("s1"))

    advised = refusal(ledger, out).split("`")[1]
    assert run(*shlex.split(advised)[1:]).code == 0
    ledger.export(out)
    sessions = manifest.read(out).tables["views/sessions"].rows
    assert sessions == len(ids(ledger)) == old.tables["views/sessions"].rows + 1


def test_a_message_whose_key_changed_counts_as_missing_even_a_hooks(ledger_of, out):
    ledger = ledger_of(session("s1"))
    change(ledger, "update _private.messages set kind = 'hook' where kind = 'assistant'")
    ledger.export(out)
    rekey = "update _private.messages set message_key = message_key || '2' where kind = '{}'"
    change(ledger, rekey.format("hook"))
    assert "(messages: 1)" in refusal(ledger, out)
    change(ledger, rekey.format("prompt"))
    assert "(messages: 2)" in refusal(ledger, out)


def test_an_export_that_cannot_be_compared_is_kept(ledger_of, out):
    ledger = ledger_of(session("s1"))
    ledger.export(out)
    old = manifest.read(out)
    old.file(out, "facts/calls").write_bytes(b"PAR1")
    assert "is damaged" in refusal(ledger, out)
    old.format = 99
    manifest.write(out, old)
    assert "newer" in refusal(ledger, out)
