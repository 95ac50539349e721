"""Brings the derived tables up to date, for only the sessions that need it."""

import logging
import shutil
import tomllib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from gate_ledger.classify.votes import verdicts
from gate_ledger.config import Config, read_project_file
from gate_ledger.pipeline.workers import cause_of, run_jobs, with_progress
from gate_ledger.prices import library_version
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.vocabulary import Topic
from gate_ledger.store import deriving, judgments, opening, pricing, state, views
from gate_ledger.store.database import Database

_PACKAGE = Path(__file__).parent.parent
_CODE_SUFFIXES = {".py", ".toml", ".sql", ".html", ".css", ".js"}
# DuckDB fills what it is given, beside the workers. Only very long texts need a retry with more.
_FRUGAL_MEGABYTES = 230

log = logging.getLogger(__name__)


@cache
def code_version() -> int:
    """A checksum of the whole package, so that no change to a rule can go unapplied."""
    files = sorted(file for file in _PACKAGE.rglob("*") if file.suffix in _CODE_SUFFIXES)
    return zlib.crc32(b"".join(file.read_bytes() for file in files))


def is_current(db: Database) -> bool:
    return _is_prepared(db) and not deriving.has_stale_sessions(db)


def _is_prepared(db: Database) -> bool:
    return (
        db.state(state.CODE) == code_version()
        and db.state(state.DEFINITIONS) == _all_definitions(db)
        and db.state(state.PRICED_WITH) == _price_sources(db)
    )


def _price_sources(db: Database) -> list[object]:
    return [library_version(), db.state(state.PRICES) or []]


def prepare(db: Database, config: Config | None = None) -> None:
    """Starts the derived tables afresh if the code, the gate definitions or the prices changed.

    Without a configuration, the definitions of the last build stay.
    """
    with db.transaction():
        if config and not has_definitions_of(db, config):
            files = _project_files(db, config)
            db.set_state(state.PROJECT_FILES, files)
            db.set_state(state.CONFIGURED, _checked(_definitions(files, config)))
            db.set_state(state.PRICES, config.prices)
        if not _is_prepared(db):
            deriving.start_afresh(db)
            db.set_state(state.DEFINITIONS, _all_definitions(db))
            db.set_state(state.PRICED_WITH, _price_sources(db))
            db.set_state(state.CODE, code_version())


def derive(db: Database) -> int:
    """Returns how many sessions it took up. One that cannot be derived is set aside."""
    taken: set[str] = set()
    while session_ids := deriving.stale_sessions(db):  # a new match needs a second pass
        _derive_or_set_aside(db, session_ids, is_retry=False)
        taken.update(session_ids)
    return len(taken)


def _derive_or_set_aside(db: Database, session_ids: list[str], *, is_retry: bool) -> None:
    """After a failure that names no session, halves the sessions until one fails alone."""
    # The rules are slow to import, and most runs have nothing to derive.
    from gate_ledger.pipeline.deriving_job import DerivingJob, derive_sessions

    definitions = db.state(state.DEFINITIONS) or []
    try:
        if not is_retry:
            db.limit_memory(_FRUGAL_MEGABYTES)
        with _revising(db):
            batches = deriving.take(db, session_ids)
            jobs = (
                DerivingJob(ids, definitions, deriving.spool_inputs(db, ids)) for ids, _ in batches
            )
            apart = any(batch.is_large for batch in batches)
            with closing(run_jobs(derive_sessions, jobs, len(batches), apart=apart)) as folders:
                for folder in with_progress(folders, "Deriving", len(batches)):
                    deriving.load_derived(db, folder)
                    shutil.rmtree(folder)
        return
    except Exception as error:
        if deriving.is_no_fault_of_a_session(error):
            raise
        cause = cause_of(error)
    finally:
        db.limit_memory(opening.USUAL_MEGABYTES)
    db.empty_folders()
    if is_retry and len(session_ids) == 1:
        with _revising(db):
            deriving.put_aside(db, session_ids[0], cause)
        return
    middle = len(session_ids) // 2
    for half in filter(None, (session_ids[:middle], session_ids[middle:])):
        _derive_or_set_aside(db, half, is_retry=True)


@contextmanager
def _revising(db: Database) -> Iterator[None]:
    """One transaction, which keeps the views consistent and puts the report out of date."""
    with db.transaction():
        db.raise_revision()
        yield
        deriving.renew_matches(db)
        pricing.add_missing_prices(db)
        views.renew_kept(db)


def set_aside_notes(db: Database) -> list[str]:
    """A sentence for each session that is set aside. The ledger must be current."""
    return [
        f"Session {row.session_id} is set aside, so its checks are in no figure. {row.cause}. "
        "Its facts are kept, and it is tried again when they or gate-ledger change."
        for row in deriving.set_aside(db)
    ]


def warn_of_set_aside(db: Database) -> None:
    for note in set_aside_notes(db):
        log.warning("%s", note)


def has_definitions_of(db: Database, config: Config) -> bool:
    files = _project_files(db, config)
    stored = (db.state(state.PROJECT_FILES), db.state(state.CONFIGURED))
    has_prices = (db.state(state.PRICES) or []) == config.prices
    return has_prices and stored == (files, _definitions(files, config))


def _project_files(db: Database, config: Config) -> list[str]:
    """One ledger serves all projects, so a project's gates must not vanish in another's folder."""
    current = [str(config.project_file)] if config.project_file else []
    known = db.state(state.PROJECT_FILES) or []
    return sorted(file for file in {*known, *current} if Path(file).is_file())


def _definitions(project_files: list[str], config: Config) -> list[dict[str, Any]]:
    projects = (read_project_file(Path(file)).get("gate", []) for file in project_files)
    return config.user_gates + [gate for gates in projects for gate in gates]


def _checked(definitions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A bad one is reported before anything is dropped for it."""
    from gate_ledger.gates.catalog import load_catalog

    load_catalog(definitions)
    return definitions


def _all_definitions(db: Database) -> list[dict[str, Any]]:
    return definitions_of(judgments.on_topic(db, Topic.GATE), db.state(state.CONFIGURED) or [])


def definitions_of(
    on_gates: Iterable[Judgment], configured: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The possible gates that a model confirmed, then the user's own, which win."""
    confirmed = [
        gate | {"type": answer["gate_type"]}
        for answer in verdicts(on_gates).values()
        if answer["is_gate"] == "yes"
        for gate in tomllib.loads(answer["definition"])["gate"]
    ]
    return [*confirmed, *configured]


@contextmanager
def current(path: Path) -> Iterator[Database]:
    """The ledger for reading, after deriving whatever an earlier step left to do."""
    with opening.reading(path) as db:
        if is_current(db):
            yield db
            return
    with opening.writing(path) as db:
        prepare(db)
        derive(db)
    with opening.reading(path) as db:
        yield db


def for_questions(path: Path) -> AbstractContextManager[Database]:
    """The current ledger, or a folder of exports in its place."""
    if not path.is_dir():
        return current(path)
    from gate_ledger.pipeline import folder  # which a ledger has no use for

    return folder.opened(path)
