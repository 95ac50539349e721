"""Receipts, from real repositories whose commits are dated as the logs are."""

import os
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.errors import LedgerError
from gate_ledger.questions.commits.checkout import commits_named
from gate_ledger.render.markdown import escape

LOUD = "Tell @ana of #12 <b>now</b> at https://example.com"


class Shop:
    """A checkout in the working folder, and the log of an agent that works in it."""

    def __init__(self):
        self.log = Transcript(cwd=str(Path.cwd()))
        self.git("init", "--initial-branch=main")
        self.by_hand("start.txt", "-m", "Start")
        self.git("switch", "-c", "work")

    def git(self, *arguments, at=None):
        moment = f"{at or self.log.now:%Y-%m-%dT%H:%M:%S}Z"
        environment = {name: os.environ[name] for name in ("PATH", "HOME")}
        environment |= {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.check_output(command, env=environment, text=True)

    def stage(self, file):
        self.log.wait(20)
        Path(file).write_text(f"written_at = '{self.log.now}'\n")
        self.git("add", file)

    def by_hand(self, file, *options):
        self.stage(file)
        self.git("commit", *options)

    def by_agent(self, file, subject, *options, tests=None):
        self.stage(file)
        self.log.edit(file)
        if tests:
            self.log.bash("pytest", f"1 {tests} in 0.10s", int(tests == "failed"))
        said = self.git("commit", "-m", subject, *options, at=self.log.now + timedelta(seconds=2))
        self.log.bash(f"git add {file} && git commit {' '.join(options)} -m '{subject}'", said)

    def rebase(self):
        self.git("switch", "main")
        self.by_hand("other.py", "-m", "Move on")
        self.git("rebase", "main", "work")


@pytest.fixture
def shop():
    return Shop()


def receipt(ledger, revisions="main..HEAD"):
    commits = ledger.commits(revisions).tables["commits"]
    return commits.select("tests", "matched_by", "code").rows()


def test_commits_are_followed_through_a_rebase_and_into_a_clone(shop, ledger_of, monkeypatch, run):
    shop.by_agent("cart.py", "Add the cart", tests="passed")
    shop.by_agent("tax.py", LOUD, "-q")
    shop.by_agent("fee.py", "Add fees", "-q", tests="passed")
    shop.by_agent("fee.py", "Add a fee", "-q", "--amend", tests="failed")
    shop.by_hand("mine.py", "-m", "Add the cart")
    ledger = ledger_of(shop.log)
    assert receipt(ledger) == [
        ("passed", "hash", "same"),
        ("untested", "subject_and_time", "same"),
        ("failed", "subject_and_time", "same"),
        (None, None, None),
    ]
    assert ledger.commits(tests="failed").tables["commits"]["subject"].to_list() == ["Add a fee"]
    assert ledger.commits(gate="pytest").tables["commits"].height == 2

    shop.rebase()
    verdicts = ["passed", "untested", "failed"]
    assert receipt(ledger)[:3] == [(word, "author_time", "rebased") for word in verdicts]
    files = {file: file.stat().st_mtime_ns for file in Path.cwd().rglob("*")}
    said = run("commits", "main..HEAD", "--format", "markdown").out
    assert files == {file: file.stat().st_mtime_ns for file in Path.cwd().rglob("*")}
    assert "4 commits: 1 passed tests, 1 with failing tests, 1 untested, 1 in no log." in said
    assert "Tests passed: pytest (check " in said
    assert not [live for live in ("@ana", "#12", "<b>", "://") if live in said]

    clone = Path.home() / "clones" / Path.cwd().name
    shop.git("clone", "--no-local", ".", clone)
    monkeypatch.chdir(clone)
    assert receipt(ledger, "origin/main..HEAD") == [
        *((word, "subject_and_time", None) for word in verdicts),
        (None, None, None),
    ]
    said = run("commits", "HEAD~1").words
    assert "The code of 1 may have changed since" in said and "its code may have changed" in said


@pytest.mark.parametrize("options", [(), ("-q",)])
def test_a_verdict_survives_new_words_but_not_new_code(shop, ledger_of, options):
    shop.by_agent("cart.py", "Add the cart", *options, tests="passed")
    ledger = ledger_of(shop.log)
    shop.log.wait(5)
    shop.git("commit", "--amend", "-m", "Add a basket")
    assert receipt(ledger) == [("passed", "author_time", "same")]

    shop.by_hand("cart.py", "--amend", "--no-edit")
    assert receipt(ledger) == [(None, "author_time", "changed")]
    assert "Tests passed" not in repr(ledger.commits("HEAD"))


def test_only_one_commit_of_this_repository_is_a_match(shop, ledger_of):
    logs = [shop.log]
    for subject, folder in (("Twin", shop.log.cwd), ("Namesake", "/work/elsewhere")):
        shop.by_agent("cart.py", subject, "-q", tests="passed")
        other = Transcript(subject, cwd=folder, start=shop.log.now - timedelta(seconds=6))
        other.edit("cart.py")
        other.bash(f"git commit -qam {subject}")
        logs.append(other)
    assert receipt(ledger_of(*logs)) == [
        (None, "ambiguous", None),
        ("passed", "subject_and_time", "same"),
    ]


def test_a_logged_hash_needs_no_checkout(shop, ledger_of, monkeypatch, home):
    shop.by_agent("cart.py", "Add the cart", tests="passed")
    ledger, sha = ledger_of(shop.log), shop.git("rev-parse", "HEAD").strip()
    with pytest.raises(LedgerError, match="Leave out the filters"):
        ledger.commits(sha, tests="passed")
    monkeypatch.chdir(home)
    assert receipt(ledger, sha) == receipt(ledger, sha[:5]) == [("passed", "hash", "same")]
    with pytest.raises(LedgerError, match="run this in a checkout"):
        ledger.commits("main..HEAD")


def test_a_commit_without_a_hash_is_listed_by_an_id_that_gives_its_receipt(shop, ledger_of):
    shop.by_agent("cart.py", "Add the cart", "-q", tests="failed")
    shop.by_agent("tax.py", "Add the tax", "-q", tests="passed")
    ledger = ledger_of(shop.log)
    listed = repr(ledger.commits(tests="failed")).splitlines()[1].split()[0]
    assert receipt(ledger, listed) == [("failed", "id", "same")]
    for unfit, count in (("id:", 2), ("id:none", 0)):
        with pytest.raises(LedgerError, match=f"{count} logged commits fit"):
            ledger.commits(unfit)


@pytest.mark.parametrize(
    ("revisions", "message"),
    [
        ("0123abc", "has no commit or range"),
        ("start.txt", "has no commit or range"),
        ("main..HEAD", "There are no commits in"),
        ("--all", "is no hash or range"),
    ],
)
def test_what_names_no_commit_is_refused(shop, revisions, message):
    with pytest.raises(LedgerError, match=message):
        commits_named(revisions)


def test_without_git_the_cause_is_named(monkeypatch, home):
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(LedgerError, match="needs git"):
        commits_named("HEAD")


@pytest.mark.parametrize("reference", ["#12", "GH-12", "!12", "@ana", "WWW.example.com"])
def test_markdown_breaks_what_a_code_host_would_link(reference):
    assert reference not in escape(f"Fixes {reference}")
