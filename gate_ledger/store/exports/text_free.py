"""The columns of an export, and which of them remain when it has no text."""

from gate_ledger.records import names
from gate_ledger.store import views
from gate_ledger.store.database import Database, identifier, literal

# An agent's id, unless it embeds the name of a teammate.
_ANONYMOUS_AGENT = "(acompact-)?[0-9a-f-]{1,40}|sidechain"
_SHAPES = {"model": names.MODEL, "agent_id": _ANONYMOUS_AGENT}
_GATES = ("gate", "later_gate")  # a gate's name is vetted when it is given


def queries(db: Database) -> dict[str, str]:
    """By view, a query in which any column that may hold text is NULL, so the schema stays."""
    allowed = views.columns_without_text(db)
    return {view: select(db, view, columns) for view, columns in allowed.items()}


def select(
    db: Database, relation: str, allowed: list[str] | None = None, /, **replaced: str
) -> str:
    """Every column of the relation. `replaced` gives the SQL for some, in place of their values."""
    columns = []
    for name, kind in db.column_types(relation).items():
        value = identifier(name) if allowed is None else _without_text(name, kind, allowed)
        value = f"({replaced[name]})" if name in replaced else value
        # Other engines take a time with no zone for local time.
        kind = "timestamptz" if kind == "TIMESTAMP" else kind
        columns.append(f"{value}::{kind} as {identifier(name)}")
    return f"select {', '.join(columns)} from {relation}"


def _without_text(name: str, kind: str, allowed: list[str]) -> str:
    """The SQL for a column's value. A log can hold anything where a name or an id is due."""
    column = identifier(name)
    if name not in allowed:
        return "null"
    if kind != "VARCHAR" or name in _GATES:
        return column
    stand_in = f"md5({column})" if name.endswith("_id") else "null"  # so that tables still join
    return name_or(stand_in, column, name)


def name_or(otherwise: str, value: str, column: str) -> str:
    """SQL for the value if it has the shape of this column's names."""
    shape = literal(_SHAPES.get(column, names.IDENTIFIER))
    return f"if(regexp_full_match({value}, {shape}), {value}, {otherwise})"
