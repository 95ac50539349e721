-- No table has a primary key: the indexes would double the file and the time to load.
-- loading.py keeps each fact once.
create schema _private;

create table _private.format (version integer not null);

-- Facts. facts.py describes the columns.

create table _private.calls (
    session_id varchar not null, agent_id varchar, logged_at timestamp not null,
    copy_rank bigint not null, weight bigint not null,
    tool_use_id varchar not null, tool varchar not null, input varchar not null,
    message_id varchar, keeps_result boolean not null, plan_digest varchar
);

create table _private.results (
    session_id varchar not null, agent_id varchar, logged_at timestamp not null,
    copy_rank bigint not null, weight bigint not null,
    tool_use_id varchar not null, text varchar, is_error boolean not null,
    status varchar, task_id varchar, denial varchar
);

create table _private.messages (
    session_id varchar not null, agent_id varchar, logged_at timestamp not null,
    copy_rank bigint not null, weight bigint not null,
    message_key varchar not null, kind varchar not null, text varchar not null,
    name varchar, ref varchar, status varchar, detail varchar
);

create table _private.responses (
    session_id varchar not null, agent_id varchar, logged_at timestamp not null,
    copy_rank bigint not null, weight bigint not null,
    message_id varchar not null, model varchar, effort varchar,
    input_tokens bigint not null, output_tokens bigint not null,
    cache_read_tokens bigint not null, cache_write_tokens bigint not null,
    complete boolean not null
);

create table _private.settings (
    session_id varchar not null, name varchar not null, value varchar not null,
    first_at timestamp, last_at timestamp
);

-- Judgments. model.py describes the columns.

create table _private.judgments (
    judgment_id varchar not null, subject varchar not null, session_id varchar,
    topic varchar not null, author varchar not null, prompt_version varchar,
    text_hash varchar not null, vote bigint not null, answer varchar not null,
    made_at timestamp not null
);

create table _private.outcomes (
    outcome_id varchar not null, session_id varchar not null, task varchar, outcome varchar,
    source varchar not null, arm varchar, trial varchar, attributes varchar not null,
    made_at timestamp not null
);

create table _private.trial_runs (
    session_id varchar not null, slot varchar not null, trial varchar not null,
    task varchar not null, arm varchar not null, is_control boolean not null,
    repeat bigint not null, base_commit varchar not null, parent_id varchar, fork_step bigint,
    recipe_digest varchar not null, cost double, error varchar, made_at timestamp not null
);

create table _private.trial_states (
    state_id varchar not null, session_id varchar not null, step bigint not null,
    tool_use_id varchar, source varchar not null, untracked varchar not null
);

-- This ledger's own progress, which is never exported or merged.

create table _private.cursors (
    path varchar not null, size bigint not null, modified_ns bigint not null,
    bytes_read bigint not null, checksum bigint not null,
    bad_lines bigint not null, oversized_lines bigint not null, unknown_types varchar not null,
    skipped varchar, error varchar
);

-- Hashes of the ids of what `forget` removed. See tombstones.py.
create table _private.forgotten (digest varchar not null);

create table _private.stale_sessions (session_id varchar not null);

create table _private.state (name varchar not null, value varchar not null);
