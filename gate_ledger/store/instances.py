"""Starts DuckDB, and keeps it for the next opening, since starting it costs more than most queries.

An instance that is kept has no ledger attached, so it holds no file and no lock.
"""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import duckdb

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",  # or a large query would spill log text into the working folder
}
# What a command can leave behind, beyond its connection. A person's own SQL can leave anything,
# and shows by the first, which cannot be set back.
_TRACES = """
    select current_setting('enable_external_access'), current_setting('threads'),
        current_setting('preserve_insertion_order'), current_setting('disabled_optimizers'),
        count(*)
    from duckdb_databases()
"""


class _Instance:
    def __init__(self) -> None:
        self.root = _started(enable_external_file_cache=False)  # no rows outlast their command
        self._when_new = self.root.execute(_TRACES).fetchall()

    def make_as_new(self) -> bool:
        """Whether that worked. It does not once DuckDB has spilled, or met a fatal error."""
        with suppress(duckdb.Error):
            self.root.execute("detach ledger; reset memory_limit; set temp_directory = ''")
            return self.root.execute(_TRACES).fetchall() == self._when_new
        return False


_idle: deque[_Instance] = deque(maxlen=1)
if hasattr(os, "register_at_fork"):  # a child would have the instance without its threads
    os.register_at_fork(before=_idle.clear)


@contextmanager
def connection() -> Iterator[duckdb.DuckDBPyConnection]:
    """For attaching a file as `ledger`, which is let go when the block ends, however it ends."""
    try:
        instance = _idle.pop()
    except IndexError:
        instance = _Instance()
    with ExitStack() as ending:
        ending.callback(instance.root.close)
        with closing(instance.root.cursor()) as cursor:
            yield _without_bar(cursor)
        if instance.make_as_new():
            ending.pop_all()
            _idle.append(instance)


def in_memory(scratch: Path) -> duckdb.DuckDBPyConnection:
    """An empty database in a ledger's place, which spills to the scratch folder."""
    started = _started(temp_directory=str(scratch))
    return _without_bar(started.execute("attach ':memory:' as ledger; use ledger"))


def _started(**settings: str | bool) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=_SETTINGS | settings).execute("set global TimeZone = 'UTC'")


def _without_bar(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    # In Jupyter without ipywidgets the bar is already off, and setting it is an error.
    if connection.execute("select current_setting('enable_progress_bar')").fetchall() == [(True,)]:
        connection.execute("set enable_progress_bar = false")
    return connection
