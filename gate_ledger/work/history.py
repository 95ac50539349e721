"""Every change that a session made to the work, and whether there was one in a period."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cached_property
from operator import attrgetter

from msgspec.structs import replace

from gate_ledger.records.actions import Action, ActionKind, Change
from gate_ledger.records.checks import Check
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern
from gate_ledger.work.commands import MAY_CHANGE, Effect, effects_of
from gate_ledger.work.contents import Content, contents_of
from gate_ledger.work.coverage import Reach, reach_of
from gate_ledger.work.edits import SUBSTANCE, UNSEEN, Edit, EditKind, kind_of
from gate_ledger.work.shipments import Shipments
from gate_ledger.work.steps import Step, in_slashes, joined, steps_of, was_started
from gate_ledger.work.timeline import Timeline
from gate_ledger.work.versions import Versions

ANY_PLAN = "any plan"

_PLAN = pattern(r"(?:plan|spec|design).{0,200}\.md\b", "docs/plans/refunds.md", re.I)
_ASKS_FOR_CHANGES = pattern(
    r"\b(?:implement|fix|address|resolve|apply|add|write|create|build|update|refactor|rename"
    r"|remove|migrate|convert|port|rewrite)\b",
    "Implement the cart",
    re.I,
)
_REPORTS_CHANGES = pattern(r"\bimplemented\b|\bfiles (?:changed|modified)", "Implemented", re.I)
_ONLY_STUDIES = pattern(
    r"(?:analy[sz]e|assess|audit|check|confirm|design|explore|find|investigate|plan|research|review"
    r"|synthesi[sz]e|verify)\b(?!.{0,80}\b(?:and|then) (?:fix|implement|apply))",
    "Find the cause",
    re.I,
)
_EDITING_TOOL = pattern(
    r"__(?:write|edit|replace|insert|patch)_\w*(?:file|symbol|content|lines?|text|body|block)",
    "mcp__files__write_file",
)
_LOOKING_PROGRAMS = {"cd", "ls", "cat", "head", "tail", "grep", "rg", "echo", "sleep", "pwd", "wc"}
_LOOKING_GIT = {"status", "diff", "log", "show", "add", "commit", "push"}


class History:
    """Periods include both of their ends."""

    def __init__(
        self, actions: Sequence[Action], shipments: Shipments, checks: Iterable[Check]
    ) -> None:
        self.shipments = shipments
        self._actions = Timeline(actions, attrgetter("started_at"))
        self._actions_by_id = {action.action_id: action for action in actions}
        self._checked: dict[str | None, list[int]] = defaultdict(list)
        for check in checks:
            self._checked[check.tool_use_id].append(check.position)
        # These are filled as they are asked for.
        self._steps: dict[str, list[Step]] = {}
        self._reaches: dict[str, Reach] = {}
        self._by_kinds: dict[frozenset[EditKind], Timeline[Edit]] = {}

    @cached_property
    def edits(self) -> Timeline[Edit]:
        """Of every kind."""
        return Timeline(edit for action in self._actions for edit in self._made_by(action))

    @cached_property
    def versions(self) -> Versions:
        return Versions(self.edits, self.shipments.commits)

    @cached_property
    def contents(self) -> list[Content]:
        """What each commit took in."""
        return contents_of(self.shipments, self.versions, self.home)

    @cached_property
    def home(self) -> str:
        """The folder in which the session began."""
        return next((in_slashes(action.cwd) for action in self._actions if action.cwd), "")

    def has_changed(
        self, start: datetime, end: datetime = datetime.max, kinds: Collection[EditKind] = SUBSTANCE
    ) -> bool | None:
        """Whether the work changed in one of these ways. None if the log cannot tell."""
        if self.first(start, end, kinds):
            return True
        return None if self.first(start, end, UNSEEN) else False

    def between(
        self, start: datetime, end: datetime, kinds: Collection[EditKind] = SUBSTANCE
    ) -> list[Edit]:
        return self._of_kinds(kinds).between(start, end)

    def first(
        self, start: datetime, end: datetime = datetime.max, kinds: Collection[EditKind] = SUBSTANCE
    ) -> Edit | None:
        return next(
            (edit for edit in self._of_kinds(kinds).since(start, 1) if edit.at <= end), None
        )

    def first_of(self, names: Iterable[str], start: datetime) -> Edit | None:
        """The first edit since then of a file with one of these names, or of ANY_PLAN."""
        firsts = (edit for name in names for edit in self._by_name[name].since(start, 1))
        return min(firsts, key=attrgetter("at"), default=None)

    def was_merged(self, branch: str | None, start: datetime) -> bool:
        """Whether git has since merged this branch into another."""
        merges = (edit for edit in self.edits.after(start) if edit.git_verb == "merge")
        return any(branch in merge.command.split() for merge in merges)

    def deeds(self, start: datetime, end: datetime) -> list[Action]:
        """The actions of a period that did more than look, commit or push."""
        return [action for action in self._actions.between(start, end) if not only_looks(action)]

    def is_check(self, action: Action) -> bool:
        return action.tool_use_id in self._checked

    def is_unlogged(self, action: Action) -> bool:
        """Whether it gave work to a subagent whose own log is missing."""
        return (
            action.is_hand_over and (action.worker or action.recipient) not in self._logged_agents
        )

    def action_of(self, check: Check) -> Action | None:
        return self._actions_by_id.get(check.tool_use_id or "")

    def step_of(self, check: Check) -> Step | None:
        """The command that a check is, if it is one."""
        action = self.action_of(check)
        if not action or action.command != check.request:
            return None
        if action.action_id not in self._steps:
            self._steps[action.action_id] = steps_of(action)
        steps = self._steps[action.action_id]
        return steps[check.position] if check.position < len(steps) else None

    def reach_of(self, check: Check) -> Reach | None:
        """What a check took in, if it is a command."""
        if check.check_id not in self._reaches and (step := self.step_of(check)):
            self._reaches[check.check_id] = reach_of(step)
        return self._reaches.get(check.check_id)

    def _of_kinds(self, kinds: Collection[EditKind]) -> Timeline[Edit]:
        key = frozenset(kinds)
        if key not in self._by_kinds:
            self._by_kinds[key] = Timeline(edit for edit in self.edits if edit.kind in key)
        return self._by_kinds[key]

    @cached_property
    def _by_name(self) -> dict[str, Timeline[Edit]]:
        by_name: dict[str, Timeline[Edit]] = defaultdict(Timeline)
        for edit in self.edits:
            is_plan = _PLAN.search(edit.path)
            # A plan may be kept anywhere, but a copy of a source file is not that file.
            if edit.kind is not EditKind.SCRATCH or edit.path.endswith(".md"):
                for name in edit.names | ({ANY_PLAN} if is_plan else set()):
                    by_name[name].append(edit)
        return by_name

    @cached_property
    def _checkouts(self) -> set[str]:
        return {self.home, *(commit.step.folder for commit in self.shipments.commits)} - {""}

    @cached_property
    def _logged_agents(self) -> set[str | None]:
        return {action.agent_id for action in self._actions} - {None}

    def _made_by(self, action: Action) -> Iterator[Edit]:
        if action.kind is ActionKind.SHELL:
            yield from self._made_by_line(action)
        elif action.has_failed:
            return
        elif action.is_hand_over and self._is_unseen_work(action):
            at = action.answer.answered_at or action.started_at
            yield self._edit(action, at, Effect(Change(""), EditKind.POSSIBLE))
        else:
            for change in action.changes or _by_external_tool(action):
                yield self._edit(action, action.started_at, Effect(change))

    def _made_by_line(self, action: Action) -> Iterator[Edit]:
        steps = steps_of(action) if MAY_CHANGE.search(action.command) else []
        effects = [(step, effect) for step in steps for effect in effects_of(step)]
        effects = [pair for pair in effects if was_started(action) and self._has_run(pair[0])]
        if action.changes:
            yield from self._seen_by_client(action, effects)
        else:
            for step, effect in effects:
                yield self._edit(action, step.at, effect, " ".join(step.argv), step)

    def _seen_by_client(self, action: Action, effects: list[tuple[Step, Effect]]) -> Iterator[Edit]:
        """It saw what changed, but not which command did it, so the first that could is taken."""
        step, first = effects[0] if effects else (None, Effect(Change("")))
        is_formatted = {effect.kind for _, effect in effects} == {EditKind.FORMAT}
        at = step.at if step else action.started_at
        for change in action.changes:
            seen = Effect(change, EditKind.FORMAT if is_formatted else None, first.is_undoing)
            yield self._edit(action, at, seen, action.command, step)

    def _has_run(self, step: Step) -> bool:
        """In a line that failed, the last command did nothing, nor did one that awaited a check."""
        if not step.action.has_failed:
            return True
        checks = self._checked.get(step.action.tool_use_id, [])
        # A fixer fails when it leaves something unfixed, and git when it leaves a conflict.
        is_conflict = step.argv[0] == "git" and "CONFLICT (" in step.action.answer.text
        if step.position in checks or is_conflict:
            return True
        return step.has_succeeded is not False and not any(map(step.waits_for, checks))

    def _is_unseen_work(self, action: Action) -> bool:
        """Whether it asked a subagent whose own log is missing to change something."""
        if not self.is_unlogged(action) or self.is_check(action):
            return False
        asks = _ASKS_FOR_CHANGES.search(f"{action.title}\n{action.request[:300]}")
        is_work = asks or _REPORTS_CHANGES.search(action.answer.text[:300])
        return bool(is_work) and not _ONLY_STUDIES.match(action.title)

    def _edit(
        self,
        action: Action,
        at: datetime,
        effect: Effect,
        command: str = "",
        step: Step | None = None,
    ) -> Edit:
        change = effect.change
        if change.path and not command:
            path = joined(in_slashes(action.cwd or ""), in_slashes(change.path))
            change = replace(change, path=path)
        return Edit(
            at=at,
            action_id=action.action_id,
            agent_id=action.agent_id,
            kind=effect.kind or kind_of(change, self._checkouts),
            change=change,
            command=command,
            step=step,
            is_undoing=effect.is_undoing,
        )


def _by_external_tool(action: Action) -> list[Change]:
    if not (action.is_external and _EDITING_TOOL.search(action.name)):
        return []
    paths = (value for name, value in action.arguments.items() if "path" in name.lower())
    return [Change(path) for path in paths if isinstance(path, str) and "." in path][:1]


def only_looks(action: Action) -> bool:
    if action.kind is not ActionKind.SHELL:
        return action.kind is ActionKind.READ
    return all(
        program in _LOOKING_PROGRAMS or (program == "git" and _LOOKING_GIT.issuperset(rest[:1]))
        for (program, *rest), *_ in split_commands(action.command, action.shell)
    )
