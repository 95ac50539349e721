"""A short account of what followed a review: the steps that bear most on its findings."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest

from gate_ledger.labelling.steps import Step, StepKind
from gate_ledger.records.checks import Check
from gate_ledger.text.words import words_of

LONGEST_ACCOUNT = 20_000
_SHORTEST_ROOM = 8_000
_ROOM_PER_FINDING = 1_500
_LONGEST_STEP = {
    StepKind.PERSON: 800,
    StepKind.WORDS: 3_000,
    StepKind.EDIT: 700,
    StepKind.DOCUMENT: 2_500,
    StepKind.COMMAND: 700,
    StepKind.REVIEW: 1_500,
}
_LONGEST_LINE = 500
_STEPS_SEARCHED = 1_500
_HALF_WEIGHT_STEPS = 100  # a step this far from the review counts for half
_GAP = "[{:,} left out]"
_GAP_ROOM = 20

Weights = dict[str, float]  # of one finding's words


def account_of(check: Check, steps: Sequence[Step]) -> str:
    """The steps after the review, in order of time, and as many as there is room for."""
    later = [step for step in steps if _follows(step, check)]
    searched = later[:_STEPS_SEARCHED]
    faults = _weighted_faults(check, searched)
    all_words = {word: weight for fault in faults for word, weight in fault.items()}
    room = min(LONGEST_ACCOUNT, _SHORTEST_ROOM + _ROOM_PER_FINDING * len(faults)) - _GAP_ROOM
    told: dict[int, str] = {}
    for position in dict.fromkeys(_most_relevant_first(check, searched, faults)):
        if room < _LONGEST_LINE:
            break
        text = _told(searched[position], all_words, check)
        if len(text) + _GAP_ROOM <= room:
            told[position] = text
            room -= len(text) + _GAP_ROOM
    return _joined(told, len(later)) or "[The log ends here]"


def _follows(step: Step, check: Check) -> bool:
    """A check that ran beside the review cannot answer it, however late it ended."""
    began = step.check.checked_at if step.check else step.at
    return began >= check.ended_at and step.check is not check


def _weighted_faults(check: Check, steps: Sequence[Step]) -> list[Weights]:
    """A word weighs more the fewer steps have it, and most when it is in the finding's title."""
    texts = [(f.title, f"{f.file or ''} {f.detail[:600]}") for f in check.findings]
    # Where the rules found nothing, any paragraph may be a finding.
    texts = texts or [("", paragraph) for paragraph in check.answer.text.split("\n\n")[:8]]
    uses = Counter(word for step in steps for word in step.words)
    faults = []
    for title, detail in texts:
        emphasis = dict.fromkeys(words_of(detail), 1) | dict.fromkeys(words_of(title), 3)
        faults.append(
            {
                word: n * math.log((len(steps) + 1) / (uses[word] or 1))
                for word, n in emphasis.items()
            }
        )
    return faults


def _most_relevant_first(
    check: Check, steps: Sequence[Step], faults: list[Weights]
) -> Iterator[int]:
    """Positions, with repeats. Findings take turns, so that none crowds out another."""
    yield from _replies(check, steps)
    groups = (
        (StepKind.WORDS, StepKind.PERSON, StepKind.REVIEW),
        (StepKind.EDIT, StepKind.DOCUMENT, StepKind.COMMAND),
    )
    rankings = [_ranked(steps, fault, kinds) for kinds in groups for fault in faults]
    for turn in zip_longest(*rankings):
        yield from (position for position in turn if position is not None)
    yield from range(len(steps))


def _replies(check: Check, steps: Sequence[Step]) -> list[int]:
    """The steps that answer a review whatever their words: "do 1 and 3", or "all wrong"."""
    talk = [
        n
        for n, step in enumerate(steps)
        if step.kind in (StepKind.WORDS, StepKind.PERSON)
        and step.agent_id in (check.agent_id, None)
    ]
    prompts = [n for n in talk if steps[n].kind is StepKind.PERSON]
    turn_ends = [n for n, following in pairwise(talk) if following in prompts] + talk[-1:]
    rechecks = [n for n, step in enumerate(steps) if _is_recheck(step, check)]
    return [*talk[:2], *turn_ends[:1], *prompts[:2], *rechecks[:1], *turn_ends[1:2]]


def _is_recheck(step: Step, check: Check) -> bool:
    return step.check is not None and step.check.previous is check


def _ranked(steps: Sequence[Step], fault: Weights, kinds: Sequence[StepKind]) -> list[int]:
    scores = {
        n: _weight(step.words, fault) / (len(step.words) + 20) ** 0.3 / (n + _HALF_WEIGHT_STEPS)
        for n, step in enumerate(steps)
        if step.kind in kinds
    }
    return sorted((n for n in scores if scores[n]), key=lambda n: -scores[n])


def _weight(words: frozenset[str], weights: Weights) -> float:
    return math.fsum(weights[word] for word in words & weights.keys())


def _told(step: Step, weights: Weights, check: Check) -> str:
    heading = f"Re-check. {step.heading}" if _is_recheck(step, check) else step.heading
    return f"[{heading}]\n{_shortened(step.text, _LONGEST_STEP[step.kind], weights)}".rstrip()


def _shortened(text: str, room: int, weights: Weights) -> str:
    """Its lines that bear most on the findings, and headings, such as "Skipped", that rule them."""
    if len(text) <= room:
        return text
    lines = [line[:_LONGEST_LINE] for line in text.splitlines() if line.strip()]
    worth = [(_weight(words_of(line), weights) + 1) / (len(line) + 40) for line in lines]
    headings = [n for n, line in enumerate(lines) if line.lstrip().startswith(("#", "**"))]
    kept: set[int] = set()
    best = sorted(range(len(lines)), key=lambda n: -worth[n])
    for n in dict.fromkeys([0, *(n for n in headings[:12] if len(lines[n]) < 60), *best]):
        if lines and len(lines[n]) + 3 <= room:
            kept.add(n)
            room -= len(lines[n]) + 3
    marked = (line if n in kept else "…" for n, line in enumerate(lines) if {n, n - 1} & kept)
    return "\n".join(marked)


def _joined(told: dict[int, str], total: int) -> str:
    parts = []
    for before, position in pairwise([-1, *sorted(told), total]):
        if left_out := position - before - 1:
            parts.append(_GAP.format(left_out))
        if position in told:
            parts.append(told[position])
    return "\n".join(parts)
