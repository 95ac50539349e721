"""Opens a ledger safely: one writer at a time, in today's format, for its owner's eyes only."""

import logging
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import duckdb

from gate_ledger.errors import LedgerError, is_closed_pipe
from gate_ledger.store import damage, instances, reports
from gate_ledger.store.database import Database, ReadOnlyDatabase, literal

T = TypeVar("T")

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
WAIT_SECONDS = 60.0
USUAL_MEGABYTES = 400  # of DuckDB's memory, which is enough for the longest texts that are stored
# The storage version is one that every supported DuckDB release opens. A checkpoint compresses
# each table's last row group anew, so small groups keep small updates cheap.
_WRITING = "storage_version 'v1.4.0', row_group_size 4096"
_HOLDER = re.compile(r"(?:held|open) in\s+(.{1,300}?\(PID \d+\))", re.S)

log = logging.getLogger(__name__)


class _BusyError(Exception):
    """Another program holds the ledger."""


def refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise LedgerError(
            f"{path} is a folder, and this command needs a ledger. Give --ledger the name of a "
            "file. A folder of exports only answers questions, such as `stats` and `report`."
        )


def exists(path: Path) -> bool:
    refuse_folder(path)
    if path.is_file() and path.stat().st_size == 0:  # a ledger is never empty, even while made
        if _beside(path, ".lock").exists():  # so a ledger has stood here
            raise damage.error(path, "the file is empty")
        return False  # such as a file that `mktemp` made
    return path.exists()


def _clear_empty_file(path: Path) -> None:
    if not exists(path) and path.exists():
        log.warning(
            "%s is empty, so a new ledger starts there. If it held one, `gate-ledger merge BACKUP` "
            "restores an export or a copy.",
            path,
        )
        path.unlink()


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """Close it at once: even a reader keeps every writer out."""
    if not exists(path):
        raise LedgerError(
            f"There is no ledger at {path} yet. Run `gate-ledger update` to build it, "
            "or `gate-ledger demo` to see one."
        )
    with explained(path):
        with connected(path, read_only=True) as connection:
            if _format_of(connection, path) == len(MIGRATIONS):
                yield _for_reading(connection)
                return
        with writing(path):
            pass
        with connected(path, read_only=True) as connection:
            yield _for_reading(connection)


def _for_reading(connection: duckdb.DuckDBPyConnection) -> Database:
    # Or DuckDB holds on to what each query frees, while Polars needs the memory.
    connection.execute("set allocator_bulk_deallocation_flush_threshold = '2MB'")
    return ReadOnlyDatabase(connection)


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """Creates or migrates the ledger where needed."""
    with exclusive(path), opened(path) as database:
        yield database


@contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """DuckDB's own lock ends with a connection; this one also covers swapping the file."""
    from filelock import FileLock, Timeout

    def acquire() -> None:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if exists(path):
                with _connected_now(path, read_only=True):  # fails with the holder's name
                    pass
            raise _BusyError("another gate-ledger command") from None

    with explained(path), ExitStack() as stack:
        _clear_empty_file(path)
        # DuckDB creates its write-ahead log and spill files itself, and they hold log text too.
        stack.callback(os.umask, os.umask(0o077))
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(_beside(path, ".lock"), mode=0o600)
        when_free(path, acquire)
        stack.callback(lock.release)
        scratch = _beside(path, ".scratch")
        shutil.rmtree(scratch, ignore_errors=True)  # left by a killed run
        scratch.mkdir()
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        yield


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    """The ledger in today's format, for one who holds it exclusively."""
    version = 0
    if exists(path):
        with connected(path, read_only=True) as connection:
            version = _format_of(connection, path)
    if version < len(MIGRATIONS):
        _migrate(path, version)
    with connected(path) as connection:
        db = _in_bounded_memory(connection, _beside(path, ".scratch"))
        yield db
        with suppress(duckdb.Error):  # what was committed is safe in the write-ahead log
            db.rows("checkpoint ledger")
    with suppress(_BusyError, duckdb.Error, PermissionError):  # another program may have it now
        _pad(path)


def _pad(path: Path) -> None:
    """DuckDB leaves out free blocks at the end, and it is slow to tell that from a cut file."""
    with instances.connection() as connection:  # a new one, since the writer's count is lower
        _attach(connection, path, "read_only")
        length = damage.full_length(Database(connection))
    if path.stat().st_size < length:
        os.truncate(path, length)


def _in_bounded_memory(connection: duckdb.DuckDBPyConnection, scratch: Path) -> Database:
    """Large loads spill to disk, so memory does not grow with the logs."""
    db = Database(connection, scratch)
    db.limit_memory(USUAL_MEGABYTES)
    db.rows(f"set temp_directory = {literal(scratch / 'spill')}")
    return db


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A place for the ledger's next file, which takes over only if the block ends well."""
    if exists(path):
        with connected(path) as connection:
            connection.execute("checkpoint ledger")  # so that the file alone is the whole ledger
    draft = _beside(path, ".scratch") / "draft.duckdb"
    yield draft
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    when_free(path, lambda: _swap(draft, path))


def _swap(draft: Path, path: Path) -> None:
    try:
        _beside(path, ".wal").unlink(missing_ok=True)
        draft.replace(path)
    except PermissionError:
        if sys.platform == "win32":  # where a reader or a virus scanner can have either file open
            raise _BusyError("another program") from None
        raise


def _migrate(path: Path, version: int) -> None:
    """Works on copies, so that a failure or a kill leaves the ledger as it was."""
    with replacing(path) as draft:
        try:
            _apply_migrations(draft, 0)
            if version:
                migrated = shutil.copyfile(path, draft.with_name("migrated.duckdb"))
                _apply_migrations(migrated, version)
                _copy_masked(migrated, draft)
                migrated.unlink()
                reports.remove_outdated(path)
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise LedgerError(f"Could not migrate {path}, which is unchanged: {error}") from None


def _apply_migrations(path: Path, version: int) -> None:
    with connected(path) as connection:
        db = _in_bounded_memory(connection, path.parent)
        for migration in MIGRATIONS[version:]:
            db.rows(migration.read_text(encoding="utf-8"))
        db.rows("delete from _private.format")
        db.rows(f"insert into _private.format values ({len(MIGRATIONS)})")
        db.rows("checkpoint ledger")


def _copy_masked(source: Path, target: Path) -> None:
    from gate_ledger.store.migrating import copy_masked  # the masks are slow to import

    with connected(target) as connection:
        db = _in_bounded_memory(connection, target.parent)
        copy_masked(db, source)
        db.rows("checkpoint ledger")


def _format_of(connection: duckdb.DuckDBPyConnection, path: Path) -> int:
    try:
        version: int = connection.execute("select version from _private.format").fetchall()[0][0]
    except (duckdb.CatalogException, duckdb.BinderException, IndexError):
        raise _not_a_ledger(path) from None
    if version > len(MIGRATIONS):
        raise LedgerError(
            f"{path} has format {version}, and this gate-ledger knows formats up to "
            f"{len(MIGRATIONS)}. Upgrade gate-ledger; the ledger is unchanged."
        )
    return version


def _not_a_ledger(path: Path) -> LedgerError:
    return LedgerError(
        f"{path} is not a gate-ledger ledger. Give --ledger another file. "
        f"If it was your ledger, it is damaged. {damage.RESTORE}"
    )


@contextmanager
def connected(path: Path, *, read_only: bool = False) -> Iterator[duckdb.DuckDBPyConnection]:
    """The file as it is, once no other program holds it."""
    with ExitStack() as stack:
        yield when_free(path, lambda: stack.enter_context(_connected_now(path, read_only)))


@contextmanager
def _connected_now(path: Path, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    if path.exists() and not is_duckdb(path):  # DuckDB would open a CSV or SQLite file too
        raise _not_a_ledger(path)
    with instances.connection() as connection:
        _attach(connection, path, "read_only" if read_only else _WRITING)
        if damage.is_cut_short(connection, path):
            raise damage.error(path, damage.CUT_SHORT)
        yield connection


def _attach(connection: duckdb.DuckDBPyConnection, path: Path, options: str) -> None:
    try:
        connection.execute(f"attach {literal(path)} as ledger ({options}); use ledger")
    except duckdb.Error as error:
        if holder := _HOLDER.search(str(error)):
            raise _BusyError(holder[1]) from None
        if re.search("set lock|handle conflict|already attached", str(error)):
            raise _BusyError("another connection") from None
        # These words are DuckDB's. Windows gives the reason after them, in its own language.
        is_refused = sys.platform == "win32" and "Cannot open file" in str(error)
        if is_refused and os.access(path, os.W_OK):
            raise _BusyError("another program") from None
        raise


def is_duckdb(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(12)[8:] == b"DUCK"
    except PermissionError:  # Windows says this of a locked file; DuckDB will name the cause
        return True


def when_free(path: Path, attempt: Callable[[], T]) -> T:
    started, told = time.monotonic(), False
    while True:
        try:
            return attempt()
        except _BusyError as holder:
            waited = time.monotonic() - started
            if waited > WAIT_SECONDS:
                raise LedgerError(
                    f"The ledger {path} is held by {holder}. "
                    "Let it finish or close its connection, then try again."
                ) from None
            if waited > 1 and not told:
                log.warning("Waiting for the ledger, which is held by %s.", holder)
                told = True
            time.sleep(0.1)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (duckdb.InterruptException, RuntimeError) as error:
        # This is how DuckDB reports Ctrl-C in the middle of a query.
        if isinstance(error, RuntimeError) and str(error) != "Query interrupted":
            raise
        raise KeyboardInterrupt from None
    except (OSError, duckdb.Error) as error:
        if is_closed_pipe(error):
            raise
        raise _explanation(path, error) from error


def _explanation(path: Path, error: Exception) -> LedgerError:
    if what := damage.shown_by(error):
        return damage.error(path, what)
    if isinstance(error, OSError | duckdb.OperationalError | duckdb.FatalException):
        return LedgerError(
            f"Could not use the ledger {path}: {error}. Check its folder's free space and "
            "permissions, then run the command again. What was stored before is kept."
        )
    return LedgerError(
        f"The ledger {path} may be damaged: {error}. Keep a copy, and run `gate-ledger doctor`."
    )


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)
