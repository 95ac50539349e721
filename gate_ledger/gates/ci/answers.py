"""Gives each request of an action its part of the answer."""

from datetime import timedelta

from gate_ledger.gates.ci import data, printed
from gate_ledger.gates.ci.readings import NAMES_CI, Job, Reading, State
from gate_ledger.gates.ci.requests import Asks, Request
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Answer
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern

# These post a status beside CI's, but review the change, check its paperwork or tend the queue.
_NOT_CI = pattern(
    r"(?i)coderabbit|bugbot|copilot|greptile|gemini|mergify|^(?:claude|codex)\b|\bcode.review"
    r"|preview comments|\b(?:cla|dco)\b",
    "Cursor Bugbot",
)
_NEVER_STARTED = pattern(
    r"The job was not (?:started|acquired)|run likely failed because of a workflow file issue",
    "X The job was not started because your spending limit needs to be increased.",
)
_GH_FAULT = pattern(
    r"(?i)no (?:required )?checks|no pull requests|\bHTTP \d|error|failed to|could not|timeout",
    "no checks reported on the 'dates' branch",
)
_REDRAWN = "Refreshing checks status"
_LONGER_THAN_A_FAULT = timedelta(seconds=30)
_MOST_LINES = 5000


def readings_of(action: Action, requests: list[Request]) -> list[Reading]:
    answer = action.answer
    if answer.state is not AnswerState.ANSWERED:
        return []
    lines = answer.text.splitlines()[-_MOST_LINES:]
    readings = []
    for alike in _by_format(requests):
        for request, reading in _read(alike, answer, lines):
            reading.is_partial |= request.is_partial or answer.is_cut or _is_cut(request, lines)
            readings.append(_completed(reading, request))
    readings = [reading for reading in readings if reading.jobs]
    if _NEVER_STARTED.search(answer.text) and not any(reading.is_log for reading in readings):
        return _never_started(readings, requests[-1])
    is_told = any(reading.is_green or reading.in_state(State.FAILED) for reading in readings)
    if not is_told and len(requests) == 1 and (job := _by_exit_code(action, requests[0])):
        return [_completed(Reading(jobs=[job]), requests[0])]
    return readings


def _never_started(readings: list[Reading], request: Request) -> list[Reading]:
    for reading in readings:
        reading.stop_failures()
    line = "The job was not started"
    run = Job(name="", state=State.STOPPED, line=line, run_id=request.run_id, is_whole=True)
    return readings or [Reading(jobs=[run])]


def _is_cut(request: Request, lines: list[str]) -> bool:
    """Whether `head` or `tail` may have dropped a part of the last table."""
    if request.keeps_end and any(line.startswith(_REDRAWN) for line in lines):
        return False
    return request.most_lines is not None and len(lines) >= request.most_lines


def _by_format(requests: list[Request]) -> list[list[Request]]:
    """Requests whose answers look alike, and so are hard to tell apart in one output."""
    groups: dict[str, list[Request]] = {}
    for request in requests:
        is_log = request.asks in (Asks.LOG, Asks.FAILED_LOG)
        form = "log" if is_log else "data" if request.is_data else request.asks.name
        groups.setdefault(form, []).append(request)
    return list(groups.values())


def _read(alike: list[Request], answer: Answer, lines: list[str]) -> list[tuple[Request, Reading]]:
    request, text = alike[-1], answer.text
    if request.asks is Asks.CHECKS and not request.is_data:
        has_broken_off = bool(answer.exit_code) and not _GH_FAULT.search(answer.text)
        return _tables(alike, lines, has_broken_off=has_broken_off)
    if request.asks is Asks.RUN and not request.is_data:
        return [(request, view) for view in printed.run_views(lines, alike[0].run_id)]
    if len({(each.run_id, each.pull_request, each.branch) for each in alike}) > 1:
        return []
    if request.asks in (Asks.LOG, Asks.FAILED_LOG):
        logged = (data.logs_in(text) if request.is_data else []) or lines
        is_of_failures = all(each.asks is Asks.FAILED_LOG for each in alike)
        readings = [printed.failed_log(logged, request.run_id, is_of_failures=is_of_failures)]
    else:
        readings = data.read_data(text, request) if request.is_data else printed.run_list(lines)
    return [(request, reading) for reading in readings]


def _tables(
    requests: list[Request], lines: list[str], *, has_broken_off: bool
) -> list[tuple[Request, Reading]]:
    tables, last = printed.check_tables(lines), requests[-1]
    subjects = {(request.pull_request, request.branch) for request in requests}
    if len(subjects) == 1 and subjects != {(None, None)}:
        pairs = [(last, table) for table in tables[-1:]]
    elif len(tables) == len(requests) or (len(tables) < len(requests) and has_broken_off):
        pairs = list(zip(requests, tables, strict=False))
    else:  # a loop, whose tables say whose they are or are not told apart
        is_partial = any(request.is_partial or request.most_lines for request in requests)
        pairs = [(Request(asks=Asks.CHECKS, is_partial=is_partial), table) for table in tables]
    for request, table in pairs:
        if request.pull_request or request.branch:
            table.pull_request = request.pull_request
        # A watch may print its tables with nothing between them.
        if request.exit_is_verdict or any(line.startswith(_REDRAWN) for line in lines[:50]):
            latest = {job.name: job for job in table.jobs}
            table.jobs = [j for j in table.jobs if j.state is not State.OPEN or latest[j.name] is j]
    return pairs


def _completed(reading: Reading, request: Request) -> Reading:
    reading.pull_request = reading.pull_request or request.pull_request
    reading.branch = reading.branch or request.branch
    reading.commit = reading.commit or request.commit
    reading.is_of_all = request.asks is Asks.CHECKS
    bots = [job for job in reading.jobs if _NOT_CI.search(job.name)]
    reading.is_partial |= any(job.state is State.FAILED for job in bots)
    reading.jobs = [job for job in reading.jobs if not _NOT_CI.search(job.name)]
    if request.is_of_statuses:
        reading.is_partial |= not any(NAMES_CI.search(job.name) for job in reading.jobs)
    return reading


def _by_exit_code(action: Action, request: Request) -> Job | None:
    """The verdict of a watch whose output was not logged, as happens in the background."""
    answer = action.answer
    if not request.exit_is_verdict or "\t" in answer.text or _GH_FAULT.search(answer.text):
        return None
    waited = (answer.answered_at or action.started_at) - action.started_at
    programs = {command.argv[0] for command in split_commands(action.command, action.shell)}
    # `gh` exits with 1 for its own faults too, but then at once.
    has_failed = (
        answer.exit_code == 1 and waited > _LONGER_THAN_A_FAULT and programs <= {"gh", "cd"}
    )
    if not (has_failed or answer.exit_code == 0):
        return None
    state = State.FAILED if has_failed else State.PASSED
    line = f"Exit code {answer.exit_code}"
    return Job(name="", state=state, line=line, run_id=request.run_id, is_whole=True)
