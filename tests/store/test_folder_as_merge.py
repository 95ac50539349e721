"""Any set of exports gives the figures of their merge."""

import json
import random
import shutil
import tempfile
from pathlib import Path

import pytest

from gate_ledger import Ledger
from gate_ledger.labelling.outcomes import import_outcomes
from gate_ledger.pipeline import derive
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.stamps import digest, now
from gate_ledger.records.vocabulary import Topic
from gate_ledger.store import judgments, opening, views
from gate_ledger.store.exports.folder import union
from gate_ledger.store.exports.folder.locating import find_exports
from gate_ledger.store.exports.folder.overlaps import unsettled_sessions
from tests.entangled import write_history
from tests.pipeline.test_started_runs import Work
from tests.promises.test_formats import FORMATS
from tests.steps import APPROVAL, REJECTION, review, run_tests
from tests.store.test_misses import session

TEAM = Path("team")
LABELS = [{"decision": "APPROVED"}, {"decision": "NEEDS_REVISION"}, {"not_a_gate": True}]


@pytest.fixture
def read(ledger_at):
    def read(name, *logs, config=None):
        for log in logs:
            log.write(Path(name))
        ledger = Ledger(ledger_at(f"{name}.duckdb").path, config=config)
        ledger.extract(name)
        return ledger

    return read


def share(*ledgers, no_text=False):
    for ledger in ledgers:
        ledger.export(TEAM / ledger.path.stem, no_text=no_text)


def everything(ledger):
    """Opened once, since each opening of a folder merges again."""
    with derive.for_questions(ledger.path) as db:
        return {name: db.rows(f"from {name} order by all") for name in views.public(db)}


def assert_same_as_merge():
    merged = Ledger("merged.duckdb")
    merged.merge(list(TEAM.iterdir()))
    assert everything(Ledger(TEAM)) == everything(merged)
    return merged


def label_by_model(ledger, check_id):
    query = f"select session_id, feedback from gate_checks where check_id = '{check_id}'"
    session_id, feedback = ledger.sql(query).row(0)
    said = Judgment(
        judgment_id=digest(check_id, "model"),
        subject=check_id,
        session_id=session_id,
        topic=Topic.DECISION,
        author="small",
        text_hash=digest(feedback or ""),
        answer=json.dumps({"decision": "NEEDS_REVISION", "evidence": ""}),
        made_at=now(),
    )
    with opening.writing(ledger.path) as db:
        judgments.add(db, [said])


def give_outcome(ledger, session_id, outcome):
    Path("outcomes.csv").write_text(f"session_id,task,outcome\n{session_id},cart,{outcome}\n")
    import_outcomes(ledger.path, "outcomes.csv")


def some_of(history, name, chance, read):
    """A ledger of some of the logs, some of them cut short, with a few labels."""
    for file in sorted(path for path in history.rglob("*") if path.is_file()):
        if chance.random() < 0.6:
            lines = file.read_bytes().splitlines(keepends=True)
            copy = name / file.relative_to(history)
            copy.parent.mkdir(parents=True, exist_ok=True)
            length = chance.choice([len(lines), len(lines), chance.randint(1, len(lines))])
            copy.write_bytes(b"".join(lines[:length]))
    ledger = read(name)
    checks = ledger.sql("select check_id, session_id from gate_checks order by all").rows()
    (one, session_id), (other, _) = chance.sample(checks, 2)
    label_by_model(ledger, other)
    if findings := ledger.sql("select finding_id from findings order by all")[
        "finding_id"
    ].to_list():
        ledger.label(chance.choice(findings), fate=chance.choice(["disputed", "deferred"]))
    ledger.label(one, **chance.choice(LABELS))
    give_outcome(ledger, session_id, chance.choice(["pass", "fail"]))
    return ledger


@pytest.mark.parametrize("seed", range(2))
def test_overlapping_parts_of_an_entangled_history(seed, read, tmp_path):
    write_history(tmp_path / "logs")
    chance = random.Random(seed)
    share(*(some_of(tmp_path / "logs", Path(name), chance, read) for name in "abc"))
    assert_same_as_merge()


def test_a_caller_meets_its_codex_review_and_the_rest_is_not_derived_again(read):
    work = Work(Path.cwd())
    work.review()
    work.call()
    work.write()
    aside = session("aside", hours=500)
    run_tests(aside, passes=False)
    share(read("claude", aside), read("codex", aside))
    merged = assert_same_as_merge()
    assert merged.sql("select decision from gate_checks where judge = 'model'").rows() == [
        ("NEEDS_REVISION",)
    ]
    with union.empty(TEAM, Path.cwd()) as db:
        caller, started = unsettled_sessions(db, find_exports(TEAM).exports)
    assert caller == {"s1"} and started and "aside" not in started


def test_exports_of_every_release_and_one_persons_gates(read):
    for sample in FORMATS:
        shutil.copytree(sample / "export", TEAM / sample.name)
    Path("own.toml").write_text('[[gate]]\nname = "shop"\ntype = "lint"\ncommand = ["shopcheck"]')
    logs = [session("a"), session("b")]
    for log in logs:
        log.bash("shopcheck", "bad", 1)
    share(read("a", logs[0], config="own.toml"), read("b", logs[1]))
    assert assert_same_as_merge().sql("from gate_checks where gate = 'shop'").height == 2


@pytest.mark.parametrize(
    ("short_text", "long_text"), [(False, False), (True, False), (False, True)]
)
def test_without_text_labels_are_carried_over_and_the_rest_is_said(
    short_text, long_text, read, caplog
):
    log = session("s")
    review(log, REJECTION)
    for command in ("pytest", "ruff check", "mypy"):
        run_tests(log, passes=False, command=command)
    short = read("short", log)
    log.edit("cart.py")
    review(log, APPROVAL, title="Re-review the cart")
    long = read("long", log)
    ids = dict(short.sql("select gate, check_id from gate_checks").rows())
    short.label(ids["mypy"], decision="ESCALATE")
    long.label(ids["mypy"], decision="NO_VERDICT")
    long.label(ids["pytest"], decision="ESCALATE")
    short.label(ids["pytest"], decision="APPROVED")
    short.label(ids["ruff"], not_a_gate=True)
    short.label(ids["code-reviewer"], decision="NEEDS_REVISION", error_class="INCOHERENT")
    short.label(short.sql("select finding_id from findings").item(), fate="disputed")
    give_outcome(short, "s", "pass")
    share(short, no_text=not short_text)
    share(long, no_text=not long_text)
    merged, team = Ledger("merged.duckdb"), Ledger(TEAM)
    merged.merge(short.path, long.path)
    labels = """
        select gate, decision, decision_source, c.error_class, error_class_source, fate, outcome,
            follow_up
        from gate_checks as c left join findings using (check_id) join runs using (session_id)
        order by all
    """
    assert team.sql(labels).rows() == merged.sql(labels).rows()
    assert "may not be those of a merge: 1 of 1" in caplog.text
    assert team.stats().tables["coverage"]["checks"].item() == 4


def test_the_text_that_a_killed_command_left_is_removed(read, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    left = tmp_path / "gate-ledger-folder-killed"
    left.mkdir()
    (left / "held").touch()
    share(read("a", session("a")))
    with derive.for_questions(TEAM):
        [in_use] = tmp_path.iterdir()
        with derive.for_questions(TEAM):
            assert in_use != left and in_use.exists()
    assert not list(tmp_path.iterdir())
