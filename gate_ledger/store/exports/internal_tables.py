"""The tables in an export's `internal` folder, over which the views can be made again."""

import secrets

from gate_ledger.store import tables
from gate_ledger.store.database import Database, literal
from gate_ledger.store.exports.text_free import name_or, select

# These show which sessions of different exports belong together. They are of no use without facts.
ERRANDS = ("launches", "errands")
DERIVED = [name for name in tables.DERIVED if name not in (*ERRANDS, "candidates")]
RELATIONS = {
    **{f"internal/{name}": f"_private.{name}" for name in (*DERIVED, *ERRANDS)},
    "internal/prices": "_internal.prices",
}

# The columns that an export without text keeps. It has no full facts or judgments, so what the
# views need of those is here too.
_KEPT = {
    "checks": """check_id tool_use_id session_id agent_id gate gate_type judge silent_passes sees
        checked_at answered_at decision conditional decision_source is_unsure error_class
        error_class_source arc_id cycle_id round previous_check_id follow_up
        reviser finding_came_back later_gate escaped minutes tokens reported_tokens late_kinds""",
    "findings": """finding_id check_id session_id position severity blocking error_class fault_id
        fate fate_source""",
    "cycles": "cycle_id session_id gate_type rounds first_decision outcome",
    "arcs": "arc_id session_id arc_type agents active_minutes started_at",
    "runs": """session_id steps tool_calls retries branches rollbacks tokens model version effort
        route shape last_test inferred_outcome""",
    "shipments": "check_id session_id tool_use_id shipped_at action",
    "pushes": "push_id session_id pushed_at",
    "pushed_passes": "check_id session_id push_id",
    "reviewer_responses": "check_id session_id message_id",
    "interventions": "intervention_id session_id arc_id intervened_at kind",
    "sightings": "check_id session_id seen_at",
    "agreements": "session_id drawn labeller label agrees",
    "set_aside": "session_id",
    "prices": """day from_tokens below_tokens input output cache_read cache_write cache_write_1h
        lacks_speed""",
    "responses": """message_id session_id agent_id logged_at copy_rank effort input_tokens
        output_tokens cache_read_tokens cache_write_tokens cache_write_5m_tokens
        cache_write_1h_tokens complete""",
    "settings": "session_id name first_at last_at",
    "judgments": "session_id subject topic made_at",
    "outcomes": "session_id outcome source made_at",
    "trial_runs": "session_id",
}
# The view of repositories takes a session's origin for the folder of its repository.
_SETTINGS = """(
    select session_id, 'project' as name, project as value, started_at as first_at,
        ended_at as last_at
    from sessions
    union all select session_id, 'source', source, null, null from _internal.session_sources
    union all select session_id, 'origin', repository, min(first_at), max(last_at)
    from _private.settings left join sessions using (session_id) group by all
)"""
_SOURCES = {
    "prices": "_internal.prices",
    "settings": _SETTINGS,
    "judgments": """(
        from _private.judgments where topic in ('review', 'correction', 'sample', 'fate')
    )""",
    "outcomes": "_internal.latest_outcomes",
    "trial_runs": "_internal.trial_sessions",
}
NOT_A_GATE = "if(topic in ('correction', 'sample'), answer ->> 'is_gate', null) = 'false'"
_SET_UP = ("model", "version", "effort", "route", "shape", "source")


def without_text(db: Database) -> dict[str, str]:
    """By folder, a query for each table."""
    stand_ins = _stand_ins(secrets.token_hex(16))
    return {
        f"internal/{table}": select(
            db, _SOURCES.get(table, f"_private.{table}"), kept.split(), **stand_ins.get(table, {})
        )
        for table, kept in _KEPT.items()
    }


def _stand_ins(salt: str) -> dict[str, dict[str, str]]:
    """By table, SQL for the columns of text that views join by.

    The name of a branch or a folder can be guessed from its hash. So these hashes are salted, and
    the salt is thrown away: they are equal within one export, and tell nothing beyond it.
    """

    def key(value: str) -> str:
        return f"md5({literal(salt)} || {value})"

    def hidden(value: str) -> str:  # for a column that a view would show
        return f"'stand-in#' || {key(value)}"

    def name(value: str, column: str) -> str:
        return name_or(hidden(value), value, column)

    pushed = {
        "branch": key("branch"),
        "commit_hash": key("left(commit_hash, 7)"),
        "pull_request": f"('0x' || left({key('pull_request')}, 15))",
    }
    priced = {"model": name("model", "model"), "speed": name("speed", "speed")}
    set_up = (f"'{n}', {name(f'(attributes ->> {literal(n)})', n)}" for n in _SET_UP)
    return {
        "checks": {
            **pushed,
            "late_key": key("late_key"),
            **{n: name(n, "model") for n in ("model", "reviewer_model", "reported_model")},
            "rule": "if(rule = 'bypassed', rule, null)",
        },
        "findings": {
            "file": hidden(r"regexp_extract(file, '[^/\\]*$')"),
            "comment_key": key("comment_key"),
        },
        "pushes": pushed,
        "pushed_passes": {"files": f"[{hidden('file')} for file in files]"},
        "prices": priced,
        "responses": priced,
        "settings": {"value": f"if(name = 'source', {name('value', 'source')}, {hidden('value')})"},
        "judgments": {
            "judgment_id": key("judgment_id"),
            "answer": f"""if({NOT_A_GATE}, '{{"is_gate": false}}', null)""",
        },
        "outcomes": {
            "outcome_id": key("outcome_id"),
            "trial": hidden("trial"),
            "attributes": f"json_object({', '.join(set_up)})",
        },
    }
