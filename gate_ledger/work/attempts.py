"""The commands that try to commit, push or merge, and what each was asked to do."""

import re
from datetime import datetime
from enum import IntEnum
from fnmatch import fnmatchcase
from itertools import pairwise

from msgspec import Struct

from gate_ledger.records.actions import Action
from gate_ledger.shell import without_options
from gate_ledger.text.patterns import pattern
from gate_ledger.work.steps import (
    Step,
    are_in_one_worktree,
    is_within,
    leading_words,
    steps_of,
    value_of,
    was_started,
)

_MENTION = pattern(r"commit|push|merge", "git push")
_TEMPORARY = pattern(r"\bmktemp\b|\b(?:cd|init|-C) \W?(?:/private)?/tmp/", "cd /tmp/trial")
_SENDS_NO_BRANCH = {"-n", "--delete", "-d", "--tags"}
_DOES_NOTHING = {"--dry-run", "--help", "-h", "--disable-auto"}
_TAG = pattern(r"(?:refs/tags/.*|v?\d+(?:\.\d+)+\S*|:.*)$", "v1.2")
_MESSAGE_OPTION = pattern(r"-[aqsvn]{0,4}m$|--message$", "-am")
_SHORT_BYPASS = pattern(r"-[aqsv]{0,4}n[aqsvm]{0,5}$", "-anm")
_SWITCHES_HOOKS_OFF = pattern(
    r"(?:HUSKY|LEFTHOOK|HK)=(?:0|false)$|HUSKY_SKIP_HOOKS=1$|core\.hooksPath=/dev/null$", "HUSKY=0"
)
_MERGE_OPTIONS = "-R --repo -t --subject -b --body -F --body-file --match-head-commit"
_MERGE_ADDRESS = pattern(r"repos/(\S+/\S+)/pulls/(\d{1,6})/merge$", "repos/a/shop/pulls/7/merge")


class Stage(IntEnum):
    """How far work has gone."""

    EDIT = 0
    COMMIT = 1
    PUSH = 2
    MERGE = 3  # of a pull request


class Shipment(Struct, kw_only=True):
    """A commit, a push or a merge, with as much of it as the log shows."""

    stage: Stage
    step: Step
    has_happened: bool | None = None
    is_shown: bool = False  # git, or the client, said that it happened
    repository: str | None = None  # as owner/name. `step.folder` is where it was made.
    branch: str | None = None
    commit: str | None = None  # its hash, or the start of it
    subject: str | None = None
    pull_request: int | None = None
    staged: list[str] = []  # the paths that were picked for a commit, where the log shows any
    unstaged: list[str] = []  # those that were taken out again
    listed: list[str] = []  # the changed files, as `git status` named them just before
    takes_back: int = 0  # how many commits were reset, to be made anew in this one
    skips_hooks: bool = False

    @property
    def action(self) -> Action:
        return self.step.action

    @property
    def at(self) -> datetime:
        return self.step.at

    @property
    def is_amendment(self) -> bool:
        return "--amend" in self.step.argv

    def takes(self, path: str) -> bool:
        """Whether a change of this file, made before, may be in it."""
        if not are_in_one_worktree(path, self.step.folder):
            return False
        is_picked = not self.staged or any(_names(each, path) for each in self.staged)
        return not path or (is_picked and not any(_names(each, path) for each in self.unstaged))


def _names(picked: str, path: str) -> bool:
    is_matched = "*" in picked and (fnmatchcase(path, picked) or fnmatchcase(path, f"{picked}/*"))
    return is_matched or is_within(path, picked) or picked.endswith(f"/{path}")


def attempts_in(action: Action) -> list[Shipment]:
    """Those of one line, with nothing yet known of how they went."""
    if not _MENTION.search(action.command):
        return []
    steps = steps_of(action)
    makes_repository = any(step.argv[:2] == ["git", "init"] for step in steps)
    if makes_repository and _TEMPORARY.search(action.command):  # to try something out
        return []
    attempts = [
        attempt
        for step in steps
        if _DOES_NOTHING.isdisjoint(step.argv) and (attempt := _attempt(step, steps))
    ]
    return attempts if attempts and was_started(action) else []


def _attempt(step: Step, line: list[Step]) -> Shipment | None:
    match step.argv:
        case ["git", "commit", *_]:
            attempt = Shipment(stage=Stage.COMMIT, step=step, subject=_subject(step, line))
        case ["git", "push", *rest] if _sends_branch(rest):
            attempt = Shipment(stage=Stage.PUSH, step=step, branch=_named_branch(rest))
        case ["gh", "pr", "merge", *rest] | ["glab", "mr", "merge", *rest]:
            named = next(iter(without_options(rest, _MERGE_OPTIONS)), "")
            number = named.rpartition("/")[2].lstrip("#")
            return _merge(step, number, value_of(rest, "-R", "--repo"))
        case ["gh", "api", *rest] if "PUT" in rest:
            address = next(filter(None, map(_MERGE_ADDRESS.search, rest)), None)
            return _merge(step, address[2], address[1]) if address else None
        case _:
            return None
    attempt.branch = attempt.branch or _branch_at(step, line[: step.position])
    attempt.skips_hooks = _skips_hooks(step)
    return attempt


def _merge(step: Step, number: str, repository: str | None) -> Shipment:
    pull_request = int(number) if number.isdecimal() and len(number) < 10 else None
    return Shipment(stage=Stage.MERGE, step=step, pull_request=pull_request, repository=repository)


def _refs(arguments: list[str]) -> list[str]:
    return [word for word in arguments if not word.startswith("-")][1:]


def _sends_branch(arguments: list[str]) -> bool:
    refs = _refs(arguments)
    if refs and "--tags" in arguments:
        arguments = [word for word in arguments if word != "--tags"]
    return _SENDS_NO_BRANCH.isdisjoint(arguments) and not (refs and all(map(_TAG.match, refs)))


def _named_branch(arguments: list[str]) -> str | None:
    ref = next(iter(_refs(arguments)), "HEAD")
    branch = ref.rpartition(":")[2].removeprefix("+").removeprefix("refs/heads/")
    return None if branch == "HEAD" or "$" in branch else branch


def _branch_at(step: Step, earlier: list[Step]) -> str | None:
    """The log names the branch of the session's folder, as it was when the line began."""
    for other in reversed(earlier):
        match other.argv:
            case ["git", "checkout" | "switch", *rest] if "--" not in rest:
                named = next(iter(without_options(rest)), "$")
                return None if "$" in named or "." in named.rpartition("/")[2][-5:] else named
    cwd = step.action.cwd
    is_near = not cwd or is_within(step.folder, cwd) or is_within(cwd, step.folder)
    return (
        step.action.branch if is_near and "worktree" not in step.folder[len(cwd or "") :] else None
    )


def _subject(step: Step, line: list[Step]) -> str | None:
    """A message is typed after -m, or in a here-document that `cat` or git itself reads."""
    given = (value for option, value in pairwise(step.argv) if _MESSAGE_OPTION.match(option))
    message = next(given, step.command.stdin)
    if message == "$(...)":
        message = line[step.position - 1].command.stdin
    subject = message.strip().partition("\n")[0].strip()
    return subject if subject and not re.search(r"\$[({\w]", subject) else None


def _skips_hooks(step: Step) -> bool:
    settings = [*step.command.assignments, *leading_words(step.command)]
    is_commit = step.argv[1] == "commit"
    return (
        "--no-verify" in step.argv
        or (is_commit and any(map(_SHORT_BYPASS.match, step.argv)))
        or any(map(_SWITCHES_HOOKS_OFF.match, settings))
    )
