"""A session's commits, pushes and merges, completed by what its later commands show."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from gate_ledger.records.actions import Action
from gate_ledger.records.facts import Setting
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern
from gate_ledger.work.attempts import Shipment, Stage, attempts_in
from gate_ledger.work.outcomes import confirm, settle
from gate_ledger.work.staging import name_contents
from gate_ledger.work.timeline import Timeline

PULL_REQUEST_LINK = pattern(r"/pull/(\d{1,6})\b", "/acme/shop/pull/7")

_MOVES_HEAD = pattern(r"\bgit (?:-C \S+ )?(?:rebase|pull|merge|reset)\b(?!-)", "git pull")
_MAY_SHOW_IT = pattern(r"git (?:-C \S+ )?(?:log|show)|pr view", "git log --oneline")
_LINES_SEARCHED = 20  # for a commit or a merge, after its own
_LINKED_WITHIN = timedelta(minutes=2)


class Shipments:
    def __init__(
        self,
        actions: Sequence[Action],
        settings: Sequence[Setting] = (),
        about_to_run: str | None = None,
    ) -> None:
        """The call with the id `about_to_run` is taken to do all that it tries."""
        self._lines = [action for action in actions if action.command]
        self._attempts: dict[str, list[Shipment]] = {}
        for action in self._lines:
            if attempts := attempts_in(action):
                settle(attempts)
                self._attempts[action.action_id] = attempts
        for attempt in self._attempts.get(about_to_run or "", []):
            attempt.has_happened = True
        self._confirm_by_later_lines()
        tried = (attempt for attempts in self._attempts.values() for attempt in attempts)
        self.all = Timeline(attempt for attempt in tried if attempt.has_happened)
        self.commits, self.pushes, self.merges = (
            Timeline(shipment for shipment in self.all if shipment.stage is stage)
            for stage in (Stage.COMMIT, Stage.PUSH, Stage.MERGE)
        )
        name_contents(self._lines, self.commits)
        self._name_pushed_commits()
        self._name_pull_requests(settings)

    def attempts_by(self, action: Action) -> list[Shipment]:
        """All that one line tried, whether or not it happened."""
        return self._attempts.get(action.action_id, [])

    def pushes_until(self, action: Action) -> int:
        """How many pushes had been made, counting any by this line itself."""
        return bisect_right(self.pushes, action.started_at, key=lambda p: p.action.started_at)

    def _confirm_by_later_lines(self) -> None:
        """A quiet commit, or a line that went to the background, shows in a later `git log`."""
        for position, action in enumerate(self._lines):
            for attempt in self.attempts_by(action):
                if attempt.has_happened is not False and attempt.stage is not Stage.PUSH:
                    start = position + 1
                    self._confirm(attempt, self._lines[start : start + _LINES_SEARCHED])

    def _confirm(self, attempt: Shipment, later: Sequence[Action]) -> None:
        sought = (attempt.stage, attempt.subject, attempt.pull_request)
        for action in later:
            tried = ((a.stage, a.subject, a.pull_request) for a in self.attempts_by(action))
            if attempt.is_shown or sought in tried:  # what follows may be of that later try
                return
            if _MAY_SHOW_IT.search(action.command):
                confirm(attempt, action.command, action.answer.text)

    def _name_pushed_commits(self) -> None:
        """A push that prints no hash sent the branch's last commit, unless git has moved on."""
        newest: dict[str | None, str | None] = {}
        for action in self._lines if self.pushes else ():
            moves_head = "git " in action.command and _MOVES_HEAD.search(action.command)
            if moves_head:
                newest = {}
            for shipment in (each for each in self.attempts_by(action) if each.has_happened):
                if shipment.stage is Stage.COMMIT and not moves_head:
                    newest = newest | {shipment.branch: shipment.commit} if shipment.commit else {}
                elif shipment.stage is Stage.PUSH and shipment.branch:
                    shipment.commit = shipment.commit or newest.get(shipment.branch)

    def _name_pull_requests(self, settings: Sequence[Setting]) -> None:
        for push, number in [*self._opened(), *self._linked(settings)]:
            push.pull_request = push.pull_request or number

    def _opened(self) -> Iterator[tuple[Shipment, int]]:
        """Each pull request that a line opened, with that agent's last push."""
        for action in self._lines:
            if number := opened_by(action):
                earlier = reversed(self.pushes[: self.pushes_until(action)])
                own = next((p for p in earlier if p.action.agent_id == action.agent_id), None)
                if own:
                    yield own, number

    def _linked(self, settings: Sequence[Setting]) -> Iterator[tuple[Shipment, int]]:
        """The pull requests that the client linked to the session just after a push."""
        for setting in (setting for setting in settings if setting.name == "pull_request"):
            at = setting.first_at or datetime.min
            recent = [push for push in self.pushes.until(at, 2) if at - push.at <= _LINKED_WITHIN]
            if len(recent) == 1 and (link := PULL_REQUEST_LINK.search(setting.value)):
                yield recent[0], int(link[1])


def opened_by(action: Action) -> int | None:
    """The number of the pull request that a line opened."""
    if "pr create" not in action.command:
        return None
    commands = split_commands(action.command, action.shell)
    if not any(command.argv[:3] == ["gh", "pr", "create"] for command in commands):
        return None
    numbers = set(PULL_REQUEST_LINK.findall(action.answer.text))
    return int(numbers.pop()) if len(numbers) == 1 else None
