"""Joins a review to the later command that fetched its report, as Codex's plugin has it."""

import re
from collections.abc import Iterator, Sequence

from gate_ledger.gates.catalog import Catalog
from gate_ledger.gates.reviews import review_check
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import AnswerState, GateType, Judge
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern

_PROGRAM = "codex-companion.mjs"
_REVIEW, _ADVERSARIAL = "codex-review", "codex-adversarial-review"
_HEADING = pattern(r"^# Codex (Adversarial )?Review\b", "# Codex Review", re.M)
_JOB = pattern(r"\breview-[a-z0-9][a-z0-9-]*", "result review-m4x1-7kq2")


def join_fetched(actions: Sequence[Action], checks: list[Check], catalog: Catalog) -> None:
    """Gives each review its report. One that was started elsewhere is added to `checks`."""
    waiting = [
        check
        for check in checks
        if check.gate.name in (_REVIEW, _ADVERSARIAL) and _PROGRAM in check.request
    ]
    by_job: dict[str, Check] = {}
    joined: list[Check] = []
    for fetch, job, name in _fetches(actions):
        report = fetch.answer
        earlier = [check for check in waiting if check.checked_at <= fetch.started_at]
        check = by_job.get(job) or _named(job, earlier)
        is_another_job = job and by_job  # two reviews that find nothing read alike
        if not check and not is_another_job:
            check = next((c for c in joined if c.answer.text == report.text), None)
        check = check or _likeliest(name, earlier)
        gate = catalog.gate(name or _REVIEW, GateType.CODE, Judge.MODEL, "known command")
        if not check and gate:
            check = review_check(fetch, gate, title=fetch.command)
            checks.append(check)
        if not check:
            continue
        if not _has_report(check) or len(report.text) > len(check.answer.text):
            check.answer = report
        waiting = [other for other in waiting if other is not check]
        joined.append(check)
        if job:
            by_job[job] = check


def _fetches(actions: Sequence[Action]) -> Iterator[tuple[Action, str, str]]:
    """Each command that got a review's report, with the job and the gate, or "" if not named."""
    for action in actions:
        if _PROGRAM not in action.command:
            continue
        for command in split_commands(action.command):
            if command.argv[:2] != [_PROGRAM, "result"]:
                continue
            answer = action.answer
            job, heading = _JOB.search(" ".join(command.argv)), _HEADING.search(answer.text)
            has_report = heading or (job and not answer.exit_code and "\n" in answer.text.strip())
            if answer.state is AnswerState.ANSWERED and has_report:
                name = (_ADVERSARIAL if heading[1] else _REVIEW) if heading else ""
                yield action, job[0] if job else "", name
            break


def _named(job: str, checks: Sequence[Check]) -> Check | None:
    return next((check for check in checks if job in _JOB.findall(check.answer.text)), None)


def _likeliest(name: str, checks: Sequence[Check]) -> Check | None:
    """The gate's latest review that lacks a report, or else its latest."""
    latest_first = [check for check in reversed(checks) if name in ("", check.gate.name)]
    return min(latest_first, key=_has_report, default=None)


def _has_report(check: Check) -> bool:
    return bool(_HEADING.search(check.answer.text))
