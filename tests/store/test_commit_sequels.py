"""What became of a commit is joined across sessions. One ledger has a repository for each case."""

import pytest

from gate_ledger import Ledger
from tests.conftest import move_to_a_new_home
from tests.steps import APPROVAL, REJECTION, review
from tests.store.test_misses import SITE, read_ci, read_comment, session


def begin(repository, hours, branch="tax", folder=""):
    log = session(f"{repository}-{hours}", hours, f"/work/{repository}{folder}")
    log.branch = branch
    return log


def commit(log, sha, options=""):
    log.edit("cart.py")
    log.bash(f"git commit -a {options} -m 'Add tax'", f"[{log.branch} {sha}] Add tax")
    return log


def push(log, sha="fffffff", opens=None):
    log.bash("git push", f"   1111111..{sha}  {log.branch} -> {log.branch}")
    if opens:
        log.bash("gh pr create --fill", f"{SITE}/pull/{opens}")
    return log


def merge(log, number=""):
    log.bash(f"gh pr merge {number} --squash", "✓ Squashed and merged pull request")
    return log


def later_sessions():
    reader = begin("later", 2)
    read_ci(reader, test="fail")
    read_comment(reader)
    yield commit(begin("later", 0), "a000001")
    yield from (push(begin("later", 1), opens=7), reader, merge(begin("later", 3, "main"), 7))
    yield commit(begin("other", 0), "b000001")


def names_used_again():
    yield merge(push(commit(begin("again", 0), "c000001"), "c000001", opens=7), 7)
    yield push(commit(begin("again", 1), "c000002"), "c000002")
    yield merge(push(commit(begin("again", 2), "c000003"), "c000003", opens=8))
    yield push(commit(begin("again", 3), "c000004"), "c000004")
    yield push(commit(begin("pause", 0), "d000001"), "d000001", opens=7)
    yield merge(push(commit(begin("pause", 1000), "d000002"), "d000002"))


def amended_or_elsewhere():
    yield commit(commit(begin("amend", 0), "e000001"), "e000002", "--amend")
    yield push(begin("amend", 1))
    yield commit(commit(begin("clone", 0), "f000001"), "f000002")
    yield push(begin("clone", 1, folder=".worktrees/one"))
    yield push(begin("clone", 2, folder=".worktrees/two"), "f000002")


def reviewed():
    for hours, is_mended in enumerate([False, True]):
        log = begin("review", hours)
        log.edit("cart.py")
        review(log, REJECTION)
        if is_mended:
            log.edit("cart.py")
            review(log, APPROVAL, "Review the diff")
        log.bash("git commit -am 'Add tax'", f"[tax 900000{hours}] Add tax")
        log.say("Done.")
        yield log


@pytest.fixture(scope="module")
def commits(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        home = move_to_a_new_home(tmp_path_factory, patch)
        for logs in (later_sessions, names_used_again, amended_or_elsewhere, reviewed):
            for log in logs():
                log.write(home / "logs")
        ledger = Ledger()
        ledger.extract(home / "logs")
        rows = ledger.sql("""
            select *, hour(pushed_at) - 9 as pushed, hour(merged_at) - 9 as merged from commits
        """)
    return {row["sha"]: row for row in rows.to_dicts()}


def sequel(commit):
    """The hours of its push and of its merge, with its pull request between them."""
    return commit["pushed"], commit["pull_request"], commit["merged"]


def test_later_sessions_push_judge_and_merge_only_the_commits_of_their_repository(commits):
    assert (*sequel(commits["a000001"]), commits["a000001"]["ci"]) == (1, 7, 3, "failed")
    assert (*sequel(commits["b000001"]), commits["b000001"]["ci"]) == (None, None, None, None)


def test_a_branchs_name_is_used_anew_after_a_merge(commits):
    sequels = [sequel(commits[f"c00000{number}"]) for number in (1, 2, 3, 4)]
    assert sequels == [(0, 7, 0), (1, 8, 2), (2, 8, 2), (3, None, None)]


def test_a_branchs_name_is_used_anew_after_a_long_pause(commits):
    assert sequel(commits["d000001"]) == (0, 7, None)
    assert commits["d000002"]["pull_request"] is None and commits["d000002"]["merged_at"]


def test_a_push_carries_the_amendment_and_not_what_it_replaced(commits):
    assert (commits["e000001"]["pushed"], commits["e000002"]["pushed"]) == (None, 1)


def test_a_push_from_another_folder_carries_only_the_commit_that_it_names(commits):
    assert (commits["f000001"]["pushed"], commits["f000002"]["pushed"]) == (None, 2)


def test_reviews_count_before_the_commit_and_on_its_pull_request(commits):
    counts = {sha: (row["reviews"], row["open_findings"]) for sha, row in commits.items()}
    assert (counts["9000000"], counts["9000001"], counts["b000001"]) == ((1, 1), (2, 0), (0, 0))
    assert counts["a000001"][0] == 1
