"""What a block wanted of the agent, as a rule that would have told it beforehand."""

import re

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common.blocks import GIT_HOOK, ON_WRONG_BRANCH, REMOTE, Block
from gate_ledger.remedies.kinds.repeated_block import commands
from gate_ledger.remedies.signs import Seen
from gate_ledger.text.patterns import caseless, pattern

_NEXT_CALLS = 6
_UNCOMMITTED = caseless(r"uncommitted|untracked|commit (?:and|your)", "uncommitted changes")
_OF_CHECKS = caseless(r"\b(?:tests?|lint\w*|type\W?check\w*|type errors?)\b", "Tests failed")
_FINDS_FAULTS = caseless(r"\bfail(?:ed|ing|ures?)\b|\berrors?\b|\w:\d+:", "Tests failed")
_DRIVES = caseless(r"continue|keep (?:going|working)|iteration|\bloop", "Keep going")
_FOR_ANY_FILE = pattern(
    r"(?:cat|ls|head|tail|grep|rg|find|sed|awk|cp|mv|tee|python3?|node|(?:ba)?sh|source|git add)$",
    "cat",
)
_NEW_BRANCH = pattern(
    r"git (?:checkout -[bB]|switch (?:-[cC]|--create)|worktree add)", "git switch -c"
)
_CONVENTIONAL = pattern(r"[a-z]+(?:\(.+\))?!?: ", "feat(cart): add tax")
_ASK = "If it is needed, ask me, and do not look for a way round."


def details_of(block: Block, seen: Seen) -> dict[str, str] | None:
    """`what` it stopped, and any `rule`, `prefix` or `ban`. None if it is no sign of a habit.

    `complied` says that the agent then did something else, and went on.
    """
    call = block.call
    if call is None:
        return _of_stop(block, seen) if block.reason else None
    following = block.later[:_NEXT_CALLS]
    again = following[0] if following and not following[0].has_failed else None
    is_same = again and (again.name, again.command) == (call.name, call.command)
    if is_same and call.kind is not ActionKind.EDIT:
        return None
    if block.blocker in (GIT_HOOK, REMOTE):
        details = _of_shipment(block, call, seen)
    elif call.kind is ActionKind.SHELL:
        details = _of_command(block, call, seen)
    else:
        details = _of_edit(block, call) if call.kind is ActionKind.EDIT else _of_tool(block, call)
    what = details["what"] if details else ""
    rule = _branch_first(what, following) if ON_WRONG_BRANCH.search(block.reason) else None
    return {"what": what, "rule": rule} if rule else details


def _branch_first(what: str, following: list[Action]) -> str | None:
    made = next(filter(None, (_NEW_BRANCH.search(action.command) for action in following)), None)
    if not made and what != "git commit":
        return None
    how = f" with `{made[0]}`" if made else ""
    return f"Do not work on the main branch. Create another{how} before you edit or commit."


def _of_shipment(block: Block, call: Action, seen: Seen) -> dict[str, str] | None:
    shipments = seen.derived.history.shipments
    refused = shipments.attempts_by(call)
    what = " ".join(refused[-1].step.argv[:2]) if refused else ""
    made = next((each for each in shipments.commits if each.at > call.started_at), None)
    if ON_WRONG_BRANCH.search(block.reason) or not made or made.skips_hooks:
        return {"what": what}
    was_conventional = any(_CONVENTIONAL.match(each.subject or "") for each in refused)
    if _CONVENTIONAL.match(made.subject or "") and not was_conventional:
        return {"what": what, "rule": "Write each commit's subject as `type: summary`."}
    return {"what": what, "rule": "Read the commit-msg hook's rules before you write a message."}


def _of_command(block: Block, call: Action, seen: Seen) -> dict[str, str] | None:
    said = f"{block.reason}\n{block.notice}"
    culprit = commands.culprit(call, said)
    name = commands.head(culprit) if culprit else ""
    if not name and not block.reason:
        return None
    blocked = commands.with_flags(culprit, block.reason) if culprit else ""
    named = set(re.findall(r"[\w-]+", block.reason.partition("\n")[0]))
    if culprit and culprit.written[0] in named - {culprit.argv[0]}:
        name = blocked = culprit.written[0]  # such as `python`, whatever script it is given
    passes_later = bool(blocked) and commands.has_worked(blocked, block.reason, block.later)
    went_on = passes_later if blocked else any(commands.worked(block.later))
    details = {
        "what": name,
        "complied": "yes" if went_on and not _FOR_ANY_FILE.match(blocked) else "",
    }
    if way := _way_on(call, block.later[:_NEXT_CALLS], said):
        prefix, start = way
        details |= {"prefix": prefix, "complied": "yes"}
        if passes_later and not prefix:
            details["rule"] = f"Before `{blocked}`, use `{start}` where a hook here requires it."
        elif blocked:
            program, *rest = blocked.split()
            is_whole_program = program in named and named.isdisjoint(rest) and " " not in start
            details["rule"] = _instead(start, program if is_whole_program else blocked)
    elif passes_later and (passed := _check_passed(block.later[:_NEXT_CALLS], block, seen)):
        details["rule"] = f"Before `{blocked}`, run `{passed}` and mend what it finds."
    elif blocked and (tool := _tool_asked_for(block)):
        details["rule"] = _instead(tool, blocked)
    elif blocked and _is_always_blocked(blocked, block.reason, seen):
        details["ban"] = f"Do not run `{blocked}`, which is blocked here. {_ASK}"
    return details


def _instead(wanted: str, blocked: str) -> str:
    return f"Use `{wanted}` in place of `{blocked}`, which is blocked here."


def _is_always_blocked(blocked: str, reason: str, seen: Seen) -> bool:
    """Otherwise the block was about its arguments or its moment, and a ban would go too far."""
    is_needed = _FOR_ANY_FILE.match(blocked) or blocked == "git commit"
    return not (is_needed or commands.has_worked(blocked, reason, seen.derived.actions))


def _way_on(call: Action, following: list[Action], said: str) -> tuple[str, str] | None:
    """The start of a command that worked, after any program that was only put before the old."""
    stopped = list(commands.commands_of(call))
    for command in commands.worked(following):
        words = list(command.written or command.argv)
        is_new = all(words[:2] != list(old.written or old.argv)[:2] for old in stopped)
        is_other = all(words[0] != old.argv[0] for old in stopped)
        start = commands.asked_for(command, said, by_name=is_other) if is_new else None
        if start and start not in call.command:
            is_prefix = any(words[1:2] == old.argv[:1] for old in stopped)
            return words[0] if is_prefix else "", start
    return None


def _tool_asked_for(block: Block) -> str | None:
    used = (a.name for a in block.later[:_NEXT_CALLS] if not (a.command or a.has_failed))
    names = (name for name in used if pasting.identifier(name))
    asked = (name for name in names if commands.asks_for(name.rpartition("__")[2], block.reason))
    return next(asked, None)


def _of_tool(block: Block, call: Action) -> dict[str, str] | None:
    name, tool = pasting.identifier(call.name), _tool_asked_for(block)
    return {"what": name, "rule": _instead(tool, name)} if name and tool and tool != name else None


def _of_edit(block: Block, call: Action) -> dict[str, str] | None:
    """Where the file is edited after all, the block was about the text, and often a false match."""
    edited = {path for later in block.later if not later.has_failed for path in later.paths}
    name = pasting.identifier(call.changes[0].file_name) if len(call.paths) == 1 else None
    if not name or call.paths[0] in edited:
        return None
    ban = f"Do not edit `{name}`, which is protected here. {_ASK}"
    return {"what": name, "ban": ban, "complied": "yes" if edited else ""}


def _of_stop(block: Block, seen: Seen) -> dict[str, str]:
    # A hook that finds faults in the work, or that drives a loop, is doing its job.
    is_its_job = _FINDS_FAULTS.search(block.reason) or _DRIVES.search(block.reason)
    has_complied = block.later and not is_its_job
    task = _before_finishing(block, seen)
    rule = f"Before you finish a turn with edits, {task}." if task else ""
    return {"what": "", "rule": rule, "complied": "yes" if has_complied else ""}


def _before_finishing(block: Block, seen: Seen) -> str | None:
    worked = list(commands.worked(block.later))
    asked = (commands.asked_for(command, block.reason) for command in worked)
    if start := next(filter(None, asked), None):
        return f"meet the Stop hook's demands, and run `{start}`"
    if _UNCOMMITTED.search(block.reason) and "git commit" in map(commands.head, worked):
        return "commit your changes"
    if passed := _check_passed(block.later, block, seen):
        return f"run `{passed}` and mend what it finds"
    named = set(re.findall(r"[\w.-]*\w", block.reason.partition("\n")[0]))
    files = (change.file_name for action in block.later for change in action.changes)
    file = pasting.identifier(next((file for file in files if file in named), None))
    return f"update `{file}`" if file and not _FINDS_FAULTS.search(block.reason) else None


def _check_passed(later: list[Action], block: Block, seen: Seen) -> str | None:
    """The first run that passed after a block which speaks of tests or linters."""
    calls = {action.tool_use_id for action in later if _OF_CHECKS.search(block.reason)}
    runs = (c for c in seen.derived.checks if c.is_run and c.is_green and c.tool_use_id in calls)
    return next(filter(None, (pasting.command(run.title) for run in runs)), None)
