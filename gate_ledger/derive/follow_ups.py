"""What came of each rejection."""

import re
from collections.abc import Sequence
from datetime import datetime

from gate_ledger.derive.shipping import files_named_in, pull_request_of
from gate_ledger.languages import cue
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.records.facts import Kind, Message, Session
from gate_ledger.records.vocabulary import Decision, FollowUp, GateType, Judge
from gate_ledger.sources.timeline import TIME
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import file_names, overlap, words_of
from gate_ledger.work.edits import SUBSTANCE, EditKind
from gate_ledger.work.history import ANY_PLAN, History
from gate_ledger.work.timeline import Timeline

_BY_RECHECK = {
    Decision.APPROVED: FollowUp.RECOVERED,
    Decision.NEEDS_REVISION: FollowUp.REJECTED_AGAIN,
    Decision.ESCALATE: FollowUp.ESCALATED,
}
_HANDS_ON = pattern(
    rf"\b(?:fix|address|resolve|revise|rework|apply|correct)(?:e[sd]|ing)?\b|{cue('hands_on_fix')}",
    "Fix the two findings",
    re.I,
)
_DISMISSES = pattern(
    r"(?:\b(?:is|are|was|were|as|likely|probably|all|both)|'s|[—:(])\W{0,4}(?:a\W{1,4})?"
    r"false (?:positive|alarm)|\b(?:won't|will not|not going to|no need to|not worth|don't) "
    r"(?:be )?(?:fix|chang|address|act)|\bi(?:'m| am) not (?:fix|chang|address)|\bi disagree"
    r"|\b(?<!not )(?<!n't )(?<!never )(?:skip|ignor|dismiss|defer|leav)(?:e|ing|ping|ring)? "
    r"(?:it|this|that|these|those|them|the (?:finding|review|issue|rest|warning|failure))"
    r"|\b(?:is|are|it's|that's) (?:all |both )?(?:intentional|by design|out of scope|pre-?existing"
    r"|unrelated|not (?:a |an )?(?:real |actual )?(?:bug|issue|problem))"
    r"|\bno (?:changes?|fix(?:es)?|action) (?:is |are )?(?:needed|required)"
    r"|\bnot a regression|\bexisting behaviou?r|\b(?:does not|doesn't) apply|\bnon-issue"
    rf"|{cue('dismisses')}",
    "that is a false positive",
)
_WILL_FAIL = pattern(
    r"\b(?:should|must|expect(?:ed|ing)?(?: \w{1,20}){0,3} to) (?:still |now )?fail"
    # To see what fails, or that nothing does, is not to mean it to.
    r"|\b(?:verify|confirm|see|watch|ensure)"
    r"(?: (?!(?:no|not|none|nothing|never|if|whether|wh(?:at|ich|y|ere)|how)\b)\w{1,20}){0,4}"
    r" (?:fails?|red)\b"
    r"|\bred (?:phase|step)",
    "This test should fail for now",
    re.I,
)
_DID_FAIL = pattern(
    r"\bfail(?:s|ed|ing)?,? (?:\w{1,20} ){0,2}as (?:expected|predicted|intended)|\bas expected,"
    r"[^.\n]{0,60}\bfail|\bexpected failure|\bfor the right reason"
    r"|\bred phase (?:complete|confirm)",
    "It fails as expected",
    re.I,
)
_LONGEST_DISMISSAL = 2000
_BRIEFS_READ, _BRIEFS_SEARCHED = 5, 50
_MESSAGES_SEARCHED = 200
_REPLIES_READ = 4  # past these, the conversation has moved on


class FollowUps:
    def __init__(
        self, session: Session, actions: Sequence[Action], checks: Sequence[Check], history: History
    ) -> None:
        self._history = history
        self._talk = Timeline(session.of_kind(Kind.ASSISTANT, Kind.PROMPT), TIME)
        self._prompts = Timeline(session.of_kind(Kind.PROMPT), TIME)
        self._rechecks: dict[str, list[Check]] = {}
        for check in checks:
            if check.previous:
                self._rechecks.setdefault(check.previous.check_id, []).append(check)
        asked = {check.tool_use_id for check in checks}
        briefs = (each for each in actions if each.is_hand_over and each.tool_use_id not in asked)
        self._briefs = Timeline(briefs, lambda brief: brief.started_at)
        self._born: dict[str | None, datetime] = {None: datetime.min}
        for call in session.calls:
            self._born.setdefault(call.agent_id, call.logged_at)

    def note_recheck(self, check: Check) -> None:
        """Sets the follow-up of a rejection that was meant, or was looked at again."""
        if self._was_meant_to_fail(check):
            check.follow_up, check.closed_at = FollowUp.EXPECTED, check.ended_at
        elif recheck := self._recheck_of(check):
            check.follow_up = _BY_RECHECK[recheck.label.decision]

    def settle(self, check: Check) -> None:
        """Then sets any other follow-up, who revised the work, and when it ceased to be open."""
        if check.follow_up is FollowUp.EXPECTED:
            return
        looks, recheck = self._rechecks.get(check.check_id, []), self._recheck_of(check)
        fixed_at = self._fixed_at(check, looks)
        # Of a run, only the follow-up is wanted, so its replies need reading only if nothing came.
        is_settled = (recheck or fixed_at) and not check.is_review
        dismissed_at = None if is_settled else self._dismissed_at(check, fixed_at)
        if recheck:
            if edit := self._history.first(check.ended_at, recheck.ran_at, _mending(check)):
                check.reviser = "fresh" if self._born[edit.agent_id] > check.ended_at else "same"
        elif fixed_at or dismissed_at:
            check.follow_up = FollowUp.EDITED if fixed_at else FollowUp.DISMISSED
        else:
            check.follow_up = FollowUp.UNANSWERED
        ends = (recheck and recheck.ended_at, fixed_at, dismissed_at)
        check.closed_at = min((end for end in ends if end), default=None)

    def _recheck_of(self, check: Check) -> Check | None:
        looks = self._rechecks.get(check.check_id, [])
        return next((look for look in looks if look.is_decided), None)

    def _fixed_at(self, check: Check, looks: list[Check]) -> datetime | None:
        named, since = _named_files(check), check.ended_at
        is_plan = check.is_of_a_document
        if named:
            edit = self._history.first_of(named | {ANY_PLAN} if is_plan else named, since)
        else:
            edit = self._history.first(since, kinds=_mending(check))
        earlier = (b for b in self._briefs_after(check) if not edit or b.started_at < edit.at)
        handed_on = [brief.started_at for brief in earlier if _hands_on(brief, check)]
        # A plan that is put forward again in other words has been revised, whatever came of it.
        rewrites = [look.checked_at for look in looks if is_plan and look.request != check.request]
        return min([*([edit.at] if edit else []), *handed_on, *rewrites], default=None)

    def _briefs_after(self, check: Check) -> list[Action]:
        """The next few, and later ones about the same pull request."""
        briefs = self._briefs.since(check.ended_at, _BRIEFS_SEARCHED)
        number = pull_request_of(check)
        later = [b for b in briefs[_BRIEFS_READ:] if number and pull_request_of(b) == number]
        return briefs[:_BRIEFS_READ] + later

    def _dismissed_at(self, check: Check, before: datetime | None) -> datetime | None:
        said = [*self._replies(check), *self._prompts.since(check.ended_at, 1)]
        read = [m for m in said if m.logged_at < (before or datetime.max)]
        return min((m.logged_at for m in read if _dismisses(m.text, check)), default=None)

    def _replies(self, check: Check) -> list[Message]:
        """What the agent that asked, or the person, said next."""
        said = self._talk.since(check.ended_at, _MESSAGES_SEARCHED)
        return [m for m in said if m.agent_id in (check.agent_id, None)][:_REPLIES_READ]

    def _was_meant_to_fail(self, check: Check) -> bool:
        action = self._history.action_of(check)
        if check.gate.gate_type is not GateType.TEST or action is None:
            return False
        before = [m for m in self._talk.before(check.checked_at, 1) if m.kind is Kind.ASSISTANT]
        # What was said before an earlier run is about that run.
        fresh = not check.previous or all(m.logged_at > check.previous.checked_at for m in before)
        announced = [action.title, *(m.text[-600:] for m in before if fresh)]
        after = next(iter(self._replies(check)), None)
        looks = self._rechecks.get(check.check_id, [])
        about_it = after and not any(look.checked_at < after.logged_at for look in looks)
        remark = after.text[:600] if after and about_it else ""
        return any(map(_WILL_FAIL.search, announced)) or bool(_DID_FAIL.search(remark))


def _mending(check: Check) -> frozenset[EditKind]:
    """The kinds of change that can answer it. A formatter answers no reviewer and no test."""
    minds_format = not check.is_review and check.gate.gate_type is not GateType.TEST
    return SUBSTANCE | {EditKind.FORMAT} if minds_format else SUBSTANCE


def _dismisses(reply: str, check: Check) -> bool:
    """A long reply is a report, and words that the review has too are only being relayed."""
    said = _DISMISSES.findall(reply.lower()) if len(reply) <= _LONGEST_DISMISSAL else []
    return any(words not in check.answer.text.lower() for words in said)


def _named_files(check: Check) -> set[str]:
    """The files of which a fix must change one; none if any file may hold the fix.

    A failing test names where it failed, which is seldom where the fix goes.
    """
    unplaced = any(f.blocking and not file_names(f"{f.file} {f.detail}") for f in check.findings)
    if check.gate.judge is not Judge.MODEL or unplaced:
        return set()
    return files_named_in(check) if file_names(check.answer.text) else set()


def _hands_on(action: Action, check: Check) -> bool:
    """Another agent is asked for a fix, or is briefed with a blocking finding."""
    brief = action.request
    if _HANDS_ON.search(f"{action.title} {brief[:200]}"):
        return True
    titles = [words_of(finding.title) for finding in check.blocking_findings]
    lines = [words_of(line) for line in brief.splitlines()[:200]] if titles else []
    return any(
        len(title & line) > 2 and overlap(title, line) >= 0.7 for title in titles for line in lines
    )
