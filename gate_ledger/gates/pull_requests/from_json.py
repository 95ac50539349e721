"""Comments in JSON, whatever the endpoint or the projection.

The JSON is often cut off, joined to other output or spoilt by masking, so no parser would take it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from gate_ledger.records.comments import Comment
from gate_ledger.text.patterns import pattern

STATES = ("APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED")

_TOKEN = pattern(
    r'"(?P<key>\w{1,40})": ?(?:"(?P<text>(?>(?:[^"\\\n]++|\\.|"(?!,\s*"|\s*[}\]]|,?$))*))'
    r"|(?P<plain>\w+))?|[{}]",
    '{"line": 12}',
    re.M,
)
_LINK = pattern(r"/pull/(\d{1,7})#(?:discussion_r|\w+-)(\d{1,15})", "/pull/7#discussion_r501")
_HALF_AN_ESCAPE = pattern(r"\\u\w{0,3}$", r"cut \u00")
_DEEPEST = 20
# Keys are compared in lower case and without underscores.
_AUTHOR = ("user", "author", "login", "reviewer", "lastauthor", "by", "who")
_BODY = ("body", "bodytext", "bodypreview", "lastbody", "preview", "comment", "text", "summary")
_OF_A_PULL_REQUEST = {"title", "comments", "reviews", "latestreviews", "headrefname"}


class _Object:
    def __init__(self, parent: "_Object | None", key: str) -> None:
        self.parent, self.key = parent, key
        self.values: dict[str, str] = {}
        self.children: list[_Object] = []

    def get(self, *keys: str) -> str | None:
        return next(filter(None, map(self.values.get, keys)), None)

    @property
    def author(self) -> str | None:
        logins = (child.get("login") for child in self.children if child.key in _AUTHOR)
        return self.get(*_AUTHOR) or next(logins, None)

    @property
    def thread(self) -> "_Object | None":
        """The review thread that holds it. GraphQL puts a level between them."""
        holder = self.parent
        if holder and self.key == "nodes" and holder.key == "comments":
            holder = holder.parent
        keys = ("isresolved", "resolved", "isoutdated", "path")
        is_thread = holder and (holder.get(*keys) or (holder.get("id") or "").startswith("PRRT"))
        return holder if is_thread else None


def comments_in_json(output: str) -> list[Comment]:
    comments = []
    opened: set[_Object] = set()
    objects = list(_objects(output))
    authors = {each.author for each in objects if _is_pull_request(each)} - {None}
    for each in objects:
        if _is_pull_request(each) or not (each.get(*_BODY) or each.get("state") in STATES):
            continue
        comment = _comment(each)
        comment.is_authors = comment.author in authors
        if thread := each.thread:
            comment.is_reply |= thread in opened
            opened.add(thread)
        comments.append(comment)
    return comments


def _is_pull_request(each: _Object) -> bool:
    is_comment = each.get("path", "file", "isresolved") or each.get("state") in STATES
    return not (is_comment or _OF_A_PULL_REQUEST.isdisjoint(each.values))


def _comment(own: _Object) -> Comment:
    thread = own.thread or own
    path = own.get("path", "file") or thread.get("path")
    lines = ("line", "originalline", "startline")
    link = _LINK.search(own.get("htmlurl", "url") or "")
    state = own.get("state")
    ids = (each.get(key) or "" for each in (own, thread) for key in ("id", "threadid", "thread"))
    return Comment(
        body=(own.get(*_BODY) or "").strip(),
        author=own.author,
        path=path,
        line=_integer(own.get(*lines) or thread.get(*lines), digits=7),
        state=state if state in STATES else None,
        comment_id=int(link[2]) if link else _integer(own.get("databaseid", "id"), digits=15),
        thread_id=next((each for each in ids if each.startswith("PRRT_")), None),
        posted_at=own.get("submittedat", "createdat", "submitted", "created"),
        pull_request=int(link[1]) if link else None,
        is_inline=bool(path or own.thread),
        is_reply=bool(own.get("inreplytoid", "inreplyto", "replyto"))
        or any(child.key == "replyto" for child in own.children),
        is_resolved=thread.get("isresolved", "resolved") == "true",
    )


def _objects(output: str) -> Iterator[_Object]:
    """Every object, in the order in which they open. Each is filled as the reading goes on."""
    stack: list[_Object] = []
    for token in _TOKEN.finditer(output):
        if token[0] == "{" and len(stack) < _DEEPEST:
            parent = stack[-1] if stack else None
            stack.append(_Object(parent, next(reversed(parent.values), "") if parent else ""))
            if parent:
                parent.children.append(stack[-1])
            yield stack[-1]
        elif token[0] == "}" and stack:
            stack.pop()
        elif token["key"] and stack:
            plain = (token["plain"] or "").replace("null", "")
            stack[-1].values[token["key"].lower().replace("_", "")] = (
                _unescaped(token["text"]) if token["text"] else plain
            )


def _unescaped(text: str) -> str:
    whole = _HALF_AN_ESCAPE.sub("", text).replace('\\"', '"').replace('"', '\\"')
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(f'"{whole}"', type=str)
    return text.replace("\\n", "\n")


def _integer(text: str | None, digits: int) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) <= digits else None
