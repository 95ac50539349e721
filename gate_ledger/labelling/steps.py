"""Tells a session as steps that a model can read: words, edits, commands and checks."""

import difflib
import json
from collections.abc import Iterator
from datetime import datetime
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from gate_ledger.derive.session import Derived
from gate_ledger.records.actions import Action, ActionKind, Change
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Kind, Session
from gate_ledger.text.words import words_of

_LINES_COMPARED = 400


class StepKind(Enum):
    PERSON = auto()
    WORDS = auto()  # an agent's
    EDIT = auto()
    DOCUMENT = auto()  # an edit of a plan or of notes, which can answer many findings
    COMMAND = auto()
    REVIEW = auto()


class Step(Struct, dict=True):
    at: datetime
    kind: StepKind
    agent_id: str | None
    heading: str
    text: str
    check: Check | None = None

    @cached_property
    def words(self) -> frozenset[str]:
        return words_of(f"{self.heading} {self.text}")


def steps_of(session: Session, derived: Derived) -> list[Step]:
    """In order of time. What reviewers do on the way to their answers is left out."""
    asked = {check.tool_use_id for check in derived.checks}
    reviewers = {check.answer.agent_id for check in derived.checks if check.is_review} - {None}
    steps = [*_talk(session), *map(_check_step, derived.checks)]
    for action in derived.actions:
        # A command line that runs a check may also change or commit something.
        if action.tool_use_id not in asked or action.kind is ActionKind.SHELL:
            steps += _action_steps(action)
    return sorted((s for s in steps if s.agent_id not in reviewers), key=lambda step: step.at)


def _talk(session: Session) -> Iterator[Step]:
    for message in session.of_kind(Kind.PROMPT, Kind.ASSISTANT):
        if message.kind is Kind.PROMPT:
            kind, who = StepKind.PERSON, "The person"
        else:
            kind, who = StepKind.WORDS, "A subagent" if message.agent_id else "The agent"
        if text := message.text.strip():
            yield Step(message.logged_at, kind, message.agent_id, f"{who} says", text)


def _check_step(check: Check) -> Step:
    heading = f"Check by {check.gate.name}: {check.label.decision}"
    if not check.is_review:  # the output of tests and linters is not sent
        return Step(check.ended_at, StepKind.COMMAND, check.agent_id, heading, "", check)
    return Step(check.ended_at, StepKind.REVIEW, check.agent_id, heading, check.answer.text, check)


def _action_steps(action: Action) -> Iterator[Step]:
    def step(kind: StepKind, heading: str, text: str) -> Step:
        failed = " (failed)" if action.has_failed else ""
        return Step(action.started_at, kind, action.agent_id, heading + failed, text)

    if action.kind is ActionKind.EDIT:
        for change in action.changes:
            path = change.path.removeprefix(f"{action.cwd}/")
            kind = StepKind.DOCUMENT if path.endswith(".md") else StepKind.EDIT
            yield step(kind, f"Edit of {path}", _changed_lines(change))
    elif action.kind is ActionKind.SHELL:
        yield step(StepKind.COMMAND, "Command", action.command)
    elif action.is_hand_over:
        yield step(StepKind.WORDS, "Told to another agent", action.request)
    elif action.kind is ActionKind.OTHER and action.arguments:
        arguments = json.dumps(action.arguments, ensure_ascii=False)
        yield step(StepKind.COMMAND, f"Call of {action.name}", arguments)


def _changed_lines(change: Change) -> str:
    old, new = (text.splitlines()[:_LINES_COMPARED] for text in (change.old, change.new))
    diff = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]  # past the two file names
    changed = (line for line in diff if not line.startswith("@@") and line[1:].strip())
    return "\n".join(f"{line[0]} {line[1:].strip()}" for line in changed)
