"""Reads what was said in a thread, and tells the person's words from what the client added."""

import html
import re

from msgspec.structs import replace

from gate_ledger.masking.masks import safe_text, safe_value
from gate_ledger.records.facts import Kind
from gate_ledger.records.stamps import digest
from gate_ledger.sources.codex.records import Payload, as_json, field, text_field, texts_of
from gate_ledger.sources.codex.thread import GUARDIAN, REVIEWER, Thread
from gate_ledger.sources.decoding import json_object
from gate_ledger.sources.inputs import plan_digest
from gate_ledger.sources.place import RELAYED, Place
from gate_ledger.sources.rows import Rows
from gate_ledger.text.patterns import compile_lazily

# The names of notifications that come from no subagent, and the status of a prompt in plan mode
PLAN_APPROVED, REVIEW_ENDED, PLANNING = "plan-approved", "review-ended", "planning"
COMPLETED, ABORTED, ERRORED = "completed", "aborted", "errored"
STOP_HOOK = "stop-hook"  # the name of a notification that a hook sent the agent back to work

_APPROVES_PLAN = ("Implement the plan.", "PLEASE IMPLEMENT THIS PLAN:")
_HANDS_OVER = "A previous agent produced the plan below"
_OWN_WORDS = compile_lazily(r"^## My request(?: for Codex)?:\s*", re.M)  # after an editor's context
_RULES = compile_lazily(
    r"# AGENTS\.md instructions(?: for (.*))?\s*<INSTRUCTIONS>|<user_instructions>"
)
_SKILL = compile_lazily(r"<skill>\s*<name>(.{1,200})</name>")
_TO_ASSESS = compile_lazily(r">>> APPROVAL REQUEST START\n(?:.*\n){0,9}?(?=\{)")
_HOOK_PROMPT = compile_lazily(r"<hook_prompt\b[^>]*>")
_AGENT_ERRORED = "Agent errored: "
_CLOSING_TAG = compile_lazily(r"</\w+>\s*\Z")


class Talk:
    def __init__(self, rows: Rows, thread: Thread) -> None:
        self._rows = rows
        self._thread = thread
        self.is_planning = False
        self.is_in_review = False  # the thread then only mirrors its reviewer's
        self._has_briefed_reviewer = False
        self._repeats_review = False
        self._has_open_plan = False
        self._prompts = [thread.id]  # the keys of those that were not rolled back

    def _add(self, place: Place, kind: Kind, text: str = "", **fields: str | None) -> str:
        key = fields.pop("key", None) or self._thread.key(kind, text)
        message = place.message(kind, text, key=key)
        if self._thread.is_imported:  # it keeps its key, and so replaces an earlier reader's row
            message.kind = Kind.OUTPUT
        self._rows.add_message(replace(message, **fields))
        return key

    def prompt(self, payload: Payload, place: Place) -> None:
        text = payload.message or "\n".join(texts_of(payload.content))
        is_injected = payload.kind not in (None, "plain")
        self._has_briefed_reviewer = self.is_in_review
        if self.is_in_review or is_injected or self._thread.role == GUARDIAN:
            return
        had_open_plan, self._has_open_plan, self._repeats_review = self._has_open_plan, False, False
        if place.agent_id:
            self._add(place, Kind.INSTRUCTION, text)
        elif had_open_plan and (text == _APPROVES_PLAN[0] or text.startswith(_APPROVES_PLAN[1])):
            self._add(place, Kind.NOTIFICATION, text.partition("\n")[0], name=PLAN_APPROVED)
        elif text.startswith(_HANDS_OVER):
            plan = safe_text(text.partition("\n\n")[2])
            self._add(place, Kind.PLAN, plan, ref=plan_digest(plan), detail=place.cwd)
        else:
            words, status = _OWN_WORDS.split(text)[-1], PLANNING if self.is_planning else None
            key = self._add(place, Kind.PROMPT, words, ref=self._prompts[-1], status=status)
            self._prompts.append(key)

    def rolled_back(self, payload: Payload, place: Place) -> None:
        del self._prompts[max(1, len(self._prompts) - (payload.num_turns or 0)) :]

    def message(self, payload: Payload, place: Place) -> None:
        texts = texts_of(payload.content)
        if payload.role == "assistant":
            is_own = not (self.is_in_review or self._repeats_review)
            self._repeats_review = False
            if is_own and (text := "\n".join(texts)).strip():
                self._add(place, Kind.ASSISTANT, text)
        elif payload.role == "user" and self._thread.role == GUARDIAN:
            if len(parts := _TO_ASSESS.split("".join(texts))) > 1:
                action = parts[-1].partition(">>> APPROVAL REQUEST END")[0].strip()
                self._add(place, Kind.INSTRUCTION, _masked_json(json_object(action)) or action)
        elif payload.role == "user":
            for text in texts:
                self._injected(text, place)

    def _injected(self, text: str, place: Place) -> None:
        if rules := _RULES.match(text):
            body = _CLOSING_TAG.sub("", text[rules.end() :]).strip()
            path = f"{rules[1].strip()}/AGENTS.md" if rules[1] else "AGENTS.md"
            self._add(place, Kind.RULES, body, key=digest(place.session_id, body), name=path)
        elif skill := _SKILL.match(text):
            self._add(place, Kind.SKILL, _CLOSING_TAG.sub("", text[skill.end() :]), name=skill[1])
        elif hook := _HOOK_PROMPT.match(text):
            feedback = html.unescape(_CLOSING_TAG.sub("", text[hook.end() :]))
            self._add(place, Kind.NOTIFICATION, feedback, name=STOP_HOOK)
        elif text.startswith("<subagent_notification>"):
            notice = json_object(_CLOSING_TAG.sub("", text.partition(">")[2]))
            agent = text_field(notice, "agent_path") or text_field(notice, "agent_id")
            if ending := ending_of(notice.get("status")):
                self._add(place, Kind.NOTIFICATION, ending[1], name=agent, status=ending[0])

    def message_from_agent(self, payload: Payload, place: Place) -> None:
        head, _, text = "\n".join(texts_of(payload.content)).partition("\nPayload:\n")
        if head.startswith("Message Type: FINAL_ANSWER"):
            status = ERRORED if text.startswith(_AGENT_ERRORED) else COMPLETED
            self._add(place, Kind.NOTIFICATION, text, name=payload.author, status=status)

    def plan(self, item: Payload, place: Place) -> None:
        text = safe_text(item.text or "")
        self._add(place, Kind.PROPOSAL, text, ref=plan_digest(text))
        self._has_open_plan = True

    def compacted(self, payload: Payload, place: Place) -> None:
        self._add(place, Kind.COMPACTION)
        if payload.message:
            self._add(place, Kind.SUMMARY, payload.message)

    def review_started(self, payload: Payload, place: Place) -> None:
        self.is_in_review, self._has_briefed_reviewer = True, False
        text = f"Review {payload.user_facing_hint or ''}".strip()
        self._add(place, Kind.REVIEW, text)

    def review_ended(self, payload: Payload, place: Place) -> None:
        self.is_in_review, self._repeats_review = False, True
        report = payload.review_output
        status = COMPLETED if report else ABORTED
        text = _masked_json(report)
        key = self._thread.key(REVIEW_ENDED, text)  # the reviewer ends the same turn, in like words
        self._add(place, Kind.NOTIFICATION, text, key=key, name=REVIEW_ENDED, status=status)
        if report:
            self._add(place, Kind.NOTIFICATION, key=_report_key(report))

    def turn_completed(self, payload: Payload, place: Place) -> None:
        thread, text = self._thread, payload.last_agent_message or ""
        if self._has_briefed_reviewer:  # migrating a file ends a turn just before that
            self.is_in_review = False
        if not place.agent_id:
            return
        if error := text_field(payload.error, "message"):
            self._add(place, Kind.NOTIFICATION, error, name=thread.id, status=ERRORED)
            return
        key = None
        if thread.role == REVIEWER and thread.session_id == thread.id:
            # This reviewer's file names no parent. If the parent's is read, its record prevails.
            key = _report_key(json_object(text) or {"overall_explanation": text})
            place = replace(place, copy_rank=RELAYED)
        self._add(place, Kind.NOTIFICATION, text, key=key, name=thread.id, status=COMPLETED)

    def turn_aborted(self, payload: Payload, place: Place) -> None:
        self.is_in_review = False
        if place.agent_id:
            self._add(place, Kind.NOTIFICATION, name=self._thread.id, status=ABORTED)
        elif payload.reason == "interrupted":
            self._add(place, Kind.INTERRUPT)


def ending_of(status: object) -> tuple[str, str] | None:
    """How a subagent's turn ended, and its last words, from the status that its parent was told."""
    for name in (COMPLETED, ERRORED):
        if isinstance(status, dict) and name in status:
            return name, text_field(status, name)
    return None


def _masked_json(value: object) -> str:
    return as_json(safe_value(value)) if value else ""


def _report_key(report: object) -> str:
    return digest("report", str(field(report, "overall_explanation")))
