"""The rows of a session's commits, with the checks and the push that belong to each."""

from collections.abc import Iterator, Sequence

from gate_ledger.derive.commits.verdicts import Verdicts, silenced_for
from gate_ledger.derive.shipping import pull_request_of, reviewed_edits
from gate_ledger.records.checks import Check
from gate_ledger.records.stamps import digest
from gate_ledger.records.tables import CommitCheckRow, CommitRow, MergeRow
from gate_ledger.records.vocabulary import GateType
from gate_ledger.work.contents import Content
from gate_ledger.work.history import History

_MOST_FILES = 200


def commit_rows(
    session_id: str, checks: Sequence[Check], history: History
) -> Iterator[CommitRow | CommitCheckRow | MergeRow]:
    for merge in history.shipments.merges:
        branch = None if merge.pull_request else merge.action.branch
        yield MergeRow(session_id, merge.action.started_at, merge.pull_request, branch)
    contents = history.contents
    verdicts = Verdicts(checks, history)
    for content in contents:
        yield _commit_row(content, session_id, verdicts)
    for check in checks if contents else ():
        for content in _judged_by(check, history) or silenced_for(check, contents):
            yield CommitCheckRow(_id_of(content), session_id, check.check_id)


def _id_of(content: Content) -> str:
    return digest(content.commit.action.action_id, "commit", str(content.commit.step.position))


def _commit_row(content: Content, session_id: str, verdicts: Verdicts) -> CommitRow:
    commit, push = content.commit, content.push
    tests, lint = verdicts.of(content, GateType.TEST), verdicts.of(content, GateType.LINT)
    files = {edit.path.removeprefix(f"{content.root}/") for edit in content.code if edit.path}
    return CommitRow(
        commit_id=_id_of(content),
        session_id=session_id,
        tool_use_id=commit.action.tool_use_id,
        committed_at=commit.at,
        sha=commit.commit,
        subject=commit.subject,
        branch=commit.branch or (push.branch if push else None),
        tests=tests.checked,
        tests_check_id=tests.check.check_id if tests.check else None,
        lint=lint.checked,
        lint_check_id=lint.check.check_id if lint.check else None,
        skipped_hooks=commit.skips_hooks,
        files=sorted(files)[:_MOST_FILES],
        is_replaced=content.replaced_at is not None,
        push_id=push.action.check_id(push.step.position) if push else None,
    )


def _judged_by(check: Check, history: History) -> list[Content]:
    """The commits of the work that a review saw. Those on a pull request are joined in SQL."""
    if not (check.is_review and check.is_decided) or check.late or check.is_of_a_document:
        return []
    if number := pull_request_of(check):
        made = (content for content in history.contents if content.commit.at < check.checked_at)
        if proposed := [each for each in made if each.push and each.push.pull_request == number]:
            return proposed
    edits = set(reviewed_edits(check, history))
    holders = [content for content in history.contents if not edits.isdisjoint(content.edits)]
    # A review is of the work in hand. With none, it is of the branch that is not yet merged.
    if in_hand := [content for content in holders if content.commit.at > check.checked_at]:
        return in_hand
    merged_at = history.shipments.merges.last_time_before(check.ran_at)
    unmerged = [content for content in holders if content.commit.at > merged_at]
    return [content for content in unmerged if content.commit.branch == unmerged[-1].commit.branch]
