-- US dollars for a million tokens, for requests with so many tokens of input. Deriving fills it.
create table _internal.prices (
    model varchar, day date, speed varchar, from_tokens bigint, below_tokens bigint,
    input double, output double, cache_read double, cache_write double, cache_write_1h double,
    lacks_speed boolean  -- the speed or the name has no price of its own, so these are lower bounds
);

-- Each model, day and speed that has tokens to price.
create view _internal.prices_needed as
select model, logged_at::date as day, coalesce(speed, 'standard') as speed
from _private.responses where model is not null
union
select reported_model, checked_at::date, 'standard'
from _private.checks where reported_model is not null;

-- Every response with its dollars. The size of each request decides which rates apply to it.
create view _internal.priced_responses as
with counted as (
    select
        *,
        input_tokens::double + cache_read_tokens + cache_write_tokens as request_tokens,
        least(coalesce(cache_write_1h_tokens, 0), cache_write_tokens) as hour_tokens,
        cache_write_tokens - hour_tokens > coalesce(cache_write_5m_tokens, 0) as lacks_split
    from _private.responses
)
select
    r.*,
    (
        input_tokens * p.input + output_tokens * p.output + cache_read_tokens * p.cache_read
        + (cache_write_tokens - hour_tokens) * p.cache_write + hour_tokens * p.cache_write_1h
    ) / 1e6 as cost_usd,
    cost_usd is not null
        and (not complete or p.lacks_speed or (lacks_split and p.cache_write_1h > p.cache_write))
        as cost_is_lower_bound
from counted as r
left join _internal.prices as p
    on p.model = r.model and p.day = r.logged_at::date and p.speed = coalesce(r.speed, 'standard')
    and request_tokens >= p.from_tokens and request_tokens < coalesce(p.below_tokens, 'inf'::double);

-- The dollars of each check whose reviewer's tokens are known. A check has a row from one half only.
create view _internal.check_costs_afresh as
with shares as (
    -- A reviewer that is asked twice before it answers does the work once.
    select check_id, message_id, count(*) over (partition by message_id) as sharing
    from _private.reviewer_responses
)
select
    check_id,
    case when count(cost_usd) = count(*) then sum(cost_usd / sharing order by message_id) end
        as cost_usd,
    count(cost_usd) = count(*) and bool_or(cost_is_lower_bound) as cost_is_lower_bound
from shares join _internal.priced_responses using (message_id)
group by check_id
union all
-- The count that the asker was told is of the last request alone, which holds each token once.
select check_id, reported_tokens * p.input / 1e6, true
from _private.checks as c
join _internal.prices as p
    on p.model = c.reported_model and p.day = c.checked_at::date and p.speed = 'standard'
where p.from_tokens = 0;
create table _internal.check_costs as from _internal.check_costs_afresh limit 0;
