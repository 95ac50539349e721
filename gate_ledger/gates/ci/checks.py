"""One check for each CI run that a session looked at."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from gate_ledger.gates.catalog import Catalog
from gate_ledger.gates.ci.answers import readings_of
from gate_ledger.gates.ci.readings import Job, Reading, State
from gate_ledger.gates.ci.requests import opened_pull_request, requests_of
from gate_ledger.gates.ci.runs import Run, Runs, threads
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Answer, Check, Gate, Late
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import AnswerState, GateType, Judge
from gate_ledger.text.patterns import pattern
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.shipments import Shipments

_KINDS = {
    GateType.TEST: pattern(
        r"(?i)(?<![a-z])(?:(?:unit|py|vi|next)?test(?:s|ing)?|r?specs?|jest|e2e|playwright|cypress"
        r"|phpunit)(?![a-z])",
        "Run pytest",
    ),
    GateType.LINT: pattern(
        r"(?i)(?<![a-z])(?:(?:es|py|style|golangci.)?lint(?:er|ing)?"
        r"|ruff|clippy|rubocop|biome|vet)(?![a-z])",
        "ESLint",
    ),
}
_NOT_OF_CODE = pattern(r"(?i)\b(?:title|commits?|set ?up|install|upload|post)\b", "Lint PR title")
_CLOCKS_DIFFER = timedelta(minutes=1)
_MOST_READINGS = 50  # of one call
_MOST_JOBS = 300


def ci_checks(actions: Sequence[Action], shipments: Shipments, catalog: Catalog) -> list[Check]:
    asking = [(action, requests) for action in actions if (requests := requests_of(action))]
    gate = catalog.gate("ci", GateType.CI, Judge.TOOL, "CI results that the agent fetched")
    if not (asking and gate):
        return []
    runs = Runs(dict(filter(None, map(opened_pull_request, actions))))
    # A watch in the background answers after the polls that were made while it ran.
    asking.sort(key=lambda pair: pair[0].answer.answered_at or pair[0].started_at)
    for action, requests in asking:
        count = shipments.pushes_until(action)
        for position, reading in enumerate(readings_of(action, requests)[-_MOST_READINGS:]):
            del reading.jobs[_MOST_JOBS:]
            reading.is_history |= count > 0 and _is_from_before(
                reading, shipments.pushes[count - 1]
            )
            runs.add(reading, action, digest(action.action_id, "ci", str(position)), count)
    known = [run for run in runs.all if run.state is not State.OPEN or not run.seen.is_anonymous]
    return [_check(run, gate, thread) for run, thread in zip(known, threads(known), strict=True)]


def _is_from_before(reading: Reading, push: Shipment) -> bool:
    """An old run at the top of a list is no verdict on what has just been pushed."""
    is_older = reading.created_at and reading.created_at < push.at - _CLOCKS_DIFFER
    return bool(is_older) and reading.branch in (None, push.branch)


def _check(run: Run, gate: Gate, thread: str) -> Check:
    action, seen = run.told_by, run.seen
    telling = seen.in_state(run.state)
    if run.state is State.OPEN:
        telling += seen.in_state(State.STOPPED)
    text = "\n".join(job.line for job in telling)
    if run.state is State.OPEN:
        answer = Answer(AnswerState.PENDING, text, action.answer.answered_at)
    else:
        exit_code = 1 if run.state is State.FAILED else 0
        answer = Answer(AnswerState.ANSWERED, text, action.answer.answered_at, exit_code)
    # Sessions that see different parts of a red run still have the part that failed in common.
    run_id = min(Reading(jobs=seen.in_state(State.FAILED)).run_ids or seen.run_ids, default=None)
    identity = run_id or seen.commit
    return Check(
        check_id=run.name,
        tool_use_id=action.tool_use_id,
        agent_id=action.agent_id,
        gate=gate,
        checked_at=action.started_at,
        title=_title(seen, run_id),
        request=action.command or action.name,
        answer=answer,
        thread=thread,
        late=Late(
            key=f"ci:{identity}:{run.attempt}" if identity else None,
            branch=seen.branch,
            pull_request=seen.pull_request,
            commit=seen.commit,
            kinds=() if run.state is State.OPEN else tuple(sorted(set(_kinds(telling)))),
        ),
    )


def _title(seen: Reading, run_id: int | None) -> str:
    subject = f"pull request {seen.pull_request}" if seen.pull_request else seen.branch
    title = f"CI run {run_id}" if run_id else "CI run"
    return f"{title} of {subject}" if subject else title


def _kinds(jobs: list[Job]) -> Iterator[GateType]:
    """By the finest parts that were shown: a job called `test` can fail in its lint step."""
    by_steps = {job.name for job in jobs if job.steps}
    by_jobs = {job.run_id for job in jobs if not job.is_whole}
    for job in jobs:
        is_told_better = job.run_id in by_jobs if job.is_whole else job.name in by_steps
        for name in job.steps or ([] if is_told_better else [job.name]):
            kinds = [kind for kind, words in _KINDS.items() if words.search(name)]
            # Of "Lint and test", either half may be what failed.
            if not _NOT_OF_CODE.search(name) and (len(kinds) == 1 or job.state is State.PASSED):
                yield from kinds
