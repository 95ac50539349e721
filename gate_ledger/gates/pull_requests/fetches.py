"""Which actions fetch a pull request's comments, and which post some."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from gate_ledger.gates.catalog import last_segment
from gate_ledger.records.actions import Action
from gate_ledger.shell import has_argument, split_commands, without_options
from gate_ledger.text.patterns import pattern

_ENDPOINT = pattern(
    r"repos/\S{1,200}?/(pulls|issues)/(?:([^/\s]{1,40})/)?(?:reviews/\S{1,40}/)?"
    r"(comments|reviews|reactions)"
    r"(?:/[^/\s]{1,40})?/?(?:\?|$)",
    "repos/acme/shop/pulls/7/comments",
)
_QUERIED = pattern(r"\b(?:reviewThreads|reviews|latestReviews|comments) ?[({]", "reviews(last: 5)")
_QUERIED_NUMBER = pattern(
    r"pullRequest\(number: ?(\d{1,7})|\b(?:pr|number|prNumber)=(\d{1,7})\b",
    "pullRequest(number: 7)",
)
_VIEWED = pattern(r"\b(?:comments|reviews|latestReviews)\b", "--json title,reviews")
_READING_TOOL = pattern(
    r"(?:get|list)_(?:pull_request_|pr_)?(review_comments|review_threads|reviews|comments)$",
    "get_pull_request_reviews",
)
_POSTING_TOOL = pattern(r"(?:add|create|submit|reply|write)", "add_issue_comment")
_POSTING_LINE = pattern(
    r"\bgh (?:(?:pr|issue) (?:comment|review)\b|api\b.*(?:body\W{0,2}[=:]|--input))",
    "gh pr comment 7",
    re.S,
)
_WORD = pattern(r"[\w.-]+", "reply-2.md")
_SENDS_FIELDS = ("-f*", "-F*", "--field*", "--raw-field*", "--input*")
_METHOD = pattern(r" (?:-X ?|--method[ =])(\w+)", "api -X POST")
_NUMBER_ARGUMENTS = ("pullNumber", "pull_number", "pr_number", "number")


class Store(Enum):
    """Where GitHub keeps what was fetched."""

    INLINE = auto()
    PULL_REQUEST = auto()  # its reviews or its conversation
    ISSUE = auto()  # the conversation of a pull request, or of an issue
    REACTIONS = auto()


class Fetch(NamedTuple):
    store: Store
    pull_request: int | None


def fetches_of(action: Action) -> list[Fetch]:
    if action.is_external:
        return _by_tool(action)
    line = action.command
    if "gh" not in line or not any(word in line for word in ("comment", "eview", " -c", "/react")):
        return []
    commands = (command.argv for command in split_commands(line, action.shell))
    return [fetch for argv in commands if argv[0] == "gh" and (fetch := _by_gh(argv))]


def posted_texts(actions: Sequence[Action]) -> list[str]:
    """All in which the words of the agent's own posts may stand."""
    texts = []
    written: dict[str, str] = {}  # by the last word of the file's name
    for action in actions:
        for change in action.changes:
            if change.is_whole_file and (words := _WORD.findall(change.file_name)):
                written[words[-1]] = change.new
        if action.is_external and _POSTING_TOOL.search(last_segment(action.name)):
            texts.append(str(action.arguments))
        elif _POSTING_LINE.search(action.command):
            texts.append(action.command)
            named = dict.fromkeys(_WORD.findall(action.command))
            texts += [written[word] for word in named if word in written]
        elif "<<" in action.command and ".md" in action.command:  # perhaps for --body-file
            texts.append(action.command)
    return texts


def _by_tool(action: Action) -> list[Fetch]:
    name = last_segment(action.name)
    asked = _READING_TOOL.search(str(action.arguments.get("method") or name))
    numbers = [action.arguments[key] for key in _NUMBER_ARGUMENTS if key in action.arguments]
    if not (asked and ("pull_request" in name or "_pr_" in name)):
        return []
    store = Store.INLINE if asked[1].startswith("review_") else Store.PULL_REQUEST
    return [Fetch(store, _number(str(numbers[0])) if numbers else None)]


def _by_gh(argv: list[str]) -> Fetch | None:
    words = " ".join(argv)
    if argv[1:3] == ["pr", "view"] and ("-c" in argv or _VIEWED.search(words)):
        operands = without_options(argv[3:], "-R --repo --json -q --jq -t --template")
        return Fetch(Store.PULL_REQUEST, _number(operands[0]) if operands else None)
    if argv[1:2] != ["api"]:
        return None
    if "graphql" in argv:
        return _by_query(words)
    method = _METHOD.search(words)
    is_post = method[1].upper() != "GET" if method else has_argument(argv, _SENDS_FIELDS)
    endpoint = next(filter(None, map(_ENDPOINT.search, argv)), None)
    if is_post or not endpoint:
        return None
    number = _number(endpoint[2] or "")
    if endpoint[3] == "reactions":
        return Fetch(Store.REACTIONS, number)
    if endpoint[1] == "issues":
        return Fetch(Store.ISSUE, number)
    return Fetch(Store.INLINE if endpoint[3] == "comments" else Store.PULL_REQUEST, number)


def _by_query(query: str) -> Fetch | None:
    if "pullRequest" not in query or "mutation" in query or not _QUERIED.search(query):
        return None
    named = _QUERIED_NUMBER.search(query)
    is_inline = "reviewThreads" in query and not re.search(r"[rR]eviews ?\(", query)
    number = int(named[1] or named[2]) if named else None
    return Fetch(Store.INLINE if is_inline else Store.PULL_REQUEST, number)


def _number(word: str) -> int | None:
    """Of `7`, `#7` or a pull request's address; None for a variable or a branch."""
    number = word.rpartition("/pull/")[2].lstrip("#")
    return int(number) if number.isdecimal() and len(number) < 8 else None
