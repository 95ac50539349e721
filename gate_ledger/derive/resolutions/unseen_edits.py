"""Release 0.1.0 kept no text of edits, and without it a fix looks like a silencing."""

from collections.abc import Sequence
from datetime import datetime

from gate_ledger.derive.resolutions.resolving import ANSWERING_EDITS
from gate_ledger.records.checks import Check, Ending
from gate_ledger.records.facts import Session
from gate_ledger.records.vocabulary import GateType, Resolution
from gate_ledger.work.edits import Edit, EditKind
from gate_ledger.work.history import History

_OUTRANKED_BY_SILENCING = (Resolution.FIXED, Resolution.EXCUSED, Resolution.UNRESOLVED)


def withhold_resolutions(session: Session, checks: Sequence[Check], history: History) -> None:
    """Leaves no resolution where an edit that cannot be read may have silenced the failure."""
    unread = {call.tool_use_id for call in session.calls if call.reader == 1}
    for run in checks if unread else ():
        if not (run.ending and run.ending.resolution in _OUTRANKED_BY_SILENCING):
            continue
        gone_at = run.ending.gone_at
        edits = history.versions.made(run.ran_at, gone_at or datetime.max)
        answers = edits if gone_at else edits[:ANSWERING_EDITS]
        if any(edit.action_id in unread and _may_silence(run, edit) for edit in answers):
            run.ending = Ending(None, "", gone_at)


def _may_silence(run: Check, edit: Edit) -> bool:
    if edit.command or edit.kind is EditKind.PROSE:
        return False
    return edit.kind is EditKind.TEST or run.gate.gate_type is GateType.LINT
