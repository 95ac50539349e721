"""A hook that deletes a new import as unused, before the edit that uses it."""

import re
from collections.abc import Iterator

from gate_ledger.gates.hooks import hook_name
from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.facts import Kind, Message, Result
from gate_ledger.remedies.kind import Advice, Case, add_rule
from gate_ledger.remedies.pasting import identifier
from gate_ledger.remedies.signs import Details, Seen, Sign, occurrence, opportunity
from gate_ledger.remedies.words import how_often
from gate_ledger.text.patterns import caseless, pattern

_NEW_IMPORTS = "edits that add an import"
_IMPORT = pattern(r"\bimport (?:\([^()]{0,999}\)|\{[^{}]{0,999}\}|.{1,200})", "import os")
_REWROTE = caseless(r"\b[1-9]\d* fixed|\bfixed [1-9]|hook modified", "(1 fixed, 0 remaining)")
_UNDEFINED = pattern(
    r"(?:Undefined name|NameError: name|Cannot find name|ReferenceError:|undefined:) \W?(\w+)",
    "Undefined name `os`",
)
_SCRIPT = pattern(r"(?<![\w~])/?(\.\w+/hooks/[\w.-]+)", "sh .claude/hooks/fix.sh")


def observe(seen: Seen) -> Iterator[Sign]:
    edits = [a for a in seen.derived.actions if a.kind is ActionKind.EDIT and _imported(a)]
    hooks = seen.session.of_kind(Kind.HOOK) if edits else []
    for edit in edits:
        yield opportunity(edit, _NEW_IMPORTS)
        own = [message for message in hooks if message.ref == edit.tool_use_id]
        rewrites = [message for message in own if _REWROTE.search(message.text)]
        if rewrites and _imported(edit) & _undefined_after(edit, hooks, seen):
            command = next((message.detail for message in rewrites if message.detail), "")
            is_ruff = "ruff" in command or any(" remaining)" in m.text for m in rewrites)
            details: Details = {"command": command, "is_ruff": is_ruff}
            yield occurrence(edit, "fixer hook", "fixers imports", _NEW_IMPORTS, details)


def _imported(edit: Action) -> set[str]:
    """The words that the edit brings into import statements."""
    changes = [c for c in edit.changes if "import " in c.new and not c.is_whole_file]
    return {word for c in changes for word in _words_of_imports(c.new) - _words_of_imports(c.old)}


def _words_of_imports(code: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(_IMPORT.findall(code))))


def _undefined_after(edit: Action, hooks: list[Message], seen: Seen) -> set[str]:
    told: list[Message | Result] = [*hooks, *seen.session.results.values()]
    texts = (each.text for each in told if each.logged_at > edit.started_at)
    return {name for text in texts if text for name in _UNDEFINED.findall(text)}


def advise(case: Case) -> Advice:
    command = case.commonest("command")
    hook = f"The {hook_name(command)} hook" if command else "A hook"
    problem = f"{hook} deleted a new import before its use was written, {how_often(case)}."
    if not case.commonest("is_ruff"):
        rule = "Add an import in the same edit as its first use, or a hook deletes it."
        return add_rule(case, problem, rule, risk=5)
    script = _SCRIPT.search(command) if "~" not in command else None
    file = identifier(script[1] if script else None) or case.source.project_settings or ""
    how = "Add to the hook's `ruff check` in {file}:"
    return Advice(problem, "--unfixable F401", risk=5, how=how, change_file=file)
