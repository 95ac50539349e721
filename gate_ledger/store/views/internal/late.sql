-- Every session's reading of a comment on a pull request. The first in its repository is kept, and
-- takes its fate from the reading that shows the most.
create view _internal.comment_readings_afresh as
select
    f.finding_id,
    f.check_id,
    first(f.check_id order by c.checked_at, c.check_id) over comment_copies as kept_id,
    first(
        f.finding_id order by
            f.fate is null,
            f.fate_source = 'human' desc,
            f.fate in ('fixed', 'disputed', 'deferred') desc,
            c.checked_at desc,
            c.check_id
    ) over comment_copies as fate_from
from _private.findings as f
join _private.checks as c using (check_id)
left join _internal.sessions as s on s.session_id = c.session_id
where f.comment_key is not null
window comment_copies as (partition by coalesce(s.repository, c.session_id), f.comment_key);
create table _internal.comment_readings as from _internal.comment_readings_afresh limit 0;

-- Every session's reading of a late check. `kept_id` is the best informed reading in its
-- repository, which alone counts, and `first_read_at` is when any session first saw it.
create view _internal.late_readings_afresh as
select
    c.check_id, c.session_id, s.repository, c.gate, c.gate_type, c.decision, c.late_kinds,
    first(c.check_id) over readings as kept_id,
    min(least(c.checked_at, seen.seen_at)) over readings as first_read_at,
    first(c.branch ignore nulls) over readings as branch,
    first(c.pull_request ignore nulls) over readings as pull_request,
    first(c.commit_hash ignore nulls) over readings as commit_hash
from _private.checks as c
left join _internal.sessions as s using (session_id)
left join (select check_id, seen_at from _private.sightings) as seen using (check_id)
left join (
    select check_id, count(*) as findings from _private.findings group by check_id
) as f using (check_id)
-- A review with comments counts if it was the first to show any of them.
left join (
    select check_id, coalesce(min(kept_id) filter (kept_id = check_id), min(kept_id)) as holder
    from _internal.comment_readings group by check_id
) as comments using (check_id)
where c.gate_type in ('ci', 'pr')
window readings as (
    partition by
        coalesce(s.repository, c.session_id), coalesce(comments.holder, c.late_key, c.check_id)
    order by
        c.check_id is not distinct from comments.holder desc,
        c.decision_source is not distinct from 'human' desc,
        c.decision in ('APPROVED', 'NEEDS_REVISION', 'ESCALATE') desc,
        f.findings desc nulls last,
        len(c.late_kinds) desc,
        c.checked_at,
        c.check_id
    rows between unbounded preceding and unbounded following
);
create table _internal.late_readings as from _internal.late_readings_afresh limit 0;

-- The readings of late checks that do not count, each with the one that counts in its place.
create view _internal.repeated_checks as
select check_id, kept_id from _internal.late_readings where check_id <> kept_id;

-- The rounds of late checks, numbered again without the readings that do not count.
create view _internal.late_rounds as
select
    check_id, cycle_id, decision,
    dense_rank() over (partition by cycle_id order by round) as round
from _private.checks
where gate_type in ('ci', 'pr')
    and round is not null
    and check_id not in (select check_id from _internal.repeated_checks);

-- For each late check, the push that it judged. One that may be of another push is left out.
create view _internal.judged_pushes as
with pushes as materialized (
    select
        *,
        lag(pushed_at) over (
            partition by repository, line order by pushed_at, push_id
        ) as previous_at
    from (
        -- Where the log names no branch, a session's pushes are taken to be of one.
        select p.*, s.repository, coalesce(p.branch, p.session_id) as line
        from _private.pushes as p
        join _internal.sessions as s using (session_id)
    )
),
late as materialized (
    select
        l.*,
        case
            when l.pull_request is not null then opened.line
            when l.branch is not null then l.branch
            when own.since <= l.first_read_at then own.line
        end as line
    from _internal.late_readings as l
    left join (
        select repository, pull_request, min(line) as line
        from pushes
        group by repository, pull_request
        having count(distinct line) = 1
    ) as opened using (repository, pull_request)
    left join (
        select session_id, min(line) as line, min(pushed_at) as since
        from pushes
        group by session_id
        having count(distinct line) = 1
    ) as own using (session_id)
    where l.check_id = l.kept_id
),
by_commit as (
    select l.check_id, p.push_id
    from late as l
    join pushes as p
        on p.repository = l.repository and left(p.commit_hash, 7) = left(l.commit_hash, 7)
),
by_time as (
    select l.check_id, p.push_id
    from (
        select
            *,
            lag(first_read_at) over (
                partition by repository, line, gate order by first_read_at, check_id
            ) as read_before_at
        from late
    ) as l
    asof join pushes as p
        on p.repository = l.repository and p.line = l.line and p.pushed_at <= l.first_read_at
    where l.commit_hash is null
        -- After that, someone may well have pushed with no log.
        and l.first_read_at < p.pushed_at + interval 12 hours
        -- Comments stay on a pull request, so they may be of any push since they were last read.
        and (l.gate_type = 'ci' or p.previous_at is null or l.read_before_at > p.previous_at)
)
select check_id, push_id, gate_type, decision, late_kinds, first_read_at
from (from by_commit union all from by_time)
join late using (check_id);

-- The passes whose work a late gate judged for their kind of fault. `caught_by` is the first late
-- check that found such a fault.
create view _internal.judged_passes_afresh as
with faulted as (
    select check_id, list(regexp_extract(file, '[^/\\]*$')) as files
    from _private.findings
    where blocking and file is not null and fate is distinct from 'disputed'
    group by check_id
)
select
    pass.check_id,
    first(late.check_id order by late.first_read_at, late.check_id) filter (
        late.decision = 'NEEDS_REVISION'
        and (late.gate_type = 'ci' or list_has_any(pass.files, faulted.files))
    ) as caught_by
from _private.pushed_passes as pass
join _private.checks as c using (check_id)
join _internal.judged_pushes as late using (push_id)
left join faulted on faulted.check_id = late.check_id
where late.decision in ('APPROVED', 'NEEDS_REVISION')
    and case late.gate_type
        when 'ci' then list_contains(late.late_kinds, c.gate_type)
        else len(pass.files) > 0 and (late.decision = 'APPROVED' or faulted.files is not null)
    end
group by pass.check_id;
create table _internal.judged_passes as from _internal.judged_passes_afresh limit 0;
