"""What an action replied to review threads, and which it resolved or showed to be resolved."""

from typing import NamedTuple

from gate_ledger.gates.catalog import last_segment
from gate_ledger.gates.pull_requests.fetches import fetches_of
from gate_ledger.records.actions import Action
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern

_ID = pattern(r"\bPRRT_[\w-]+|\b\d{9,12}\b", "3352978882")  # of a thread, or of its comment
_THREAD = pattern(r"\bPRRT_[\w-]+", "PRRT_kwDOa1")
_REPLIES = pattern(r"/replies\b|\bin_reply_to=|ThreadReply ?\(", "comments/5/replies")
_RESOLVES = pattern(r"\bresolveReviewThread ?\(", "resolveReviewThread(input: $input)")
_RESOLVING_TOOL = pattern(r"(?<![a-z])resolve_\w{0,30}thread", "resolve_review_thread")
_IN_MUTATION = pattern(
    r'ThreadId: ?"(PRRT_[\w-]+)",?\s{0,20}body: ?"{1,3}((?:[^"\\]|\\.){1,400})',
    'pullRequestReviewThreadId: "PRRT_a", body: "Fixed."',
)
_SHOWN_RESOLVED = pattern(
    r'(PRRT_[\w-]+)[\s",|]{1,30}(?i:(?:is_?)?resolved"?[:=] ?)?(?i:true)\b',
    '{"id": "PRRT_a", "isResolved": true}',
)
_ONLY_OPEN = pattern(
    r"select ?\( ?\.isResolved ?(?:== ?false|\| ?not) ?\)", "select(.isResolved | not)"
)
_REFUSED = pattern(r'\(HTTP [45]\d\d\)|"errors": ?\[|(?:^|\n)gh: ', "gh: Not Found (HTTP 404)")
_TEXT_ARGUMENTS = ("body", "comment")


class Handling(NamedTuple):
    replies: dict[str, str]  # by the id of a thread or a comment
    resolved: set[str]  # threads
    clears: set[int | None]  # the pull requests on which it leaves no thread open


def handling_of(action: Action) -> Handling | None:
    if action.is_external:
        return None if action.has_failed else _by_tool(action)
    line = action.command
    if "gh api" not in line or not ("Thread" in line or _REPLIES.search(line)):
        return None
    output = action.answer.text
    if action.answer.state is not AnswerState.ANSWERED or _REFUSED.search(output):
        return None
    resolved = set(_SHOWN_RESOLVED.findall(output))
    if _RESOLVES.search(line):
        resolved.update(_THREAD.findall(line))
        is_cleared = not _THREAD.search(line)  # a loop over whatever a query lists
    else:
        is_cleared = bool(_ONLY_OPEN.search(line)) and output.strip() in ("", "0", "[]")
        is_cleared &= not action.has_failed
    clears = {fetch.pull_request for fetch in fetches_of(action)} if is_cleared else set()
    return Handling(_replies(action) if _REPLIES.search(line) else {}, resolved, clears)


def _by_tool(action: Action) -> Handling | None:
    given = action.arguments
    name = f"{last_segment(action.name)} {given.get('method', '')}"
    ids = [str(value) for value in given.values() if _ID.fullmatch(str(value))]
    if _RESOLVING_TOOL.search(name):
        return Handling({}, set(ids), set())
    texts = [str(given[key]) for key in _TEXT_ARGUMENTS if key in given]
    is_reply = "reply" in name and texts
    return Handling(dict.fromkeys(ids, texts[0]), set(), set()) if is_reply else None


def _replies(action: Action) -> dict[str, str]:
    """A command that names one thread and holds one text is a reply, be it `gh` or a function."""
    replies: dict[str, str] = {}
    looped: list[str] = []
    for program, *words in (c.argv for c in split_commands(action.command, action.shell)):
        replies |= dict(_IN_MUTATION.findall(" ".join(words)))
        texts = [word.removeprefix("body=") for word in words if _is_text(word)]
        ids = [found for word in words if not _is_text(word) for found in _ID.findall(word)]
        if len(texts) != 1 or program in ("echo", "printf", "git"):
            continue
        if ids:
            replies |= dict.fromkeys(ids, texts[0])
        elif _REPLIES.search(" ".join(words)):
            looped += texts
    if len(looped) == 1 and not replies:
        return dict.fromkeys(_ID.findall(action.command), looped[0])
    return replies


def _is_text(word: str) -> bool:
    is_code = word.startswith(("query=", ".", "$", "body=$", "body=@"))
    return not is_code and (" " in word or word.startswith("body="))
