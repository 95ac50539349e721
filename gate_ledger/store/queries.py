"""A person's own SQL."""

from typing import TYPE_CHECKING

import duckdb

from gate_ledger.model import LedgerError
from gate_ledger.store.database import Database

if TYPE_CHECKING:
    import polars as pl


def run_query(db: Database, query: str) -> "pl.DataFrame":
    # A read-only connection alone would still let COPY write files.
    db.rows("set enable_external_access = false")
    try:
        return db.frame(query)
    except duckdb.Error as error:
        raise LedgerError(
            f"{error}\nQueries are read-only. `gate-ledger sql` lists the views and their columns."
        ) from None


def public_columns(db: Database) -> "pl.DataFrame":
    return db.frame("""
        select table_name as view, column_name as "column", lower(data_type) as type
        from duckdb_columns()
        where database_name = current_database() and schema_name = 'main'
        order by table_name, column_index
    """)
