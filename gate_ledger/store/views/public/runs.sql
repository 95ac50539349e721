create or replace view runs as
with compacted as (
    select session_id, count(*) as compactions from main.compactions group by session_id
),
spent as (
    select
        session_id,
        case when count(cost_usd) = count(*) then sum(cost_usd order by cost_usd) end as cost_usd,
        count(cost_usd) = count(*) and bool_or(cost_is_lower_bound) as cost_is_lower_bound
    from main.responses group by session_id
),
joined as (
    select
        session_id, r.* exclude (session_id), o.task, o.arm, o.trial, o.outcome,
        o.source as given_by, coalesce(o.attributes ->> 'source', s.source) as source,
        o.attributes, s.started_at, s.ended_at, c.compactions, d.cost_usd, d.cost_is_lower_bound,
        coalesce(o.attributes ->> 'project', s.project) as project,
        coalesce(o.attributes ->> 'repository', o.attributes ->> 'project', s.repository)
            as repository
    from _private.runs as r
    full join _internal.latest_outcomes as o using (session_id)
    left join main.sessions as s using (session_id)
    left join spent as d using (session_id)
    left join compacted as c using (session_id)
    where o.trial is not null or session_id not in (from _internal.trial_sessions)
)
select
    session_id as run_id, session_id, project, started_at,
    coalesce(task, case
        when count(*) over repeats > 1
        then prompt_start || ' #' || left(md5(min(project) over repeats || prompt_digest), 6)
    end) as task,
    arm, _internal.shown(trial) as trial,
    coalesce(outcome, inferred_outcome) as outcome,
    case when outcome is not null then given_by when inferred_outcome is not null then 'rule' end
        as outcome_source,
    steps, tool_calls, retries, branches, rollbacks,
    case when steps is not null then coalesce(compactions, 0) end as compactions,
    tokens,
    case when steps is not null then epoch(ended_at - started_at) / 60 end as minutes,
    case when steps >= 50 then 'long' when steps < 50 then 'short' end as length,
    case
        when retries + branches + rollbacks >= 3 then 'tangled'
        when steps is not null then 'simple'
    end as tangle,
    _internal.shown(coalesce(attributes ->> 'model', model)) as model,
    _internal.shown(coalesce(attributes ->> 'version', version)) as version,
    _internal.shown(coalesce(attributes ->> 'effort', effort)) as effort,
    _internal.shown(coalesce(attributes ->> 'route', route)) as route,
    _internal.shown(coalesce(attributes ->> 'shape', shape)) as shape,
    repository,
    cost_usd,
    coalesce(cost_is_lower_bound, false) as cost_is_lower_bound,
    _internal.shown(source) as source
from joined
window repeats as (partition by repository, prompt_digest);

comment on view runs is 'One row for each run, which is a session seen as one attempt at a task.';
comment on column runs.run_id is 'The id of the run, which is that of its session.';
comment on column runs.session_id is 'The session that the run is.';
comment on column runs.project is
    'The project that its outcome names, or else the folder in which its session began.';
comment on column runs.repository is
    'The repository or project that its outcome names, or else the repository of its session.';
comment on column runs.started_at is 'When it began, in UTC.';
comment on column runs.task is
    'The task that its outcome names. Otherwise, runs of one repository with the same first prompt '
    'share a task that is named after that prompt.';
comment on column runs.arm is 'The arm of a trial or of an outcomes file that it belongs to.';
comment on column runs.trial is 'The trial that made it, if any.';
comment on column runs.outcome is
    'How it ended: `pass`, `fail` or `error` (the run broke, which says nothing of the work).';
comment on column runs.outcome_source is
    'Where the outcome comes from: `stated` by a trial, given by a `human` in an outcomes file, '
    'or inferred by a `rule` from the last check.';
comment on column runs.steps is 'How many responses the main agent received.';
comment on column runs.tool_calls is 'How many calls the main agent and its subagents made.';
comment on column runs.retries is
    'How many calls repeated a failed call or checked rejected work again.';
comment on column runs.branches is 'How many times the person rewound the conversation.';
comment on column runs.rollbacks is 'How many times changes were undone.';
comment on column runs.compactions is 'How many compactions it had.';
comment on column runs.tokens is
    'All the tokens read and written, including those of subagents and the cache.';
comment on column runs.minutes is 'The time from its first record to its last.';
comment on column runs.length is
    'Whether it is `short` or `long`. A long run has 50 steps or more.';
comment on column runs.tangle is
    'Whether it is `simple` or `tangled`. A tangled run has three or more retries, branches and '
    'rollbacks in all.';
comment on column runs.model is
    'The model that took most of its steps, unless its outcome names one.';
comment on column runs.version is
    'The version of the agent that it began with, unless its outcome names one.';
comment on column runs.effort is
    'The reasoning effort of most of its steps, unless its outcome names one.';
comment on column runs.route is
    'The provider that its first requests went to, where the log or its outcome names one.';
comment on column runs.shape is
    'A hash of the system prompt and tools that it began with, where the log or its outcome gives'
    ' one.';
comment on column runs.cost_usd is
    'The US dollars of all its responses at list price, or NULL if any of them has no price.';
comment on column runs.cost_is_lower_bound is 'Whether any of its responses may have cost more.';
comment on column runs.source is
    'The agent that wrote its log, `claude-code` or `codex`, unless its outcome names a source.';

insert into _internal.columns_without_text values ('runs', [
    'run_id', 'started_at', 'outcome', 'outcome_source', 'compactions', 'minutes', 'length',
    'tangle', 'cost_usd', 'cost_is_lower_bound', 'source'
]);
