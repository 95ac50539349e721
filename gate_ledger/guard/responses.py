"""What the guard says at each event. It never grants a permission."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gate_ledger.config import Config
from gate_ledger.derive.session import Derived, derive_checks
from gate_ledger.errors import LedgerError
from gate_ledger.gates.catalog import Catalog, load_catalog
from gate_ledger.guard import journal
from gate_ledger.guard.events import Event, asks_if_untested, guarded_command, mode_of
from gate_ledger.guard.unanswered import awaits_answers, surely_unanswered, without_fate
from gate_ledger.masking.masks import mask
from gate_ledger.records.checks import Check, Finding
from gate_ledger.records.facts import Session
from gate_ledger.sources.claude.hook_outcomes import GUARD_MARK
from gate_ledger.sources.claude.live import LiveTranscript
from gate_ledger.text.colours import plain

ROUNDS_BEFORE_FRESH_AGENT = 3
_LONGEST_REPLY = 9_500  # Claude Code cuts each string at 10,000 characters
_MOST_CONCERNS = 5
_MOST_FINDINGS = 30
_ASK = (
    "Write one line on each finding, in the form `ID: fixed, disputed or deferred - why`, "
    "choosing one of the three words."
)
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Owed(NamedTuple):
    """A rejection, and those of its blocking findings that await an answer."""

    check: Check
    findings: list[Finding]  # none where no finding could be read from the review


def before_command(event: Event, config: Config) -> Event | None:
    from gate_ledger.guard.concerns import Concern, concerns  # no other event waits for these

    mode, untested = mode_of(config), asks_if_untested(config)
    command = guarded_command(event, config)
    assert command, "the hook has checked"
    live = LiveTranscript(event)
    live.wait_for_earlier_results()
    live.add_call()
    session = live.session()
    by_subject: dict[tuple[str, str | None], Concern] = {}
    for derived, terms in _readings(session, config, live.call_id):
        for concern in concerns(session, derived, live.call_id, terms, command, untested=untested):
            by_subject.setdefault(
                (concern.kind, concern.check.check_id if concern.check else None), concern
            )
    found = list(by_subject.values())
    if not found:
        return None
    lines = [f"- {' '.join(concern.evidence.split())}" for concern in found[:_MOST_CONCERNS]]
    lines += [f"- and {len(found) - len(lines)} more"] if len(found) > len(lines) else []
    reason = _said(f"before `{command.in_short}`:", *lines)
    action = {"ask": "asked", "deny": "denied", "warn": "warned"}[mode]
    kinds = ", ".join(dict.fromkeys(concern.kind for concern in found))
    _note(event, action, kinds, [concern.check for concern in found if concern.check])
    if mode == "warn":
        return {"systemMessage": reason} | _context(event, reason)
    decision = {"permissionDecision": mode, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def after_answer(event: Event, config: Config) -> Event | None:
    tool = event.get("tool_name", "")
    if tool.startswith("mcp__") and not any(c.for_name("tool", tool) for c in _catalogs(config)):
        return None
    live = LiveTranscript(event)
    (live.add_result if tool else live.add_prompt)()
    # The event names the call, the task or the teammate whose answer it brings.
    about = json.dumps([live.call_id, event.get("tool_input"), event.get("prompt", "")[:500]])
    owed = [
        Owed(check, findings)
        for check, findings in _owed(live.session(), config)
        if any(name and name in about for name in (check.tool_use_id, check.answer.agent_id))
    ]
    if not owed:
        return None
    rejections = [each.check for each in owed]
    _note(event, "listed findings", _gates(rejections), rejections)
    opening = "a review rejected the work. Fix it or say why not, then have it checked again."
    worn = [check for check in rejections if (check.round or 0) >= ROUNDS_BEFORE_FRESH_AGENT]
    advice = [_fresh_agent(worn[0])] if worn else []
    return _context(event, _said(opening, *advice, *_findings(owed)))


def on_stop(event: Event, config: Config) -> Event | None:
    live = LiveTranscript(event)
    live.add_last_words()
    reminded = _noted("reminded")
    owed = [each for each in _owed(live.session(), config) if each.check.check_id not in reminded]
    if not owed:
        return None
    rejections = [each.check for each in owed]
    _note(event, "reminded", _gates(rejections), rejections)
    ask = "If the work is yours to fix, fix it; otherwise tell the person that it is open, and why."
    reason = _said(f"a rejection is not fully answered. {ask}", *_findings(owed))
    return {"decision": "block", "reason": reason}


def after_compaction(event: Event, config: Config) -> Event | None:
    texts = (each.get("constraints", {}).get("text", "") for each in (config.user, config.project))
    rules = "\n".join(dict.fromkeys(texts)).strip()
    try:
        owed = _owed(LiveTranscript(event).session(), config)
    except LedgerError as error:  # the rules do not depend on the transcript
        journal.note("SessionStart", event.get("session_id"), "failed", str(error))
        owed = []
    rejections = [each.check for each in owed]
    parts = {
        "constraints": [f"These constraints still hold:\n{rules}"] if rules else [],
        "open findings": ["These findings are still open.", *_findings(owed)] if owed else [],
    }
    if not any(parts.values()):
        return None
    _note(event, "re-injected", " and ".join(name for name in parts if parts[name]), rejections)
    lines = (line for part in parts.values() for line in part)
    return _context(event, _said("the conversation was compacted.", *lines))


RESPONSES: dict[str, Callable[[Event, Config], Event | None]] = {
    "PreToolUse": before_command,
    "PostToolUse": after_answer,
    "PostToolUseFailure": after_answer,
    "UserPromptSubmit": after_answer,
    "Stop": on_stop,
    "SessionStart": after_compaction,
}


def _catalogs(config: Config) -> list[Catalog]:
    """The user's gates, and then those with the project's, which can thus only add concerns."""
    try:
        catalogs = [load_catalog(config.user_gates)]
    except LedgerError:  # the background update reports it
        catalogs = [load_catalog()]
    if config.project.get("gate"):
        with suppress(LedgerError):  # `guard status` reports it
            catalogs.append(load_catalog(config.gates))
    return catalogs


def _readings(
    session: Session, config: Config, about_to_run: str | None = None
) -> list[tuple[Derived, list[str]]]:
    """The session and the constraint terms without the project's file, and with it."""
    derived = [
        derive_checks(session, catalog, {}, is_live=True, about_to_run=about_to_run)
        for catalog in _catalogs(config)
    ]
    own = (derived[0], config.user.get("constraints", {}).get("terms", []))
    return [own, (derived[-1], config.constraints.get("terms", []))] if config.project else [own]


def _owed(session: Session, config: Config) -> list[Owed]:
    """Of models' rejections. A person who turned a plan down is there to speak for themselves."""
    found: dict[str, Owed] = {}
    handed_over = _noted("listed findings")
    for derived, _ in _readings(session, config):
        for check in filter(awaits_answers, derived.checks):
            is_open = check.closed_at is None
            # An agent that was never asked for its answers is given the benefit of the doubt.
            if is_open or check.check_id in handed_over:
                findings = without_fate(check, derived)
            else:
                findings = surely_unanswered(check, session, derived)
            if findings or (is_open and not check.blocking_findings):
                found.setdefault(check.check_id, Owed(check, findings))
    return list(found.values())


def _findings(owed: Sequence[Owed]) -> Iterator[str]:
    if any(each.findings for each in owed):
        yield _ASK
    for check, findings in owed:
        yield f"From {check.gate.name} (“{mask(check.title)[:60]}”):"
        yield from (f"- {line}" for line in _lines(check, findings))


def _lines(check: Check, findings: Sequence[Finding]) -> list[str]:
    """One for each finding, or else the review's opening."""
    lines = [
        f"[{finding.short_id}] {finding.title}" + (f" ({finding.place})" if finding.file else "")
        for finding in findings[:_MOST_FINDINGS]
    ]
    if len(findings) > _MOST_FINDINGS:
        lines.append(f"The other {len(findings) - _MOST_FINDINGS} in the review")
    return lines or [" ".join(check.answer.text.split())[:500]]


def _fresh_agent(check: Check) -> str:
    first, earlier = check, list[str]()
    while first.previous and first.previous.cycle_id == check.cycle_id:
        first = first.previous
        earlier += [finding.title for finding in first.blocking_findings]
    return (
        f"This work has now failed {check.round} rounds. Hand it to a fresh agent, with this "
        "brief:\n"
        "<brief>\nThe work, as it was put to the reviewer: "
        f"{' '.join(first.request.split())[:600]}\n"
        f"Fix these: {'; '.join(_lines(check, check.blocking_findings))[:2500]}\n"
        "Earlier rounds found these, which must stay fixed: "
        f"{'; '.join(dict.fromkeys(earlier))[:1500]}\n"
        "Read the code afresh, and look for the cause that the earlier fixes missed.\n</brief>"
    )


def _said(opening: str, *lines: str) -> str:
    """The mark is how the ledger knows the guard's words in a transcript."""
    text = "\n".join([f"{GUARD_MARK} {opening}", *lines])
    return _CONTROL.sub(" ", mask(plain(text)))[:_LONGEST_REPLY]


def _context(event: Event, text: str) -> Event:
    return {
        "hookSpecificOutput": {"hookEventName": event["hook_event_name"], "additionalContext": text}
    }


def _gates(checks: Sequence[Check]) -> str:
    return ", ".join(dict.fromkeys(check.gate.name for check in checks))


def _noted(action: str) -> set[str]:
    """The ids of the checks about which the guard has done this."""
    entries = (entry for entry in journal.entries() if entry["action"] == action)
    return {check_id for entry in entries for check_id in entry.get("checks", ())}


def _note(event: Event, action: str, detail: str, checks: Sequence[Check]) -> None:
    ids = [check.check_id for check in checks]
    journal.note(event["hook_event_name"], event.get("session_id"), action, detail, checks=ids)
