"""Says what the figures of a folder leave out."""

import logging

from gate_ledger.store import state
from gate_ledger.store.database import Database

_NEEDING_TEXT = (
    "projects and repositories, recurring findings, stability, comparisons and compaction scores"
)
_NEWER = (
    "fates, fixes, misses, late gates, shipped work, interventions, the dollars of reviews, "
    "recurring findings, stability, comparisons and compaction scores"
)
_INEXACT = "so that their rounds, cycles, arcs and runs may not be those of a merge"

log = logging.getLogger(__name__)


def tell(db: Database, left_out: int, inexact: int) -> None:
    """Warns, and keeps the same for the report, with no path or other text."""
    [(total, without_text, old)] = db.rows("""
        select count(*), count(*) filter (not has_text), count(*) filter (has_views_only)
        from _internal.exported_sessions
    """)
    set_aside = db.row_count("set_aside")
    gaps = {
        f"exported without text, and so left out of {_NEEDING_TEXT}": without_text,
        f"exported without text by release 0.1.0, and so left out of {_NEWER}": old,
        "set aside as impossible to label, and so in no figure on checks": set_aside,
        f"that share labels or history with an export without text, {_INEXACT}": inexact,
    }
    lines = [f"Sessions {gap}: {count:,} of {total:,}." for gap, count in gaps.items() if count]
    for line in lines:
        log.warning("%s", line)
    if left_out:
        lines.append(f"Exports that could not be used, which `stats` names: {left_out:,}.")
    db.set_state(state.FOLDER, lines)
