"""What one session shows of how a failed command was made to work."""

import re
import shlex
from itertools import pairwise

from gate_ledger.records.vocabulary import Decision
from gate_ledger.remedies import pasting
from gate_ledger.remedies.common import forms
from gate_ledger.remedies.common.folders import from_home
from gate_ledger.remedies.errors import Trouble
from gate_ledger.remedies.kinds.wrong_command.failures import Failure, Run
from gate_ledger.text.patterns import caseless, pattern
from gate_ledger.work.coverage import reach_of

# With these a run passes because it looks at less, or accepts what it finds.
_LOOKS_AWAY = caseless(
    r"-[kmtD]$|-.*(?:skip|ignore|exclude|deselect|passwith|exit-?zero|allow|accept|update|(?<!pre)fix"
    r"|write|force|grep|no-(?!cov)|max-warn|short)|-run$|-u$|\w*(?:skip|disable|update|husky)\w*=",
    "--ignore",
)
_FORCES = caseless(
    r"-[fDk]$|-.*(?:force|skip|ignore|allow|disable|no-|yes|help|dry)|\w*skip\w*=", "-f"
)
_DEMANDS = caseless(r"-[DW]|-.*(?:=|check|strict|deny|race|warn|all)", "--strict")
_USERS_HOME = pattern(r"(?<![\w.])/(?:Users|home)/[\w.-]+/", "/home/ann/")


def details_of(failure: Failure, home: str) -> dict[str, str]:
    """The form that failed, and the form, step or folder that cured it."""
    details = {"failed": " ".join(failure.run.form)}
    if failure.cure:
        details |= _cure(failure, failure.cure, home)
    return {name: _portable(words, home) for name, words in details.items()}


def _cure(failure: Failure, cure: Run, home: str) -> dict[str, str]:
    failed = failure.run
    if cure.action.asks_to_leave_sandbox and not failed.action.asks_to_leave_sandbox:
        return {"sandboxed": "yes"}
    before, after = (forms.settings_in(run.step.command) for run in (failed, cure))
    added, removed = after - before, before - after
    if replacement := _stand_in(failure, cure) or _other_value(failure, cure):
        return replacement
    if _hides_failure(failure, added, removed) or _proves_nothing(failure, cure):
        return {}
    details = {"worked": " ".join(cure.form), "start": " ".join(cure.start)}
    if not added and (other := _with_nothing_added(failure, cure, removed, home)):
        return details | other
    if _was_refused(failure) and not added and cure.argv != failed.argv:
        details["whole"] = shlex.join(cure.step.command.written)
    names = " ".join(sorted({forms.without_value(word) for word in added}))
    return details | {"added": names, "refused": _refused(failure, removed)}


def _with_nothing_added(
    failure: Failure, cure: Run, removed: set[str], home: str
) -> dict[str, str]:
    """The step that came first, the other folder, or the wrapper that was dropped."""
    if failure.first:
        return _first_steps(failure.first, cure, home)
    if cure.step.folder != failure.run.step.folder:
        return {"folder": own_folder(cure.step.folder, home)}
    program = failure.run.start[0]
    is_dropped = failure.trouble in (Trouble.USAGE, Trouble.MISSING) and program in removed
    return {"wrapper": program} if is_dropped else {}


def _was_refused(failure: Failure) -> bool:
    check = failure.run.check
    never_ran = check is not None and check.label.decision is Decision.API_ERROR
    return failure.trouble is Trouble.USAGE or (never_ran and failure.trouble is Trouble.OTHER)


def own_folder(path: str, home: str) -> str:
    """From the folder in which the session began. It is "" elsewhere, and in a worktree."""
    folder = from_home(path, home) or ""
    return "" if "worktree" in folder else folder


def _stand_in(failure: Failure, cure: Run) -> dict[str, str]:
    """How the program that was not there was started after all."""
    if not failure.absent or any(_LOOKS_AWAY.match(word) for word in cure.start if "=" in word):
        return {}
    family = forms.family_of(failure.absent)
    end = max((n for n, w in enumerate(cure.start, 1) if forms.family_of(w) == family), default=0)
    if cure.start[:end] == failure.run.start[:end]:
        return {}
    return {"stand_in": " ".join(cure.start[:end]), "example": " ".join(cure.start)}


def _other_value(failure: Failure, cure: Run) -> dict[str, str]:
    """What an option took in place of a value that it had refused."""
    old, new = (dict(pairwise(run.argv)) for run in (failure.run, cure))
    named = failure.named if failure.trouble is Trouble.USAGE else set()
    options = (o for o in old if o.startswith("--") and {o, old[o]} <= named and o in new)
    return next(({"value": f"{o[2:]} {new[o]}"} for o in options if new[o] != old[o]), {})


def _first_steps(first: list[Run], cure: Run, home: str) -> dict[str, str]:
    lines = (_portable(" ".join(run.step.command.written), home) for run in first)
    steps = list(dict.fromkeys(filter(pasting.command, lines)))
    # What such a step sets up ends with its shell, and each call has a new one.
    is_of_shell = any(run.argv[0] in ("source", ".") for run in first)
    if is_of_shell and first[-1].action is cure.action:
        return {"opening": " && ".join(steps)}
    return {"first": "\n".join(steps)}


def _refused(failure: Failure, removed: set[str]) -> str:
    """The option, or the command up to its task, that the error names."""
    argv, named = failure.run.argv, failure.named
    if failure.trouble is not Trouble.USAGE:
        return ""
    if options := [word for word in removed & named if word.startswith("-")]:
        return min(options)
    tasks = [n for n, word in enumerate(argv[1:3], 2) if word in removed & named - {"run"}]
    return " ".join(argv[: tasks[0]]) if tasks else ""


def _hides_failure(failure: Failure, added: set[str], removed: set[str]) -> bool:
    if not failure.run.check:
        return any(map(_FORCES.match, added))
    if failure.trouble is Trouble.EMPTY and any(word.startswith("-") for word in removed):
        return True  # it ran other tests than those that were asked for
    dropped = removed - {word for word in removed if _is_named(word, failure.error)}
    is_lenient = failure.trouble is Trouble.OTHER and any(map(_DEMANDS.match, dropped))
    # `-m` is also how Python starts a module.
    return is_lenient or any(map(_LOOKS_AWAY.match, added - {"-m"}))


def _proves_nothing(failure: Failure, cure: Run) -> bool:
    """Whether other arguments may have passed because they ask for something else, or by chance."""
    failed = failure.run
    if failure.trouble is not Trouble.OTHER or failure.first or cure.start != failed.start:
        return False
    old, new = set(failed.argv), set(cure.argv)
    if not failed.check:
        return not (forms.operands(failed.argv) <= new and forms.operands(cure.argv) <= old)
    if failed.has_failed_tests:
        return bool(new - old) and (new - old).isdisjoint(failure.named)
    is_narrower = reach_of(cure.step).covers(reach_of(failed.step)) is False
    return failed.check.is_rejection and is_narrower and old <= new


def _is_named(option: str, error: str) -> bool:
    return "=" in option and option.partition("=")[0].lstrip("-") in re.findall(r"[\w-]+", error)


def _portable(words: str, home: str) -> str:
    """A rules file is shared, so it names no one person's folders."""
    if home.count("/") > 1:
        words = words.replace(f"={home}/", "=$PWD/").replace(f"{home}/", "./")
    return _USERS_HOME.sub("$HOME/", words)
