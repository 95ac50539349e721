"""The top of the page, for all the checks and for each repository: verdict, actions, scorecard."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from gate_ledger.questions.advice.actions import SHIPPED, Action, first_actions
from gate_ledger.questions.advice.remedied import current_scores, with_remedies
from gate_ledger.questions.advice.rules import MOST, Advice
from gate_ledger.questions.advice.scorecard import Score, scores_by
from gate_ledger.questions.common.cards import FEWEST
from gate_ledger.questions.common.links import CHECKS, FINDINGS, MISSES, Link, Subset
from gate_ledger.questions.common.scope import IS_BLOCKED, IS_FAILED, NEVER_JUDGES, Inputs
from gate_ledger.questions.remedies.tables import found as remedies_in
from gate_ledger.questions.stats.tables import SPAN
from gate_ledger.questions.stats.text import headline
from gate_ledger.records.vocabulary import Decision, Fate
from gate_ledger.render.wording import counted

MOST_REPOSITORIES = 50
_OF_A_TOP = ["repository", "check_id", "session_id", "gate", "checked_at", "never_judges"]
_TO_ACT_ON = "To fix or drop"
_GROUPS = {"reviews": "Reviews", "tools": "Tests, linters and CI", "hooks": "Hooks"}
_COUNTED = Subset("counted", "without hooks that never block", ~NEVER_JUDGES)
_BLOCKED = Subset("blocked", "blocked the work", IS_BLOCKED)
_SHIPPED = Subset("shipped", "shipped while open", pl.col("shipped_at").is_not_null())


@dataclass(frozen=True)
class Figure:
    count: int
    words: str
    link: Link


@dataclass(frozen=True)
class Entry:
    """One gate on the scorecard."""

    score: Score
    reason: str
    checks: Link
    findings: Link
    figures: list[Figure]
    fates: list[Figure]  # these add up to its findings


@dataclass(frozen=True)
class Step:
    """An action, with those of its checks that the page lists."""

    action: Action
    checks: int
    link: Link


@dataclass(frozen=True)
class Top:
    repository: str | None
    verdict: str
    grounds: str
    headline: str
    checks: Link
    actions: list[Step]
    scorecard: dict[str, list[Entry]]  # by heading
    about_reviews: str
    most_refused: Entry | None

    def links(self) -> Iterator[Link]:
        yield self.checks
        yield from (step.link for step in self.actions)
        for entries in self.scorecard.values():
            yield from (figure.link for one in entries for figure in (*one.figures, *one.fates))


def tops(given: Inputs, has_text: bool) -> list[Top]:
    """The top for all the checks, and then one for each of the busiest repositories."""
    checks, current = given.checks, given.once(current_scores)
    actions = first_actions(given, checks, current)
    found = [_top(None, checks, current, [a if has_text else a.without_text() for a in actions])]
    names = _busiest(checks)
    if has_text and len(names) > 1:
        scored = scores_by(pl.col("repository").fill_null(""), given)
        parts = checks.select(_OF_A_TOP).partition_by("repository", as_dict=True)
        for name in names:
            own = parts[name,]
            current = with_remedies(scored[name], own, given.once(remedies_in))
            found.append(_top(name, own, current, first_actions(given, own, current, name)))
    return found


def _busiest(checks: pl.DataFrame) -> list[str]:
    counts = checks.filter(~NEVER_JUDGES | IS_FAILED)["repository"].drop_nulls().value_counts()
    busiest = counts.sort("count", "repository", descending=[True, False]).head(MOST_REPOSITORIES)
    return sorted(busiest["repository"], key=str.casefold)


def _top(
    repository: str | None, checks: pl.DataFrame, scored: list[Score], actions: list[Action]
) -> Top:
    place = {"repository": repository} if repository else {}
    scorecard = _scorecard(scored, place)
    return Top(
        repository,
        *_verdict(scored, actions),
        _headline(checks),
        CHECKS.where(**place).only(_COUNTED),
        [_step(action, checks, scored, place) for action in actions],
        scorecard,
        _about_reviews(scored),
        _most_refused(scorecard.get(_GROUPS["reviews"], [])),
    )


def bare_top(checks: pl.DataFrame) -> Top:
    """For when the scorecard has failed."""
    grounds = "The scorecard could not be worked out."
    return Top(
        None, "No answer.", grounds, _headline(checks), CHECKS.only(_COUNTED), [], {}, "", None
    )


def _headline(checks: pl.DataFrame) -> str:
    return headline(checks.select(**SPAN).row(0, named=True))


def _verdict(scored: list[Score], actions: list[Action]) -> tuple[str, str]:
    """The answer in a few words, and the counts on which it rests."""
    advice = Counter(score.advice for score in scored)
    has_shipped = any(action.kind == SHIPPED for action in actions)
    said = {
        Advice.FIX: "to fix",
        Advice.DROP: "to drop",
        Advice.KEEP: "to keep",
        Advice.NOT_ENOUGH_EVIDENCE: "with too little evidence to say",
    }
    counts = ", ".join(f"{advice[kind]:,} {words}" for kind, words in said.items() if advice[kind])
    grounds = f"Of {counted(len(scored), 'gate')}: {counts}." if scored else ""
    if has_shipped:
        return "Not entirely.", f"Work that a review had rejected was shipped. {grounds}"
    if actions or advice[Advice.FIX] or advice[Advice.DROP]:
        return "Not entirely.", grounds
    if advice[Advice.KEEP]:
        return "No problem was seen to recur.", grounds
    return "Not enough evidence to say.", grounds


def _about_reviews(scored: list[Score]) -> str:
    advice = {score.advice for score in scored if score.figures.is_review}
    is_faulted = Advice.FIX in advice or Advice.DROP in advice
    return "" if is_faulted else "The evidence does not show that any should be fixed or dropped."


def _most_refused(reviews: list[Entry]) -> Entry | None:
    """The review to read first, if most of its findings with a known fate came to nothing."""

    def surely_refused(entry: Entry) -> float:
        refusals = entry.score.figures.evidence.refusals
        is_most = refusals.total >= FEWEST and refusals.count > MOST * refusals.total
        return refusals.bounds[0] if is_most else 0

    return max(filter(surely_refused, reviews), key=surely_refused, default=None)


def _step(action: Action, checks: pl.DataFrame, scored: list[Score], place: dict[str, str]) -> Step:
    if action.kind == SHIPPED:
        return Step(action, action.checks, CHECKS.only(_SHIPPED).where(**place))
    if not action.remedy:
        decision = {"decision": action.decision} if action.decision else {}
        return Step(action, action.checks, CHECKS.where(**place, **decision, gate=action.gate))
    is_listed = ~NEVER_JUDGES | pl.col("gate").is_in([score.figures.gate for score in scored])
    is_evidence = pl.col("check_id").is_in(action.remedy.check_ids)
    subset = Subset(f"remedy-{action.remedy.remedy_id}", "behind one remedy", is_evidence)
    return Step(action, checks.filter(is_evidence, is_listed).height, CHECKS.only(subset))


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
        Figure(gate.blocked, "blocked", checks.only(_BLOCKED)),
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
    return Entry(score, score.reason, checks, findings, _some(figures), _some(fates))


def _noun(count: int, noun: str) -> str:
    return noun if count == 1 else f"{noun}s"


def _some(figures: list[Figure]) -> list[Figure]:
    return [figure for figure in figures if figure.count]
