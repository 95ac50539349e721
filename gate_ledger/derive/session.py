"""All the steps from one session's facts to its labelled, linked checks.

The ledger and the live guard both come through here. The guard has no judgments.
"""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gate_ledger.classify.judgments import label_check
from gate_ledger.classify.rules import apply_rules
from gate_ledger.derive.arcs import Arcs
from gate_ledger.derive.cycles import build_cycles
from gate_ledger.derive.fates.given import apply_given_fates
from gate_ledger.derive.fates.rules import Fates, withdraw_overtaken_fates
from gate_ledger.derive.fates.stated import read_stated_fates
from gate_ledger.derive.faults import name_findings, share_faults
from gate_ledger.derive.follow_ups import FollowUps
from gate_ledger.derive.links import link_rechecks
from gate_ledger.derive.outputs import leave_answers_on_disk
from gate_ledger.derive.resolutions.resolving import resolve_failures
from gate_ledger.derive.resolutions.unseen_edits import withhold_resolutions
from gate_ledger.derive.shipping import is_anothers_work
from gate_ledger.derive.subjects import Work
from gate_ledger.derive.threads import settle_threads
from gate_ledger.gates.catalog import Catalog
from gate_ledger.gates.checks import find_checks, find_local_checks
from gate_ledger.gates.errands import join_errands, mark_reviews
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check, Cycle
from gate_ledger.records.errands import Errand, ErrandKind, Launch, Match
from gate_ledger.records.facts import Kind, Session
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.stamps import as_logged, digest
from gate_ledger.records.vocabulary import Topic
from gate_ledger.sources.registry import launches_in, source_of
from gate_ledger.work.history import History
from gate_ledger.work.shipments import Shipments

_TOPICS_OF_A_PERSON = (Topic.CORRECTION, Topic.SAMPLE, Topic.FATE)


class Derived(Struct):
    actions: list[Action]
    checks: list[Check]
    removed: list[Check]  # those that a person says are not checks
    cycles: list[Cycle]
    arcs: Arcs
    history: History
    works: dict[str, Work]
    launches: list[Launch]
    errands: list[Errand]
    follow_ups: FollowUps
    fates: Fates


def derive_session(
    session: Session, catalog: Catalog, judgments: Mapping[str, Sequence[Judgment]]
) -> Derived:
    derived = derive_checks(session, catalog, judgments)
    for check in derived.checks:
        if check.is_rejection and not check.is_review:
            derived.follow_ups.settle(check)
    for check in derived.checks:
        derived.fates.give_in_round_of(check)
    resolve_failures(session, derived.checks, derived.history)
    withhold_resolutions(session, derived.checks, derived.history)
    return derived


def derive_checks(
    session: Session,
    catalog: Catalog,
    judgments: Mapping[str, Sequence[Judgment]],
    *,
    is_live: bool = False,
    about_to_run: str | None = None,
) -> Derived:
    """All that the guard always needs: not the fates that rules infer, nor how a run was answered.

    Each step fills in fields of `Check` that the next ones read: its label and findings, what it
    re-checks, its follow-up, its stated fates, its cycle, and last the faults that findings share.
    A live session is spared what raises no concern: late checks, the client's hooks and the
    classes of errors. Its call `about_to_run` is taken to commit and push what it tries to.
    """
    source = source_of(session)
    actions = source.actions(session)
    leave_answers_on_disk(actions, session)
    launches, errands = launches_in(session, actions), source.errands(session, actions)
    mark_reviews(errands)
    shipments = Shipments(actions, session.settings, about_to_run)
    if is_live:
        found = find_local_checks(actions, shipments, catalog)
    else:
        found = find_checks(actions, source.hook_runs(session), shipments, catalog)
    session = as_instructed(session)
    found = list(join_errands(session, actions, launches, found, catalog))
    arcs, history = Arcs(session, actions), History(actions, shipments, found)
    checks: list[Check] = []
    removed: list[Check] = []
    for check in found:
        own = _judgments_of(check, session.session_id, judgments)
        if is_live:
            apply_rules(check)
        else:
            label_check(check, own)
        withdraw_overtaken_fates(check, history)
        name_findings(check)
        apply_given_fates(check, own)
        check.arc_id = arcs.id_at(check.agent_id, check.checked_at)
        is_gate = all(opinion.is_gate for opinion in check.opinions.values())
        (checks if is_gate else removed).append(check)
    works = {check.check_id: Work(check, history.action_of(check)) for check in checks}
    link_rechecks(session, checks, works, history)
    follow_ups = FollowUps(session, actions, checks, history)
    for check in checks:
        if action := history.action_of(check):
            check.branch = action.branch
        if check.is_rejection:
            follow_ups.note_recheck(check)
        if check.is_rejection and check.is_review:
            follow_ups.settle(check)
            check.is_anothers_work = is_anothers_work(check, history)
    settle_threads(actions, checks)
    read_stated_fates(session, checks, history)
    cycles = build_cycles(session.session_id, checks, works, history)
    share_faults(checks)
    fates = Fates(session, actions, checks, history)
    return Derived(
        actions, checks, removed, cycles, arcs, history, works, launches, errands, follow_ups, fates
    )


def as_instructed(session: Session) -> Session:
    """What another agent asked of this one, or did to stop it, is not a person's doing."""
    own = [match for match in session.matches if match.session_id == session.session_id]
    if not own:
        return session
    messages = [
        replace(message, kind=Kind.INSTRUCTION)
        if message.kind in (Kind.PROMPT, Kind.INTERRUPT)
        and any(match.covers(message.logged_at) for match in own)
        else message
        for message in session.messages
    ]
    return replace(session, messages=messages)


def _given_in_reviewers_session(
    match: Match, judgments: Mapping[str, Sequence[Judgment]]
) -> list[Judgment]:
    """A person's labels of a built-in review, from before its caller's log was read."""
    given = judgments.get(match.errand_id, ()) if match.kind is ErrandKind.REVIEW else ()
    return [judgment for judgment in given if judgment.topic in _TOPICS_OF_A_PERSON]


def _judgments_of(
    check: Check, session_id: str, judgments: Mapping[str, Sequence[Judgment]]
) -> Sequence[Judgment]:
    """Its own, after any that were made of the same answer before its call's id had a stamp."""
    own = judgments.get(check.check_id, ())
    if check.match:
        own = [*_given_in_reviewers_session(check.match, judgments), *own]
    if "~" not in (check.tool_use_id or ""):
        return own
    former = judgments.get(digest(as_logged(check.tool_use_id or ""), str(check.position)), ())
    seen = (session_id, digest(check.answer.text))
    return [*(j for j in former if (j.session_id, j.text_hash) == seen), *own]
