"""The views. They are made again whenever the code changes.

A file in public/ makes a view of the `main` schema, and describes it and its columns. An export
without text keeps what the derived row of the same name keeps, and any columns that the file lists.
A file in internal/ makes the views of one subject in the `_internal` schema, which serves our own
questions and is neither public nor exported.

A view names any other view with its schema, as in `main.sessions`, and so its file is run later.

What is worked out across sessions is slow, and nearly every query needs it. Such a view is named
`NAME_afresh`, and its rows are kept in a table `NAME`, which is renewed after each deriving.
"""

import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

from gate_ledger.store.database import Database

_CREATED = re.compile(r"^create (?:or replace )?\w+ ([\w.]+)", re.M)
_USED = re.compile(r"\b(?:main\.|(?=_internal\.))([\w.]+)")
_KEPT = re.compile(r"^create view (\S+)_afresh", re.M)
# These are slow to plan, and have no rows unless the query beside them has.
_ONLY_WITH = {
    "_internal.comment_readings": "select 1 from _private.findings where comment_key is not null",
    "_internal.late_readings": "select 1 from _private.checks where gate_type in ('ci', 'pr')",
    "_internal.judged_passes": "select 1 from _internal.late_readings",
    "_internal.commit_sequels": "select 1 from _private.commits, _private.pushes",
    "_internal.commit_reviews": "select 1 from _private.commits",
}


@cache
def _scripts() -> list[str]:
    """The text of each file, after those that it reads from."""
    files = sorted(Path(__file__).parent.glob("*/*.sql"))
    scripts = [file.read_text(encoding="utf-8") for file in files]
    makers = {name: script for script in scripts for name in _CREATED.findall(script)}
    needs = {
        script: [
            makers[name] for name in _USED.findall(script) if makers.get(name, script) != script
        ]
        for script in scripts
    }
    return list(TopologicalSorter(needs).static_order())


def create(db: Database) -> None:
    db.rows("""
        drop schema if exists _internal cascade;
        create schema _internal;
        create table _internal.columns_without_text (view_name varchar, column_names varchar[])
    """)
    for script in _scripts():
        db.rows(script)


def renew_kept(db: Database) -> None:
    for name in _KEPT.findall("\n".join(_scripts())):
        db.rows(f"delete from {name}")
        if name not in _ONLY_WITH or db.rows(f"{_ONLY_WITH[name]} limit 1"):
            db.rows(f"insert into {name} from {name}_afresh")


def public(db: Database) -> list[str]:
    """The names of the public views, in alphabetical order."""
    return db.column("""
        select view_name from duckdb_views()
        where database_name = current_database() and schema_name = 'main' order by view_name
    """)


def columns_without_text(db: Database) -> dict[str, list[str]]:
    """By public view, the columns that an export without text keeps besides its row's."""
    return dict(db.rows("from _internal.columns_without_text order by view_name"))
