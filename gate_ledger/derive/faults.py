"""Gives each finding its id, and the id of the fault that it names."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gate_ledger.classify.reviews.repeats import MOST_COMPARED, key_words
from gate_ledger.records.checks import Check, Finding
from gate_ledger.records.stamps import digest
from gate_ledger.text.patterns import compile_lazily

_SHORT_ID = 6
_NEAR_LINES = 3
_FIGURE = compile_lazily(r"\d+")
_MOST_REVIEWERS = 12  # of one round that a review is compared with


class _Named(NamedTuple):
    finding: Finding
    words: set[str]  # of its title


def name_findings(check: Check) -> None:
    """An id comes from the finding's title, so that it does not move when others come or go."""
    seen: Counter[str] = Counter()
    for finding in check.findings:
        words = "".join(filter(str.isalnum, finding.title.casefold()))
        short_id = digest(check.check_id, words, str(seen[words]))[:_SHORT_ID]
        finding.finding_id = finding.fault_id = f"{check.check_id}-{short_id}"
        seen[words] += 1


def share_faults(checks: Sequence[Check]) -> None:
    """Findings of one round that name the same fault take the id of the first of them."""
    rounds: dict[tuple[str, int | None], list[Check]] = defaultdict(list)
    for check in checks:
        if check.cycle_id and check.findings:
            rounds[check.cycle_id, check.round].append(check)
    for panel in (panel for panel in rounds.values() if len(panel) > 1):
        earlier: list[list[_Named]] = []
        for check in panel:
            own = [_Named(f, key_words(f.title)) for f in check.findings[:MOST_COMPARED]]
            for others in earlier[-_MOST_REVIEWERS:]:
                _pair_up(own, others)
            earlier.append(own)


def _pair_up(own: list[_Named], others: list[_Named]) -> None:
    """Pairs the closest first. One reviewer's findings are taken to name different faults."""
    pairs = [
        (_likeness(a, b), a.finding, b.finding)
        for a in own
        for b in others
        if len(a.words & b.words) > 1
    ]
    taken = {named.finding.fault_id for named in own}
    for likeness, finding, other in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness and finding.fault_id == finding.finding_id and other.fault_id not in taken:
            finding.fault_id = other.fault_id
            taken.add(other.fault_id)


def _likeness(one: _Named, other: _Named) -> float:
    """The share of their titles' words that is common; 0 where that is too little to be sure."""
    a, b = one.finding, other.finding
    if a.file and b.file and not (a.file.endswith(b.file) or b.file.endswith(a.file)):
        return 0
    is_placed = bool(a.file and b.file and a.line and b.line)
    is_near = is_placed and abs((a.line or 0) - (b.line or 0)) <= _NEAR_LINES
    common = len(one.words & other.words)
    share = common / max(len(one.words | other.words), 1)
    if is_near:
        return share if share >= 0.25 else 0
    figures, other_figures = set(_FIGURE.findall(a.title)), set(_FIGURE.findall(b.title))
    if figures - other_figures and other_figures - figures:  # one kind of fault in two places
        return 0
    return share if common >= 3 and share >= (0.7 if is_placed else 0.5) else 0
