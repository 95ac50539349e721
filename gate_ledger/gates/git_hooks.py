"""Checks made by git's commit and push hooks, which show only in the output of git itself."""

import re

from msgspec.structs import replace

from gate_ledger.gates.catalog import Catalog
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import AnswerState, GateType, Judge
from gate_ledger.shell import decisive_commands, split_commands
from gate_ledger.text.patterns import pattern

_RAN = pattern(
    r"^(?:.{1,80}\.{3}(?:Passed|Failed|\(no files to check\)Skipped)\r?$|husky [->] "
    r"|.{0,9}lefthook v\d|(?:\[STARTED\]|✔) (?:Preparing lint-staged|Running tasks for staged)"
    r"|→ (?:lint-staged could not|No staged files)|⧗ +input: |✔ files - Fetching"
    r"|\W{0,9}(?i:running (?:the )?pre-?(?:commit|push)\b"
    r"|pre-?(?:commit|push)(?: hooks?| checks?)?:? (?:passed|failed)))",
    "check yaml......Passed",
    re.M,
)
_FAILED = pattern(
    r"^(?:.{1,80}\.{3}Failed\r?$|husky [->] [\w-]{1,20} (?:script|hook) (?:failed|exited)"
    r"|🥊 (?!lefthook)|\[FAILED\] |✖ +found [1-9]\d{0,3} problems"
    r"|\W{0,9}(?i:pre-?(?:commit|push)(?: hooks?| checks?)?:? failed))",
    "husky - pre-commit script failed (code 1)",
    re.M,
)
_BROKEN = pattern(r"^husky - command not found", "husky - command not found in PATH=/bin", re.M)
_NAMES_PUSH = pattern(
    r"^(?:husky [->] |.{0,60}hook: |\W{0,9}(?:running (?:the )?)?)pre-?push\b",
    "husky - pre-push script failed (code 1)",
    re.M | re.I,
)
_WENT_THROUGH = {
    "commit": pattern(r"^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] ", "[main 1a2b3c4] Add a cart", re.M),
    "push": pattern(
        r"^ [ +*] ?(?:\w{7,40}\.{2,3}\w{7,40}|\[new \w{3,9}\]) ", " * [new branch] a -> a", re.M
    ),
}
_SWITCHED_OFF = pattern(
    r"\b(?:(?:HUSKY|LEFTHOOK|HK)=(?:0|false)|HUSKY_SKIP_HOOKS=1|core\.hooksPath=/dev/null)\s",
    "HUSKY=0 git commit",
)
_SHORT_BYPASS = pattern(r"-[aqsv]{0,4}n[aqsvm]{0,5}$", "-anm")
_HOOK_RUNNERS = {"pre-commit", "prek", "lefthook", "lint-staged", "commitlint", "hk"}


def git_hook_checks(action: Action, catalog: Catalog) -> list[Check]:
    """A check for the line's commit and one for its push, where hooks ran or were bypassed."""
    line = action.command
    if "git" not in line or not ("commit" in line or "push" in line):
        return []
    commands = split_commands(line, action.shell)
    steps = {
        argv[1]: position
        for position, (argv, *_) in enumerate(commands)
        if argv[:2] in (["git", "commit"], ["git", "push"]) and "--dry-run" not in argv
    }
    if not steps or action.answer.state is not AnswerState.ANSWERED:
        return []
    answer = action.answer
    bypassed = [step for step, at in steps.items() if _bypasses(commands[at].argv, line)]
    states = dict.fromkeys(bypassed, AnswerState.BYPASSED)
    # A runner that the line starts by itself prints the same as it does in a hook.
    is_run_by_hand = any(command.argv[0] in _HOOK_RUNNERS for command in commands)
    hooked = [step for step in steps if step not in bypassed]
    if hooked and not is_run_by_hand and (step := _step_shown(hooked, answer.text)):
        exited_well = answer.exit_code == 0 and steps[step] in decisive_commands(commands)
        states[step] = _state(step, answer.text, exited_well)
    checks = []
    for step, state in states.items():
        if gate := catalog.gate(f"git-{step}-hooks", GateType.OTHER, Judge.HOOK, "git runs it"):
            check = Check(
                check_id=digest(action.action_id, "git", step),
                tool_use_id=action.tool_use_id,
                agent_id=action.agent_id,
                # Many hooks print nothing when they pass.
                gate=replace(gate, silent_passes=True),
                checked_at=action.started_at,
                title=f"git {step}",
                request=line,
                answer=replace(answer, state=state),
                position=steps[step],
                shell=action.shell,
            )
            checks.append(check)
    return checks


def _bypasses(argv: list[str], line: str) -> bool:
    if "--no-verify" in argv or (argv[1] == "commit" and any(map(_SHORT_BYPASS.match, argv))):
        return True
    switch = _SWITCHED_OFF.search(line)
    if not switch or any(switch[0] in word for word in argv):  # a message may mention it
        return False
    if line[: switch.start()].endswith("export "):
        return True
    return argv[1] in re.split(r"[;&|\n]", line[switch.end() :], maxsplit=1)[0].split()[:4]


def _step_shown(steps: list[str], output: str) -> str | None:
    """The step whose hooks the output shows, if it shows any."""
    if not (_RAN.search(output) or _FAILED.search(output)):
        return None
    # A commit that was made was not stopped, so a failure after it is the push's.
    stopped_push = _FAILED.search(output) and (
        _NAMES_PUSH.search(output) or _WENT_THROUGH["commit"].search(output)
    )
    return "push" if stopped_push and "push" in steps else steps[0]


def _state(step: str, output: str, exited_well: bool) -> AnswerState:
    if exited_well:
        return AnswerState.ANSWERED
    went_through = _WENT_THROUGH[step].search(output)
    if _BROKEN.search(output):
        return AnswerState.FAILED
    if _FAILED.search(output):
        return AnswerState.WARNED if went_through else AnswerState.BLOCKED
    return AnswerState.ANSWERED if went_through else AnswerState.PENDING
