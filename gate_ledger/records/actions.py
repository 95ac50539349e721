"""What an agent did, in terms that hold for any agent. A source makes these from stored facts."""

from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Any

from msgspec import Struct

from gate_ledger.records.checks import Answer
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.shell import Shell


class ActionKind(StrEnum):
    SHELL = "shell"
    EDIT = "edit"
    READ = "read"  # looks at files, or keeps notes, and changes nothing
    DELEGATE = "delegate"  # starts or resumes a subagent
    MESSAGE = "message"  # writes to an agent that is already there
    SKILL = "skill"
    PLAN = "plan"  # puts a plan to the person
    OTHER = "other"


class Change(Struct, frozen=True):
    """One replacement in a file. Its texts are "" where the ledger does not have them."""

    path: str
    old: str = ""
    new: str = ""
    is_whole_file: bool = False

    @property
    def file_name(self) -> str:
        return self.path.replace("\\", "/").rpartition("/")[2]


class Action(Struct, kw_only=True, dict=True):
    """A call, or what the client did outside any call, such as a skill that the person typed."""

    action_id: str
    tool_use_id: str | None  # None if it is no call
    kind: ActionKind
    agent_id: str | None  # who acted; None for the main agent
    started_at: datetime
    returned_at: datetime | None = None  # when the call returned, perhaps with only a receipt
    has_failed: bool = False  # the call returned an error, or was refused
    cwd: str | None = None
    branch: str | None = None
    find_answer: Callable[[], Answer]

    name: str = ""  # of the tool, the subagent's type or the skill
    title: str = ""  # a few words on what it is for
    request: str = ""  # a prompt, a message or a plan
    command: str = ""
    shell: Shell = Shell.POSIX  # the language of the command
    changes: list[Change] = []  # of a command too, where the client saw them
    commit_made: str | None = None  # its hash, where the client saw one
    arguments: dict[str, Any] = {}  # only of a tool whose terms the source does not know

    is_external: bool = False  # a tool that the user added, such as an MCP server's
    is_general: bool = False  # a subagent that can do any job
    starts_agents: bool = False  # a script that, among other things, starts a subagent
    waits_for_person: bool = False
    asks_to_leave_sandbox: bool = False  # a command that needs approval to run outside it
    recipient: str = ""  # the agent that is written to or resumed
    alias: str = ""  # the name by which a new subagent can be written to
    worker: str | None = None  # the subagent that carries it out
    finds_for: str = ""  # the skill that started this subagent, where its own brief is not logged
    turn_ends_at: datetime = datetime.max  # of a skill: when the agent was given something else

    @property
    def is_hand_over(self) -> bool:
        """Whether it gives another agent something to do."""
        return self.kind in (ActionKind.DELEGATE, ActionKind.MESSAGE)

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(change.path for change in self.changes))

    @cached_property
    def answer(self) -> Answer:
        """The final answer. It is sought only when needed, since most actions are no checks."""
        return self.find_answer()

    def check_id(self, position: int = 0) -> str:
        """The id of its check, or of that of one command of its line. A launch has the same."""
        return digest(self.action_id, str(position))


class Intervention(Struct):
    """The person stopped the agent."""

    key: str  # of the call or the notice that shows it
    at: datetime
    kind: str  # "interrupt" or "refusal"
    words: str | None = None  # what they typed next


class HookRun(Struct, kw_only=True):
    """One hook's run at one event."""

    event_id: str  # shared by the hooks that ran together
    tool_use_id: str | None  # of the call that it ran for
    agent_id: str | None
    event: str  # the agent's own name for it
    is_at_stop: bool  # the agent was about to end its turn
    logs_passes: bool  # every run at this event leaves a record
    stands_for_event: bool  # of those that ran together, the one most at fault, or else the first
    started_at: datetime
    ended_at: datetime
    state: AnswerState
    duration_ms: float | None
    command: str  # "" where the log does not say which hook it was
    feedback: str
    is_prompt: bool = False  # the log says that `command` is a prompt for a model
    judged_by: str | None = None  # the subagent that gave the verdict, if one did


class HookTime(Struct, kw_only=True):
    """The agent's wait for one hook, whether or not that judged anything."""

    at: datetime
    event: str
    tool_use_id: str | None
    command: str
    seconds: float  # 0 where it was not timed
    steers: bool  # it blocked, decided or supplied context
    is_plugins: bool
