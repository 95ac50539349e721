"""Brings the derived tables up to date, for only the sessions that need it."""

import shutil
import zlib
from functools import cache
from pathlib import Path
from typing import Any

from gate_ledger.config import Config, read_project_file
from gate_ledger.pipeline.progress import with_progress
from gate_ledger.pipeline.workers import run_jobs
from gate_ledger.store import deriving
from gate_ledger.store.database import Database

_PACKAGE = Path(__file__).parent.parent
_SHOWING_ONLY = {"cli", "report", "guard", "trials", "llm", "analysis"}


@cache
def code_version() -> int:
    """A checksum of the code that derives, so that no change to a rule can go unapplied."""
    checksum = 0
    for file in sorted([*_PACKAGE.glob("*.*"), *_PACKAGE.glob("*/*.*")]):
        if file.suffix in (".py", ".toml", ".sql") and file.parent.name not in _SHOWING_ONLY:
            checksum = zlib.crc32(file.read_bytes(), checksum)
    return checksum


def is_current(db: Database) -> bool:
    return db.state("code") == code_version() and not deriving.has_stale_sessions(db)


def prepare(db: Database, config: Config | None = None) -> None:
    """Starts the derived tables afresh if the code or the gate definitions have changed.

    Without a configuration, the definitions of the last build stay.
    """
    with db.transaction():
        old = db.state("definitions") or []
        new = _definitions(db, config) if config else old
        if new != old or db.state("code") != code_version():
            deriving.start_afresh(db)
            db.set_state("definitions", new)
            db.set_state("code", code_version())


def derive(db: Database) -> int:
    """Returns how many sessions it derived. One transaction keeps the views consistent."""
    if not deriving.has_stale_sessions(db):
        return 0
    # The rules are slow to import, and most runs have nothing to derive.
    from gate_ledger.pipeline.deriving_job import DerivingJob, derive_sessions

    definitions = db.state("definitions")
    with db.transaction():
        batches = deriving.take_stale_sessions(db)
        jobs = (DerivingJob(ids, definitions, deriving.spool_inputs(db, ids)) for ids in batches)
        folders = run_jobs(derive_sessions, jobs, len(batches))
        for folder in with_progress(folders, "Labelling", len(batches)):
            deriving.load_derived(db, folder)
            shutil.rmtree(folder)
    return sum(map(len, batches))


def _definitions(db: Database, config: Config) -> list[dict[str, Any]]:
    """One ledger serves all projects, so a project's gates must not vanish in another's folder."""
    known = db.state("project_files") or []
    current = [str(config.project_file)] if config.project_file else []
    files = sorted(file for file in {*known, *current} if Path(file).is_file())
    if files != known:
        db.set_state("project_files", files)
    projects = [gate for file in files for gate in read_project_file(Path(file)).get("gate", [])]
    definitions = config.user_gates + projects
    if definitions:
        from gate_ledger.gates.catalog import load_catalog

        load_catalog(definitions)  # a bad one is reported before anything is dropped for it
    return definitions
