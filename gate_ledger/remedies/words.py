"""Counts and quotations, as the sentence of a problem gives them."""

from gate_ledger.remedies.kind import Case
from gate_ledger.text.counts import counted, times

_LONGEST_QUOTE = 70


def how_often(case: Case) -> str:
    """As in "7 times in 5 sessions"."""
    sessions = f"in {counted(case.sessions, 'session')}"
    if case.times == case.sessions:
        return sessions
    return f"{times(case.times)} {sessions}"


def quoted(line: str) -> str:
    """A tool's words, which never go into a change."""
    words = " ".join(line.split()).rstrip(".")
    return f'"{words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 1] + "…"}"'
