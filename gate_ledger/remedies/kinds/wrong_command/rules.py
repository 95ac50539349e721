"""Turns what made a failed command work, in several sessions, into one rule."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from gate_ledger.remedies import pasting
from gate_ledger.remedies.common import forms
from gate_ledger.remedies.errors import Trouble
from gate_ledger.remedies.kind import Case

Rule = tuple[int, str]  # the sessions that bear it out, and its words

_FEWEST_CURED = 2  # sessions
# For each detail that holds a command, the rule that its commonest value makes.
_RULES = {
    "opening": "Put `{} &&` before `{subject}`, in the same command.",
    "wrapper": "Run {what} directly, and not through `{}`.",
    "value": "With `{subject}`, write `--{}`. It refuses the value that you would guess.",
    "whole": "For `{subject}`, use the form that works here: `{}`.",
    "sandboxed": "`{subject}` fails in the sandbox. Ask for approval to run it outside, with "
    "escalated permissions, at the first try.",
}


def rule_for(case: Case) -> str | None:
    """None unless the sessions agree on a cure."""
    makers = (_stand_in, _step_first, _other_folder, _other_form, _plain_rule)
    rules = (rule for make in makers for rule in make(case))
    sessions, rule = max(rules, key=lambda each: each[0], default=(0, None))
    trouble = case.commonest("trouble")
    if trouble == Trouble.USAGE:  # the program itself says that the command is wrong
        return rule
    is_rare = trouble != Trouble.MISSING and 5 * sessions < case.sessions
    is_proven = sessions >= _FEWEST_CURED or case.commonest("stand_in")
    return rule if is_proven and not is_rare else None


def _plain_rule(case: Case) -> Iterable[Rule]:
    for detail, rule in _RULES.items():
        value, sessions = pasting.command(case.commonest(detail)), case.agreeing_on(detail)
        if value and (sessions >= _FEWEST_CURED or detail != "whole"):
            what = "commands" if value == case.subject else f"`{case.subject}`"
            yield sessions, rule.format(value, subject=case.subject, what=what)


def _stand_in(case: Case) -> Iterable[Rule]:
    if stand_in := pasting.command(case.commonest("stand_in")):
        example = pasting.command(case.commonest("example")) or ""
        is_usual = case.agreeing_on("example") >= _FEWEST_CURED
        aside = f", as in `{example}`" if is_usual and example.startswith(f"{stand_in} ") else ""
        yield case.agreeing_on("stand_in"), f"Use `{stand_in}` in place of `{case.subject}`{aside}."


def _step_first(case: Case) -> Iterable[Rule]:
    counts = case.tally("first", "\n")
    if steps := [step for step, sessions in counts.most_common(2) if sessions >= _FEWEST_CURED]:
        line = " && ".join(sorted(steps, key=lambda step: "install" not in step))
        when = "In a new checkout or worktree" if case.key == Trouble.MISSING else "In each session"
        yield counts[steps[0]], f"{when}, run `{line}` before other `{case.subject}` commands."


def _other_folder(case: Case) -> Iterable[Rule]:
    counts = case.tally("folder")
    folder = pasting.identifier(case.commonest("folder"))
    if folder and len(counts) == 1:
        place = "the repository's root" if folder == "." else f"`{folder}/`"
        yield counts[folder], f"Run `{case.subject}` from {place}."


def _other_form(case: Case) -> Iterable[Rule]:
    added, refused = case.tally("added", " "), case.commonest("refused")
    refused = refused if pasting.command(refused.lstrip("-")) else ""
    most = max(added.values(), default=0)
    is_agreed = most >= _FEWEST_CURED or not refused
    needed = {word for word, sessions in added.items() if sessions == most and is_agreed}
    if "--" in added and case.commonest("trouble") == Trouble.USAGE and not refused:
        needed = {"--"}
    cured = [
        sign.details
        for sign in reversed(case.occurrences)
        if "added" in sign.details and needed <= set(sign.details["added"].split())
    ]
    if not cured or not (refused or needed == {"--"} or most >= _FEWEST_CURED):
        return
    form = _commonest_form(case, cured, needed)
    if not form:  # a variable's value may be too private, or too intricate, to paste
        name, is_variable, rest = " ".join(needed).partition("=")
        if is_variable and not rest and name.isidentifier() and not pasting.is_unsafe(f"{name}="):
            yield most, f"Set `{name}` when you run `{case.subject}`, which fails here without it."
    elif refused:
        yield max(most, 1), f"Use `{form}`, and not `{refused}`."
    elif needed == {"--"}:
        yield most, f"Put names and further arguments after `--`, as in `{form}`."
    else:
        yield most, f"For `{case.subject}`, use the form that works here: `{form}`."


def _commonest_form(case: Case, cured: list[dict[str, str]], needed: set[str]) -> str | None:
    usual = {*_most(case.tally("failed", " ")), *_most(case.tally("worked", " "))}
    counts = Counter(filter(pasting.command, (_general(each, needed, usual) for each in cured)))
    return max(counts, key=lambda form: (counts[form], len(form)), default=None)


def _general(details: dict[str, str], needed: set[str], usual: set[str]) -> str:
    """Keeps what the cure added, and the words that most sessions used."""
    form, start = details["worked"].split(), details["start"].split()
    kept = {*start, *usual, *needed, *forms.PLACEHOLDERS}
    valued = needed - {"--"} - {*start}
    named = []
    for before, word in pairwise(["", *form]):
        if word not in kept and forms.without_value(word) in needed:
            kept.add(word := forms.without_value(word) + forms.NAME)
        is_value = before in valued and word not in kept and word[0] != "-"
        named.append(forms.NAME if is_value else word)
    return " ".join(forms.with_only(named, kept))


def _most(counts: Counter[str]) -> Iterable[str]:
    most = max(counts.values(), default=0)
    return (word for word, sessions in counts.items() if sessions > max(1, most / 2))
