"""Tells whether the work was changed where a finding points."""

from datetime import datetime
from functools import cached_property

from gate_ledger.derive.fates.claims import Claim, mentions
from gate_ledger.derive.fates.sequel import Sequel, terms_in
from gate_ledger.derive.fates.statements import Voice
from gate_ledger.derive.fates.terms import terms_of
from gate_ledger.derive.fates.traces import Trace
from gate_ledger.records.checks import Check
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit

# How closely changed lines must fit a finding. One rare word of its title counts about one.
_TOUCHES_IT = 1.5
_ANSWERS_IT = 3.0
_SHARE_OF_TITLE = 0.4
_PLAINLY = 0.6  # the share of its title in a claim that any change to its file backs
_PLAN = pattern(r"plan|spec|design", "docs/plans/refunds.md")
_DOCUMENTS = (".md", ".mdx", ".rst", ".txt")


class Fixes:
    """The changes after a review, as they bear on one of its findings."""

    def __init__(self, check: Check, trace: Trace, sequel: Sequel) -> None:
        self._trace, self._subject, self._sequel = trace, trace.subject, sequel
        self._request = check.request
        self._is_of_plan = check.is_of_a_document
        self._near = [(patch, fit) for patch, fit in trace.changed if self._may_hold_fix(patch)]

    @cached_property
    def shown(self) -> str | None:
        """The file and line of a change that answers the finding with no word said."""
        return self._shown_since(datetime.min)

    def shown_after(self, claim: Claim) -> str | None:
        return self._shown_since(claim.statement.speech.at)

    def _shown_since(self, since: datetime) -> str | None:
        for patch in self._sequel.patches if self._trace.own_code else ():
            if patch.file in self._subject.files and patch.at >= since:
                for code in self._trace.own_code:
                    if code in patch.change.old and code not in patch.change.new:
                        return f"Edited {patch.file}: replaced {code}"
        answers = [(p, fit) for p, fit in self._near if p.at >= since and self._answers(p, fit)]
        if not answers:
            return None
        patch, _ = max(answers, key=lambda answer: answer[1])
        line = max(patch.lines, key=lambda line: len(terms_of(line) & self._subject.terms))
        return f"Edited {patch.file}: {line}"

    def backs(self, claim: Claim) -> bool:
        """Whether a change, a command or a hand-over stands behind a claim to have fixed it."""
        if self.is_possible or self.shown or claim.statement.speech.voice is Voice.WORKER:
            return True
        named = [fit for p, fit in self._trace.changed if p.file in claim.statement.text]
        if max(named, default=0) >= _TOUCHES_IT:
            return True
        briefs = [s for s, _ in mentions(self._trace) if s.speech.voice is Voice.BRIEF]
        # To ask for a fix is not yet to have it.
        if briefs and briefs[0].speech.at < claim.statement.speech.at:
            return claim.statement.speech.voice is not Voice.BRIEF
        is_plain = self._subject.share_of_title(claim.statement.terms) >= _PLAINLY
        return is_plain and any(map(self._may_hold_fix, self._sequel.patches))

    @cached_property
    def is_possible(self) -> bool:
        """Whether some change may have answered it."""
        return any(fit >= _TOUCHES_IT for _, fit in self._near) or self._is_unread()

    def _is_unread(self) -> bool:
        """Its file was changed by a command, or by an edit whose text we do not have."""
        files = self._subject.files
        return any(not files or not files.isdisjoint(names) for names in self._sequel.unread)

    def _may_hold_fix(self, patch: Edit) -> bool:
        if self._subject.wants_test and not self._is_of_plan:
            return "test" in patch.change.path.lower()
        if patch.file in self._subject.files:
            return True
        # Notes and change logs repeat a finding's words, and fix nothing but a plan.
        if not patch.file.endswith(_DOCUMENTS):
            return not self._subject.files
        is_reviewed = patch.file in self._request or _PLAN.search(patch.change.path)
        return self._is_of_plan and bool(is_reviewed)

    def _answers(self, patch: Edit, fit: float) -> bool:
        if self._subject.finding.title in patch.change.new and patch.change.is_whole_file:
            return False  # a copy of the review
        is_placed = self._is_of_plan or patch.file in self._subject.home
        share = self._subject.share_of_title(terms_in(patch))
        return is_placed and fit >= _ANSWERS_IT and share >= _SHARE_OF_TITLE
