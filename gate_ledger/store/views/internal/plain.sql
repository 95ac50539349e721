-- The views that only name or narrow private tables, and so stand on no view of another file.

-- An export without text has stand-ins for the names that rows are joined by. They show as NULL.
create macro _internal.shown(name) as case when not starts_with(name, 'stand-in#') then name end;

-- In a folder of exports, what the export of each session holds. A ledger has no rows here.
create table _internal.exported_sessions (
    session_id varchar,
    has_text boolean,
    has_views_only boolean,  -- as release 0.1.0 wrote it
    has_commits boolean  -- and resolutions, which releases up to 0.2.0 did not export
);

-- The sessions whose export lacks what the questions about runs and compactions need.
create view _internal.partial_sessions as
select session_id from _internal.exported_sessions where has_views_only or not has_text;

-- Every session that has facts, even one that names no project.
create view _internal.session_ids as
select session_id from _private.settings union select session_id from _private.messages;

-- The agent that wrote each session. One that names none is Claude Code's.
create view _internal.session_sources as
select session_id, coalesce(named.source, 'claude-code') as source
from (select session_id from _private.settings union select session_id from _private.checks)
left join (
    select session_id, min(value) as source from _private.settings where name = 'source' group by all
) as named using (session_id);

-- The folder in which each session began.
create view _internal.first_folders as
select session_id, first(value order by first_at nulls last, value) as project
from _private.settings
where name = 'project' and value <> ''
group by session_id;

-- Every message. Picking rows by `row` lets DuckDB skip the text of the others.
create view _internal.messages as
select rowid as row, * from _private.messages;

-- Every label that a model or a person has given.
create view _internal.judgments as from _private.judgments;

-- The outcome that holds for each session that was given one.
create view _internal.latest_outcomes as
from _private.outcomes
qualify row_number() over (partition by session_id order by made_at desc, outcome_id) = 1;

-- Every finished run of a trial.
create view _internal.trial_runs as from _private.trial_runs;

-- The files of a trial's run at each step, by hash.
create view _internal.trial_states as from _private.trial_states;

-- The sessions of trials. A run that was cut off, or not chosen, is known by the folder it ran in.
create view _internal.trial_sessions as
select session_id from _private.trial_runs
union select session_id from _private.settings
where name = 'project' and regexp_matches(value, '[/\\]gate-ledger-trial-\w+[/\\]');

-- What the logs alone say of each run.
create view _internal.logged_runs as from _private.runs;

-- The long texts of each check, for a question that has its other columns already.
create view _internal.check_texts as
select check_id, decision, title, evidence, resolution_evidence, feedback, request
from _private.checks;

-- Each commit, push or merge that was made while a review's rejection was open.
create view _internal.shipments as from _private.shipments;

-- Each label by rule or model that a person's label can be compared with.
create view _internal.agreements as from _private.agreements;

-- The calls that may be checks of a gate that no definition covers.
create view _internal.candidates as from _private.candidates;

-- Each errand whose launch is known. Deriving reads it, and then renews it.
create table _internal.matches as
select *, '' as check_id, '' as caller_id from _private.errands limit 0;
