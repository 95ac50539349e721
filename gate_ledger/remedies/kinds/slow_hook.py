"""The agent waits for a hook that only watches.

The hook has never blocked, and has taken 20 minutes in all. It runs at every tool call, or has a
median of four seconds. Guards, formatters and hooks that supply context are left alone, as are Stop
hooks that `claude -p` runs.

Change: `"async": true` in the hook's entry. Claude Code ends such a hook when it exits.
"""

from collections.abc import Iterator
from functools import lru_cache

from gate_ledger.gates.hooks import hook_name
from gate_ledger.records.actions import ActionKind, HookTime
from gate_ledger.records.vocabulary import AnswerState, Judge
from gate_ledger.remedies.kind import Advice, Case, Kind
from gate_ledger.remedies.signs import (
    CALLS,
    PROMPTS,
    Details,
    Seen,
    Sign,
    note,
    occurrence,
)
from gate_ledger.text.counts import counted
from gate_ledger.text.patterns import caseless, pattern

_FEWEST_MINUTES = 20
_SLOW_SECONDS = 4
_LONGEST_SECONDS = 600  # the client's own time-out; beyond it the machine slept
_BEFORE, _AFTER = "PreToolUse", "PostToolUse"
_STOPS = ("Stop", "SubagentStop")
# One program may be a hook at several events. Its waits are added up only around calls.
_KEYS = {event: event for event in (*_STOPS, "SessionStart", "UserPromptSubmit")}
_KEYS |= {_BEFORE: CALLS, _AFTER: CALLS}
_UNNAMED = ("prompt", "inline", "callback")
_JUDGES = caseless(
    r"guard|(?<![a-z])gates?\b|check(?!point)|lint|format|fmt|(?<!la)test|secur|secret|valid|verif"
    r"|block|protect|enforce|polic|permi|scan|audit|review|quality|build|compile|fix|prettier|ruff"
    r"|biome|black|mypy|pyright|clippy|\btsc\b|jest|rspec|pre-commit",
    "check-types.sh",
)
_WATCHES = caseless(
    r"notif|(?<![a-z])log|telemetr|metric|track|trac[ei]|observ|reindex|upload|backup|archiv"
    r"|record|checkpoint|snapshot|sound|analytic",
    "notify.sh",
)
_FOLDERS = pattern(r"[^\s/\\]{0,200}[/\\]", "hooks/")


def observe(seen: Seen) -> Iterator[Sign]:
    times = [time for time in seen.source.hook_times(seen.session) if time.event in _KEYS]
    kinds = {action.tool_use_id: action.kind for action in seen.derived.actions}
    # A formatter runs only after edits, and a guard only before calls.
    after = {(t.command, kinds.get(t.tool_use_id)) for t in times if t.event == _AFTER}
    is_scripted = seen.source.is_scripted(seen.session)
    for time in times:
        # In the background, a script's last hook would be killed before it had done its work.
        if time.steers or (is_scripted and time.event == "Stop"):
            yield note(time.at, _must_wait(hook_name(time.command), _KEYS[time.event]))
        elif _may_only_watch(time.command) and 0 < time.seconds <= _LONGEST_SECONDS:
            yield _wait(time, is_at_every_call=(time.command, ActionKind.READ) in after)
    for check in seen.derived.checks:
        has_objected = check.answer.state in (AnswerState.BLOCKED, AnswerState.WARNED)
        if check.gate.judge is Judge.HOOK and has_objected:
            name = hook_name(check.request) if check.request else ""
            for key in (CALLS,) if check.tool_use_id else (*_STOPS, "UserPromptSubmit"):
                yield note(check, _must_wait(name, key))


def _must_wait(name: str, key: str) -> str:
    return f"{key} must wait for {name}"


@lru_cache(maxsize=256)
def _may_only_watch(command: str) -> bool:
    return hook_name(command) not in _UNNAMED and not _JUDGES.search(_FOLDERS.sub("", command))


def _wait(time: HookTime, *, is_at_every_call: bool) -> Sign:
    name, key = hook_name(time.command), _KEYS[time.event]
    among = CALLS if key == CALLS else PROMPTS
    # What follows may depend on it, unless the turn is over or its name says that it only watches.
    is_free = time.event in _STOPS or (time.event != _BEFORE and _WATCHES.search(name))
    is_slow = bool(is_free) and time.seconds >= _SLOW_SECONDS
    is_telling = is_slow or (is_at_every_call and key == CALLS)
    details: Details = {"event": time.event, "telling": is_telling, "plugin": time.is_plugins}
    return occurrence(time, name, key, among, details, time.seconds / 60)


def advise(case: Case) -> Advice | None:
    minutes, telling = case.minutes or 0, case.having("telling").times
    events = sorted(case.tally("event"), reverse=True)
    # A call that was stopped by an unnamed hook may have been stopped by this one.
    suspects = [case.subject, ""] if _BEFORE in events else [case.subject]
    needs = (sign for name in suspects for sign in case.noted.get(_must_wait(name, case.key), []))
    must_wait = any(sign.source == case.source.name for sign in needs)
    settings = case.source.project_settings
    if must_wait or minutes < _FEWEST_MINUTES or 2 * telling < case.times or not settings:
        return None
    hook = f"{' and '.join(events)} hook `{case.subject}`"
    is_plugins = case.occurrences[-1].details["plugin"]
    return Advice(
        problem=f"The {hook} never blocked, and took {minutes:,.0f} minutes "
        f"over {counted(case.times, 'run')}.",
        change_file="its plugin's hooks/hooks.json" if is_plugins else settings,
        change='"async": true',
        how=f"In {{file}}{'' if is_plugins else ' or your own settings'}, give the {hook}:",
        risk=0,
        costs_turns=False,
    )


KIND = Kind(observe=observe, advise=advise)
