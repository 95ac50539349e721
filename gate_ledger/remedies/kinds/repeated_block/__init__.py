"""A hook, a permission rule or a protected branch stops the agent for one reason in three sessions.

A block that the same call then passes does not count. A Stop hook is charged for the turns that it
forces.

Change: a rule that tells the agent beforehand, and names only a command that the hook itself asked
for. A hook that gives no reason should return `permissionDecisionReason`.
"""

import json
from collections.abc import Iterator

from gate_ledger.records.checks import Check
from gate_ledger.remedies import signs
from gate_ledger.remedies.common.blocks import GIT_HOOK, REMOTE, RULE, UNNAMED, Block, blocks_of
from gate_ledger.remedies.errors import signature, without_quotations
from gate_ledger.remedies.kind import ASK_AGENT, Advice, Case, Kind, add_rule
from gate_ledger.remedies.kinds.repeated_block import demands
from gate_ledger.remedies.signs import Seen, Sign, occurrence
from gate_ledger.remedies.words import how_often, quoted
from gate_ledger.text.counts import counted

_MUTE = "no reason"
_FEWEST_SESSIONS = 3
_SHIPMENTS = {"git commit": signs.COMMITS, "git push": signs.PUSHES}
_DENIAL = {
    "hookEventName": "PreToolUse",
    "permissionDecision": "deny",
    "permissionDecisionReason": "WHY, AND WHAT TO DO INSTEAD",
}


def observe(seen: Seen) -> Iterator[Sign]:
    for block in blocks_of(seen):
        if block.call and not block.reason and isinstance(block.where, Check):
            yield occurrence(block.where, "PreToolUse hook", _MUTE, signs.CALLS)
        if details := demands.details_of(block, seen):
            yield _sign(block, details)


def _sign(block: Block, details: dict[str, str]) -> Sign:
    """Blocks are told apart by their reason or, where they give none, by what they stopped."""
    call, what = block.call, details["what"]
    line = block.reason.partition("\n")[0]
    own = (call.command or what) if call else ""  # which a reason often repeats
    key = signature(without_quotations(line.replace(own, "")[:200]))
    among = _SHIPMENTS.get(what) or (signs.calls_like(call) if call else signs.PROMPTS)
    details = details | {"blocker": block.blocker, "line": line[:200] if key else ""}
    subject = block.blocker if key else what
    return occurrence(block.where, subject, key, among, details, block.minutes, block.cost_usd)


def advise(case: Case) -> Advice | None:
    if case.key == _MUTE:
        return Advice(
            problem=f"A hook blocked a call {how_often(case)}, and gave the agent no reason.",
            change_file="the hook's script",
            change=json.dumps({"hookSpecificOutput": _DENIAL}),
            how="Where {file} denies a call, have it print this and exit with 0:",
            risk=2,
        )
    if rule := _rule(case):
        return add_rule(case, _problem(case), rule, risk=1)
    blocker = case.commonest("blocker")
    if case.agreeing_on("complied") < _FEWEST_SESSIONS or blocker == RULE or not case.key:
        return None
    # Its own words may not be pasted, but an agent can read it, and its owner the result.
    hook = "the hook that keeps blocking you" if blocker == UNNAMED else f"the hook `{blocker}`"
    change = (
        f"Read {hook}, and propose a line for {case.rules_file} that has you meet its demand "
        "before it blocks. Leave the hook as it is."
    )
    return add_rule(case, _problem(case), change, risk=0, how=ASK_AGENT)


def _rule(case: Case) -> str | None:
    prefix = case.commonest("prefix")
    prefixed = [sign for sign in case.occurrences if sign.details.get("prefix") == prefix]
    programs = {sign.details["what"].partition(" ")[0] for sign in prefixed if prefix}
    if len(programs - {""}) >= _FEWEST_SESSIONS:
        return f"Prefix shell commands with `{prefix}`, or a hook blocks them."
    # A hook that gives no reason shows what it wants too seldom to be seen twice.
    if case.agreeing_on("rule") >= (2 if case.key else 1):
        return case.commonest("rule")
    bans = case.agreeing_on("ban")
    return case.commonest("ban") if bans >= _FEWEST_SESSIONS and 2 * bans > case.sessions else None


def _problem(case: Case) -> str:
    blocker, line = case.commonest("blocker"), case.commonest("line")
    is_unnamed = blocker in (UNNAMED, RULE, GIT_HOOK, REMOTE)
    who = f"A {blocker}" if is_unnamed else f"The hook `{blocker}`"
    if not line:
        return f"{who} blocked `{case.subject}` {how_often(case)}."
    if case.minutes is None:
        is_one_thing = len({sign.details["what"] for sign in case.occurrences}) == 1
        what = case.commonest("what") if is_one_thing else None
        whom = f"`{what}`" if what else "the agent"
        return f"{who} blocked {whom} {how_often(case)}: {quoted(line)}."
    turns = f"{counted(case.times, 'more turn')} in {counted(case.sessions, 'session')}"
    return f"{who} forced {turns}: {quoted(line)}."


KIND = Kind(observe=observe, advise=advise, fewest_sessions=_FEWEST_SESSIONS)
