"""Joins a review skill to what it posted on a pull request, where it told its caller less."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from gate_ledger.records.actions import Action, ActionKind
from gate_ledger.records.checks import Answer
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import compile_lazily, pattern

_COMMENT_TOOL = pattern(r"inline_comment|comment_to_pending_review", "create_inline_comment")
_PLACE = pattern(r"\w\.\w{1,5}(?::|#L)\d|\"file\":", "basket.py:4")
_FIELD = compile_lazily(r"(body|path|line)=(.*)", re.S)
_HERE_DOCUMENT = compile_lazily(r"<<-? ?['\"]?(\w{1,30})['\"]?[^\n]*\n(.*?)\n\t*\1$", re.S | re.M)


def answer_with_posts(use: Action, actions: Sequence[Action]) -> Answer:
    """What the skill posted, unless its fork's own report already says where the faults are."""
    answer = use.answer
    if use.has_failed or (use.worker and _PLACE.search(answer.text)):
        return answer
    posts = [(step, text) for step in _steps(use, actions) for text in _posted_by(step)]
    if not posts:
        return answer
    text = "\n\n".join(dict.fromkeys(text for _, text in posts))
    if use.worker and answer.state is AnswerState.ANSWERED:
        return replace(answer, text=f"{answer.text}\n\n{text}")
    return replace(
        answer, state=AnswerState.ANSWERED, text=text, answered_at=posts[-1][0].started_at
    )


def _steps(use: Action, actions: Sequence[Action]) -> Iterator[Action]:
    """Its fork's actions, or else the agent's until it turns to something else."""
    for action in actions:
        if action.agent_id != (use.worker or use.agent_id) or action.started_at <= use.started_at:
            continue
        is_other_work = action.kind in (ActionKind.EDIT, ActionKind.SKILL)
        if not use.worker and (is_other_work or action.started_at >= use.turn_ends_at):
            return
        yield action


def _posted_by(action: Action) -> Iterator[str]:
    if action.is_external and _COMMENT_TOOL.search(action.name):
        yield from _as_text({key: str(value) for key, value in action.arguments.items()})
    for command in split_commands(action.command, action.shell) if "gh " in action.command else ():
        argv, fields = command.argv, {}
        if argv[:3] in (["gh", "pr", "comment"], ["gh", "pr", "review"]):
            given = dict(pairwise(argv))
            fields = {"body": given.get("--body") or given.get("-b") or command.stdin}
        elif argv[:2] == ["gh", "api"] and any(word.endswith("/comments") for word in argv):
            fields = {field[1]: field[2] for word in argv if (field := _FIELD.match(word))}
        if fields.get("body", "").startswith("$"):  # as in `--body "$(cat <<EOF ...)"`
            documents = _HERE_DOCUMENT.findall(action.command)
            fields["body"] = documents[0][1] if len(documents) == 1 else ""
        yield from _as_text(fields)


def _as_text(comment: dict[str, str]) -> Iterator[str]:
    """A comment on a line becomes an item of a list, as a reviewer would write it."""
    body = comment.get("body", "").strip()
    place = ":".join(comment[key] for key in ("path", "line") if key in comment)
    if body and not body.startswith("@"):  # that is a file, or a summons to a bot
        yield f"- `{place}` — {' '.join(body.split())}" if place else body
