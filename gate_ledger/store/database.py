"""A connection, with the few ways in which the rest of the code uses one."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

import duckdb
import msgspec
from duckdb.sqltypes import DuckDBPyType
from msgspec import Struct, inspect

from gate_ledger.records.tables import Mark
from gate_ledger.store import spool
from gate_ledger.store.spool import Row
from gate_ledger.store.state import REVISION, Key, Value

if TYPE_CHECKING:
    import polars as pl

_COLUMN_TYPES: dict[type[inspect.Type], str] = {
    inspect.StrType: "varchar",
    inspect.EnumType: "varchar",
    inspect.IntType: "bigint",
    inspect.FloatType: "double",
    inspect.BoolType: "boolean",
    inspect.DateTimeType: "timestamp",
}
# Polars refuses these types, even inside a list, or shows their bytes.
_AS_TEXT = {
    *("bignum", "bit", "blob", "geometry", "interval", "time with time zone", "uhugeint"),
    *("union", "uuid", "variant"),
}
_USUAL_ROW_LIMIT = 2**22


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path | None = None) -> None:
        self._connection = connection
        self._scratch = scratch

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        """Runs a statement, and returns its rows if it has any."""
        return self._connection.execute(query, list(parameters) or None).fetchall()

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *parameters)]

    def value(self, query: str, *parameters: object) -> Any:
        return next(iter(self.column(query, *parameters)), None)

    def structs(self, row: type[Row], query: str, *parameters: object) -> list[Row]:
        names = list(columns_of(row))
        rows = self.rows(f"select {', '.join(names)} from ({query})", *parameters)
        return [msgspec.convert(dict(zip(names, values, strict=True)), row) for values in rows]

    def stream(self, query: str, file: Path) -> None:
        """Writes a query's rows as JSON lines, a few at a time."""
        result, encoder = self._connection.execute(query), msgspec.json.Encoder()
        names = [column[0] for column in result.description]
        with file.open("wb") as lines:
            while rows := result.fetchmany(64):
                lines.write(encoder.encode_lines(dict(zip(names, r, strict=True)) for r in rows))

    def frame(self, query: str, *parameters: object) -> "pl.DataFrame":
        import polars as pl

        relation = self._connection.sql(query, params=list(parameters) or None)
        if relation is None:
            return pl.DataFrame()
        try:
            return pl.DataFrame(_for_polars(relation, hugeint="bigint"))
        except duckdb.ConversionException:
            if "hugeint" not in [kind.id for kind in relation.types]:
                raise
            return pl.DataFrame(_for_polars(relation, hugeint="varchar"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.rows("begin")
        try:
            yield
        except BaseException:
            with suppress(duckdb.Error):  # the first error is the one worth reporting
                self.rows("rollback")
            raise
        self.rows("commit")

    @contextmanager
    def second_connection(self) -> Iterator["Database"]:
        """For another thread."""
        with closing(self._connection.cursor()) as cursor:
            cursor.execute("use ledger")
            yield Database(cursor)

    def limit_memory(self, megabytes: int) -> None:
        self.rows(f"set memory_limit = '{megabytes}MB'")

    def new_folder(self) -> Path:
        """A private folder for spooled rows, removed at the latest when the ledger closes."""
        return Path(tempfile.mkdtemp(prefix="rows-", dir=self._scratch))

    def empty_folders(self) -> None:
        """Removes the spooled rows that a failed step left behind."""
        for folder in self._scratch.glob("rows-*") if self._scratch else ():
            shutil.rmtree(folder)

    def insert(self, table: str, rows: Sequence[Struct]) -> None:
        if rows:
            folder = self.new_folder()
            spool.append(folder, table, rows)
            source = spooled(folder, table, type(rows[0]))
            self.rows(f"insert into _private.{table} by name {source}")
            shutil.rmtree(folder)

    def row_count(self, table: str) -> int:
        count: int = self.value(f"select count(*) from _private.{table}")
        return count

    def column_types(self, relation: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self.rows(f"describe {relation}")}

    def state(self, key: Key[Value]) -> Value | None:
        encoded = self.value(f"select value from _private.state where name = {literal(key.name)}")
        return msgspec.json.decode(encoded) if encoded else None

    def set_state(self, key: Key[Value], value: Value) -> None:
        self.rows("delete from _private.state where name = ?", key.name)
        encoded = msgspec.json.encode(value).decode()
        self.rows("insert into _private.state values (?, ?)", key.name, encoded)

    def raise_revision(self) -> None:
        """Puts the report out of date."""
        self.set_state(REVISION, (self.state(REVISION) or 0) + 1)


class ReadOnlyDatabase(Database):
    """Its state cannot change, so one query reads all of it."""

    def state(self, key: Key[Value]) -> Value | None:
        encoded = self._state.get(key.name)
        return msgspec.json.decode(encoded) if encoded else None

    @cached_property
    def _state(self) -> dict[str, str]:
        return dict(self.rows("select name, value from _private.state"))


def _for_polars(relation: duckdb.DuckDBPyRelation, hugeint: str) -> duckdb.DuckDBPyRelation:
    """An integer sum is a hugeint, which would arrive as a decimal."""
    types = [
        hugeint if kind.id == "hugeint" else "varchar" if _needs_text(kind) else None
        for kind in relation.types
    ]
    if not any(types) and len(set(relation.columns)) == len(types):
        return relation
    names = relation.project("*").columns  # which numbers the duplicates
    columns = (
        f"#{number}{f'::{kind}' if kind else ''} as {identifier(name)}"
        for number, (name, kind) in enumerate(zip(names, types, strict=True), start=1)
    )
    return relation.project(", ".join(columns))


def _needs_text(kind: object) -> bool:
    if not isinstance(kind, DuckDBPyType):  # an array lists its size among its children
        return False
    if kind.id in ("list", "array", "struct", "tuple", "map"):
        return any(_needs_text(child) for _, child in kind.children)
    return kind.id in _AS_TEXT


def literal(value: object) -> str:
    """DuckDB 1 takes a NUL for the end of the statement."""
    return "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def path_literal(path: Path) -> str:
    """For functions that read files, which take brackets and stars as patterns."""
    return literal("".join(f"[{c}]" if c in "[*?" else c for c in str(path)))


def columns_of(row: type[Struct]) -> dict[str, str]:
    return {name: _column_type(kind) for name, kind in _types_of(row).items()}


def marks_of(row: type[Struct]) -> dict[str, Mark]:
    """Each column's mark. Without one, text is private, unless it is an id or an enum."""
    hints, marks = get_type_hints(row, include_extras=True), {}
    for name, kind in _types_of(row).items():
        item = kind.item_type if isinstance(kind, inspect.ListType) else kind
        is_text = isinstance(item, inspect.StrType) and not name.endswith("_id")
        hint = hints[name]
        parts = [*get_args(hint), *(part for choice in get_args(hint) for part in get_args(choice))]
        given = (part for part in parts if isinstance(part, Mark))  # also of `Private[int] | None`
        marks[name] = next(given, Mark.PRIVATE if is_text else Mark.NAME)
    return marks


@cache
def _types_of(row: type[Struct]) -> dict[str, inspect.Type]:
    info = inspect.type_info(row)
    assert isinstance(info, inspect.StructType)
    return {field.name: _without_none(field.type) for field in info.fields}


def _without_none(kind: inspect.Type) -> inspect.Type:
    choices = kind.types if isinstance(kind, inspect.UnionType) else [kind]
    return next(choice for choice in choices if not isinstance(choice, inspect.NoneType))


def _column_type(kind: inspect.Type) -> str:
    if isinstance(kind, inspect.ListType):
        return _column_type(kind.item_type) + "[]"
    return _COLUMN_TYPES[type(kind)]


def spooled(folder: Path, table: str, row: type[Struct]) -> str | None:
    """A query for a table's spooled rows; None if there are none."""
    file = spool.file_of(folder, table)
    if not file.exists():
        return None
    columns = ", ".join(f"{literal(name)}: '{kind}'" for name, kind in columns_of(row).items())
    return (
        f"from read_ndjson({path_literal(file)}, columns = {{{columns}}},"
        f" maximum_object_size = {_room_for_a_row(file)}, hive_partitioning = false)"
    )


def _room_for_a_row(file: Path) -> int:
    """DuckDB sets twice this much aside in each thread, so it is no larger than the file needs."""
    size = file.stat().st_size
    if size < _USUAL_ROW_LIMIT:
        return size + 1
    with file.open("rb", buffering=2**20) as lines:
        return max(_USUAL_ROW_LIMIT, max(map(len, lines)) + 1)
