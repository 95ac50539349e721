"""Checks made by hooks: one for each run of each hook, named alike wherever it is installed."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from gate_ledger.gates.catalog import Catalog
from gate_ledger.gates.wording import title_of
from gate_ledger.records.actions import HookRun
from gate_ledger.records.checks import Answer, Check, Gate
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import AnswerState, GateType, Judge
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import compile_lazily, pattern

_LONGEST = 30
_NAME = compile_lazily(rf"[A-Za-z][A-Za-z0-9_-]{{0,{_LONGEST - 1}}}")
_SCRIPT = pattern(r"\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|go|ps1|cmd|bat|exe)$", "stop.mjs")
# It opens with a capital, or its first words end as a clause does.
_PROSE = pattern(
    r"\s{0,9}(?:#{1,3} )?[A-Z][a-z]{0,20},? [A-Za-z$]"
    r"|(?!echo )(?:[\w']{1,30} ){1,30}\w{1,30}[:,.?!](?:\s|$)",
    "Check that the work is done.",
)
_DEFAULT = pattern(r"\$\{\w{1,80}:-([^{}]{1,200})\}", "${NOTIFY_BIN:-notify}")
_VERSION = pattern(r"(?:@[\w.^~-]{1,30}|[-_]v?\d{1,4}(?:\.\d{1,4}){1,3})$", "status@latest")
_INTERPRETER = pattern(
    r"(?:python[\d.]{0,5}|py|node|bun|deno|tsx|ruby|perl|php|go|(?:ba|z|da)?sh|pwsh|powershell"
    r"|source|\.)(?:\.exe)?$",
    "python3",
)
# These prepare for the hook's own program, or are the stuff of an inline script.
_PLUMBING = compile_lazily(
    r"\[\[?|test|cd|command|which|type|exit|true|false|echo|printf|cat|export|set|read|basename"
    r"|dirname|pwd|date|jq|grep|sed|awk|tr|head|tail|ls|sort|mkdir|if|then|else|fi|for|do|done|case"
)
# Their next word says what they run.
_RUNNERS = {"npm", "pnpm", "yarn", "bun", "make", "just", "cargo", "go", "run-hook"}


def hook_checks(runs: Iterable[HookRun], catalog: Catalog) -> Iterator[Check]:
    gates: dict[tuple[object, ...], Gate | None] = {}  # most runs are just like an earlier one
    for run in runs:
        kind = (run.event, run.command, run.feedback, run.state, run.logs_passes, run.is_prompt)
        if kind not in gates:
            gates[kind] = _gate(run, catalog)
        if gate := gates[kind]:
            yield _check(run, gate)


def _check(run: HookRun, gate: Gate) -> Check:
    # One check of each event has the event's own id, which labels of release 0.1.0 refer to.
    own = () if run.stands_for_event else (run.command or run.state.value,)
    return Check(
        check_id=digest(run.event_id, run.event, *own),
        tool_use_id=run.tool_use_id,
        agent_id=run.agent_id,
        gate=gate,
        checked_at=run.started_at,
        title=title_of(run.command) or f"{run.event} hook",
        request=run.command,
        answer=Answer(
            run.state,
            run.feedback,
            run.ended_at,
            agent_id=run.judged_by,
            duration_ms=run.duration_ms,
        ),
    )


def _gate(run: HookRun, catalog: Catalog) -> Gate | None:
    known = catalog.for_hook(f"{run.command}\n{run.feedback}")
    if known and known.silent_passes and run.state in (AnswerState.ANSWERED, AnswerState.PENDING):
        known = None
    event = f"hook:{run.event}"
    own = "prompt" if run.is_prompt else hook_name(run.command)
    name = f"{event}:{own}" if run.command else event
    if known:
        name = known.name
    # A definition of the event holds for each of its hooks that has none.
    defined = name if name in catalog.definitions else event
    reason = "runs when the agent stops" if run.is_at_stop else "has blocked, warned or failed"
    if not (gate := catalog.gate(defined, GateType.OTHER, Judge.HOOK, reason)):
        return None
    has_passes = run.logs_passes and bool(run.command) and not (known and known.silent_passes)
    return replace(gate, name=name, silent_passes=not has_passes)


@lru_cache(maxsize=1024)
def hook_name(command: str) -> str:
    """The script that a command runs, or else its program. Never a path or a piece of code."""
    if _PROSE.match(command):
        return "prompt"
    line = _DEFAULT.sub(r"\1", command)
    line = re.sub(r"\\(?=[\w.])", "/", line)  # Windows paths
    calls = [each.argv for each in split_commands(line) if not _PLUMBING.fullmatch(each.argv[0])]
    scripts = [script for argv in calls if (script := _script(argv))]
    programs = [argv for argv in calls if argv[0] != "git"] or calls  # git often finds the root
    for argv in (*scripts, *programs):
        if name := _name(argv):
            return name
    return "inline"


def _script(argv: list[str]) -> list[str]:
    """The words from the script file on, or none if no file is run."""
    if _SCRIPT.search(argv[0]) and not _INTERPRETER.match(argv[0]):
        return argv
    if _INTERPRETER.match(argv[0]) and not {"-c", "-e"} & set(argv):
        files = [position for position, word in enumerate(argv[1:], 1) if _SCRIPT.search(word)]
        return argv[files[-1] :] if files else []  # the last, as a launcher may come first
    return []


def _name(argv: list[str]) -> str | None:
    program = _VERSION.sub("", _SCRIPT.sub("", argv[0].rpartition("/")[2])).lstrip("._")
    if program in _RUNNERS:
        task = next((word for word in argv[1:] if word != "run" and word[:1] != "-"), "")
        if _NAME.fullmatch(name := f"{program}-{task.replace(':', '-')}") and task:
            return name
    if _INTERPRETER.match(program) or not _NAME.fullmatch(program):
        return None
    return program
