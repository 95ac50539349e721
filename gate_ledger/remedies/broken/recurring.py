"""Tells a gate that is broken from one that met an accident."""

from gate_ledger.remedies.kind import Case
from gate_ledger.remedies.signs import Sign

_FEWEST_SESSIONS = 3
_LEAST_SHARE = 0.1  # of the sessions that had the opportunity


def recurs(case: Case) -> bool:
    chances = {sign.session_id for sign in meanwhile(case, case.opportunities)}
    return case.sessions >= max(_FEWEST_SESSIONS, _LEAST_SHARE * len(chances))


def meanwhile(case: Case, signs: list[Sign]) -> list[Sign]:
    """Those from the problem's first occurrence to its last."""
    return [sign for sign in signs if sign.last_at >= case.onsets[0] and sign.at <= case.last_at]
