"""What a session pushed: which commit, to which branch, for which pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from msgspec import Struct

from gate_ledger.gates.ci.readings import TRUNKS
from gate_ledger.gates.ci.requests import PULL_REQUEST_LINK
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Session
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern

_UPDATED = pattern(
    r"(?:\b[0-9a-f]{7,40}\.{2,3}([0-9a-f]{7,40})|\[new branch\]) {1,20}\S{1,200} {1,80}"
    r"-> (?!origin/|upstream/)(\S{1,200})",  # a fetch prints the same lines
    "   2abe62e..fe3ce53  export -> export",
)
_COMMITTED = pattern(
    r"^\[(\S{1,200}) (?:\(root-commit\) )?([0-9a-f]{7,40})\] ",
    "[export abc1234] Export orders",
    re.M,
)
_NOT_PUSHED = pattern(
    r"\[(?:rejected|remote rejected|new tag)\]|failed to push|^fatal: |^Everything up-to-date",
    " ! [rejected]        main -> main (fetch first)",
    re.M,
)
_MOVES_WORK = pattern(r"commit|push|pull|merge|rebase|reset|checkout|switch", "git pull")
_OF_NO_BRANCH = {"--dry-run", "-n", "--delete", "-d", "--tags"}
_LINKED_WITHIN = timedelta(minutes=2)


class Push(Struct):
    action: Action
    branch: str | None
    commit: str | None
    pull_request: int | None = None


def git_commands(action: Action) -> list[list[str]]:
    """The words of each git command, from its verb on, if the line may commit or move work."""
    if "git" not in action.command or not _MOVES_WORK.search(action.command):
        return []
    commands = (command.argv for command in split_commands(action.command, action.shell))
    return [_from_verb(argv[1:]) for argv in commands if argv[0] == "git" and argv[1:]]


def _from_verb(words: list[str]) -> list[str]:
    while words[0] in ("-C", "-c") and words[2:]:
        words = words[2:]
    return words


def find_pushes(session: Session, actions: Iterable[Action], checks: Sequence[Check]) -> list[Push]:
    """Those that sent something to a branch, by time."""
    pushes: list[Push] = []
    commits: dict[str, str] = {}  # by branch, the newest that is not yet pushed
    opened: list[tuple[Push, int]] = []
    for action in actions:
        if not action.returned_at:
            continue
        commands = git_commands(action)
        if any(verb == "commit" for verb, *_ in commands):
            made = _COMMITTED.findall(action.answer.text)
            commits = commits | dict(made) if made else {}
        elif any(verb in ("rebase", "pull", "merge", "reset") for verb, *_ in commands):
            commits = {}
        if push := _push(action, commands, commits):
            pushes.append(push)
        if (number := _opened(action)) and (own := _last_push_by(action.agent_id, pushes)):
            opened.append((own, number))
    _name_pull_requests(pushes, [*opened, *_linked(session, pushes)], checks)
    return pushes


def _push(action: Action, commands: list[list[str]], commits: dict[str, str]) -> Push | None:
    sent = [rest for verb, *rest in commands if verb == "push" and _OF_NO_BRANCH.isdisjoint(rest)]
    if not sent:
        return None
    output = action.answer.text
    if updated := _UPDATED.search(output):
        commit, branch = updated.groups()
        return Push(action, branch, commit or commits.get(branch))
    if action.has_failed or _NOT_PUSHED.search(output):
        return None
    committed = _COMMITTED.search(output)
    branch = _named_branch(sent[0]) or (committed[1] if committed else action.branch)
    return Push(action, branch, commits.get(branch or ""))


def _named_branch(arguments: list[str]) -> str | None:
    refs = [word for word in arguments if not word.startswith("-")][1:]
    branch = refs[0].rpartition(":")[2].removeprefix("refs/heads/") if refs else "HEAD"
    return None if branch == "HEAD" or "$" in branch else branch


def _opened(action: Action) -> int | None:
    """The number of the pull request that it opened."""
    if "pr create" not in action.command:
        return None
    commands = split_commands(action.command, action.shell)
    if not any(command.argv[:3] == ["gh", "pr", "create"] for command in commands):
        return None
    numbers = set(PULL_REQUEST_LINK.findall(action.answer.text))
    return int(numbers.pop()) if len(numbers) == 1 else None


def _last_push_by(agent_id: str | None, pushes: list[Push]) -> Push | None:
    return next((push for push in reversed(pushes) if push.action.agent_id == agent_id), None)


def _linked(session: Session, pushes: list[Push]) -> Iterator[tuple[Push, int]]:
    """The pull requests that the client linked to the session just after a push."""
    for setting in session.settings:
        if setting.name != "pull_request" or not (at := setting.first_at):
            continue
        recent = [p for p in pushes if timedelta(0) <= at - p.action.started_at <= _LINKED_WITHIN]
        if len(recent) == 1 and (link := PULL_REQUEST_LINK.search(setting.value)):
            yield recent[0], int(link[1])


def _name_pull_requests(
    pushes: list[Push], opened: list[tuple[Push, int]], checks: Sequence[Check]
) -> None:
    for push, number in opened:
        push.pull_request = push.pull_request or number
    # A session with one branch and one pull request leaves no doubt that they belong together.
    read = {check.late.pull_request for check in checks if check.late} - {None}
    branches = {push.branch for push in pushes}
    if not opened and len(read) == len(branches) == 1 and branches.isdisjoint(TRUNKS):
        pushes[0].pull_request = read.pop()
