"""A worker's share of deriving: some sessions' facts in, their derived rows out."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec
from msgspec import Struct

from gate_ledger.classify.votes import by_subject
from gate_ledger.derive.outputs import left_on_disk
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.pipeline.session_rows import rows_of
from gate_ledger.pipeline.workers import cause_of
from gate_ledger.records import facts
from gate_ledger.records.errands import Match
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.tables import SetAsideRow
from gate_ledger.store import spool, tables

Texted = TypeVar("Texted", facts.Result, facts.Message)

# Of each table, a job holds this much in memory. Past it, all but short texts stay on disk.
_HELD_BYTES = 32 * 2**20
_SHORT_BYTES = 1000
_TABLE_OF = {table.row: name for name, table in tables.DERIVED.items()}


class DerivingJob(Struct):
    session_ids: list[str]
    definitions: list[dict[str, Any]]
    folder: Path


def derive_sessions(job: DerivingJob) -> Path:
    """Returns the folder of the derived rows. A session on which a rule fails is set aside."""
    catalog = load_catalog(job.definitions)
    judgments = by_subject(spool.read(job.folder, "judgments", Judgment))
    wanted = set(job.session_ids)
    with ExitStack() as files:
        output = files.enter_context(spool.Parts(job.folder))
        sessions = facts.assemble(
            spool.read(job.folder, "calls", facts.Call),
            _read(files, spool.file_of(job.folder, "results"), facts.Result),
            _read(files, spool.file_of(job.folder, "messages"), facts.Message),
            spool.read(job.folder, "responses", facts.Response),
            spool.read(job.folder, "settings", facts.Setting),
            spool.read(job.folder, "matches", Match),
        )
        for session in (session for session in sessions if session.session_id in wanted):
            try:
                for row in rows_of(session, catalog, judgments):
                    output.add(_TABLE_OF[type(row)], row)
            except OSError:
                raise
            except Exception as error:
                output.add("set_aside", SetAsideRow(session.session_id, cause_of(error)))
    return job.folder


def _read(files: ExitStack, path: Path, row: type[Texted]) -> Iterator[Texted]:
    decoder = msgspec.json.Decoder(row)
    again, offset = files.enter_context(path.open("rb")), 0
    with path.open("rb", buffering=2**20) as lines:
        for line in lines:
            fact = decoder.decode(line)
            if offset >= _HELD_BYTES and len(fact.text or "") > _SHORT_BYTES:
                fact = left_on_disk(fact, partial(_read_again, decoder, again, offset, len(line)))
            yield fact
            offset += len(line)


def _read_again(
    decoder: msgspec.json.Decoder[Texted], file: IO[bytes], offset: int, length: int
) -> Texted:
    file.seek(offset)
    return decoder.decode(file.read(length))
