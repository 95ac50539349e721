import io
import json
import os
import shutil
import time
from datetime import datetime

import duckdb
import polars as pl
import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.demo.writer import Transcript
from gate_ledger.store import merging, opening
from gate_ledger.store.exports import manifest
from tests.entangled import every_view
from tests.steps import APPROVAL, REJECTION, review
from tests.store.bytes import readable_bytes

SECRET = "zanzibar"


def session(name, project="shop", word="cart", day=2):
    log = Transcript(name, cwd=f"/work/{project}", start=datetime(2026, 3, day, 9))
    log.prompt(f"Fix the {word}")
    review(log, f"{REJECTION} {word}", title=f"Review the {word}")
    log.edit(f"{word}.py")
    review(log, APPROVAL, title=f"Review the {word}")
    log.bash(f"git commit -am {word} && git push", f"[{word} a1b2c3d] Mend the {word}")
    log.say(f"The {word} is done")
    return log


def views(ledger):
    return {name: view.rows() for name, view in every_view(ledger, "order by all").items()}


def ids(ledger):
    return sorted(ledger.sql("from sessions")["session_id"])


def change(ledger, statement):
    with duckdb.connect(ledger.path) as connection:
        connection.execute(statement)


def label_first(ledger):
    check = ledger.sql("from gate_checks order by checked_at")["check_id"][0]
    ledger.label(check, error_class="INCOHERENT")


@pytest.fixture
def built(tmp_path, ledger_at):
    def build(name, *transcripts, config=None):
        for transcript in transcripts:
            transcript.write(tmp_path / f"{name}-logs")
        ledger = Ledger(ledger_at(tmp_path / f"{name}.duckdb").path, config=config)
        ledger.extract(tmp_path / f"{name}-logs")
        return ledger

    return build


def test_another_engine_reads_an_export_and_no_text_keeps_its_schema(built, tmp_path):
    ledger = built("a", session("s1", SECRET, SECRET))
    ledger.export(tmp_path / "full")
    ledger.export(tmp_path / "bare", no_text=True)
    full, bare = (pl.read_parquet(tmp_path / e / "views/gate_checks") for e in ("full", "bare"))
    assert full.schema == bare.schema
    assert full.schema["checked_at"] == pl.Datetime("us", "UTC")
    assert sorted(bare["decision"]) == ["APPROVED", "NEEDS_REVISION"]

    def text(name):
        files = (tmp_path / name).rglob("*.parquet")
        return str([pl.read_parquet(file).write_json() for file in files])

    assert SECRET in text("full")
    assert SECRET not in text("bare")
    with pytest.raises(LedgerError, match="--no-text"):
        ledger.merge(tmp_path / "bare")


def test_export_replaces_only_its_own_files_and_only_when_whole(built, tmp_path, monkeypatch):
    ledger, out = built("a", session("s1")), tmp_path / "out"
    ledger.export(out)
    ledger.export(out)
    with pytest.raises(LedgerError, match="not an export"):
        ledger.export(tmp_path / "a-logs")
    with pytest.raises(LedgerError, match="another ledger"):
        built("b", session("s2")).export(out)

    def full_disk(*_):
        raise OSError("No space left")

    monkeypatch.setattr(manifest, "write", full_disk)
    with pytest.raises(LedgerError, match="No space"):
        ledger.export(out)
    assert manifest.read(out).has_text
    assert not list(tmp_path.glob(".gate-ledger-*"))
    (out / "notes.txt").touch()
    with pytest.raises(LedgerError, match=r"notes\.txt"):
        ledger.export(out)


def test_an_export_restores_views_labels_and_gate_definitions(built, tmp_path):
    config = tmp_path / "gates.toml"
    config.write_text('[[gate]]\nname = "audit"\ntype = "code"\ntool = ["look"]\n')
    log = session("s1")
    log.call("mcp__x__look", {}, APPROVAL)
    ledger = built("a", log, config=config)
    label_first(ledger)
    ledger.export(tmp_path / "out[1]")
    restored = Ledger(tmp_path / "new.duckdb")
    restored.merge(tmp_path / "out[1]")
    assert views(restored) == views(ledger)
    checks = restored.sql("from gate_checks")
    assert restored.sql("select subject from commits").item() == "Mend the cart"
    assert "audit" in checks["gate"]
    assert "human" in checks["error_class_source"]


def test_order_repeats_and_pieces_do_not_matter_to_a_merge(built, tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "_PIECE_BYTES", 1)
    monkeypatch.setattr(merging, "_BLOCK_ROWS", 3)
    early = session("s1")
    del early.records[2:]
    a, b = built("a", early, session("s2")), built("b", session("s1"))
    sources = a.path.read_bytes(), b.path.read_bytes()
    one, other = Ledger(tmp_path / "one.duckdb"), Ledger(tmp_path / "other.duckdb")
    one.merge(a.path, b.path)
    other.merge(b.path, a.path)
    assert other.merge(b.path).tables["merged"]["added"].sum() == 0
    assert views(one) == views(other) == views(built("all", session("s1"), session("s2")))
    assert sources == (a.path.read_bytes(), b.path.read_bytes())


def test_merge_refuses_what_it_cannot_take(built, tmp_path):
    ledger, other = built("a", session("s1")), built("b", session("s2"))
    other.export(tmp_path / "cut")
    next((tmp_path / "cut/facts/calls").iterdir()).write_bytes(b"PAR1")
    (tmp_path / "notes.txt").write_text("hello")
    demo, newer = built("demo", session("s3")), built("newer", session("s4"))
    change(demo, "insert into _private.state values ('demo', 'true')")
    change(newer, "update _private.format set version = 99")
    for source, cause in {
        ledger.path: "itself",
        tmp_path / "absent": "There is no",
        tmp_path / "notes.txt": "neither",
        tmp_path / "a-logs": "neither",
        tmp_path / "cut": "damaged",
        demo.path: "synthetic",
        newer.path: "format 99",
    }.items():
        with pytest.raises(LedgerError, match=cause):
            ledger.merge(other.path, source)
    assert ids(ledger) == ["s1"]


def test_older_sources_are_migrated_on_a_copy(built, tmp_path, monkeypatch):
    old = built("a", session("s1"))
    built("b", session("s2")).export(tmp_path / "out")
    before = old.path.read_bytes()
    migration = tmp_path / "002.sql"
    migration.write_text("alter table _private.judgments add column note varchar;")
    monkeypatch.setattr(opening, "MIGRATIONS", [*opening.MIGRATIONS, migration])
    ledger = Ledger(tmp_path / "new.duckdb")
    ledger.merge(old.path, tmp_path / "out")
    assert ids(ledger) == ["s1", "s2"]
    assert old.doctor().tables["faults"].is_empty()
    assert old.path.read_bytes() == before


def test_forget_removes_the_bytes_and_nothing_brings_them_back(built, tmp_path):
    gone, stays = session("s1", "hushhush", SECRET), session("s2", day=3)
    late = review(gone, None, background=True)
    gone.notify(late, f"{REJECTION} {SECRET}")
    stays.records.append(gone.records.pop() | {"sessionId": "s2", "cwd": stays.cwd})
    fork = Transcript("s3")
    fork.records = [
        record | {"sessionId": "s3", "cwd": fork.cwd, "forkedFrom": {"messageUuid": record["uuid"]}}
        for record in gone.records
    ]
    ledger = built("a", gone, stays, fork)
    label_first(ledger)
    report, summary = ledger.report(), ledger.report(format="markdown")
    backup = shutil.copy(ledger.path, tmp_path / "backup.duckdb")
    for file in (ledger.path, report):
        assert SECRET.encode() in readable_bytes(file)
    assert b"hushhush" in ledger.path.read_bytes()

    ledger.forget(project="hushhush", yes=True)
    for file in (ledger.path, report):
        assert SECRET.encode() not in readable_bytes(file)
        assert b"hushhush" not in readable_bytes(file)
    assert "2 checks in 1 session" in summary.read_text(encoding="utf-8")
    after = views(ledger)
    assert ledger.sql("from gate_checks")["session_id"].to_list() == ["s2", "s2"]
    assert ledger.sql("select session_id from commits").item() == "s2"

    ledger.extract(shutil.copytree(tmp_path / "a-logs", tmp_path / "moved"))
    ledger.merge(backup)
    assert views(ledger) == after
    assert ledger.sql("from _private.judgments").is_empty()
    assert SECRET.encode() not in readable_bytes(ledger.path)


def test_forget_clears_text_that_is_stored_only_compressed(built):
    gone, words = session("s1"), "the pelican file names every customer"
    gone.bash("cat notes", f"{words} and the pelican file names every shop\n" * 400)
    ledger = built("a", gone, session("s2", day=3))
    assert words.encode() not in ledger.path.read_bytes()
    assert words.encode() in readable_bytes(ledger.path)
    ledger.forget(session="s1", yes=True)
    assert words.encode() not in readable_bytes(ledger.path)


@pytest.mark.parametrize("is_read_first", [True, False])
def test_forget_leaves_another_projects_plan_of_the_same_text(is_read_first, ledger_of):
    plans, handovers = [], []
    for project in ("shop", "blog"):
        plans.append(Transcript(f"{project}-plan", cwd=f"/work/{project}"))
        plans[-1].plan("# Add a licence", feedback="")
        handovers.append(Transcript(f"{project}-work", cwd=f"/work/{project}"))
        handovers[-1].prompt("Implement the following plan:\n\n# Add a licence")
    ledger = ledger_of(*plans, *(handovers if is_read_first else []))
    ledger.forget(project="shop", yes=True)
    ledger_of(*handovers)
    kept = ledger.sql("select session_id from _private.messages where kind = 'plan'")
    assert kept.rows() == [("blog-work",)]
    assert ledger.sql("select decision from gate_checks").rows() == [("APPROVED",)]


def test_forgetting_does_not_spread_to_other_ledgers(built):
    mine, theirs = built("a", session("s1")), built("b", session("s1"))
    mine.report()
    mine.forget(session="s1", yes=True)
    theirs.merge(mine.path)
    assert (ids(mine), ids(theirs)) == ([], ["s1"])


def test_forget_names_a_session_that_holds_shared_history(built):
    original, fork = session("s2"), Transcript("s1")
    fork.records = [record | {"sessionId": "s1"} for record in original.records]
    ledger = built("a", original, fork, session("s3", day=9))
    assert ledger.forget(session="s2").tables["shared_history"].rows() == [("s1",)]


def test_forget_asks_first(ledger_of, run, monkeypatch):
    ledger = ledger_of(session("s1"), session("s2", day=5))
    assert run("forget").code == 2
    assert "2 sessions start with" in run("forget", "--session", "s").err
    for is_terminal, answer, code, left in [
        (False, "y\n", 1, ["s1", "s2"]),
        (True, "n\n", 1, ["s1", "s2"]),
        (True, "y\n", 0, ["s2"]),
    ]:
        stdin = io.StringIO(answer)
        stdin.isatty = lambda is_terminal=is_terminal: is_terminal
        monkeypatch.setattr("sys.stdin", stdin)
        outcome = run("forget", "--before", "2026-03-05")
        assert "would forget 1 session, 2 checks" in outcome.err
        assert (outcome.code, ids(ledger)) == (code, left)


def test_doctor_needs_nothing_and_creates_nothing(run, home):
    outcome = run("doctor")
    assert (outcome.code, list(home.iterdir())) == (0, [])
    assert "There is none yet" in outcome.words


def test_doctor_shows_what_was_skipped_and_what_will_expire(ledger_of, logs, run):
    log = session("s1")
    log.add({"type": "novelty"})
    (logs / "torn.jsonl").write_text("{not json\n")
    ledger = ledger_of(log)
    ledger.stats()
    unread = session("s2").write(logs)
    os.utime(unread, (time.time() - 5 * 86400,) * 2)
    before = ledger.path.read_bytes()
    assert run("doctor", "--format", "json").json["expiring"] == []
    (logs.parent / "settings.json").write_text(json.dumps({"cleanupPeriodDays": 10}))
    found = run("doctor", "--format", "json").json
    assert [row["path"] for row in found["expiring"]] == [str(unread)]
    assert found["unknown_types"] == [{"type": "novelty", "records": 1, "source": "claude-code"}]
    assert [row["cause"] for row in found["skipped"]] == [
        "a file with no Claude Code or Codex record"
    ]
    assert "It is consistent." in run("doctor").words
    assert ledger.path.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("insert into _private.calls from _private.calls limit 1", "1 duplicate keys in calls"),
        ("delete from _private.arcs", "2 checks whose arc_id leads nowhere"),
        ("delete from _private.pushes", "1 commits whose push_id leads nowhere"),
        ("update _private.format set version = 99", "format 99"),
    ],
)
def test_doctor_fails_on_a_damaged_ledger(ledger_of, run, damage, fault):
    ledger = ledger_of(session("s1"))
    ledger.stats()
    change(ledger, damage)
    outcome = run("doctor")
    assert outcome.code == 1
    assert fault in outcome.words
