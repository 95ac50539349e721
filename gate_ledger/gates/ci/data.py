"""Reads CI results in JSON, and in the lines that a filter made of JSON."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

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
from gate_ledger.gates.ci.requests import Asks, Request
from gate_ledger.text.patterns import compile_lazily, pattern

Object = dict[str, Any]

_OPENING = compile_lazily(r"^[\[{]|(?<=\})\{", re.M)  # `--paginate` puts nothing between pages
_MOST_VALUES = 300
_DEEPEST = 6
_STATE_KEYS = ("conclusion", "bucket", "state", "status")
# These have states of their own, which are not CI's.
_NOT_CI = {
    "reviews",
    "latestReviews",
    "comments",
    "steps",
    "pull_requests",
    "output",
    "app",
    "reviewThreads",
}
_STATE_WORD = pattern(
    r"(?<![\w/.-])(?:success|failure|timed_out|skipped|neutral|cancelled|in_progress|queued"
    r"|pending|waiting|startup_failure)(?![\w.-])",
    "lint: completed success",
    re.I,
)
_FRAMING = pattern(
    r"\b(?:completed|status|conclusion|state|run|poll|attempt|null|none|\d+|[0-9a-f]{7,40})\b",
    "status=completed",
    re.I,
)
_RUN_ID = pattern(r"\b\d{9,15}\b", "22131876782")
_LONGEST_LINE = 200


def read_data(text: str, request: Request) -> list[Reading]:
    values = list(_values(text))
    objects = [each for value in values for each in _objects(value, _DEEPEST)]
    stating = [each for each in objects if _state(each)]
    if not stating:
        return [] if values else _projected(text.splitlines(), request)
    if request.asks is Asks.LIST:
        runs = [(each, _job(each, None, is_whole=True)) for each in stating]
        return newest_push(
            [
                _reading(each, [run])
                for each, run in runs
                if is_about_code(_text(each, "event"), run)
            ]
        )
    # A commit's combined status only sums up its list, and says pending of an empty one.
    listed = [each for each in stating if "total_count" not in each]
    top, current = objects[0], _without_replaced(listed)
    if request.asks is Asks.CHECKS:
        reading = _reading(top, [_job(each, None) for each in current])
        reading.created_at = None
    else:
        run_id = request.run_id or _run_id(top)
        is_whole = "jobs" in top or (len(stating) == 1 and not _is_part(top))
        jobs = [_job(each, run_id, is_whole=is_whole and each is top) for each in current]
        reading = _reading(top, jobs)
        # A job that got no machine fails without a single step.
        steps = [each["steps"] for each in current if "steps" in each]
        if steps and all(each == [] for each in steps):
            reading.stop_failures()
    totals = [total for each in objects if isinstance(total := each.get("total_count"), int)]
    reading.is_partial = max(totals) > len(listed) if totals else len(listed) == request.page_size
    return [reading]


def _without_replaced(items: list[Object]) -> list[Object]:
    """A commit keeps every run of a job. One that ended before the last began no longer counts."""

    def name(item: Object) -> tuple[str, str]:
        return _text(item, "workflowName", "workflow"), _text(item, "name", "context")

    def start(item: Object) -> str:
        return _text(item, "startedAt", "started_at")

    def end(item: Object) -> str:
        is_stopped = _state(item) is State.STOPPED  # perhaps by the start of the next
        return start(item) if is_stopped else _text(item, "completedAt", "completed_at")

    ran = (item for item in items if _state(item) is not State.SKIPPED)
    last = {name(item): start(item) for item in sorted(ran, key=start)}
    # A job that has not ended has no time for that, or one in the year 1.
    return [item for item in items if not "1" < end(item) < last.get(name(item), "")]


def logs_in(text: str) -> list[str]:
    """The lines of the logs that an MCP tool wraps in JSON."""
    objects = (each for value in _values(text) for each in _objects(value, _DEEPEST))
    return [
        f"{_text(each, 'job_name') or 'job'}\tUNKNOWN STEP\t{line}"
        for each in objects
        for line in _text(each, "logs_content").splitlines()
    ]


def _values(text: str) -> Iterator[Any]:
    end = 0
    for opening in islice(_OPENING.finditer(text), _MOST_VALUES):
        if opening.start() >= end:
            try:
                value, end = json.JSONDecoder().raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            yield value


def _objects(value: Any, depth: int) -> Iterator[Object]:
    if isinstance(value, dict):
        yield value
        value = [inner for key, inner in value.items() if key not in _NOT_CI]
    if isinstance(value, list) and depth:
        for inner in value:
            yield from _objects(inner, depth - 1)


def _text(item: Object, *keys: str) -> str:
    return next((item[key] for key in keys if item.get(key) and isinstance(item[key], str)), "")


def _state(item: Object) -> State | None:
    """None if it is not a CI result at all."""
    words = (_text(item, key).lower() for key in _STATE_KEYS)
    if state := next((STATES[word] for word in words if word in STATES), None):
        return state
    # A filter for one shape of result leaves nulls of the other.
    is_unshown = "conclusion" in item or _text(item, "status").lower() == "completed"
    return State.OPEN if is_unshown or ("name" in item and item.get("state", "") is None) else None


def _is_part(item: Object) -> bool:
    return "name" in item and _run_id(item) is None and "workflowName" not in item


def _run_id(item: Object) -> int | None:
    link = _text(item, "detailsUrl", "details_url", "link", "html_url", "url", "target_url")
    is_job = "steps" in item or "run_id" in item
    own = item.get("run_id") if is_job else item.get("databaseId", item.get("id"))
    return linked_run(link) or (own if isinstance(own, int) else None)


def _job(item: Object, run_id: int | None, *, is_whole: bool = False) -> Job:
    name, state = _text(item, "name", "context", "workflowName"), _state(item) or State.OPEN
    link = _text(item, "detailsUrl", "details_url", "link", "html_url", "targetUrl")
    steps = _objects(item.get("steps"), 1)
    return Job(
        name=name,
        state=state,
        line=f"{name} {_text(item, *_STATE_KEYS)}".strip(),
        run_id=run_id or (_run_id(item) if is_whole else linked_run(link)),
        is_whole=is_whole,
        steps=[_text(step, "name") for step in steps if _state(step) is state],
    )


def _reading(item: Object, jobs: list[Job]) -> Reading:
    return Reading(
        jobs=jobs,
        branch=_text(item, "headBranch", "head_branch", "headRefName") or None,
        commit=_text(item, "headSha", "head_sha", "headRefOid", "sha") or None,
        created_at=moment(_text(item, "createdAt", "created_at")),
    )


def _projected(lines: list[str], request: Request) -> list[Reading]:
    """Lines such as `lint: completed success`, in whatever order a filter put the words."""
    lines = [line.strip() for line in lines if line.strip()]
    jobs = [job for line in lines if (job := _projected_job(line, request))]
    if request.asks is Asks.LIST:
        latest = {job.run_id: job for job in jobs}  # a run that is polled has several lines
        is_told_apart = None not in latest or len(jobs) == 1
        rows = [Reading(jobs=[job]) for job in latest.values()]
        return newest_push(rows) if is_told_apart else []
    latest_by_name = {job.name: job for job in jobs}
    kept = [job for job in jobs if job.state is not State.OPEN or latest_by_name[job.name] is job]
    # A job that is still running may be printed with no state.
    is_unclear = any("?" in job.name or not (job.name or job.is_whole) for job in jobs)
    is_partial = is_unclear or len(jobs) < len(lines) or len(jobs) == request.page_size
    return [Reading(jobs=kept, is_partial=is_partial)]


def _projected_job(line: str, request: Request) -> Job | None:
    words = _STATE_WORD.findall(line) if len(line) <= _LONGEST_LINE else []
    states = {STATES[word.lower()] for word in words if word.islower() or word.isupper()}
    if len(states) != 1:
        return None
    name = " ".join(_FRAMING.sub("", _STATE_WORD.sub("", line)).split()).strip(" :|/=,-[]()\"'")
    is_listed = request.asks is Asks.LIST
    listed_id = _RUN_ID.search(line) if is_listed else None
    return Job(
        name=name,
        state=states.pop(),
        line=line,
        run_id=int(listed_id[0]) if listed_id else request.run_id,
        is_whole=is_listed or (request.asks is Asks.RUN and not name and not request.is_partial),
    )
