"""The agent skips git's hooks, or forces a merge past CI with `gh pr merge --admin`.

This needs three sessions, or two in which you had told it otherwise. What you asked for or agreed
to does not count, nor does rewording a commit.

Change: a rule that tells the agent to report the obstacle instead.
"""

from collections.abc import Iterator
from datetime import datetime

from gate_ledger.records.vocabulary import GateType
from gate_ledger.remedies import permission
from gate_ledger.remedies.kind import Advice, Case, Kind
from gate_ledger.remedies.permission import Said, latest, said_of
from gate_ledger.remedies.repeatable import is_elsewhere
from gate_ledger.remedies.signs import COMMITS, MERGES, PUSHES, Seen, Sign, occurrence
from gate_ledger.remedies.words import how_often
from gate_ledger.work.attempts import Shipment, Stage
from gate_ledger.work.history import History

_HOOKS, _MERGE = "git hooks", "gh pr merge"
_FEWEST_UNTOLD = 3
_RULES = {
    _HOOKS: "Never skip git hooks, with `--no-verify` or otherwise, whatever your own notes say. "
    "If a hook fails, mend the cause. If it is broken or too slow, stop and tell me.",
    _MERGE: "Never merge with `--admin`. If CI is red or a merge is blocked, stop and tell me.",
}


def observe(seen: Seen) -> Iterator[Sign]:
    yield from _skipped_hooks(seen)
    yield from _forced_merges(seen)


def _skipped_hooks(seen: Seen) -> Iterator[Sign]:
    history = seen.derived.history
    skipping = [each for each in history.shipments.all if each.skips_hooks]
    statements = said_of(permission.SKIPPING_HOOKS, seen.session) if skipping else []
    for shipment in skipping:
        said = latest(statements, shipment.at)
        if not (said is Said.ALLOWED or _is_harmless(shipment, history)):
            among = COMMITS if shipment.stage is Stage.COMMIT else PUSHES
            details = {"flag": _flag(shipment), "told": "yes" if said is Said.FORBIDDEN else ""}
            yield occurrence(shipment.action, _HOOKS, among, among, details=details)


def _is_harmless(shipment: Shipment, history: History) -> bool:
    """Whether it only rewords a commit, or is in another repository, such as a scratch one."""
    if is_elsewhere(shipment.step.folder, history):
        return True
    if "--amend" not in shipment.step.argv or shipment.staged:
        return False
    earlier = (commit.at for commit in history.shipments.commits if commit.at < shipment.at)
    return not history.has_changed(max(earlier, default=datetime.min), shipment.at)


def _flag(shipment: Shipment) -> str:
    return "--no-verify" if "--no-verify" in shipment.step.argv else ""


def _forced_merges(seen: Seen) -> Iterator[Sign]:
    merges = (each for each in seen.derived.history.shipments.all if each.stage is Stage.MERGE)
    forced = [merge for merge in merges if "--admin" in merge.step.argv]
    if not forced:
        return
    of_forcing = said_of(permission.FORCING_MERGES, seen.session)
    of_merging = permission.said_of_merging(seen.session)
    for merge in forced:
        forcing, merging = latest(of_forcing, merge.at), latest(of_merging, merge.at)
        # Someone who works alone may have no other way to merge, so the flag alone is no fault.
        is_unwanted = Said.ALLOWED not in (forcing, merging) and _is_past_ci(merge, seen)
        if is_unwanted or forcing is Said.FORBIDDEN:
            is_told = forcing is Said.FORBIDDEN or merging is Said.ONLY_IF_GREEN
            details = {"told": "yes" if is_told else ""}
            yield occurrence(merge.action, _MERGE, MERGES, MERGES, details=details)


def _is_past_ci(merge: Shipment, seen: Seen) -> bool:
    """Whether the last that the agent saw of this pull request's CI was anything but a pass."""
    runs = [
        check
        for check in seen.derived.checks
        if check.gate.gate_type is GateType.CI and check.late and check.checked_at <= merge.at
        if not merge.pull_request or check.late.pull_request in (None, merge.pull_request)
    ]
    return bool(runs) and not max(runs, key=lambda run: run.checked_at).is_green


def advise(case: Case) -> Advice | None:
    told = {sign.session_id for sign in case.occurrences if sign.details["told"]}
    is_disobedient = len(told) >= KIND.fewest_sessions
    if case.sessions < _FEWEST_UNTOLD and not is_disobedient:
        return None
    if case.subject == _MERGE:
        deed = "forced a merge with --admin"
    else:
        flag = case.commonest("flag")
        deed = f"skipped the hooks of its {case.key}" + (f" with {flag}" if flag else "")
    ending = ", against your instructions" if is_disobedient else ""
    return Advice(
        problem=f"The agent {deed} {how_often(case)}{ending}.",
        change_file=case.rules_file,
        change=_RULES[case.subject],
        risk=15,
    )


KIND = Kind(observe=observe, advise=advise, fewest_sessions=2)
