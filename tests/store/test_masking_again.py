"""What release 0.2.0 should not have stored is gone once its ledger is opened or merged."""

import json
import lzma
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from gate_ledger import Ledger
from tests.store.bytes import readable_bytes

SAMPLE = Path(__file__).parents[1] / "promises" / "formats" / "2" / "ledger.duckdb.xz"
SECRET = "Zx8" * 16
CALLS = [  # a tool, its input and its result
    ("Bash", {"command": "npm test"}, f"{{ password: \x1b[32m'{SECRET}'\x1b[39m }}"),
    ("Bash", {"command": "cat .env"}, f'PASSWORD="[masked] {SECRET}"'),  # by Python 3.11.2
    ("Bash", {"command": "cat key"}, f"> [masked]> {SECRET}\n> -----END PRIVATE KEY-----"),
    ("Bash", {"command": "cat a.yaml"}, f"password: |\n  [masked]\n  {SECRET}"),
    ("Edit", {"file_path": ".env"}, f"String to replace not found in file.\nString: {SECRET}"),
    ("Edit", {"file_path": "/srv/.env", "old_string": "", "new_string": SECRET}, None),
    ("shell", {"command": ["mysql", f"-p{SECRET}"]}, "kept"),
    ("apply_patch", {"input": f"*** Add File: a\n+password: |\n+  {SECRET}\n"}, "kept"),
    ("read_file", {"file_path": "customers.csv"}, f"L1: {SECRET}"),
    ("exec", {"input": "text(await tools.grep_files({}))"}, SECRET),
    ("exec", {"input": "await tools.list_dir({}); await tools.exec_command({})"}, "kept"),
]


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(lzma.decompress(SAMPLE.read_bytes()))
    stamps = "'format-2', null, '2026-03-02 09:02:00', 0, 2, 0"
    hidden = f"\x1b[1mghp_{SECRET}"
    with closing(duckdb.connect(path)) as db:
        for number, (tool, given, text) in enumerate(CALLS):
            call = f"{stamps}, 'old{number}', ?, ?, null, true, null, null, null"
            db.execute(f"insert into _private.calls values ({call})", [tool, json.dumps(given)])
            result = f"{stamps}, 'old{number}', ?, false, null, null, null, null"
            db.execute(f"insert into _private.results values ({result})", [text])
        hook = (
            "update _private.messages set text = $1, detail = $1, extras = $2 where kind = 'hook'"
        )
        db.execute(hook, [hidden, json.dumps({"stdout": hidden})])
        db.execute("update _private.trial_runs set error = ?", [hidden])
    assert SECRET.encode() in readable_bytes(path)
    return path


def opened(path):
    return Ledger(path)


def merged(path):
    Ledger().merge(path)
    return Ledger()


@pytest.mark.parametrize("restore", [opened, merged])
def test_no_file_of_the_ledger_keeps_a_secret_or_a_file_read(old, restore):
    ledger = restore(old)
    results = ledger.sql("select result from tool_calls where tool_use_id like 'old%'")["result"]
    assert (len(results), list(results).count("kept")) == (len(CALLS), 3)
    for file in ledger.path.parent.iterdir():
        assert SECRET.encode() not in readable_bytes(file), file


@pytest.mark.parametrize(("title", "stays"), [("gate-ledger: shop", False), ("My notes", True)])
def test_reports_with_the_old_text_are_removed(old, title, stays, caplog):
    page, notes, shared = (old.with_name(n) for n in ("old.html", "old.md", "old-no-text.html"))
    for file in (page, notes, shared):
        file.write_text(f"# {title}\n")
    Ledger(old).sql("select 1")
    assert (page.exists(), notes.exists(), shared.exists()) == (False, stays, True)
    assert f"Removed {page}" in caplog.text
