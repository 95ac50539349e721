"""A hook or a permission rule stops the agent for the same reason in three sessions.

A block that the same call then passes does not count. A Stop hook is charged for the minutes of
the turns that it forces.

Change: a rule that tells the agent beforehand, and names only a command that the hook itself asked
for. A hook that gives no reason should return `permissionDecisionReason`.
"""

import json
from collections.abc import Iterator

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Check
from gate_ledger.remedies import pasting, ways_on
from gate_ledger.remedies.blocks import RULE, UNNAMED, Block, blocks_of
from gate_ledger.remedies.errors import signature
from gate_ledger.remedies.kind import Advice, Case, Kind
from gate_ledger.remedies.signs import CALLS, COMMANDS, EDITS, PROMPTS, Seen, Sign, occurrence
from gate_ledger.remedies.words import counted, how_often
from gate_ledger.text.patterns import caseless, pattern

_MUTE = "no reason"
_NEXT_CALLS = 6
_FEWEST_SESSIONS = 3
_QUOTED = pattern(r"`[^`]*`|\"[^\"]*\"|(?<!\w)'[^']*'", "`rm a`")
_UNCOMMITTED = caseless(r"uncommitted|untracked|commit (?:and|your)", "uncommitted changes")
_FAILING = caseless(r"\b(?:tests?|lint\w*|type\W?check\w*|type errors?)\b", "Tests failed")
_FOR_ANY_FILE = pattern(
    r"(?:cat|ls|head|tail|grep|rg|find|sed|awk|cp|mv|tee|python3?|node|(?:ba)?sh|source|git add)$",
    "cat",
)
_ASK = "If it is needed, ask me, and do not look for a way round."
_DENIAL = {
    "hookEventName": "PreToolUse",
    "permissionDecision": "deny",
    "permissionDecisionReason": "WHY, AND WHAT TO DO INSTEAD",
}


def observe(seen: Seen) -> Iterator[Sign]:
    for block in blocks_of(seen):
        call = block.call
        if call is None:
            if block.reason:
                yield _sign(block, PROMPTS, "", {"rule": _before_finishing(block, seen)})
            continue
        if not block.reason and isinstance(block.where, Check):
            yield occurrence(block.where, "PreToolUse hook", _MUTE, CALLS)
        if call.kind is ActionKind.SHELL:
            yield from _of_command(block, call, seen)
        elif call.kind is ActionKind.EDIT:
            yield from _of_edit(block, call)


def _sign(block: Block, among: str, what: str, details: dict[str, str]) -> Sign:
    """Blocks are told apart by their reason or, where they give none, by what they stopped."""
    line = block.reason.partition("\n")[0][:200]
    key = signature(_QUOTED.sub("", line))
    subject = block.blocker if key else what
    details = details | {"blocker": block.blocker, "line": line if key else ""}
    return occurrence(block.where, subject, key, among, minutes=block.minutes, details=details)


def _of_command(block: Block, call: Action, seen: Seen) -> Iterator[Sign]:
    following = block.later[:_NEXT_CALLS]
    if following and following[0].command == call.command and not following[0].has_failed:
        return
    said = f"{block.reason}\n{block.notice}"
    culprit = ways_on.culprit(call, said)
    name = ways_on.head(culprit) if culprit else ""
    if not name and not block.reason:
        return
    blocked = ways_on.with_flags(culprit, block.reason) if culprit else ""
    ran = (ways_on.with_flags(each, block.reason) for each in ways_on.worked(block.later))
    passes_later = bool(blocked) and blocked in ran
    details = {"blocked": blocked}
    if way := _way_on(call, following, said):
        prefix, start = way
        details["prefix"] = prefix
        if blocked and passes_later and not prefix:
            details["rule"] = f"Before `{blocked}`, use `{start}` where a hook here requires it."
        elif blocked:
            details["rule"] = f"Use `{start}` in place of `{blocked}`, which is blocked here."
    elif blocked and _is_always_blocked(blocked, block.reason, seen):
        details["ban"] = f"Do not run `{blocked}`, which is blocked here. {_ASK}"
    yield _sign(block, COMMANDS, name, details)


def _is_always_blocked(blocked: str, reason: str, seen: Seen) -> bool:
    """Otherwise the block was about its arguments or its moment, and a ban would go too far."""
    alike = [action for action in seen.derived.actions if blocked.split()[0] in action.command]
    ran = (ways_on.with_flags(command, reason) for command in ways_on.worked(alike))
    return not _FOR_ANY_FILE.match(blocked) and blocked not in ran


def _way_on(call: Action, following: list[Action], said: str) -> tuple[str, str] | None:
    """The start of a command that worked, after any program that was only put before the old."""
    stopped = list(ways_on.commands_of(call))
    for command in ways_on.worked(following):
        words = list(command.written or command.argv)
        is_new = all(words[:2] != list(old.written or old.argv)[:2] for old in stopped)
        start = ways_on.asked_for(command, said) if is_new else None
        if start and start not in call.command:
            is_prefix = any(words[1:2] == old.argv[:1] for old in stopped)
            return words[0] if is_prefix else "", start
    return None


def _of_edit(block: Block, call: Action) -> Iterator[Sign]:
    """Where the file is edited after all, the block was about the text, and often a false match."""
    edited = {path for later in block.later if not later.has_failed for path in later.paths}
    name = pasting.identifier(call.changes[0].file_name) if len(call.paths) == 1 else None
    if name and call.paths[0] not in edited:
        ban = f"Do not edit `{name}`, which is protected here. {_ASK}"
        yield _sign(block, EDITS, name, {"ban": ban})


def _before_finishing(block: Block, seen: Seen) -> str:
    commands = list(ways_on.worked(block.later))
    asked = (ways_on.asked_for(command, block.reason) for command in commands)
    if start := next(filter(None, asked), None):
        return (
            f"Before you finish a turn with edits, meet the Stop hook's demands, and run `{start}`."
        )
    if _UNCOMMITTED.search(block.reason) and "git commit" in map(ways_on.head, commands):
        return "Commit your changes before you finish a turn."
    calls = {action.tool_use_id for action in block.later}
    runs = (c for c in seen.derived.checks if c.is_run and c.is_green and c.tool_use_id in calls)
    passed = next(filter(None, (pasting.command(run.title) for run in runs)), None)
    if passed and _FAILING.search(block.reason):
        return f"Before you finish a turn with edits, run `{passed}` and mend what it finds."
    return ""


def advise(case: Case) -> Advice | None:
    if case.key == _MUTE:
        return Advice(
            problem=f"A hook blocked a call {how_often(case)}, and gave the agent no reason.",
            change_file="the hook's script",
            change=json.dumps({"hookSpecificOutput": _DENIAL}),
            how="Where {file} denies a call, have it print this and exit with 0:",
            risk=2,
        )
    rule = _rule(case)
    if not rule:
        return None
    return Advice(problem=_problem(case), change_file=case.rules_file, change=rule, risk=1)


def _rule(case: Case) -> str | None:
    prefix = case.commonest("prefix")
    prefixed = [sign for sign in case.occurrences if sign.details.get("prefix") == prefix]
    programs = {sign.details["blocked"].partition(" ")[0] for sign in prefixed if prefix}
    if len(programs - {""}) >= _FEWEST_SESSIONS:
        return f"Prefix shell commands with `{prefix}`, or a hook blocks them."
    # A hook that gives no reason shows what it wants too seldom to be seen twice.
    if _sessions_with(case, "rule") >= (2 if case.key else 1):
        return case.commonest("rule")
    bans = _sessions_with(case, "ban")
    return case.commonest("ban") if bans >= _FEWEST_SESSIONS and 2 * bans > case.sessions else None


def _sessions_with(case: Case, detail: str) -> int:
    value = case.commonest(detail)
    return len({s.session_id for s in case.occurrences if value and s.details.get(detail) == value})


def _problem(case: Case) -> str:
    blocker = case.commonest("blocker")
    who = f"A {blocker}" if blocker in (UNNAMED, RULE) else f"The hook `{blocker}`"
    line = case.commonest("line")
    if not line:
        return f"{who} blocked `{case.subject}` {how_often(case)}."
    if case.minutes is None:
        return f"{who} blocked the agent {how_often(case)}: {pasting.quoted(line)}."
    turns = f"{counted(case.times, 'more turn')} in {counted(case.sessions, 'session')}"
    return f"{who} forced {turns}: {pasting.quoted(line)}."


KIND = Kind(observe=observe, advise=advise, fewest_sessions=_FEWEST_SESSIONS)
