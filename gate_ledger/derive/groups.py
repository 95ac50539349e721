"""Groups the sessions that bear on each other, and so must be derived together."""

from collections.abc import Iterable

from gate_ledger.records.facts import Kind

Link = tuple[str, ...]  # sessions that belong together

# These can name a call, a plan or a session that is logged elsewhere. See `facts.assemble`.
POINTING = (Kind.NOTIFICATION, Kind.PLAN, Kind.PROPOSAL)


def group_names(links: Iterable[Link]) -> dict[str, str]:
    """For each linked id, the least of all those that a chain of links leads to."""
    groups: dict[str, set[str]] = {}
    for link in links:
        largest, *others = sorted((groups.get(id_, {id_}) for id_ in link), key=len, reverse=True)
        joining = {*link}.union(*(other for other in others if other is not largest))
        largest |= joining
        groups |= dict.fromkeys(joining, largest)
    names: dict[str, str] = {}
    for session_id in sorted(groups):
        if session_id not in names:
            names |= dict.fromkeys(groups[session_id], session_id)
    return names
