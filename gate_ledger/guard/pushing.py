"""What a push is about to carry: failures that were silenced, and code that no test has seen."""

from collections.abc import Iterator

from msgspec.structs import replace

from gate_ledger.classify.runners.failures import own_name
from gate_ledger.derive.commits.verdicts import Verdicts, silenced_for
from gate_ledger.derive.session import Derived
from gate_ledger.guard.telling import was_told
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Session
from gate_ledger.records.vocabulary import Checked, GateType
from gate_ledger.work.contents import Content
from gate_ledger.work.history import History


def carried_by(call_id: str, history: History) -> list[Content]:
    """The session's commits that a call is about to push, with any that it first makes."""
    contents = history.contents if history.shipments.commits else []
    return [each for each in contents if each.push and each.push.action.tool_use_id == call_id]


def untold_silencings(
    carried: list[Content], session: Session, derived: Derived
) -> Iterator[tuple[Check, str]]:
    """For each silencing, the last run that it answered, and the words for it."""
    # An amendment holds again what an earlier push has carried.
    before = [each for each in derived.history.contents if each.push and each not in carried]
    by_moment = {
        run.ending.silenced_at: run
        for run in derived.checks
        if run.ending and silenced_for(run, carried) and not silenced_for(run, before)
    }
    for run in by_moment.values():
        if run.ending and not was_told(run, run.ending, session):
            how = run.ending.evidence
            yield run, f"{_what_failed(run, how)} was silenced, and you were not told: {how}"


def untested_code(carried: list[Content], derived: Derived) -> str | None:
    """The words for code that changed after the last test. A run since the commit counts."""
    code, push = [content for content in carried if content.code], carried[-1].push
    if not (code and push):
        return None
    edits = [edit for content in code for edit in content.edits]
    as_pushed = replace(code[-1], commit=push, edits=edits)
    verdict = Verdicts(derived.checks, derived.history).of(as_pushed, GateType.TEST)
    if verdict.checked is not Checked.UNTESTED:
        return None
    last = max(as_pushed.code, key=lambda edit: edit.at)
    return f"no test has run since the last change to {last.file or 'the code'}"


def _what_failed(run: Check, how: str) -> str:
    tests = [test for test in run.failures.tests if own_name(test) in how] or run.failures.tests
    if not tests:
        return f"a failure of `{run.title[:80]}`"
    more = f" (or one of {len(tests) - 1} more)" if len(tests) > 1 else ""
    return f"the failure of {tests[0][:200]}{more}"
