"""Tells from a line's output which of its commits, pushes and merges happened.

The exit code seldom does: a pipe hides a refusal, and a later command can fail.
"""

import re
from itertools import pairwise

from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.text.patterns import pattern
from gate_ledger.work.attempts import Shipment, Stage

HOOK_FAILED = pattern(
    r"^(?:.{1,80}\.{3}Failed\r?$|husky [->] [\w-]{1,20} (?:script|hook) (?:failed|exited)"
    r"|🥊 (?!lefthook)|\[FAILED\] |✖ +found [1-9]\d{0,3} problems"
    r"|\W{0,9}(?i:pre-?(?:commit|push)(?: hooks?| checks?)?:? failed))",
    "husky - pre-commit script failed (code 1)",
    re.M,
)
_COMMITTED = pattern(
    r"^\[(detached HEAD|\S{1,200}) (?:\(root-commit\) )?([0-9a-f]{7,40})\] (.*)",
    "[export abc1234] Export orders",
    re.M,
)
# The end of what a commit prints, which `tail` leaves, and what rtk prints in its place.
_COMMIT_SUMMARY = pattern(
    r"^(?: \d{1,6} files? changed| (?:create|delete) mode | rename | rewrite |ok\b)",
    " 1 file changed, 2 insertions(+)",
    re.M,
)
_UPDATED = pattern(
    r"(?:\b[0-9a-f]{7,40}\.{2,3}([0-9a-f]{7,40})|\[new branch\]) {1,20}\S{1,200} {1,80}"
    r"-> (?!origin/|upstream/)(\S{1,200})",  # a fetch prints the same lines
    "   2abe62e..fe3ce53  export -> export",
)
_REMOTE = pattern(
    r"^To \S{0,200}?[:/]([\w.-]{1,100}/[\w.-]{1,100}?)(?:\.git)?/?\r?$",
    "To example.com:acme/shop.git",
    re.M,
)
_MERGED = pattern(
    r'\bMERGED\b|(?:Merged|Squashed and merged|Rebased and merged) pull request|"merged": ?true'
    r"|failed to delete (?:local|remote) branch",
    "✓ Squashed and merged pull request #7",
)
_NEVER_RAN = r"|: (?:unmatched|parse error|syntax error)|\bcd:.{0,200}[Nn]o such file"
_REFUSED = {
    Stage.COMMIT: pattern(
        r"nothing (?:added )?to commit|no changes added to commit|Aborting commit|^- hook id: "
        r"|^- (?:exit code: [1-9]|files were modified by this hook)|did not match any file"
        r"|paths are ignored by|Please tell me who you are|failed to (?:write commit|sign the data)"
        rf"|index\.lock': File exists|because you have unmerged|not a git repository{_NEVER_RAN}",
        "nothing to commit, working tree clean",
        re.M,
    ),
    Stage.PUSH: pattern(
        r"\[(?:rejected|remote rejected)\]|failed to push|^Everything up-to-date|^remote: error"
        r"|^fatal: (?!pathspec|a branch named|'\S+' is already)|^error: src refspec"
        r"|^hint: .{0,80}(?:fast-forwards|before pushing again|Updates were rejected)"
        rf"|and the repository exists|'push\.autoSetupRemote'{_NEVER_RAN}",
        " ! [rejected]        main -> main (fetch first)",
        re.M,
    ),
    Stage.MERGE: pattern(
        r"^.{0,200}(?:not mergeable|\(mergePullRequest\)|add the `--(?:auto|admin)` flag"
        r"|was already merged|no pull requests? found|is still a draft|merge conflicts? locally"
        rf"|gh pr checkout \d+ && git fetch|\(HTTP 4\d\d\)|^GraphQL: {_NEVER_RAN}).{{0,200}}",
        "X Pull request acme/shop#7 is not mergeable",
        re.M,
    ),
}
_STILL_OPEN = pattern(r'^OPEN\b|"state": ?"OPEN"|state[=:]\s?OPEN\b', '{"state":"OPEN"}', re.M)
_SUBJECT_SOUGHT = 50  # characters, since output is often cut to a width


def settle(attempts: list[Shipment]) -> None:
    """Takes the attempts of one line, and says of each whether it happened."""
    output = attempts[0].action.answer.text
    _read_commits([each for each in attempts if each.stage is Stage.COMMIT], output)
    for commit, push in pairwise(attempts):
        is_unnamed = push.stage is Stage.PUSH and push.branch not in push.step.argv
        if commit.is_shown and is_unnamed and push.branch == push.action.branch:
            push.branch = commit.branch  # the log's own may be that of another worktree
    _read_pushes([each for each in attempts if each.stage is Stage.PUSH], output)
    for attempt in attempts:
        attempt.has_happened = attempt.is_shown or _has_happened(attempt, attempts, output)


def confirm(attempt: Shipment, command: str, output: str) -> None:
    """Looks for a commit, or for the merge of a pull request, in what another command printed."""
    if attempt.stage is Stage.COMMIT and attempt.subject:
        subject = re.escape(attempt.subject[:_SUBJECT_SOUGHT])
        is_listed = attempt.subject[:_SUBJECT_SOUGHT] in output
        listed = is_listed and re.search(rf"\b([0-9a-f]{{7,40}})\]? (?:\(.*?\) )?{subject}", output)
        if listed:
            attempt.commit, attempt.has_happened, attempt.is_shown = listed[1], True, True
    elif attempt.stage is Stage.MERGE and _MERGED.search(output):
        numbers = set(re.findall(r"\bpr (?:view|merge) #?(\d{1,6})\b", command))
        if numbers == {str(attempt.pull_request)}:
            attempt.has_happened = attempt.is_shown = True


def _read_commits(commits: list[Shipment], output: str) -> None:
    shown = _COMMITTED.findall(output) if commits else []
    for commit in reversed(commits):  # a later try is the one that printed
        start = (commit.subject or "")[:_SUBJECT_SOUGHT]
        own = [line for line in shown if line[2].startswith(start)]
        if own := own or (shown if len(commits) == 1 else []):
            branch, commit.commit, subject = own[-1]
            shown.remove(own[-1])
            commit.branch = None if branch == "detached HEAD" else branch
            commit.subject, commit.is_shown = subject.strip(), True
    for commit in (commit for commit in commits if not commit.is_shown):
        if len(commits) == 1 and commit.action.commit_made:
            commit.commit, commit.is_shown = commit.action.commit_made, True
        elif not _is_retried(commit, commits):
            confirm(commit, "", output)


def _read_pushes(pushes: list[Shipment], output: str) -> None:
    updates = _UPDATED.findall(output) if pushes else []
    remote = _REMOTE.search(output) if pushes else None
    for push in reversed(pushes):
        own = [update for update in updates if update[1] == push.branch]
        if own := own or (updates if len(pushes) == 1 or not push.branch else []):
            commit, push.branch = own[0]
            updates.remove(own[0])
            push.commit, push.is_shown = commit or None, True
        push.repository = remote[1] if remote else None


def _has_happened(attempt: Shipment, line: list[Shipment], output: str) -> bool | None:
    """For one whose own report is not in the output."""
    step, answer = attempt.step, attempt.action.answer
    refused = (other for other in line if other.has_happened is False)
    if any(step.waits_for(other.step.position) for other in refused) or _is_retried(attempt, line):
        return False
    if f"FAILED: git {attempt.stage.name.lower()}" in output:  # rtk, which then exits with 0
        return False
    if attempt.stage is Stage.MERGE:
        confirm(attempt, attempt.action.command, output)
    # A push with nothing to send, and a merge that was made before, exit with 0.
    if attempt.is_shown or (attempt.stage is Stage.COMMIT and step.has_succeeded):
        return True
    if _is_refused(attempt, output):
        return False
    if "--auto" in step.argv:  # which only queues a merge
        return None
    if step.has_succeeded is not None:
        return step.has_succeeded
    if any(later.is_shown and later.step.waits_for(step.position) for later in line):
        return True
    last = len(step.line) - 1
    may_have_failed = answer.exit_code and all(
        c.operator == "&&" for c in step.line[step.position : last]
    )
    if answer.state is not AnswerState.ANSWERED or may_have_failed or _lacks_its_report(attempt):
        return None
    return True


def _is_retried(commit: Shipment, line: list[Shipment]) -> bool:
    """As in `git commit || git commit`, for a hook that mends files and then refuses."""
    later = (other for other in line if other.at > commit.at and not other.is_amendment)
    tried = [(other.subject, other.step.folder) for other in later]
    return commit.subject is not None and (commit.subject, commit.step.folder) in tried


def _is_refused(attempt: Shipment, output: str) -> bool:
    refusals = [found[0] for found in _REFUSED[attempt.stage].finditer(output)]
    if attempt.stage is Stage.MERGE:
        named = {number for words in refusals for number in re.findall(r"#(\d{1,6})\b", words)}
        is_of_another = named and attempt.pull_request and str(attempt.pull_request) not in named
        is_asked_after = any(
            command.argv[:3] == ["gh", "pr", "view"]
            for command in attempt.step.line[attempt.step.position :]
        )
        return bool(
            (refusals and not is_of_another) or (is_asked_after and _STILL_OPEN.search(output))
        )
    if attempt.stage is Stage.COMMIT and _COMMIT_SUMMARY.search(output) and not _is_quiet(attempt):
        return any("nothing" in words for words in refusals)
    is_hooked = not attempt.skips_hooks and not attempt.step.has_succeeded
    return bool(refusals or (is_hooked and HOOK_FAILED.search(output)))


def _lacks_its_report(attempt: Shipment) -> bool:
    """A commit's last lines are its summary. Where others stand there, a hook may have refused."""
    step, answer = attempt.step, attempt.action.answer
    filters = {command.argv[0] for command in step.line[step.position + 1 : step.position + 2]}
    is_hidden = _is_quiet(attempt) or answer.is_cut or step.command.outputs
    is_end_shown = step.command.operator != "|" or filters == {"tail"}
    if attempt.stage is not Stage.COMMIT or is_hidden or not is_end_shown:
        return False
    return bool(answer.text.strip()) and not _COMMIT_SUMMARY.search(answer.text)


def _is_quiet(attempt: Shipment) -> bool:
    return any(re.fullmatch(r"-[a-z]{0,3}q[a-zA-Z]{0,3}|--quiet", w) for w in attempt.step.argv)
