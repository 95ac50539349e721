import gzip
import shutil
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from gate_ledger import Ledger, LedgerError
from gate_ledger.store.exports import manifest
from tests.entangled import fork_of
from tests.keeping.test_keep import SECRET, ids, label_first, session, views
from tests.sources.codex.rollouts import CORRECT, INCORRECT, START, Rollout
from tests.steps import REJECTION, review, run_tests
from tests.store.bytes import readable_bytes

KILLED = """
import os, pathlib, sys
from gate_ledger import Ledger
def die_at(name):
    real = getattr(pathlib.Path, name)
    def move(path, target):
        return os._exit(9) if path.name == "new" else real(path, target)
    setattr(pathlib.Path, name, move)
die_at("rename"), die_at("replace")
getattr(Ledger(), sys.argv[1])(sys.argv[2])
"""


def went_on(log, words, minutes):
    log.wait(minutes)
    log.prompt(words)
    run_tests(log, passes=True)


def holds_secret(ledger):
    return SECRET.encode() in readable_bytes(ledger.path)


@pytest.mark.parametrize(
    ("forgotten", "fork_id", "log_is_gone", "both_go_on"),
    [
        ("fork", "a", False, False),
        ("fork", "a", True, False),
        ("fork", "a", True, True),
        ("fork", "z", True, True),
        ("original", "z", False, True),
        ("original", "z", True, True),
        ("original", "a", False, True),
    ],
)
def test_forgetting_one_of_an_unmarked_pair_leaves_the_other_as_if_read_alone(
    forgotten, fork_id, log_is_gone, both_go_on, ledger_of, ledger_at, logs, tmp_path
):
    original = session("m")
    fork = fork_of(original, fork_id, is_marked=False)
    gone, kept = (fork, original) if forgotten == "fork" else (original, fork)
    went_on(gone, SECRET, 10)
    if both_go_on:
        went_on(kept, "Now the tax", 20)
    ledger, alone = ledger_of(gone, kept), ledger_at(tmp_path / "alone.duckdb")
    alone.extract(kept.write(tmp_path / "alone"))
    label_first(ledger)
    label_first(alone)
    if log_is_gone:
        next(logs.rglob(f"{kept.session_id}.jsonl")).unlink()
    told = ledger.forget(session=gone.session_id, yes=True).tables
    ledger.extract()
    assert told["shared_history"].rows() == [(kept.session_id,)]
    assert told["judgments"]["rows"].sum() == 0
    assert views(ledger) == views(alone)
    assert not holds_secret(ledger)


def test_a_marked_fork_loses_its_copies_with_the_original(ledger_of):
    original = session("m", word=SECRET)
    fork = fork_of(original, "a")
    went_on(fork, "Now the tax", 10)
    ledger = ledger_of(original, fork)
    ledger.forget(session="m", yes=True)
    assert ledger.sql("select session_id from gate_checks").rows() == [("a",)]
    assert not holds_secret(ledger)


def test_an_original_that_is_read_after_its_marked_fork_was_forgotten_is_whole(ledger_of):
    original = session("m")
    ledger_of(fork_of(original, "a")).forget(session="a", yes=True)
    assert ledger_of(original).sql("select session_id from gate_checks").rows() == [("m",)] * 2


def test_a_session_that_only_ran_at_the_same_time_inherits_nothing(ledger_of, logs):
    ledger = ledger_of(session("a", word=SECRET), session("b"))
    shutil.rmtree(logs)
    assert ledger.forget(session="a", yes=True).tables["shared_history"].is_empty()
    assert not holds_secret(ledger)


def codex_ledger(home, *rollouts):
    for rollout in rollouts:
        rollout.write(home / ".codex" / "sessions")
    ledger = Ledger()
    ledger.extract()
    return ledger


def guarded(log):
    call = log.start_call("exec_command", {"cmd": "git push"})
    guardian = log.child({"other": "guardian"}, names_parent=False)
    guardian.finish(f'{{"outcome": "allow", "rationale": "{SECRET}"}}')
    log.output(call, "Done")
    return guardian


def test_helpers_whose_logs_name_no_parent_go_with_their_own_session(home):
    gone, kept = Rollout(), Rollout(START + timedelta(seconds=1))
    reviewer = gone.review(INCORRECT | {"overall_explanation": SECRET}, names_parent=False)
    others_reviewer = kept.review(CORRECT, names_parent=False)
    gone.at += timedelta(minutes=5)
    interrupted = gone.review(None, names_parent=False)
    guardian = guarded(gone)
    unread = gone.child({"thread_spawn": {}})
    gone.call("spawn_agent", {"message": "Look"}, {"agent_id": unread.id})
    grandchild = unread.child({"thread_spawn": {}})
    grandchild.finish(SECRET)
    helpers = (reviewer, others_reviewer, interrupted, guardian, grandchild)
    ledger = codex_ledger(home, gone, kept, *helpers)
    ledger.forget(session=gone.id, yes=True)
    assert ids(ledger) == sorted([kept.id, others_reviewer.id])
    assert not holds_secret(ledger)


def test_a_helper_that_fits_a_kept_session_as_well_stays_and_is_named(home, run):
    one, other = Rollout(), Rollout()
    guardian = guarded(one)
    guarded(other)
    ledger = codex_ledger(home, one, other, guardian)
    assert f"Session {guardian.id} stays" in run("forget", "--session", one.id, "--yes").words
    assert guardian.id in ids(ledger)


def test_a_guardian_that_opens_with_its_session_is_not_given_to_the_one_before(home):
    earlier = Rollout()
    earlier.run("ls", "cart.py")
    parent = Rollout(earlier.at)
    guardian = parent.child({"other": "guardian"}, names_parent=False)
    parent.run("git push", "Done")
    ledger = codex_ledger(home, earlier, parent, guardian)
    assert ledger.forget(session=earlier.id).tables["sessions"].height == 1
    assert guardian.id in ledger.forget(session=parent.id).tables["sessions"]["session_id"]


def test_the_paths_of_forgotten_logs_are_not_stored_again(ledger_of, logs, home, tmp_path):
    gone = session("gone", "hushhush")
    gone.subagent(review(gone, REJECTION)).say("Done.")
    rollout = Rollout(cwd="/work/hushhush")
    reviewer = rollout.review()
    ledger_of(gone, session("kept", day=3))
    ledger = codex_ledger(home, rollout, reviewer)
    ledger.forget(project="hushhush", yes=True)

    moved = shutil.copytree(logs, tmp_path / "moved")
    main = next(moved.rglob("gone.jsonl"))
    main.with_name("renamed.jsonl.gz").write_bytes(gzip.compress(main.read_bytes()))
    main.with_name("gone.orphaned-1-a.jsonl").touch()
    subagent = next(moved.rglob("agent-*.jsonl"))
    subagent.with_suffix(".meta.json").write_text("{}")
    shutil.copy(subagent, main.parent)
    rollout.write(moved / "archived")
    reviewer.write(moved / "archived")
    ledger.extract(moved)
    paths = ledger.sql("select path from _private.cursors")["path"]
    assert [Path(path).name for path in paths] == ["kept.jsonl"] * 2
    assert ledger.doctor(moved).tables["summary"]["unread_files"].item() == 0

    with main.open("a") as file:
        file.write(session("later", day=4).write(tmp_path / "later").read_text())
    ledger.extract(moved)
    assert ids(ledger) == ["kept", "later"]


def test_forget_names_the_folders_of_a_project_that_stay(ledger_of, run):
    folders = ["shop", "shop/api", "shop-worktrees/tax", "shopping"]
    ledger = ledger_of(*(session(f"s{n}", folder) for n, folder in enumerate(folders)))
    said = run("forget", "--project", "shop", "--yes").words
    assert "/work/shop/api: 1 session" in said
    assert "/work/shop-worktrees/tax: 1 session" in said
    assert "shopping" not in said
    assert ids(ledger) == ["s1", "s2", "s3"]


def kill_as_it_moves_into_place(command, target):
    assert subprocess.run([sys.executable, "-c", KILLED, command, target]).returncode == 9
    assert list(target.parent.glob(".gate-ledger-*"))


@pytest.mark.parametrize("command", ["export", "report"])
def test_forget_removes_the_draft_of_a_killed_command(command, ledger_of, tmp_path):
    ledger = ledger_of(session("s1"))
    kill_as_it_moves_into_place(command, tmp_path / "far" / "out")
    ledger.forget(session="s1", yes=True)
    assert list((tmp_path / "far").iterdir()) == []


def test_an_export_that_a_killed_one_had_moved_aside_comes_back(ledger_of, tmp_path):
    ledger, out = ledger_of(session("s1")), tmp_path / "far" / "out"
    ledger.export(out)
    kill_as_it_moves_into_place("export", out)
    ledger.export(tmp_path / "other")
    assert list(out.parent.iterdir()) == [out]
    assert manifest.read(out).has_text


def test_forget_clears_spools_and_names_older_drafts_even_if_nothing_matches(ledger_of, run):
    ledger = ledger_of(session("s1"))
    ledger.stats()
    spool, draft = Path(f"{ledger.path}.scratch"), Path(".gate-ledger-k3x_9abc")
    (spool / "rows-1").mkdir(parents=True)
    draft.mkdir()
    assert draft.name in run("forget", "--before", "2020-01-01", "--yes").err
    assert not spool.exists()


def test_a_report_that_is_held_open_stops_forget_until_it_is_closed(ledger_of, monkeypatch):
    ledger = ledger_of(session("s1", word=SECRET), session("s2", day=3))
    report, unlink = ledger.report(), Path.unlink

    def refuse_report(path, **options):
        if path == report:
            raise PermissionError(13, "The file is being used by another process", str(path))
        unlink(path, **options)

    with monkeypatch.context() as held:
        held.setattr(Path, "unlink", refuse_report)
        with pytest.raises(LedgerError, match="Close any program"):
            ledger.forget(session="s1", yes=True)
    ledger.forget(session="s1", yes=True)
    assert ids(ledger) == ["s2"]
    assert SECRET.encode() not in readable_bytes(report)
