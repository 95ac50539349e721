"""The scorecard, for all the checks and for each repository."""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from gate_ledger.questions.advice.remedied import current_scores, with_remedies
from gate_ledger.questions.advice.rules import MOST, Advice
from gate_ledger.questions.advice.scorecard import Score, scores_by
from gate_ledger.questions.common.cards import FEWEST
from gate_ledger.questions.common.links import CHECKS, FINDINGS, MISSES, Link, Subset
from gate_ledger.questions.common.scope import IS_BLOCKED, IS_FAILED, NEVER_JUDGES, Inputs
from gate_ledger.questions.remedies.tables import found as remedies_in
from gate_ledger.records.vocabulary import Decision, Fate
from gate_ledger.text.counts import counted

MOST_REPOSITORIES = 50
_OF_A_TOP = ["repository", "check_id", "gate"]
_TO_ACT_ON = "To fix or drop"
_GROUPS = {"reviews": "Reviews", "tools": "Tests, linters and CI", "hooks": "Hooks"}
BLOCKED = Subset("blocked", "blocked the work", IS_BLOCKED)


@dataclass(frozen=True)
class Figure:
    count: int
    words: str
    link: Link


@dataclass(frozen=True)
class Entry:
    """One gate on the scorecard."""

    score: Score
    checks: Link
    findings: Link
    figures: list[Figure]
    fates: list[Figure]  # these add up to its findings


@dataclass(frozen=True)
class Top:
    repository: str | None
    grounds: str
    scorecard: dict[str, list[Entry]]  # by heading
    about_reviews: str
    most_disputed: Entry | None


def tops(given: Inputs, by_repository: bool) -> list[Top]:
    """The scorecard of all the checks, and then one for each of the busiest repositories."""
    found = [_top(None, given.once(current_scores))]
    if by_repository and (names := _busiest(given.checks)):
        scored = scores_by(pl.col("repository").fill_null(""), given)
        parts = given.checks.select(_OF_A_TOP).partition_by("repository", as_dict=True)
        for name in names:
            remedies = [one for one in given.once(remedies_in) if one.case.repository == name]
            found.append(_top(name, with_remedies(scored[name], parts[name,], remedies)))
    return found


def _busiest(checks: pl.DataFrame) -> list[str]:
    counts = checks.filter(~NEVER_JUDGES | IS_FAILED)["repository"].drop_nulls().value_counts()
    busiest = counts.sort("count", "repository", descending=[True, False]).head(MOST_REPOSITORIES)
    return sorted(busiest["repository"], key=str.casefold)


def _top(repository: str | None, scored: list[Score]) -> Top:
    scorecard = _scorecard(scored, {"repository": repository} if repository else {})
    most_disputed = _most_disputed(scorecard.get(_GROUPS["reviews"], []))
    return Top(repository, _grounds(scored), scorecard, _about_reviews(scored), most_disputed)


def _grounds(scored: list[Score]) -> str:
    advice = Counter(score.advice for score in scored)
    said = {
        Advice.FIX: "to fix",
        Advice.DROP: "to drop",
        Advice.KEEP: "to keep",
        Advice.NOT_ENOUGH_EVIDENCE: "with too little evidence to say",
    }
    counts = ", ".join(f"{advice[kind]:,} {words}" for kind, words in said.items() if advice[kind])
    return f"Of {counted(len(scored), 'gate')}: {counts}." if scored else ""


def _about_reviews(scored: list[Score]) -> str:
    advice = {score.advice for score in scored if score.figures.is_review}
    is_faulted = Advice.FIX in advice or Advice.DROP in advice
    return "" if is_faulted else "The evidence does not show that any should be fixed or dropped."


def _most_disputed(reviews: list[Entry]) -> Entry | None:
    """The review to read first, if most of its findings with a known fate were disputed."""

    def surely_disputed(entry: Entry) -> float:
        disputes = entry.score.figures.evidence.disputes
        is_most = disputes.total >= FEWEST and disputes.count > MOST * disputes.total
        return disputes.bounds[0] if is_most else 0

    return max(filter(surely_disputed, reviews), key=surely_disputed, default=None)


def _scorecard(scored: list[Score], place: dict[str, str]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {title: [] for title in (_TO_ACT_ON, *_GROUPS.values())}
    for score in scored:
        is_to_act_on = score.advice in (Advice.FIX, Advice.DROP)
        title = _TO_ACT_ON if is_to_act_on else _GROUPS[score.figures.kind]
        groups[title].append(_entry(score, place))
    return {title: entries for title, entries in groups.items() if entries}


def _entry(score: Score, place: dict[str, str]) -> Entry:
    gate = score.figures
    checks, findings = (link.where(**place, gate=gate.gate) for link in (CHECKS, FINDINGS))
    figures = [
        # The runs in which such a hook only passed are not listed.
        Figure(0 if gate.never_judges else gate.checks, _noun(gate.checks, "check"), checks),
        Figure(gate.blocked, "blocked", checks.only(BLOCKED)),
        Figure(gate.failed, "failed to run", checks.where(decision=Decision.API_ERROR)),
        Figure(gate.misses, "missed", checks.only(MISSES)),
        Figure(gate.findings, _noun(gate.findings, "finding"), findings),
    ]
    counts = {
        Fate.FIXED.value: gate.fixed,
        Fate.DISPUTED.value: gate.disputed,
        "undecided": gate.findings - gate.fixed - gate.disputed - gate.unknown_fates,
        "unknown": gate.unknown_fates,
    }
    fates = [Figure(count, fate, findings.where(fate=fate)) for fate, count in counts.items()]
    return Entry(score, checks, findings, _some(figures), _some(fates))


def _noun(count: int, noun: str) -> str:
    return noun if count == 1 else f"{noun}s"


def _some(figures: list[Figure]) -> list[Figure]:
    return [figure for figure in figures if figure.count]
