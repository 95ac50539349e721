"""Reads the tables, views and logs that `gh` prints."""

import re

from gate_ledger.gates.ci.readings import (
    STATES,
    Job,
    Reading,
    State,
    is_about_code,
    linked_run,
    moment,
    newest_push,
)
from gate_ledger.text.patterns import pattern

_CHECK_ROW = pattern(
    r"([^\t]{1,200})\t(pass|fail|pending|skipping|cancel)(?:\t[\dhms]*(?:\t([^\t]*).*)?)?$",
    "test\tfail\t1m2s\thttps://example.invalid/actions/runs/901/job/1",
)
_NAMES_PULL_REQUEST = pattern(r"(?:\bPR[ #]{0,2}|#)(\d{1,6})\b", "=== PR 7 ===", re.I)
_LIST_ROW = pattern(
    r"(?P<status>[a-z_]{1,20})\t(?P<conclusion>[a-z_]{0,20})\t[^\t]*\t(?P<name>[^\t]*)"
    r"\t(?P<branch>[^\t]*)\t(?P<event>\w*)\t(?P<id>\d{1,15})\t[^\t]*\t(?P<created>[^\t]*)",
    "completed\tfailure\tFix dates\tCI\tmain\tpush\t901\t43s\t2026-03-01T09:00:00Z",
)
_SHORT_LIST_ROW = pattern(r" +(\S{1,9}) (.{1,200}) \[(\d{1,15})\]$", "  [ok] CI [901]")  # rtk's
_RUN_HEADING = pattern(
    r"([✓X*-]) (\S{1,200}) (.{1,200}?)(?: \S{0,150}#(\d{1,6}))? · (\d{1,15})$",
    "X dates CI acme/shop#7 · 901",
)
_RUN_ENDING = pattern(
    r"(?:[✓X] )?Run (.{1,200}) \((\d{1,15})\) (?:has already )?completed with '(\w{1,20})'",
    "Run CI (901) has already completed with 'failure'",
)
_JOB = pattern(r"([✓X*-]) (.{1,200}?)(?: in [\dhms]{1,12})? \(ID \d+\)$", "X test in 39s (ID 4)")
_STEP = pattern(r"  ([✓X]) (.{1,200})", "  X Run pytest")
_CANCELLED = pattern(
    r"X (?:The run was canceled|Canceling since a higher priority)",
    "X The run was canceled by @octocat.",
)
_LOG_LINE = pattern(
    r"(?:([^\t]{1,200})\t([^\t]{1,300})\t)?\ufeff?\d{4}-\d\d-\d\dT[\d:.]{8,18}Z ?(.*)",
    "test\tRun pytest\t2026-03-01T09:00:00Z 1 failed",
)
_STEP_FAILED = pattern(
    r"##\[error\](?:Process completed with exit code|The process .{1,200} failed with exit code)",
    "##[error]Process completed with exit code 1.",
)


def check_tables(lines: list[str]) -> list[Reading]:
    """Each table of `gh pr checks`, with the pull request that the line above it names."""
    tables: list[Reading] = []
    above: str | None = ""
    for line in lines:
        if not (row := _CHECK_ROW.match(line)):
            above = line or above or ""
            continue
        if above is not None:
            named = _NAMES_PULL_REQUEST.search(above[:100])
            tables.append(Reading(pull_request=int(named[1]) if named else None))
            above = None
        job = Job(name=row[1], state=STATES[row[2]], line=line, run_id=linked_run(row[3] or ""))
        tables[-1].jobs.append(job)
    return tables


def run_list(lines: list[str]) -> list[Reading]:
    rows: dict[int, Reading] = {}  # a list that is polled has each run several times
    for line in lines:
        if row := _LIST_ROW.match(line):
            run = _whole(row["name"], row["conclusion"], line, row["id"])
            if is_about_code(row["event"], run):
                at = moment(row["created"])
                rows[int(row["id"])] = Reading(jobs=[run], branch=row["branch"], created_at=at)
        elif row := _SHORT_LIST_ROW.match(line):
            rows[int(row[3])] = Reading(jobs=[_whole(row[2], row[1], line, row[3])])
    return newest_push([rows[run_id] for run_id in sorted(rows, reverse=True)])


def run_views(lines: list[str], run_id: int | None) -> list[Reading]:
    """The last view of each run, from `gh run view` or `watch`. Its top may be cut off."""
    views = {run_id: Reading(is_partial=True)}
    for line in lines:
        view = views[run_id]
        if heading := _RUN_HEADING.match(line):
            run_id, number = int(heading[5]), int(heading[4]) if heading[4] else None
            run = _whole(heading[3], heading[1], line, heading[5])
            views[run_id] = Reading(jobs=[run], branch=heading[2], pull_request=number)
        elif ending := _RUN_ENDING.match(line):
            run_id = int(ending[2])
            view = views.setdefault(run_id, Reading())
            done = [job for job in view.jobs if not job.is_whole and job.state is not State.OPEN]
            view.jobs = [_whole(ending[1], ending[3], line, ending[2]), *done]
            if ending[3] == "cancelled":
                del view.jobs[1:]
        elif job := _JOB.match(line):
            state = STATES[job[1].lower()]
            view.jobs.append(Job(name=job[2], state=state, line=line, run_id=run_id))
        elif step := _STEP.match(line):
            state = STATES[step[1].lower()]
            if not view.jobs and state is State.FAILED:
                view.jobs.append(Job(name="", state=state, line=line.strip(), run_id=run_id))
            if view.jobs and view.jobs[-1].state is state:
                view.jobs[-1].steps.append(step[2])
        elif _CANCELLED.match(line):
            for crossed in view.in_state(State.FAILED):  # a cancelled run has crosses too
                crossed.state = State.STOPPED
    return list(views.values())


def failed_log(lines: list[str], run_id: int | None, *, is_of_failures: bool) -> Reading:
    """The jobs that a log shows to have failed. Passing tests print error words too."""
    jobs: dict[str, Job] = {}
    for line in lines:
        logged = _LOG_LINE.match(line)
        if logged and (is_of_failures or _STEP_FAILED.match(logged[3])):
            name, step = logged[1] or "", logged[2]
            job = jobs.setdefault(name, Job(name=name, state=State.FAILED, line="", run_id=run_id))
            job.line = line
            if step and step != "UNKNOWN STEP":
                job.steps = [step]
    return Reading(jobs=list(jobs.values()), is_partial=True, is_log=True)


def _whole(name: str, state: str, line: str, run_id: str) -> Job:
    known = STATES.get(state.lower(), State.OPEN)
    return Job(name=name, state=known, line=line, run_id=int(run_id), is_whole=True)
