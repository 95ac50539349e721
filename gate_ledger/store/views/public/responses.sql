create or replace view responses as
select
    message_id, session_id, agent_id, nullif(logged_at, 'epoch') as responded_at,
    _internal.shown(model) as model, effort,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
    not complete as is_lower_bound,
    cost_usd, cost_is_lower_bound
from _internal.priced_responses;

comment on view responses is 'One row for each response of a model, with the tokens that it used.';
comment on column responses.message_id is 'The id of the response.';
comment on column responses.session_id is 'The session that it belongs to.';
comment on column responses.agent_id is
    'The subagent that received it, or NULL for the main agent.';
comment on column responses.responded_at is 'When it was logged, in UTC.';
comment on column responses.model is 'The model that responded.';
comment on column responses.effort is
    'The reasoning effort that was set, where the log records it.';
comment on column responses.input_tokens is
    'The tokens of input that were neither read from the cache nor written to it.';
comment on column responses.output_tokens is 'The tokens that the model wrote.';
comment on column responses.cache_read_tokens is
    'The tokens of input that were read from the cache.';
comment on column responses.cache_write_tokens is
    'The tokens of input that were written to the cache.';
comment on column responses.is_lower_bound is
    'Whether the log lacks the end of the response, so that `output_tokens` may be too low.';
comment on column responses.cost_usd is
    'Its tokens in US dollars at the list price of its day, or NULL if the model has no price.';
comment on column responses.cost_is_lower_bound is
    'Whether it may have cost more: the log lacks its end or how long its cache writes last, or '
    'its speed or the name of its model has no price of its own.';

insert into _internal.columns_without_text values ('responses', [
    'message_id', 'session_id', 'agent_id', 'responded_at', 'model', 'effort', 'input_tokens',
    'output_tokens', 'cache_read_tokens', 'cache_write_tokens', 'is_lower_bound',
    'cost_usd', 'cost_is_lower_bound'
]);
