"""Turns what made a failed command work, in several sessions, into one rule."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from gate_ledger.remedies import forms, pasting
from gate_ledger.remedies.kind import Case
from gate_ledger.remedies.retries import Failure, Trouble
from gate_ledger.text.patterns import caseless
from gate_ledger.work.steps import is_within

# With these a run passes because it looks at less, or accepts what it finds.
_LOOKS_AWAY = caseless(
    r"-[kmtD]$|-.*(?:skip|ignore|exclude|deselect|passwith|exit-?zero|allow|accept|update|fix"
    r"|write|force|grep|no-(?!cov)|max-warn|short)|-run$|-u$|\w*(?:skip|disable|update|husky)\w*=",
    "--ignore",
)
_DEMANDS = caseless(r"-[DW]|-.*(?:=|check|strict|deny|race|warn|all)", "--strict")
_FEWEST_CURED = 2  # sessions


def details_of(failure: Failure, home: str) -> dict[str, str]:
    """What one session shows: the form that failed, and the form, step or folder that cured it."""
    failed, cure = failure.run, failure.cure
    details = {"failed": " ".join(failed.form)}
    if not cure:
        return details
    before, after = (forms.settings_in(run.step.command) for run in (failed, cure))
    added, removed = after - before, before - after
    if _hides_failure(failure, added, removed):
        return details
    details["worked"] = " ".join(cure.form)
    details["start"] = " ".join(forms.start_of(cure.step.command))
    if failure.first and not added:
        steps = (pasting.command(" ".join(run.step.command.written)) for run in failure.first)
        return details | {"first": "\n".join(dict.fromkeys(filter(None, steps)))}
    folder = cure.step.folder
    if folder != failed.step.folder and not added:
        is_known = is_within(folder, home) and "worktree" not in folder[len(home) :]
        return details | {"folder": (folder[len(home) + 1 :] or ".") if is_known else ""}
    start = forms.start_of(failed.step.command)
    if failure.trouble in (Trouble.USAGE, Trouble.MISSING) and not added and start[0] in removed:
        return details | {"wrapper": start[0]}
    refused = removed & forms.words_in(failure.error) if failure.trouble is Trouble.USAGE else set()
    options = [word for word in refused if word.startswith("-")]
    return details | {"added": " ".join(sorted(added)), "refused": min(options, default="")}


def _hides_failure(failure: Failure, added: set[str], removed: set[str]) -> bool:
    if not failure.run.check:
        return any(word.startswith("--force") or word in ("-f", "-D") for word in added)
    if failure.trouble is Trouble.EMPTY and any(word.startswith("-") for word in removed):
        return True  # it ran other tests than those that were asked for
    is_lenient = failure.trouble is Trouble.OTHER and any(map(_DEMANDS.match, removed))
    # `-m` is also how Python starts a module.
    return is_lenient or any(map(_LOOKS_AWAY.match, added - {"-m"}))


def rule_for(case: Case) -> str | None:
    """None unless the sessions agree on a cure."""
    rules = [_step_first(case), _other_folder(case), _no_wrapper(case), _other_form(case)]
    sessions, rule = max(rules, key=lambda each: each[0] if each[1] else 0)
    trouble = case.commonest("trouble")
    if trouble == Trouble.USAGE:  # the program itself says that the command is wrong
        return rule
    is_rare = trouble != Trouble.MISSING and 5 * sessions < case.sessions
    return None if sessions < _FEWEST_CURED or is_rare else rule


def _sessions_with(case: Case, detail: str, separator: str = " ") -> Counter[str]:
    """For each part of a detail, the number of sessions that have it."""
    pairs = dict.fromkeys(
        (sign.session_id, part)
        for sign in case.occurrences
        for part in sign.details.get(detail, "").split(separator)
        if part
    )
    return Counter(part for _, part in pairs)


def _step_first(case: Case) -> tuple[int, str | None]:
    counts = _sessions_with(case, "first", "\n")
    steps = [step for step, sessions in counts.most_common(2) if sessions >= _FEWEST_CURED]
    if not steps:
        return 0, None
    line = " && ".join(sorted(steps, key=lambda step: "install" not in step))
    when = "In a new checkout or worktree" if case.key == Trouble.MISSING else "In each session"
    return counts[steps[0]], f"{when}, run `{line}` before other `{case.subject}` commands."


def _other_folder(case: Case) -> tuple[int, str | None]:
    counts = _sessions_with(case, "folder", "\n")
    folder = pasting.identifier(case.commonest("folder"))
    if not folder or len(counts) > 1:
        return 0, None
    place = "the repository's root" if folder == "." else f"`{folder}/`"
    return counts[folder], f"Run `{case.subject}` from {place}."


def _no_wrapper(case: Case) -> tuple[int, str | None]:
    wrapper = pasting.identifier(case.commonest("wrapper"))
    if not wrapper:
        return 0, None
    rule = f"Run `{case.subject}` directly, and not through `{wrapper}`."
    return _sessions_with(case, "wrapper")[wrapper], rule


def _other_form(case: Case) -> tuple[int, str | None]:
    added, refused = _sessions_with(case, "added"), _option(case.commonest("refused"))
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
    if not cured or not (needed or refused):
        return 0, None
    counts = Counter(_general(details, needed, case) for details in cured)
    form = max(counts, key=lambda form: (counts[form], len(form)))
    if not pasting.command(form):
        return 0, None
    if refused:
        return max(most, 1), f"Use `{form}`, and not `{refused}`."
    if needed == {"--"}:
        return most, f"Put names and further arguments after `--`, as in `{form}`."
    return most, f"For `{case.subject}`, use the form that works here: `{form}`."


def _option(word: str | None) -> str | None:
    return word if word and pasting.identifier(word.lstrip("-")) else None


def _general(details: dict[str, str], needed: set[str], case: Case) -> str:
    """Keeps what the cure added, and the words that most sessions used."""
    failed, worked = _sessions_with(case, "failed"), _sessions_with(case, "worked")
    form, start = details["worked"].split(), details["start"].split()
    usual = {*_most(failed), *_most(worked)}
    valued = needed - {"--"} - {*start}
    kept = {*start, *usual, *needed, *forms.PLACEHOLDERS}
    named = [
        forms.NAME if before in valued and word not in kept and word[0] != "-" else word
        for before, word in pairwise(["", *form])
    ]
    return " ".join(forms.with_only(named, kept))


def _most(counts: Counter[str]) -> Iterable[str]:
    most = max(counts.values(), default=0)
    return (word for word, sessions in counts.items() if sessions > max(1, most / 2))
