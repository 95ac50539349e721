"""Counts as the sentence of a problem gives them."""

from gate_ledger.remedies.kind import Case


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def how_often(case: Case) -> str:
    """As in "7 times in 5 sessions"."""
    sessions = f"in {counted(case.sessions, 'session')}"
    if case.times == case.sessions:
        return sessions
    return f"{'twice' if case.times == 2 else f'{case.times:,} times'} {sessions}"
