"""Where each kind of export has the rows of a ledger's tables."""

import re
from dataclasses import dataclass
from functools import cached_property

from gate_ledger.store import tables
from gate_ledger.store.exports.manifest import Manifest

FOLDER = re.compile(r"<(\w+/\w+)>")


@dataclass(frozen=True, eq=False)
class Layout:
    # By table. <FOLDER> stands for that folder's rows in all such exports, each with the number
    # of its `export`. A table or a column that is not here has no rows, or is NULL.
    queries: dict[str, str]
    has_views_only: bool = False

    @cached_property
    def folders(self) -> list[str]:
        return sorted(set(FOLDER.findall(" ".join(self.queries.values()))))


def layout_of(written: Manifest) -> Layout:
    if written.has_text:
        return FULL
    return VIEWS_ONLY if written.format == 1 else WITHOUT_TEXT


def _as_they_are(folder: str, *names: str) -> dict[str, str]:
    return {name: f"from <{folder}/{name}>" for name in names}


_DERIVED = _as_they_are("internal", *tables.READ_BY_VIEWS, "prices")
_FACTS_IN_VIEWS = {
    "calls": "select *, called_at as logged_at from <views/tool_calls>",
    "results": "select *, result as text from <views/tool_calls>",
    "messages": """
        select *, 'compaction:' || compaction_id as message_key, 'compaction' as kind,
            compacted_at as logged_at, trigger as status
        from <views/compactions>
    """,
}

# Of a full export that an earlier release wrote, only the facts, judgments and prices are read.
FULL = Layout(
    _DERIVED
    | _as_they_are("internal", *tables.ERRANDS)
    | _as_they_are("facts", *tables.FACTS)
    | _as_they_are("judgments", *tables.JUDGMENTS)
)
WITHOUT_TEXT = Layout(
    _DERIVED
    | _FACTS_IN_VIEWS
    | _as_they_are("internal", "responses", "settings", "judgments", "outcomes", "trial_runs")
)
# What release 0.1.0 wrote without text.
VIEWS_ONLY = Layout(
    {
        **_FACTS_IN_VIEWS,
        **_as_they_are("views", "cycles", "arcs"),
        "checks": """
            -- Only of this hook is it sure that its passes were logged.
            select *, judge = 'hook' and gate <> 'hook:Stop' as silent_passes
            from <views/gate_checks>
        """,
        "findings": """
            select export, finding_id, check_id, session_id, severity, blocking, f.title,
                f.error_class, file, line, detail, finding_id as fault_id,
                try_cast(split_part(finding_id, '-', -1) as bigint) as position
            from <views/findings> as f join <views/gate_checks> using (export, check_id)
        """,
        "responses": """
            select *, responded_at as logged_at, not is_lower_bound as complete
            from <views/responses>
        """,
        "settings": """
            select export, session_id, 'project' as name, coalesce(project, '') as value,
                started_at as first_at, ended_at as last_at
            from <views/sessions>
        """,
        "runs": """
            select *, if(outcome_source = 'rule', outcome, null) as inferred_outcome
            from <views/runs> where steps is not null
        """,
        "outcomes": """
            select export, session_id, session_id as outcome_id, task, arm,
                if(outcome_source = 'rule', null, outcome) as outcome, outcome_source as source,
                coalesce(trial, if(outcome_source = 'stated', 'stand-in#', null)) as trial,
                json_object(
                    'project', if(steps is null, project, null), 'model', model,
                    'version', version, 'effort', effort, 'route', route, 'shape', shape
                ) as attributes
            from <views/runs>
        """,
        # A trial's session that has no outcome is missing from the runs.
        "trial_runs": """
            select export, session_id from <views/responses>
            except select export, session_id from <views/runs>
            where trial is null and outcome_source is distinct from 'stated'
        """,
    },
    has_views_only=True,
)
