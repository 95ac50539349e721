"""What an export without text has in each column. Whatever is not marked or listed is NULL.

The name of a branch or a folder can be guessed from its hash. So stand-ins are salted, and the
salt is thrown away: they are equal within one export, and tell nothing beyond it.
"""

import secrets
from collections.abc import Mapping

from gate_ledger.records import names
from gate_ledger.records.tables import Mark
from gate_ledger.store import tables, views
from gate_ledger.store.database import Database, identifier, literal, marks_of

# An agent's id, unless it embeds the name of a teammate.
_ANONYMOUS_AGENT = "(acompact-)?[0-9a-f-]{1,40}|sidechain"
# A view shows these as its row has them. It shows no stand-in.
_IN_VIEWS = {Mark.NAME: Mark.NAME, Mark.MODEL: Mark.NAME, Mark.GATE: Mark.GATE}
# The columns that are kept although no row marks them. Such an export has no full facts or
# judgments, so what the views need of those is here.
_LISTED = {
    "cycles": "outcome",
    "prices": """day from_tokens below_tokens input output cache_read cache_write cache_write_1h
        lacks_speed""",
    "responses": """message_id session_id agent_id logged_at copy_rank effort input_tokens
        output_tokens cache_read_tokens cache_write_tokens cache_write_5m_tokens
        cache_write_1h_tokens complete reader""",
    "settings": "session_id name first_at last_at",
    "judgments": "session_id subject topic made_at",
    "outcomes": "session_id outcome source made_at",
    "trial_runs": "session_id",
}
_SOURCES = {
    "prices": "_internal.prices",
    # The view of repositories takes a session's origin for the folder of its repository.
    "settings": """(
        select session_id, 'project' as name, project as value, started_at as first_at,
            ended_at as last_at
        from sessions
        union all select session_id, 'source', source, null, null from _internal.session_sources
        union all select session_id, 'origin', repository, min(first_at), max(last_at)
        from _private.settings left join sessions using (session_id) group by all
    )""",
    "judgments": """(
        from _private.judgments where topic in ('review', 'correction', 'sample', 'fate')
    )""",
    "outcomes": "_internal.latest_outcomes",
    "trial_runs": "_internal.trial_sessions",
}
NOT_A_GATE = "if(topic in ('correction', 'sample'), answer ->> 'is_gate', null) = 'false'"
_SET_UP = ("model", "version", "effort", "route", "shape", "source")


def queries(db: Database) -> dict[str, str]:
    """By folder, a query for each view and table. Every column stays, so the schema does."""
    salt, listed = secrets.token_hex(16), views.columns_without_text(db)
    found = {}
    for view in views.public(db):
        of_row = _marks("checks" if view == "gate_checks" else view)
        marks = {name: _IN_VIEWS[mark] for name, mark in of_row.items() if mark in _IN_VIEWS}
        marks |= dict.fromkeys(listed.get(view, ()), Mark.NAME)
        found[f"views/{view}"] = _select(db, view, marks, salt, {})
    stand_ins = _stand_ins(salt)
    for table in dict.fromkeys([*tables.READ_BY_VIEWS, *_LISTED]):
        marks = _marks(table) | dict.fromkeys(_LISTED.get(table, "").split(), Mark.NAME)
        relation = _SOURCES.get(table, f"_private.{table}")
        found[f"internal/{table}"] = _select(db, relation, marks, salt, stand_ins.get(table, {}))
    return found


def _marks(table: str) -> dict[str, Mark]:
    return marks_of(tables.DERIVED[table].row) if table in tables.DERIVED else {}


def _select(
    db: Database, relation: str, marks: Mapping[str, Mark], salt: str, given: Mapping[str, str]
) -> str:
    """`given` has the SQL for the columns that no mark describes."""
    columns = []
    for name, kind in db.column_types(relation).items():
        mark = marks.get(name, Mark.PRIVATE)
        if kind.endswith("[]") and mark not in (Mark.PRIVATE, Mark.LONG):
            item = _value(mark, "item", name, kind.removesuffix("[]"), salt)
            value = f"[{item} for item in {identifier(name)}]"
        else:
            value = given.get(name) or _value(mark, identifier(name), name, kind, salt)
        columns.append(f"({value})::{kind} as {identifier(name)}")
    return f"(select {', '.join(columns)} from {relation})"


def _value(mark: Mark, value: str, column: str, kind: str, salt: str) -> str:
    match mark:
        case Mark.NAME if kind == "VARCHAR":  # a log can hold anything where a name or id is due
            # An id is hashed, so that tables still join.
            return _name_or(f"md5({value})" if column.endswith("_id") else "null", value, column)
        case Mark.NAME | Mark.GATE:
            return value
        case Mark.MODEL:
            return _name_or(_hidden(value, salt), value, "model")
        case Mark.RULE:
            return f"if({value} = 'bypassed', {value}, null)"
        case Mark.KEY:
            key = _key(value, salt)
            return key if kind == "VARCHAR" else f"'0x' || left({key}, 15)"
        case Mark.COMMIT:
            return _key(f"left({value}, 7)", salt)
        case Mark.FILE:
            return _hidden(rf"regexp_extract({value}, '[^/\\]*$')", salt)
        case Mark.PRIVATE | Mark.LONG:
            return "null"


def _stand_ins(salt: str) -> dict[str, dict[str, str]]:
    """For the tables that are not derived, SQL for the columns of text that views join by."""

    def name(value: str, column: str) -> str:
        return _name_or(_hidden(value, salt), value, column)

    priced = {"model": name("model", "model"), "speed": name("speed", "speed")}
    set_up = (f"'{n}', {name(f'(attributes ->> {literal(n)})', n)}" for n in _SET_UP)
    setting = f"if(name = 'source', {name('value', 'source')}, {_hidden('value', salt)})"
    return {
        "prices": priced,
        "responses": priced,
        "settings": {"value": setting},
        "judgments": {
            "judgment_id": _key("judgment_id", salt),
            "answer": f"""if({NOT_A_GATE}, '{{"is_gate": false}}', null)""",
        },
        "outcomes": {
            "outcome_id": _key("outcome_id", salt),
            "trial": _hidden("trial", salt),
            "attributes": f"json_object({', '.join(set_up)})",
        },
    }


def _key(value: str, salt: str) -> str:
    return f"md5({literal(salt)} || {value})"


def _hidden(value: str, salt: str) -> str:
    """For a column that a view would show."""
    return f"'stand-in#' || {_key(value, salt)}"


def _name_or(otherwise: str, value: str, column: str) -> str:
    """SQL for the value if it has the shape of this column's names."""
    shape = {"model": names.MODEL, "agent_id": _ANONYMOUS_AGENT}.get(column, names.IDENTIFIER)
    return f"if(regexp_full_match({value}, {literal(shape)}), {value}, {otherwise})"
