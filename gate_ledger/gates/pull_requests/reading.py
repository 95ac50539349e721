"""The comments that one action fetched, and which of them review anything."""

import re
from collections.abc import Sequence

from gate_ledger.gates.pull_requests import bots
from gate_ledger.gates.pull_requests.fetches import Fetch, Store
from gate_ledger.gates.pull_requests.from_json import comments_in_json
from gate_ledger.gates.pull_requests.from_text import comments_in_text
from gate_ledger.records.actions import Action
from gate_ledger.records.comments import Comment
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.text.patterns import pattern

_OPENS_JSON = pattern(r'^\s{0,8}\[?\{\s*"\w+":', '[{"id": 1}]', re.M)
_ONLY_BODIES = pattern(r"""\.body\b[^|'"]{0,12}['"]""", "--jq '.[].body'")
_CHOSEN_AUTHOR = pattern(r'select\(\s?\.\w+\.login ?== ?"([^"]+)"\s?\)', 'select(.user.login=="a")')
_PICKS_FIELDS = pattern(r"(?:--jq|\bjq| -q|--template|python3? -c)\b", "--jq '.[].path'")
_PICKS_TEXT = pattern(r"""[.'"](?i:body)(?!=)""", "--jq '.[].body'")
_SHORTEST_BARE_COMMENT = 60  # characters; anything shorter may be a message from `gh`
# A projection may leave out what marks a reply, so its words have to tell.
_REPLY = pattern(
    r"(?:fixed|done|addressed|resolved|updated|removed|added|applied)(?: in\b|\s?[-–—.,:!]|$)"
    r"|(?:good|great|nice) (?:catch|point|call)|(?:thanks|thank you|agreed|acknowledged)\b"
    r"|won't fix|not applicable|false positive|duplicate of|you're right"
    r"|(?:this \w{0,12} ?is )?intentional|`@[\w-]+`|[@/][\w-]+ (?:review|resolve)",
    "Fixed in abc1234.",
    re.I,
)
_PRAISE = pattern(
    r"\W*(?:(?:very |really )?(?:nice|great|good|neat|cool|love|lgtm|praise)\b[^?\n]{0,30})?\W*$",
    "Nice!",
    re.I,
)
_SOUNDS_LIKE_A_REVIEW = pattern(
    r"^(?:#|\*\*)[^\n]{0,60}\breview\b|\A\W{0,5}(?:bug|blocker|blocking):",
    "## Code review",
    re.I | re.M,
)
_UNFINISHED = pattern(r"^- \[ \] .*\breview|Claude Code is working", "- [ ] Post review", re.M)


def comments_of(action: Action, fetches: Sequence[Fetch]) -> list[Comment]:
    if action.answer.state is not AnswerState.ANSWERED:
        return []
    output, command = action.answer.text, action.command
    stores = {fetch.store for fetch in fetches} - {Store.REACTIONS}
    is_inline = stores == {Store.INLINE}
    found = comments_in_json(output) if stores and _OPENS_JSON.search(output) else []
    found = found or (_in_text(output, command) if stores else [])
    numbers = {fetch.pull_request for fetch in fetches}
    chosen = _CHOSEN_AUTHOR.findall(command)
    comments = []
    for comment in found:
        if len(numbers) == 1:
            comment.pull_request = comment.pull_request or fetches[0].pull_request
        if len(chosen) == len(fetches) == 1:
            comment.author = comment.author or chosen[0]
        comment.is_inline |= is_inline or bool(bots.tag_of(comment.body))
        if comment.body or (comment.state and not comment.is_inline):
            comments += [comment, *bots.unfolded(comment)]
    reactions = [fetch for fetch in fetches if fetch.store is Store.REACTIONS]
    if len(set(reactions)) == 1 and bots.THUMBS_UP.search(output):
        number = reactions[0].pull_request
        comments.append(Comment(author=bots.CODEX, state="APPROVED", pull_request=number))
    return comments


def is_review(comment: Comment) -> bool:
    """Whether it judges the work, unlike a reply, a greeting or a bot's progress note."""
    body, reviewer = comment.body, bots.reviewer_of(comment)
    if comment.is_reply or comment.is_resolved or comment.is_authors:
        return False
    if reviewer in (bots.PEOPLE, bots.OTHER) and bots.AGENTS_SIGNATURE.search(body):
        return False
    if comment.is_inline:
        is_idle = _REPLY.match(body) or _PRAISE.match(bots.prose_of(body)[:200])
        return bool(bots.tag_of(body)) or "```suggestion" in body or not is_idle
    if comment.state in ("APPROVED", "CHANGES_REQUESTED"):
        return True
    if reviewer != bots.PEOPLE and any(
        phrase.search(body) for phrase in (bots.COUNT, bots.CLEAN, bots.FAILED)
    ):
        return reviewer != bots.OTHER
    writes_prose = reviewer in bots.WRITERS_OF_PROSE
    is_finished = not (_UNFINISHED.search(body) or _REPLY.match(body))
    return writes_prose and is_finished and bool(_SOUNDS_LIKE_A_REVIEW.search(body[:600]))


def is_placeholder(comment: Comment) -> bool:
    """A bot's note with no verdict yet. It may edit one in, which is then a new comment."""
    is_bots = bots.reviewer_of(comment) not in (bots.PEOPLE, bots.OTHER)
    is_unfinished = is_bots or bool(_UNFINISHED.search(comment.body))
    return is_unfinished and not (comment.is_inline or is_review(comment))


def _in_text(output: str, command: str) -> list[Comment]:
    first, *others = comments_in_text(output, command)
    if _PICKS_FIELDS.search(command) and not _PICKS_TEXT.search(command):
        for comment in (first, *others):  # what looks like its text is some other column
            comment.body = ""
    is_marked = first.author or first.path or first.state or first.comment_id or first.thread_id
    is_signed = bots.tag_of(first.body) or bots.opens_summary(first.body)
    is_bare_body = _ONLY_BODIES.search(command) and len(first.body) >= _SHORTEST_BARE_COMMENT
    is_text = not first.body.startswith(("gh:", "jq:", "{", "[", "("))
    is_comment = is_marked or is_signed or (is_bare_body and is_text)
    return [first, *others] if is_comment else others
