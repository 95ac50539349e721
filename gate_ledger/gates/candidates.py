"""Calls that may be gates, although nothing in the catalog matches them."""

import json
import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from gate_ledger.gates.catalog import Carrier, Catalog, last_segment
from gate_ledger.gates.commands import tasks_of
from gate_ledger.gates.wording import names_reviewer, title_of
from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Check
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern

_CARRIERS: dict[ActionKind, Carrier] = {ActionKind.DELEGATE: "agent", ActionKind.SKILL: "skill"}
_JUDGING = r"review(?:er)?|audit(?:or)?|critique|verify|validat(?:e|or)|lint|judge|checker"
_JUDGING_NAME = pattern(rf"(?<![a-z])(?:{_JUDGING})(?![a-z])", "schema-validator", re.IGNORECASE)
_JUDGING_HINT = pattern(_JUDGING, "make lint")  # many times faster on a long line
# Names of things that fetch, post or act on a review made by someone else.
_HANDLES_REVIEWS = pattern(
    r"(?<![a-z])(?:get|list|read|write|create|add|submit|delete|request|requesting|receiving"
    r"|fetch|fix|address|resolve|comments?)(?![a-z])",
    "list_review_comments",
    re.IGNORECASE,
)
_VERDICT_LABELS = ("verdict", "decision", "disposition")
_VERDICT = pattern(
    rf"\b(?:{'|'.join(_VERDICT_LABELS)})\W{{1,8}}"
    r"(?:approved?|pass|fail|reject|needs.revision|request.changes)",
    "Verdict: approved",
    re.IGNORECASE,
)


class Candidate(Struct, frozen=True):
    tool_use_id: str
    name: str
    reason: str
    sample: str
    definition: str  # a `[[gate]]` table that would make it a gate


def find_candidates(
    actions: Iterable[Action], catalog: Catalog, checks: Iterable[Check]
) -> list[Candidate]:
    """One candidate for each call that looks like a check and is not counted as one."""
    counted = {check.tool_use_id for check in checks}
    return [
        candidate
        for action in actions
        if action.tool_use_id and action.tool_use_id not in counted
        for candidate in (_scripts if action.kind is ActionKind.SHELL else _named)(action, catalog)
        if candidate.name not in catalog.definitions
    ]


def _named(action: Action, catalog: Catalog) -> Iterator[Candidate]:
    carrier = "tool" if action.is_external else _CARRIERS.get(action.kind)
    if carrier is None:
        return
    name = last_segment(action.name)
    already_found = carrier == "agent" and (action.is_general or names_reviewer(name))
    if already_found or catalog.for_name(carrier, action.name) or _HANDLES_REVIEWS.search(name):
        return
    answer = action.answer.text
    lower = answer.lower()
    if any(label in lower for label in _VERDICT_LABELS) and (verdict := _VERDICT.search(answer)):
        reason, sample = "its answer states a verdict", answer[verdict.start() :]
    elif _JUDGING_NAME.search(name):
        reason, sample = "its name suggests a check", action.title or answer
    else:
        return
    yield Candidate(action.action_id, name, reason, title_of(sample), _table(name, carrier, name))


def _scripts(action: Action, catalog: Catalog) -> Iterator[Candidate]:
    line = action.command
    if not (_JUDGING_HINT.search(line.lower()) and _JUDGING_NAME.search(line)):
        return
    for argv, *_ in split_commands(line, action.shell):
        for name, task in () if catalog.for_command(argv) else tasks_of(argv):
            if _JUDGING_NAME.search(task) and not _HANDLES_REVIEWS.search(task):
                phrase = name if name == argv[0] else f"{argv[0]} ... {task}"
                table = _table(name, "command", phrase)
                sample = title_of(" ".join(argv))
                yield Candidate(action.action_id, name, "its name suggests a check", sample, table)


def _table(name: str, key: str, value: str) -> str:
    return f"[[gate]]\nname = {_toml_string(name)}\n{key} = [{_toml_string(value)}]\n"


def _toml_string(text: str) -> str:
    # JSON's escapes are TOML's, but for the one control character that JSON leaves bare.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
