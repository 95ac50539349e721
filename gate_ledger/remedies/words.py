"""Counts and quotations, as the sentence of a problem gives them."""

from gate_ledger.remedies.kind import Case

_LONGEST_QUOTE = 70


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def how_often(case: Case) -> str:
    """As in "7 times in 5 sessions"."""
    sessions = f"in {counted(case.sessions, 'session')}"
    if case.times == case.sessions:
        return sessions
    return f"{'twice' if case.times == 2 else f'{case.times:,} times'} {sessions}"


def quoted(line: str) -> str:
    """A tool's words, which never go into a change."""
    words = " ".join(line.split()).rstrip(".")
    return f'"{words if len(words) <= _LONGEST_QUOTE else words[: _LONGEST_QUOTE - 1] + "…"}"'
