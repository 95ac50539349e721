"""Queries for the rows that some exports hold of a table, repeats and all."""

from collections.abc import Sequence

from gate_ledger.store.database import identifier, path_literal
from gate_ledger.store.exports.folder import layouts
from gate_ledger.store.exports.folder.locating import Export


def rows_in(exports: Sequence[Export], table: str, columns: dict[str, str]) -> str:
    """The rows have these columns and types, and the position of their `export` in the list."""
    columns = {"export": "bigint"} | columns
    blank = ", ".join(f"null::{kind} as {identifier(name)}" for name, kind in columns.items())
    typed = ", ".join(f"{identifier(n)}::{kind} as {identifier(n)}" for n, kind in columns.items())
    nothing = f"(select {blank} limit 0)"
    queries = [nothing]
    for layout in dict.fromkeys(export.layout for export in exports):
        folders = set(layouts.FOLDER.findall(layout.queries.get(table, "")))
        own = {
            number: export
            for number, export in enumerate(exports)
            # An export that is older than a table has no rows of it.
            if export.layout is layout and folders <= export.manifest.tables.keys()
        }
        if folders and own:
            query = _filled_in(layout.queries[table], own)
            queries.append(f"select {typed} from ({nothing} union all by name ({query}))")
    return " union all ".join(queries)


def _filled_in(query: str, exports: dict[int, Export]) -> str:
    return layouts.FOLDER.sub(lambda found: _read(found[1], exports), query)


def _read(folder: str, exports: dict[int, Export]) -> str:
    files = {
        path_literal(file): number
        for number, export in exports.items()
        for file in export.manifest.files(export.path, folder)
    }
    # Derived tables can gain columns within one format.
    options = f"hive_partitioning = false, union_by_name = {folder.startswith('internal/')}"
    return f"""(
        select *, {list(files.values())}[file_index::bigint + 1] as export,
            (file_index::bigint << 40) + file_row_number as rowid
        from read_parquet([{", ".join(files)}], {options})
    )"""
