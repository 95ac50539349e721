"""Checks made by git's commit and push hooks, which show only in the output of git itself."""

import re

from msgspec.structs import replace

from gate_ledger.gates.catalog import Catalog
from gate_ledger.records.checks import Check
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import AnswerState, GateType, Judge
from gate_ledger.text.patterns import pattern
from gate_ledger.work.attempts import Shipment, Stage
from gate_ledger.work.outcomes import HOOK_FAILED

_RAN = pattern(
    r"^(?:.{1,80}\.{3}(?:Passed|Failed|\(no files to check\)Skipped)\r?$|husky [->] "
    r"|.{0,9}lefthook v\d|(?:\[STARTED\]|✔) (?:Preparing lint-staged|Running tasks for staged)"
    r"|→ (?:lint-staged could not|No staged files)|⧗ +input: |✔ files - Fetching"
    r"|\W{0,9}(?i:running (?:the )?pre-?(?:commit|push)\b"
    r"|pre-?(?:commit|push)(?: hooks?| checks?)?:? (?:passed|failed)))",
    "check yaml......Passed",
    re.M,
)
_BROKEN = pattern(
    r"^(?:husky - command|`pre-commit`) not found", "husky - command not found in PATH=/bin", re.M
)
_NAMES_PUSH = pattern(
    r"^(?:husky [->] |.{0,60}hook: |\W{0,9}(?:running (?:the )?)?)pre-?push\b",
    "husky - pre-push script failed (code 1)",
    re.M | re.I,
)
_HOOK_RUNNERS = {"pre-commit", "prek", "lefthook", "lint-staged", "commitlint", "hk"}


def git_hook_checks(attempts: list[Shipment], catalog: Catalog) -> list[Check]:
    """A check for a line's commit and one for its push, where hooks ran or were bypassed."""
    latest = {each.stage: each for each in attempts if each.stage < Stage.MERGE}
    if not latest or attempts[0].action.answer.state is not AnswerState.ANSWERED:
        return []
    states = {stage: AnswerState.BYPASSED for stage in latest if latest[stage].skips_hooks}
    hooked = [attempt for attempt in latest.values() if not attempt.skips_hooks]
    if hooked and (shown := _whose_hooks_are_shown(hooked)):
        states[shown.stage] = _state(shown)
    checks = (_check(latest[stage], state, catalog) for stage, state in states.items())
    return [check for check in checks if check]


def _check(attempt: Shipment, state: AnswerState, catalog: Catalog) -> Check | None:
    action, verb = attempt.action, attempt.stage.name.lower()
    gate = catalog.gate(f"git-{verb}-hooks", GateType.OTHER, Judge.HOOK, "git runs it")
    if gate is None:
        return None
    return Check(
        check_id=digest(action.action_id, "git", verb),
        tool_use_id=action.tool_use_id,
        agent_id=action.agent_id,
        gate=replace(gate, silent_passes=True),  # many hooks print nothing when they pass
        checked_at=action.started_at,
        title=f"git {verb}",
        request=action.command,
        answer=replace(action.answer, state=state),
        position=attempt.step.position,
        shell=action.shell,
    )


def _whose_hooks_are_shown(attempts: list[Shipment]) -> Shipment | None:
    first, output = attempts[0], attempts[0].action.answer.text
    # A runner that the line starts by itself prints the same as it does in a hook.
    is_run_by_hand = any(command.argv[0] in _HOOK_RUNNERS for command in first.step.line)
    if is_run_by_hand or not any(sign.search(output) for sign in (_RAN, HOOK_FAILED, _BROKEN)):
        return None
    # A commit that was made was not stopped, so a failure after it is the push's.
    stopped_push = HOOK_FAILED.search(output) and (_NAMES_PUSH.search(output) or first.is_shown)
    return max(attempts, key=lambda attempt: attempt.stage) if stopped_push else first


def _state(attempt: Shipment) -> AnswerState:
    output = attempt.action.answer.text
    if attempt.step.has_succeeded:
        return AnswerState.ANSWERED
    if _BROKEN.search(output):
        return AnswerState.FAILED
    if HOOK_FAILED.search(output):
        return AnswerState.WARNED if attempt.has_happened else AnswerState.BLOCKED
    return AnswerState.ANSWERED if attempt.has_happened else AnswerState.PENDING
