"""A background command's output, which enters the log only when the agent reads its file."""

from collections.abc import Sequence

from gate_ledger.records.checks import Answer
from gate_ledger.records.facts import Call, Result
from gate_ledger.records.vocabulary import AnswerState
from gate_ledger.sources.claude import framing
from gate_ledger.text.colours import plain
from gate_ledger.text.patterns import compile_lazily

_SELECTS = compile_lazily(r"\b(?:grep|rg|head|sed|awk)\b")
_MOST_READS = 20


def with_output(end: Answer, reads: Sequence[tuple[Call, Result]]) -> Answer:
    """The command's end, with each part of its output that was read."""
    parts: list[str] = []
    is_excerpt = True
    for call, result in reads[-_MOST_READS:]:
        text = plain(framing.without_line_numbers(result.text or ""))
        if not text.strip() or text.startswith(("<system-reminder>", "(Bash completed with no")):
            continue
        if not any(text.strip() in part for part in parts):
            parts = [*(part for part in parts if part.strip() not in text), text]
        is_excerpt = is_excerpt and bool(_SELECTS.search(call.argument("command")))
    at = end.answered_at or reads[-1][1].logged_at
    was_read_early = not end.answered_at or reads[-1][1].logged_at < end.answered_at
    is_excerpt = is_excerpt if parts else was_read_early
    return Answer(AnswerState.ANSWERED, "\n".join(parts), at, end.exit_code, is_excerpt=is_excerpt)
