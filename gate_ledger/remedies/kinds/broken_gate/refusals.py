"""A reviewer, an added tool or the start of a subagent that is refused in the same way."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Call
from gate_ledger.records.vocabulary import AnswerState, Decision, Judge
from gate_ledger.remedies.errors import PASSING_TROUBLE, error_line, signature
from gate_ledger.remedies.kind import ASK_AGENT, DO_ONCE, Advice, Case, add_rule
from gate_ledger.remedies.pasting import identifier
from gate_ledger.remedies.signs import Details, Seen, Sign, Where, occurrence, opportunity, runs_of
from gate_ledger.remedies.words import how_often, quoted
from gate_ledger.text.patterns import caseless, pattern

_SUBAGENTS = "subagents"
_REFUSED = (AnswerState.FAILED, AnswerState.CANCELLED)
_RETRIES = 4  # later calls of the tool, among which one that worked is sought
_READ = 1000  # characters of an error
_FRAMING = pattern(r"</?tool_use_error>| \([^()]*\)$", "<tool_use_error>")
_TOO_MANY_AGENTS = caseless(
    r"(?:agent|thread|concurren\w+) limit|too many (?:\w+ )?(?:sub)?agents", "thread limit reached"
)
_NO_ACCESS = caseless(
    r"\b40[13]\b|unauthori[sz]ed|not (?:logged|signed) in|authenticat|api.key|bad credentials"
    r"|token (?:has |is )?expired|access token",
    "401 Unauthorized",
)
_PERMISSIVE = caseless(r"bypass|danger|sandbox|permission|approv|force|unsafe|yolo|admin", "force")
_SHAPES = {list: "a list", dict: "an object", int: "a number", bool: "true or false", str: "text"}


def observe(seen: Seen) -> Iterator[Sign]:
    calls = {call.tool_use_id: call for call in seen.session.calls}
    reviews = {c.tool_use_id: c for c in seen.derived.checks if c.gate.judge is Judge.MODEL}
    by_subject = defaultdict(list)
    for action in (action for action in seen.derived.actions if action.action_id in calls):
        call, review = calls[action.action_id], reviews.get(action.action_id)
        if action.kind is ActionKind.DELEGATE or action.starts_agents:
            by_subject[_SUBAGENTS].append((action, call))
        elif action.is_external and not action.command:
            by_subject[action.name].append((action, call))
        elif review and action.command and (line := _why_unanswered(review)):
            name = review.gate.name
            yield _sign(review, name, runs_of(name), line, {"is_reviewer": True})
    for subject, uses in by_subject.items():
        among = f"calls of {subject}"
        for position, (action, call) in enumerate(uses):
            yield opportunity(action, among)
            if line := _refusal(action):
                # As a check, it tells the scorecard that a remedy speaks of its gate's failures.
                review = reviews.get(call.tool_use_id)
                worked = _what_worked(action, call, uses[position + 1 :][:_RETRIES])
                details = worked | {"is_reviewer": "yes" if action.is_external and review else ""}
                yield _sign(review or action, subject, among, line, details)


def _sign(where: Where, subject: str, among: str, error: str, details: Details) -> Sign:
    key = f"refusals {signature(error)}"
    return occurrence(where, subject, key, among, {"error": error, **details})


def _why_unanswered(review: Check) -> str | None:
    return error_line(review.answer.text) if review.label.decision is Decision.API_ERROR else None


def _refusal(action: Action) -> str | None:
    """The first line of its error that is more than a heading."""
    started_none = action.kind is ActionKind.DELEGATE and not action.worker
    if not ((action.has_failed or started_none) and action.answer.state in _REFUSED):
        return None
    lines = (_FRAMING.sub("", line).strip() for line in action.answer.text[:_READ].splitlines())
    return next((line[:200] for line in lines if " " in line and line[-1] != ":"), None)


def _what_worked(action: Action, call: Call, later: list[tuple[Action, Call]]) -> dict[str, str]:
    """How the next call that worked differed, in the arguments of which the error speaks."""
    passed = (each for other, each in later if not (other.has_failed or _refusal(other)))
    retry = next((each for each in passed if each.tool == call.tool), None)
    if retry is None or action.starts_agents:
        return {}
    error, changes, beside = action.answer.text[:_READ].lower(), [], ""
    for name in sorted(filter(identifier, call.arguments | retry.arguments)):
        old, new = call.arguments.get(name), retry.arguments.get(name)
        is_value_named = isinstance(old, str) and bool(identifier(old)) and _says(error, old)
        if old != new and (is_value_named or _says(error, name.split("_")[0])):
            words = _difference(name, old, new)
            if words and not _PERMISSIVE.search(words):
                is_replaced = is_value_named and new is not None
                changes.append(f"{words} in place of `{old}`" if is_replaced else words)
        elif old is not None and "_" in name and _says(error, name):
            beside = beside or name
    return {"tool": call.tool, "worked": "\n".join(changes), "with": beside}


def _says(error: str, word: str) -> bool:
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(word.lower())}(?![a-z0-9])", error))


def _difference(name: str, old: Any, new: Any) -> str | None:
    if new is None:
        return f"leave out `{name}`"
    if old is not None and type(old) is not type(new) and type(new) in _SHAPES:
        return f"pass `{name}` as {_SHAPES[type(new)]}"
    if isinstance(new, int):
        return f"pass `{name}: {str(new).lower()}`"
    if isinstance(new, str) and identifier(new):
        return f'pass `{name}: "{new}"`'
    return f"always pass `{name}`" if old is None else None


def advise(case: Case) -> Advice | None:
    error = case.commonest("error")
    if PASSING_TROUBLE.search(error):
        return None
    is_spawn = case.subject == _SUBAGENTS
    what = "Starting a subagent" if is_spawn else case.subject.rpartition("__")[2]
    problem = f"{what} failed {how_often(case)}: {quoted(error)}."
    if is_spawn and _TOO_MANY_AGENTS.search(error):
        rule = "Close each subagent once it has answered, before you start another."
    else:
        rule = _rule(case)
    if rule:
        return add_rule(case, problem, rule, risk=2)
    if is_spawn or not identifier(case.subject):
        return None
    if _NO_ACCESS.search(error):
        change = f"Sign in again for {case.subject}, or give its token the access that it lacks."
        return Advice(problem, change, risk=5, how=DO_ONCE)
    if case.commonest("is_reviewer") and not case.commonest("tool"):
        change = f"Run {case.subject} on a small change, and mend what keeps it from answering."
        return Advice(problem, change, risk=8, how=ASK_AGENT)
    return None


def _rule(case: Case) -> str:
    """The change of one argument that worked in most sessions, if it did in two or more."""
    worked = case.tally("worked", "\n")
    proven = [words for words, sessions in worked.most_common() if sessions >= 2]
    tool = identifier(case.commonest("tool"))
    if not tool or not proven:
        return ""
    # To leave an argument out gives up what it asked for, such as a reviewer's role.
    words = min(proven, key=lambda words: words.startswith("leave out"))
    beside = case.commonest("with")
    condition = f" with `{beside}`" if beside and beside not in words else ""
    return f"When you call `{tool}`{condition}, {words}."
