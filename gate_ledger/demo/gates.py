"""The demo's sessions for the scorecard: a panel of planted reviewers, then CI and a bot."""

import json

from gate_ledger.demo.texts import CODE_FAULTS, Fault
from gate_ledger.demo.writer import Transcript

SESSIONS = 40  # fewer would be too little evidence to drop a gate
_FILE = "shop/refunds.py"
_PASS = "No issues found.\n\nVerdict: APPROVED"
_QUIBBLE = Fault("Early return obscures the control flow", "Use a single exit point.")
_BOT_COMMENT = "_⚠️ Potential issue_ | _🟠 Major_\n\n**A refund can exceed the amount paid.**"


def review_and_ship(log: Transcript, number: int) -> None:
    """Fills in one session. Its number decides what the gates find."""
    log.branch = f"refunds-{number}"
    log.prompt(f"Change how refunds are worked out (ticket {301 + number}).")
    log.edit(_FILE)
    fault = CODE_FAULTS[number % len(CODE_FAULTS)] if number % 3 == 0 else None
    # Useful; redundant, since it finds the same more slowly; and idle.
    _panel(log, {"logic-reviewer": fault, "second-reviewer": fault, "naming-reviewer": None})
    if fault:
        log.edit(_FILE)
        log.say(f"Fixed: {fault.title}.")
    if number % 3 == 1:  # noisy
        _panel(log, {"style-reviewer": _QUIBBLE})
        log.say(f"“{_QUIBBLE.title}” is a false positive: that style is intended.")
    if number % 4 == 3:  # broken
        call_id = log.agent("Review the change", subagent_type="licence-reviewer")
        log.result(call_id, "Agent type 'licence-reviewer' not found.", is_error=True)
    if number == 2:  # too rarely seen
        _panel(log, {"migration-reviewer": None})
    _test_and_push(log, number)


def _panel(log: Transcript, reviewers: dict[str, Fault | None]) -> None:
    """The reviewers start together, and answer a minute apart."""
    prompt = f"Review the changes to {_FILE}."
    call_ids = [
        log.agent("Review the change", subagent_type=name, prompt=prompt) for name in reviewers
    ]
    for call_id, fault in zip(call_ids, reviewers.values(), strict=True):
        log.result(call_id, _report(fault), seconds=60)


def _report(fault: Fault | None) -> str:
    if fault is None:
        return _PASS
    finding = f"1. [HIGH] **{fault.title}** (`{_FILE}:24`)\n   {fault.detail}"
    return f"{finding}\n\nVerdict: NEEDS_REVISION"


def _test_and_push(log: Transcript, number: int) -> None:
    pull_request = 100 + number
    log.bash("pytest -q", "48 passed in 3.10s", seconds=8)
    log.bash('git commit -am "Rework" && git push', f"[{log.branch} a{number:06}] Rework")
    log.wait(4)
    if number % 4 == 0:
        has_failed = number % 20 == 0
        link = f"https://example.com/acme/shop/actions/runs/{9000 + number}/job/1"
        row = f"test\t{'fail' if has_failed else 'pass'}\t2m\t{link}"
        log.bash(f"gh pr checks {pull_request}", row, 1 if has_failed else 0)
    if number % 15 == 5:
        author = {"login": "coderabbitai[bot]"}
        comment = {"id": 7000 + number, "user": author, "path": _FILE, "body": _BOT_COMMENT}
        log.bash(f"gh api repos/acme/shop/pulls/{pull_request}/comments", json.dumps([comment]))
    log.say("The change is pushed.")
