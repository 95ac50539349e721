"""CI keeps failing on a linter or a type checker that could have been run before the push.

This needs three sessions. CI must name it, or the agent must have turned to it next. Tests,
advisories on dependencies, runs of over three minutes, and code that had just passed locally do not
count.

Change: a rule that tells the agent to run the command before it pushes.
"""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache

from gate_ledger.gates.catalog import load_catalog
from gate_ledger.records import facts
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import GateType
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common.runs import how_to_repeat, of_type, usual
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.signs import Seen, Sign, note, occurrence, runs_of
from gate_ledger.remedies.words import how_often
from gate_ledger.text.patterns import caseless
from gate_ledger.work.edits import CODE
from gate_ledger.work.history import History

_CHEAP = timedelta(minutes=3)
_LOOKED_INTO_WITHIN = timedelta(minutes=30)
_STATIC_CHECK = caseless(r"lint|\bformat|\bfmt\b|type.?check|check.types", "Type-check")
_NOT_OF_CODE = caseless(
    r"audit|vulnerab|advisor|dependenc|title|commit.?(?:lint|message)|set.?up|install",
    "Dependency audit",
)


def observe(seen: Seen) -> Iterator[Sign]:
    linters = of_type(seen, GateType.LINT)
    for run in linters:
        if words := how_to_repeat(run, seen.derived.history):
            yield note(run, _passes_of(run.gate.name), {"run": words})
    for red in seen.derived.checks:
        if red.gate.gate_type is GateType.CI and red.is_rejection:
            yield from _caught_by(red, linters, seen)


def _passes_of(linter: str) -> str:
    return f"passes of {linter}"


def _caught_by(red: Check, linters: list[Check], seen: Seen) -> Iterator[Sign]:
    history = seen.derived.history
    pushes = [push.at for push in history.shipments.pushes]
    next_push = min((at for at in pushes if at > red.ran_at), default=datetime.max)
    until = min(next_push, red.ended_at + _LOOKED_INTO_WITHIN)
    after = [run for run in linters if red.ran_at < run.ran_at < until]
    linter = _at_fault(red, after, seen)
    repeats = [run for run in after if run.gate.name == linter]
    if linter is None or any(run.ended_at - run.checked_at > _CHEAP for run in repeats):
        return
    pushed_at = max((at for at in pushes if at <= red.ran_at), default=datetime.min)
    if not _had_passed(repeats, linters, pushed_at, history):
        words = next(filter(None, (how_to_repeat(run, history) for run in repeats)), "")
        yield occurrence(red, linter, "", runs_of(red.gate.name), {"run": words})


def _at_fault(red: Check, after: list[Check], seen: Seen) -> str | None:
    """The linter that CI names, or else the one to which the agent turned."""
    # A line of a log starts with its job and its step.
    lines = (" ".join(line.split("\t")[:2]) for line in red.answer.text.splitlines())
    failed = " ".join(line for line in lines if not _NOT_OF_CODE.search(line))
    if not failed:
        return None
    tried = list(dict.fromkeys(run.gate.name for run in after))
    if named := _named_in(failed, [*tried, *_known_linters()]):
        return named
    is_of_linting = bool(_STATIC_CHECK.search(failed))
    for run in after:
        if run.is_rejection and (is_of_linting or _is_blamed(run, red, seen)):
            return run.gate.name
    return tried[0] if is_of_linting and len(tried) == 1 else None


def _named_in(text: str, linters: list[str]) -> str | None:
    words = set(re.findall(r"[a-z0-9]+", text.lower()))
    if "clippy" in words:
        words.add("cargo")
    return next((name for name in linters if words.issuperset(name.split("-"))), None)


def _is_blamed(run: Check, red: Check, seen: Seen) -> bool:
    """A job called "tests" may run a type checker, as the agent then says."""
    remarks = seen.session.of_kind(facts.Kind.ASSISTANT)
    said = (remark.text for remark in remarks if red.ran_at < remark.logged_at <= run.ran_at)
    return any("CI" in text and _named_in(text, [run.gate.name]) for text in said)


@cache
def _known_linters() -> list[str]:
    """The agent need never have run them."""
    return [name for name, gate in load_catalog().definitions.items() if gate.type is GateType.LINT]


def _had_passed(
    repeats: list[Check], linters: list[Check], pushed_at: datetime, history: History
) -> bool:
    """If the same command had passed on what was pushed, CI differs, and a rule would not help."""
    titles = {run.title for run in repeats[:1]}
    before = (run for run in linters if run.ran_at < pushed_at and run.title in titles)
    return any(
        run.is_green and not history.has_changed(run.ran_at, pushed_at, CODE) for run in before
    )


def advise(case: Case) -> Advice | None:
    if not pasting.identifier(case.subject):
        return None
    # What the agent ran to mend CI is likeliest to cover what CI does.
    run = usual(case.occurrences) or usual(case.noted.get(_passes_of(case.subject), []))
    run = run or f"{case.subject} on the whole project"
    problem = f"CI failed on {case.subject} {how_often(case)}, which a local run could catch."
    rule = f"Before every push, run {run} and mend what it reports. If it cannot run, tell me why."
    return add_rule(case, problem, rule, risk=8)


KIND = Kind(observe=observe, advise=advise)
