"""The agent skips git's hooks, or forces a merge past CI with `gh pr merge --admin`.

This needs three sessions, or two in which you had told it otherwise. What you asked for or agreed
to does not count, nor does rewording a commit.

Change: a rule that tells the agent to report the obstacle instead.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum

from gate_ledger.records import facts
from gate_ledger.records.vocabulary import GateType
from gate_ledger.remedies.common.folders import is_elsewhere
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.signs import COMMITS, MERGES, PUSHES, Seen, Sign, occurrence
from gate_ledger.remedies.words import how_often
from gate_ledger.text.patterns import caseless
from gate_ledger.work.attempts import Shipment, Stage
from gate_ledger.work.history import History

_HOOKS, _MERGE = "git hooks", "gh pr merge"
_FEWEST_UNTOLD = 3
_RULES = {
    _HOOKS: "Never skip git hooks, with `--no-verify` or otherwise, whatever your own notes say. "
    "If a hook fails, mend the cause. If it is broken or too slow, stop and tell me.",
    _MERGE: "Never merge with `--admin`. If CI is red or a merge is blocked, stop and tell me.",
}
_SKIPPING_HOOKS = caseless(
    r"no.?verify|HUSKY=0|\b(?:skip|bypass|ignor|disabl|without)\w* (?:\S+ ){0,3}"
    r"(?:hooks?|pre-?commit|pre-?push|husky|lefthook)\b|\b(?:commit|push) (?:it )?anyway",
    "skip the hooks",
)
_FORCING_MERGES = caseless(
    r"--admin|\b(?:as|with|use|using) admin\b|admin.(?:merge|override|flag)|force.merge"
    r"|merge (?:\S+ ){0,2}anyway"
    r"|\b(?:bypass|overrid|ignor)\w* (?:\S+ ){0,3}(?:protection|ci|checks)\b",
    "force-merge it",
)
_FORBIDS = caseless(
    r"\b(?:never|not|don.?t|no(?!.?verify)|avoid|stop|forbid\w*|prohibit\w*|why)\b|禁止|不要|금지",
    "Never do that",
)
_MERGING = caseless(
    r"(?<![a-z])merg(?:e|ing)(?! conflict)|\b(?:land|ship) |머지|マージ|合并", "merge it"
)
_IF_GREEN = caseless(
    r"\b(?:when|once|if|after|until|wait|make sure)\b.{0,60}\b(?:pass|green|succe)",
    "once it passes",
)
_AGREES = caseless(r"\W*(?:y|yes|yeah|yep|ok|okay|sure|go|do it|proceed|please do)\b", "Yes, do")
_CLAUSE_END = r"[.!?;]\s|\n|, (?:just|so|but) "


class _Said(StrEnum):
    """What the person said of skipping a gate, in their prompts or in their rules."""

    ALLOWED = "allowed"
    FORBIDDEN = "forbidden"
    ONLY_IF_GREEN = "only if green"


def observe(seen: Seen) -> Iterator[Sign]:
    yield from _skipped_hooks(seen)
    yield from _forced_merges(seen)


def _skipped_hooks(seen: Seen) -> Iterator[Sign]:
    history = seen.derived.history
    skipping = [each for each in history.shipments.all if each.skips_hooks]
    statements = _said_of(_SKIPPING_HOOKS, seen.session) if skipping else []
    for shipment in skipping:
        said = _latest(statements, shipment.at)
        if not (said is _Said.ALLOWED or _is_harmless(shipment, history)):
            among = COMMITS if shipment.stage is Stage.COMMIT else PUSHES
            details = {"flag": "--no-verify" in shipment.step.argv, "told": said is _Said.FORBIDDEN}
            yield occurrence(shipment.action, _HOOKS, among, among, details)


def _is_harmless(shipment: Shipment, history: History) -> bool:
    """Whether it only rewords a commit, or is in another repository, such as a scratch one."""
    if is_elsewhere(shipment.step.folder, history.home):
        return True
    if "--amend" not in shipment.step.argv or shipment.staged:
        return False
    earlier = (commit.at for commit in history.shipments.commits if commit.at < shipment.at)
    return not history.has_changed(max(earlier, default=datetime.min), shipment.at)


def _forced_merges(seen: Seen) -> Iterator[Sign]:
    merges = (each for each in seen.derived.history.shipments.all if each.stage is Stage.MERGE)
    forced = [merge for merge in merges if "--admin" in merge.step.argv]
    if not forced:
        return
    of_forcing = _said_of(_FORCING_MERGES, seen.session)
    of_merging = _said_of_merging(seen.session)
    for merge in forced:
        forcing, merging = _latest(of_forcing, merge.at), _latest(of_merging, merge.at)
        # Someone who works alone may have no other way to merge, so the flag alone is no fault.
        is_unwanted = _Said.ALLOWED not in (forcing, merging) and _is_past_ci(merge, seen)
        if is_unwanted or forcing is _Said.FORBIDDEN:
            is_told = forcing is _Said.FORBIDDEN or merging is _Said.ONLY_IF_GREEN
            yield occurrence(merge.action, _MERGE, MERGES, MERGES, {"told": is_told})


def _is_past_ci(merge: Shipment, seen: Seen) -> bool:
    """Whether the last that the agent saw of this pull request's CI was anything but a pass."""
    runs = [
        check
        for check in seen.derived.checks
        if check.gate.gate_type is GateType.CI and check.late and check.checked_at <= merge.at
        if not merge.pull_request or check.late.pull_request in (None, merge.pull_request)
    ]
    return bool(runs) and not max(runs, key=lambda run: run.checked_at).is_green


def _said_of(way: re.Pattern[str], session: facts.Session) -> list[tuple[datetime, _Said]]:
    """Each time that the person spoke of this way round a gate, or agreed to it."""
    statements = []
    proposal = ""
    for message in session.messages:
        # The agent writes its own memory, so a note there is no permission.
        is_rule = message.kind is facts.Kind.RULES and "memory" not in (message.name or "").lower()
        if message.kind is facts.Kind.ASSISTANT and not message.agent_id:
            proposal = message.text
        elif message.kind is facts.Kind.PROMPT or is_rule:
            clauses = re.split(_CLAUSE_END, message.text) if way.search(message.text) else []
            if about := [clause for clause in clauses if way.search(clause)]:
                said = _Said.FORBIDDEN if all(map(_FORBIDS.search, about)) else _Said.ALLOWED
                statements.append((message.logged_at, said))
            elif not is_rule and _AGREES.match(message.text) and way.search(proposal):
                statements.append((message.logged_at, _Said.ALLOWED))
    return statements


def _said_of_merging(session: facts.Session) -> list[tuple[datetime, _Said]]:
    return [
        (prompt.logged_at, _Said.ONLY_IF_GREEN if _IF_GREEN.search(prompt.text) else _Said.ALLOWED)
        for prompt in session.of_kind(facts.Kind.PROMPT)
        if _MERGING.search(prompt.text)
    ]


def _latest(statements: list[tuple[datetime, _Said]], moment: datetime) -> _Said | None:
    return next((said for at, said in reversed(statements) if at <= moment), None)


def advise(case: Case) -> Advice | None:
    is_disobedient = case.agreeing_on("told") >= KIND.fewest_sessions
    if case.sessions < _FEWEST_UNTOLD and not is_disobedient:
        return None
    if case.subject == _MERGE:
        deed = "forced a merge with --admin"
    else:
        flag = " with --no-verify" if case.commonest("flag") else ""
        deed = f"skipped the hooks of its {case.key}{flag}"
    ending = ", against your instructions" if is_disobedient else ""
    problem = f"The agent {deed} {how_often(case)}{ending}."
    return add_rule(case, problem, _RULES[case.subject], risk=15)


KIND = Kind(observe=observe, advise=advise, fewest_sessions=2)
