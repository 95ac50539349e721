"""Comments in plain text, as `gh pr view` or a script of the agent's own prints them.

A comment starts at a heading of fields, such as `--- dev @ cart.py:12`, or at a bot's stock words.
"""

import re

from gate_ledger.gates.pull_requests.bots import LOGINS, opens_summary, tag_of
from gate_ledger.gates.pull_requests.from_json import STATES
from gate_ledger.records.comments import Comment
from gate_ledger.text.patterns import pattern

_LOGIN = r"[A-Za-z\d][\w-]{0,38}(?:\[bot\])?"
_FIELD = pattern(
    r"[-=*#@|\[\](),:.\s✓✗—]{0,12}(?:"
    r"(?P<posted_at>\d{4}-\d\d-\d\dT[\d:]{8}Z)"
    rf"|(?:(?i:state|status)[:=]\s?)?(?P<state>{'|'.join(STATES)})\b"
    r"|status:\t(?P<status>approved|changes requested|commented|dismissed|none)"
    r"|(?i:(?:in_)?reply(?:_to)?(?:_id)?)[:=] ?(?P<reply>\w*)"
    r"|(?P<resolved>RESOLVED|(?i:(?:is)?resolved[:=] ?true)|true(?=\t))"
    r"|(?i:(?:is)?(?:resolved|outdated)[:=] ?\w+)|(?:association|edited):\t\w+|OPEN\b|false(?=\t)"
    r"|(?:(?i:id|thread|comment)[:= ] ?)?(?:(?P<comment_id>\d{9,12})\b|(?P<node>PRR[TC]?_[\w-]+)"
    r"(?:[ |]{1,3}(?:(?P<flag>true)|false)\b)?)"
    r"|(?i:line)[:= ] ?(?P<line>\d{1,6}|null|None|general)\b"
    r"|(?i:file|path)[:=] ?(?P<named>[^\s:|\x22']{1,300})(?::(?P<named_line>\w{1,8}))?"
    r"|(?P<path>[\w.@/\[\]-]{0,300}[A-Za-z]):(?P<at>\d{1,6}|null|None)\b"
    rf"|(?i:author[:=]|user[:=]|reviewer[:=]|(?:comment |review )?by\b:?)\s?@?(?P<by>{_LOGIN})"
    r"|(?P<body>(?i:body)[:=])|(?:on|at)\b"
    rf"|(?P<word>{_LOGIN}))",
    "--- dev @ cart.py:12",
)
_AFTER_FIELDS = pattern(r"(?:\*\*(?=\s|$)|[-=|\]):.\s—])*", "): ")
_RULE = pattern(r"(?:-{2,}|={3,})(?:[\w #()]{0,40}(?:-{3}|={3,}))?\s*$", "=== END ===")
_ASKS_WHO = pattern(r"login|author|--comments| -c\b", ".user.login")
_MOST_FIELDS = 10


def comments_in_text(output: str, command: str) -> list[Comment]:
    """The first is whatever stands before any heading, and may be no comment."""
    comments = [Comment()]
    bodies: list[list[str]] = [[]]
    asks_who, asks_where = bool(_ASKS_WHO.search(command)), "path" in command
    start, follows_rule = 0, True
    for line in output.split("\n"):
        fields, rest = _heading(line, asks_who, asks_where, follows_rule=follows_rule)
        start += len(line) + 1
        body_start = start - 1 - len(rest)
        is_signed = tag_of(output, body_start) or opens_summary(output, body_start)
        if bodies[-1]:
            is_new = bool(is_signed) or _names_a_comment(fields)
        else:
            is_new = any(getattr(comments[-1], key) for key in fields.keys() & {"author", "path"})
            is_new |= bool(comments[-1].thread_id) and fields.get("node", "").startswith("PRRT_")
        if is_new:
            comments.append(Comment())
            bodies.append([])
        is_rule = bool(_RULE.match(line))
        if bodies[-1] and not is_rule:
            bodies[-1].append(line)
        elif not bodies[-1]:
            _fill(comments[-1], fields)
            is_all_heading = is_rule or (fields and rest.rstrip().endswith(("===", "---")))
            if rest.strip() and not is_all_heading:
                bodies[-1].append(rest)
        follows_rule = is_rule or (follows_rule and not line.strip())
    for comment, body in zip(comments, bodies, strict=True):
        comment.body = "\n".join(body).strip()
        comment.is_inline = bool(comment.path)
    return comments


def _heading(
    line: str, asks_who: bool, asks_where: bool, *, follows_rule: bool
) -> tuple[dict[str, str], str]:
    """The fields that a line opens with, and the rest of it."""
    fields: dict[str, str] = {}
    end = 0
    for _ in range(_MOST_FIELDS):
        field = _FIELD.match(line, end)
        if not field or ((field["path"] or field["named"]) and not asks_where):
            break
        if login := field["word"] or field["by"]:
            is_login = field["by"] or _is_login(field, bool(fields), follows_rule)
            if "author" in fields or not (asks_who and is_login):
                break
            fields["author"] = login
        fields |= {key: value for key, value in field.groupdict().items() if value}
        if path := field["named"] or field["path"]:
            fields["path"] = path
        end = field.end()
        if field["body"]:
            break
    if not fields and ":" not in line[:end] and "=" not in line[:end]:
        return {}, line.lstrip()
    gap = _AFTER_FIELDS.match(line, end)
    return fields, line[gap.end() if gap else end :]


def _is_login(word: re.Match[str], follows_field: bool, follows_rule: bool) -> bool:
    """Any word could be one, so it must be a bot's, or stand where a heading puts it."""
    line, login = word.string, word["word"]
    after = line[word.end() :]
    is_set_off = not after.strip("-=*]): ") or after.startswith((":", "]", "\t", " |"))
    if login.endswith("[bot]") or (login.lower() in LOGINS and is_set_off):
        return True
    beside = _FIELD.match(line, word.end())
    if beside and beside[0].strip() in ("on", "at"):
        beside = _FIELD.match(line, beside.end())
    if beside and any(beside[key] for key in ("posted_at", "state", "path", "comment_id")):
        return True
    if login.istitle() and after.startswith(":"):  # a label, such as `Title:`
        return False
    return is_set_off and (follows_field or follows_rule or line.startswith(("---", "===")))


def _names_a_comment(fields: dict[str, str]) -> bool:
    return not fields.keys().isdisjoint(("author", "path", "comment_id", "node"))


def _fill(comment: Comment, fields: dict[str, str]) -> None:
    line = fields.get("at") or fields.get("named_line") or fields.get("line") or ""
    state = fields.get("state") or fields.get("status", "").upper().replace(" ", "_")
    comment.author = fields.get("author", comment.author)
    comment.path = fields.get("path", comment.path)
    comment.posted_at = fields.get("posted_at", comment.posted_at)
    comment.line = int(line) if line.isdecimal() else comment.line
    comment.state = state if state in STATES else comment.state
    comment.comment_id = int(fields.get("comment_id", 0)) or comment.comment_id
    comment.is_reply |= fields.get("reply", "").isdecimal()
    comment.is_resolved |= "resolved" in fields or "flag" in fields
    if fields.get("node", "").startswith("PRRT_"):
        comment.thread_id = fields["node"]
