"""Which commits, pushes and merges really happened."""

import pytest

MADE = "[tax abc1234] Add tax\n 1 file changed, 2 insertions(+)"
SENT = "To example.com:acme/shop.git\n   1111111..abc1234  tax -> tax"
REJECTED = " ! [rejected]  tax -> tax (fetch first)\nerror: failed to push some refs"
COMMIT, QUIET = "git commit -m 'Add tax'", "git commit -q -m 'Add tax'"
BY_HEREDOC = "git commit -q -m \"$(cat <<'EOF'\nAdd tax\n\nAnd round it.\nEOF\n)\""


def stages(derive):
    return " ".join(each.stage.name.lower() for each in derive().history.shipments.all)


@pytest.mark.parametrize(
    ("line", "output", "code", "expected"),
    [
        (COMMIT, MADE, 0, "commit"),
        (f"{COMMIT} | tail -1", " create mode 100644 tax.py", 0, "commit"),
        (f"{QUIET}; git status -s", "", 0, "commit"),
        (f"{COMMIT} && git push", f"{MADE}\n{REJECTED}", 1, "commit"),
        (f"{QUIET}; pytest", "1 failed in 0.1s", 1, "commit"),
        (f"{QUIET} && git push && gh pr create", f"{SENT}\nno such base", 1, "commit push"),
        (f"{COMMIT} || (git add -A && {COMMIT})", f"black.....Failed\n{MADE}", 0, "commit"),
        (f"{COMMIT} 2>&1 | tail -2", "- hook id: ruff\n- exit code: 1", 0, ""),
        (f"{COMMIT} 2>&1 | tail -1", "The branch's name is not allowed.", 0, ""),
        (f"{QUIET}; git log -1", "nothing to commit, working tree clean", 0, ""),
        (
            f"git add x && {COMMIT} && git push",
            "fatal: pathspec 'x' did not match any files",
            1,
            "",
        ),
        (f"pytest && {COMMIT}", "1 failed in 0.1s", 1, ""),
        (f"{COMMIT} --dry-run", "", 0, ""),
        (f'echo "{COMMIT}" | ./hook.sh', "", 0, ""),
        ("git push -q", "", 0, "push"),
        ("git push 2>&1 | tail -3", REJECTED, 0, ""),
        (
            "git push 2>&1 | tail -1",
            "hint: See the 'Note about fast-forwards' in 'git push'",
            0,
            "",
        ),
        ("git push -q origin v1.2.0", "", 0, ""),
        ("git push origin :tax", "", 0, ""),
        ("gh pr merge 7 --squash", "", 0, "merge"),
        ("gh pr merge 7 -d", "failed to delete local branch tax", 1, "merge"),
        ("gh pr merge 7 2>&1 | tail -1", "To merge it now, add the `--admin` flag.", 0, ""),
        ("gh pr merge 7 2>/dev/null; gh pr view 7 --json state", '{"state":"OPEN"}', 0, ""),
        ("gh pr merge 6; gh pr merge 7; true", "X Pull request #6 is not mergeable", 0, "merge"),
        ("gh pr merge 7 --auto", "", 0, ""),
    ],
)
def test_the_output_says_what_happened(log, derive, line, output, code, expected):
    log.bash(line, output, code)
    assert stages(derive) == expected


def test_a_line_that_a_hook_stopped_did_nothing(log, derive):
    log.call("Bash", {"command": f"{QUIET}; true"}, "PreToolUse:Bash hook error: no", is_error=True)
    assert stages(derive) == ""


def test_a_commit_has_its_place_its_hash_and_its_subject(log, derive):
    log.bash("git -C api commit -m 'Add tax' && git -C api push", f"{MADE}\n{SENT}")
    commit, push = derive().history.shipments.all
    assert (commit.step.folder, commit.branch) == ("/work/shop/api", "tax")
    assert (commit.commit, commit.subject) == ("abc1234", "Add tax")
    assert (push.repository, push.branch, push.commit) == ("acme/shop", "tax", "abc1234")


def test_a_later_log_shows_a_commit_that_went_to_the_background(log, derive):
    log.bash(BY_HEREDOC, "Command running in background with ID: b1")
    assert stages(derive) == ""
    log.bash("git log --oneline -2", "abc1234 (HEAD -> main) Add tax\n1111111 Start")
    [commit] = derive().history.shipments.all
    assert (commit.commit, commit.subject) == ("abc1234", "Add tax")


def test_a_later_try_does_not_vouch_for_an_earlier_one(log, derive):
    log.bash(QUIET, "Command running in background with ID: b1")
    log.bash(f"{QUIET}; git log --oneline -1", "abc1234 Add tax")
    assert stages(derive) == "commit"


def test_a_queued_merge_counts_once_it_is_seen_merged(log, derive):
    log.bash("gh pr merge 7 --auto")
    log.bash("gh pr view 8 --json state", '{"state":"MERGED"}')
    assert stages(derive) == ""
    log.bash("gh pr view 7 --json state", '{"state":"MERGED"}')
    assert stages(derive) == "merge"
