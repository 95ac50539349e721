"""Which commands and tools ask for CI results, and of what."""

import re
from enum import Enum, auto
from itertools import takewhile

from msgspec import Struct

from gate_ledger.gates.catalog import last_segment
from gate_ledger.gates.ci.readings import TRUNKS
from gate_ledger.records.actions import Action
from gate_ledger.shell import Command, decisive_commands, split_commands, without_options
from gate_ledger.text.patterns import pattern
from gate_ledger.work.shipments import PULL_REQUEST_LINK


class Asks(Enum):
    CHECKS = auto()  # all that ran on a pull request or a commit
    LIST = auto()  # the latest runs, newest first
    RUN = auto()
    LOG = auto()
    FAILED_LOG = auto()


class Request(Struct, kw_only=True):
    asks: Asks
    run_id: int | None = None
    pull_request: int | None = None
    branch: str | None = None
    commit: str | None = None
    is_data: bool = False  # answered in JSON, or in whatever a filter made of it
    is_partial: bool = False  # jobs may be left out, so green is no pass
    most_lines: int | None = None  # that `head` or `tail` lets through
    page_size: int | None = None  # so many jobs may be only the first page
    is_of_statuses: bool = False  # which leave out all the jobs of GitHub Actions
    keeps_end: bool = False
    exit_is_verdict: bool = False


_MENTION = pattern(
    r"pr checks|run (?:list|ls|view|watch)|statusCheckRollup|/check-runs|/actions/|/status",
    "gh pr checks 7",
)
_VALUED = (
    "-R --repo --json -q --jq -t --template -i --interval -j --job -a --attempt -b --branch"
    " -c --commit -L --limit -w --workflow -s --status -e --event -u --user -H --header"
)
_NUMBER = pattern(r"(?:#|\S*/(?:pull|runs)/)?(\d{1,15})(?:/\S*)?", "#7")
_BRANCH = pattern(r"\w[\w./@+-]*", "fix/dates")
_COMMIT = pattern(r"\b[0-9a-f]{7,40}\b", "9fceb02")
_SELECTS = pattern(r"select\s*\(|\[-?\d*:?\d+\]|\bif\b|\bfirst\b", '.[] | select(.name == "a")')
_LINE_COUNT = pattern(r"\d{1,6}$", "-20")
_PAGE_SIZE = pattern(r"\bper_page=(\d{1,3})", "per_page=100")
_LATER_PAGE = pattern(r"\bpage=(?!1\b)", "page=2")
_USUAL_PAGE = 30
_ENDPOINTS = {
    pattern(r"/check-runs/[^/]+/annotations()", "/check-runs/4/annotations"): Asks.RUN,
    pattern(r"/actions/(?:jobs/[^/]+|runs/(\d{1,15}))/logs", "/actions/jobs/4/logs"): Asks.LOG,
    pattern(
        r"/actions/runs/(?:(\d{1,15})|[^/]+)(?:/attempts/\d+)?(?:/jobs)?(?:\?|$)",
        "/actions/runs/9/jobs",
    ): Asks.RUN,
    pattern(r"/actions/(?:workflows/[^/]+/)?runs(?:\?|$)()", "/actions/runs"): Asks.LIST,
    pattern(r"/commits/.+/(?:check-runs|status)(?:\?|$)()", "/commits/main/status"): Asks.CHECKS,
}
# The names of GitHub's MCP tools, or of the methods of those that do several things.
_TOOLS = {
    "get_status": Asks.CHECKS,
    "get_check_runs": Asks.CHECKS,
    "get_pull_request_status": Asks.CHECKS,
    "list_workflow_runs": Asks.LIST,
    "get_workflow_run": Asks.RUN,
    "list_workflow_jobs": Asks.RUN,
    "get_job_logs": Asks.LOG,
}


def requests_of(action: Action) -> list[Request]:
    """What an action asks of CI, in order. For nearly every action that is nothing."""
    if action.is_external:
        return _tool_requests(action)
    if "gh" not in action.command or not _MENTION.search(action.command):
        return []
    commands = split_commands(action.command, action.shell)
    decisive = decisive_commands(commands)
    printed: list[Request] = []
    captured: list[Request] = []
    for position, command in enumerate(commands):
        if command.argv[0] == "gh" and (request := _gh_request(command.argv[1:], action.branch)):
            request.exit_is_verdict &= position in decisive
            _note_filters(request, commands[position:])
            (captured if command.nested else printed).append(request)
    # As in `gh run view $(gh run list --branch main ...)`.
    listed = next((request.branch for request in captured if request.asks is Asks.LIST), None)
    for request in printed:
        if request.asks not in (Asks.CHECKS, Asks.LIST) and request.run_id is None:
            request.branch = listed
    return printed or captured


def opened_pull_request(action: Action) -> tuple[int, str] | None:
    """The number and the branch of the pull request that a command opened."""
    if "pr create" not in action.command:
        return None
    for command in split_commands(action.command, action.shell):
        if command.argv[:3] == ["gh", "pr", "create"]:
            link = PULL_REQUEST_LINK.search(action.answer.text)
            head = _option(command.argv, "--head", "-H").rpartition(":")[2]
            branch = _branch(head) if head else action.branch
            # The log gives the branch of the session's folder, and the work may be in a worktree.
            return (int(link[1]), branch) if link and branch and branch not in TRUNKS else None
    return None


def _gh_request(words: list[str], branch: str | None) -> Request | None:
    if not {"--help", "-h", "--web"}.isdisjoint(words):
        return None
    operand = next(iter(without_options(words[2:], _VALUED)), "")
    is_data = bool(_option(words, "--json"))
    match words:
        case ["pr", "checks", *_]:
            request = _of_pull_request(operand, branch)
            request.is_partial = "--required" in words
            request.exit_is_verdict = "--watch" in words
        case ["pr", "view", *_] if "statusCheckRollup" in _option(words, "--json"):
            request = _of_pull_request(operand, branch)
        case ["run", "list" | "ls", *_] if not _option(words, "--status", "-s"):
            request = Request(asks=Asks.LIST, branch=_branch(_option(words, "--branch", "-b")))
            request.commit = _commit(_option(words, "--commit", "-c"))
        case ["run", "view" | "watch", *_]:
            asks = Asks.LOG if "--log" in words else Asks.RUN
            request = Request(asks=Asks.FAILED_LOG if "--log-failed" in words else asks)
            request.run_id = _number(operand)
            request.is_partial = bool(_option(words, "--job", "-j"))
            request.exit_is_verdict = words[1] == "watch" and "--exit-status" in words
        case ["api", "graphql", *_] if "statusCheckRollup" in " ".join(words):
            return Request(asks=Asks.CHECKS, is_data=True, is_partial=True)
        case ["api", *_] if _option(words, "--method", "-X").upper() in ("", "GET"):
            return _api_request(words)
        case _:
            return None
    request.is_data = is_data
    return request


def _of_pull_request(operand: str, current_branch: str | None) -> Request:
    if number := _number(operand):
        return Request(asks=Asks.CHECKS, pull_request=number)
    return Request(asks=Asks.CHECKS, branch=_branch(operand) if operand else current_branch)


def _api_request(words: list[str]) -> Request | None:
    path = next((word for word in words if word.lstrip("/").startswith("repos/")), "")[:300]
    for endpoint, asks in _ENDPOINTS.items():
        if (found := endpoint.search(path)) and "status=" not in path:
            commit = _commit(path.partition("/commits/")[2])
            request = Request(
                asks=asks, run_id=_number(found[1] or ""), commit=commit, is_data=True
            )
            request.is_of_statuses = "/status" in found[0]
            line = " ".join(words)
            request.is_partial = "/annotations" in path or bool(_LATER_PAGE.search(line))
            if "--paginate" not in words:
                size = _PAGE_SIZE.search(line)
                request.page_size = int(size[1]) if size else _USUAL_PAGE
            return request
    return None


def _tool_requests(action: Action) -> list[Request]:
    given = action.arguments
    method = str(given.get("method") or last_segment(action.name))
    asks = _TOOLS.get(method)
    if asks is None or "repo" not in given:
        return []
    request = Request(asks=asks, is_data=True, is_of_statuses=method.endswith("status"))
    request.pull_request = _number(str(given.get("pullNumber") or given.get("pull_number")))
    if asks is not Asks.LIST:
        request.run_id = _number(str(given.get("run_id") or given.get("resource_id")))
    if asks is Asks.LOG and given.get("failed_only"):
        request.asks = Asks.FAILED_LOG
    return [request]


def _note_filters(request: Request, commands: list[Command]) -> None:
    """Notes what the first command's own filter, and those that it is piped to, may hide."""
    piped = len(list(takewhile(lambda command: command.operator == "|", commands)))
    scripts = [_option(commands[0].argv, "--jq", "-q", "--template", "-t")]
    for program, *words in (command.argv for command in commands[1 : piped + 1]):
        text = " ".join(words)
        if program in ("head", "tail"):
            count = _LINE_COUNT.search(text[-20:])
            request.most_lines = int(count[0]) if count else 10
            request.keeps_end = program == "tail"
        elif program in ("grep", "egrep", "rg"):
            shown = [("-v" in words) != (state in text) for state in ("fail", "pending")]
            request.is_partial |= not all(shown)
        elif program == "jq" or program.startswith("python"):
            scripts.append(text)
        elif program not in ("cat", "tee", "sort", "column"):
            request.is_partial = True
    if request.asks is not Asks.LIST:  # there, picking the first row is the usual thing
        request.is_partial |= any(map(_SELECTS.search, scripts))


def _option(words: list[str], *names: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else following
    return ""


def _number(word: str) -> int | None:
    found = _NUMBER.fullmatch(word[:300])
    return int(found[1]) if found else None


def _branch(word: str) -> str | None:
    return _matched(_BRANCH.fullmatch(word))


def _commit(text: str) -> str | None:
    return _matched(_COMMIT.match(text))


def _matched(found: re.Match[str] | None) -> str | None:
    return found[0] if found else None
