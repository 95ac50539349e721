"""All the derived rows of one session."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from gate_ledger.derive.rows import derived_rows
from gate_ledger.derive.session import as_instructed, derive_session
from gate_ledger.gates.catalog import Catalog
from gate_ledger.records.facts import Session
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.tables import CommitRow
from gate_ledger.remedies.observing import sign_rows
from gate_ledger.remedies.signs import Seen
from gate_ledger.sources.registry import source_of


def rows_of(
    session: Session, catalog: Catalog, judgments: Mapping[str, Sequence[Judgment]]
) -> Iterator[Struct]:
    derived = derive_session(session, catalog, judgments)
    session = as_instructed(session)
    seen = Seen(session, source_of(session), derived, commits=[])
    for row in derived_rows(session, derived, catalog):
        if isinstance(row, CommitRow):
            seen.commits.append(row)
        yield row
    yield from sign_rows(seen)
