"""Reviews keep finding faults on one specific subject.

This needs ten findings in five sessions, of which most were fixed. Minor and disputed findings do
not count, nor does a general subject such as "missing tests". `checklist` lists the same subjects.

Change: a rule to check for it before review, which takes only four words from the reviewers.
"""

from collections.abc import Iterator

from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.lessons import FEWEST_SESSIONS, lessons_of
from gate_ledger.remedies.reviews import Reviews
from gate_ledger.remedies.signs import Sign
from gate_ledger.remedies.words import how_often

_REVIEWS = "reviews"


def gather(reviews: Reviews) -> Iterator[Sign]:
    lessons = lessons_of(reviews.findings)
    if not lessons:
        return
    by_id = {review.check_id: review for review in reviews.all}
    yield from (review.sign(_REVIEWS) for review in reviews.all)
    for lesson in lessons:
        fixed = sum(finding.is_fixed for finding in lesson.findings)
        details = {"about": lesson.subject, "rule": lesson.rule, "fixed": f"{fixed:,}"}
        for finding in lesson.findings:
            yield by_id[finding.check_id].sign(_REVIEWS, lesson.key, _REVIEWS, **details)


def advise(case: Case) -> Advice:
    details = case.occurrences[-1].details
    faults = f'faults about "{details["about"]}" or the like'
    problem = f"Reviews found {faults} {how_often(case)}, and {details['fixed']} were fixed."
    return add_rule(case, problem, details["rule"], risk=2)


KIND = Kind(gather=gather, advise=advise, fewest_sessions=FEWEST_SESSIONS)
