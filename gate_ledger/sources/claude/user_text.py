"""Tells a person's prompt from everything else that is logged in the user's role."""

from collections.abc import Iterator

from gate_ledger.masking.masks import safe_text
from gate_ledger.records.facts import Kind, Message
from gate_ledger.records.stamps import digest
from gate_ledger.sources.claude.records import Record
from gate_ledger.sources.inputs import plan_digest
from gate_ledger.sources.place import Place, is_unique, project_of
from gate_ledger.text.patterns import compile_lazily

_PLAN = "Implement the following plan:"
_SUMMARY = "This session is being continued from a previous conversation"
_SKILL = "Base directory for this skill:"
_PEERS = ("<teammate-message", "<agent-message", "Another Claude session sent a message:")
_NOT_PROMPTS = (
    "<local-command-",
    "<bash-",
    "<session-start-hook>",
    "<tick>",
    "<goal>",
    "Caveat: The messages below",
)
_HOOK_FEEDBACK = compile_lazily(r"(Stop|SubagentStop|TaskCompleted|TeammateIdle) hook feedback:")
_TOTAL_TOKENS = compile_lazily(r"<usage>\W{0,9}(?:total|subagent)_tokens\W{1,3}(\d{1,12})")
_WRAPPERS = ("system-reminder", "system_instruction", "ide_opened_file", "ide_selection")
_PEER_START = compile_lazily(
    r'<(teammate|agent)-message (?:teammate_id|from)="([^"]{0,200})"[^<>]*>'
)
_OLD_TRANSCRIPT = compile_lazily(r"read the full transcript at: [^\n]{0,500}?([\w-]{1,100})\.jsonl")


def between(text: str, tag: str, *, outermost: bool = False) -> str | None:
    """The text inside a tag. This is not XML: the content can hold anything, even the tag."""
    _, opened, rest = text.partition(f"<{tag}>")
    if not opened:
        return None
    closing = f"</{tag}>"
    inside, closed, _ = rest.rpartition(closing) if outermost else rest.partition(closing)
    return (inside if closed else rest).strip()


def user_messages(text: str, record: Record, place: Place) -> Iterator[Message]:
    """Markers count at the start of the text only, since logs routinely quote them."""
    text = text.lstrip()
    if text.startswith("<system-reminder>") and "# claudeMd" in text[:500]:
        rules = between(text, "system-reminder") or ""
        yield place.message(Kind.RULES, rules, key=digest(place.session_id, rules))
    text = _unwrapped(text)
    if not text or text.startswith(_NOT_PROMPTS):
        yield from command_output(text, place)
    elif feedback := _HOOK_FEEDBACK.match(text):
        yield place.message(Kind.HOOK_FEEDBACK, text[feedback.end() :].strip(), name=feedback[1])
    elif record.is_compact_summary or text.startswith(_SUMMARY):
        yield place.message(Kind.SUMMARY, text)
    elif text.startswith("<task-notification>"):
        yield notification(text, place)
    elif text.startswith(_PEERS):
        yield from _peer_messages(text, place)
    elif text.startswith("[Request interrupted by user"):
        yield place.message(Kind.INTERRUPT)
    elif text.startswith(_PLAN) or record.plan_content:
        yield _plan(text, record, place)
    elif text.startswith(_SKILL):
        folder = text[len(_SKILL) :].partition("\n")[0].strip().replace("\\", "/")
        yield place.message(Kind.SKILL, text, name=folder.rpartition("/")[2])
    else:
        yield from _prompt(text, record, place)


def command_output(text: str, place: Place) -> Iterator[Message]:
    """What a slash command printed. For a skill that ran in a fork, that is its whole report."""
    if text.startswith("<local-command-stdout>") and (
        output := between(text, "local-command-stdout", outermost=True)
    ):
        yield place.message(Kind.OUTPUT, output)


def _prompt(text: str, record: Record, place: Place) -> Iterator[Message]:
    origin = record.origin and record.origin.kind
    if origin != "human":
        if record.is_meta or record.prompt_source == "system":
            return
        if place.agent_id:
            yield place.message(Kind.INSTRUCTION, text)
        if place.agent_id or origin:
            return
    command = None
    if text.startswith(("<command-name>", "<command-message>")):
        command = (between(text, "command-name") or "").removeprefix("/")[:200]
        text = f"/{command} {between(text, 'command-args') or ''}".strip()
    yield place.message(Kind.PROMPT, text, name=command, ref=record.parent_uuid)


def _unwrapped(text: str) -> str:
    position = 0
    while tag := next((t for t in _WRAPPERS if text.startswith(f"<{t}>", position)), None):
        end = text.find(f"</{tag}>", position)
        if end < 0:
            return ""
        position = end + len(f"</{tag}>")
        while text[position : position + 1].isspace():
            position += 1
    return text[position:]


def notification(text: str, place: Place) -> Message:
    head = text.partition("<result>")[0]
    result = between(text, "result", outermost=True) or ""
    task_id, status = between(head, "task-id"), between(head, "status")
    summary, call_id = between(head, "summary"), between(head, "tool-use-id")
    if not task_id and not status:  # a background hook's objection follows the notification
        result = between(text, "system-reminder", outermost=True) or ""
    tokens = _TOTAL_TOKENS.search(text.rpartition("</result>")[2])
    # Keyed by content, so that the queued and the delivered copy are one fact.
    return place.message(
        Kind.NOTIFICATION,
        result,
        key=digest(task_id or place.key(text), status or "", summary or "", result),
        name=task_id,
        ref=call_id if call_id and is_unique(call_id) else None,  # the task's id still joins it
        status=status,
        detail=summary,
        extras={"tokens": int(tokens[1])} if tokens else None,
    )


def _peer_messages(text: str, place: Place) -> Iterator[Message]:
    starts = list(_PEER_START.finditer(text))
    ends = [start.start() for start in starts[1:]] + [len(text)]
    key = place.key(text)
    for number, (start, end) in enumerate(zip(starts, ends, strict=False)):
        body = text[start.end() : end].partition(f"</{start[1]}-message>")[0]
        yield place.message(Kind.PEER, body.strip("\n"), key=f"{key}:{number}", name=start[2])


def _plan(text: str, record: Record, place: Place) -> Message:
    plan = record.plan_content or text.removeprefix(_PLAN).partition("If you need specific det")[0]
    old = _OLD_TRANSCRIPT.search(text[-2000:])
    # The digest is of the text as a call's input stores it.
    reference = plan_digest(safe_text(plan))
    return place.message(
        Kind.PLAN,
        plan.strip(),
        ref=reference,
        name=old[1] if old else None,
        detail=project_of(place.cwd or "") or None,
    )
