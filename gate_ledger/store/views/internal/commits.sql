-- What became of each commit, in whichever session of its repository that happened.
create view _internal.commit_sequels_afresh as
with places as materialized (
    -- A session of no known repository is joined to no other.
    select session_id, project, coalesce(repository, session_id) as repository
    from _internal.sessions
),
commits as materialized (from _private.commits join places using (session_id)),
pushes as materialized (from _private.pushes join places using (session_id)),
merges as materialized (from _private.merges join places using (session_id)),
carried as (
    select commit_id, push_id from commits where push_id is not null
    union all
    select c.commit_id, p.push_id
    from commits as c
    join pushes as p on p.repository = c.repository and left(p.commit_hash, 7) = left(c.sha, 7)
    where p.pushed_at > c.committed_at
    union all
    -- Another folder may be someone else's clone, whose branch of that name lacks the commit.
    select c.commit_id, p.push_id
    from commits as c
    join pushes as p using (repository, project, branch)
    where c.push_id is null and not c.is_replaced and p.session_id <> c.session_id
        and p.pushed_at > c.committed_at and p.pushed_at < c.committed_at + interval 14 days
),
first_pushes as (
    select commit_id, first(push_id order by pushed_at, push_id) as push_id
    from carried join pushes using (push_id)
    group by commit_id
),
proposals as materialized (
    select repository, branch, pull_request, pushed_at as seen_at
    from pushes
    where pull_request is not null
    union
    select repository, branch, pull_request, first_read_at
    from _internal.late_readings
    where pull_request is not null and branch is not null
),
merged_branches as materialized (
    select repository, branch, merged_at from merges where branch is not null
    union
    select repository, p.branch, merged_at
    from merges join proposals as p using (repository, pull_request)
),
-- A branch's name may be used again, after a merge or a long pause. `since` and `until` bound the
-- use that each push is of.
uses as materialized (
    select
        p.push_id, p.repository, p.branch, p.pull_request, p.pushed_at,
        greatest(earlier.merged_at, p.pushed_at - interval 14 days) as since,
        least(later.merged_at, p.pushed_at + interval 14 days) as until
    from pushes as p
    asof left join merged_branches as earlier
        on earlier.repository = p.repository and earlier.branch = p.branch
            and earlier.merged_at < p.pushed_at
    asof left join merged_branches as later
        on later.repository = p.repository and later.branch = p.branch
            and later.merged_at >= p.pushed_at
),
proposed as materialized (
    select
        u.push_id, u.repository, u.branch, u.pushed_at, u.until,
        count(distinct seen.pull_request) <= 1 as is_one_use,
        coalesce(u.pull_request, case when is_one_use then min(seen.pull_request) end) as number
    from uses as u
    left join proposals as seen
        on seen.repository = u.repository and seen.branch = u.branch
            and seen.seen_at > u.since and seen.seen_at <= u.until
    group by u.push_id, u.repository, u.branch, u.pushed_at, u.until, u.pull_request
),
merged as (
    select push_id, min(merged_at) as merged_at
    from (
        select push_id, merged_at
        from proposed as p
        join merges as m on m.repository = p.repository and m.pull_request = p.number
        where merged_at >= pushed_at
        union all
        select push_id, merged_at
        from proposed join merges using (repository, branch)
        where is_one_use and merged_at between pushed_at and until
    )
    group by push_id
),
ci as (
    select
        push_id,
        case when bool_or(decision = 'NEEDS_REVISION') then 'failed' else 'passed' end as ci,
        first(check_id order by decision = 'APPROVED', first_read_at, check_id) as ci_check_id
    from _internal.judged_pushes
    where gate_type = 'ci' and decision in ('APPROVED', 'NEEDS_REVISION')
    group by push_id
)
select
    commit_id,
    push_id,
    pushed_at,
    number as pull_request,
    ci.ci,
    ci.ci_check_id,
    -- CI judges only the last commit of a push.
    committed_at = max(committed_at) over (partition by push_id) as is_last_of_push,
    merged_at
from first_pushes
join (select commit_id, committed_at from commits) using (commit_id)
join proposed using (push_id)
left join ci using (push_id)
left join merged using (push_id);

create table _internal.commit_sequels as from _internal.commit_sequels_afresh limit 0;

-- The reviews that judged each commit's work, here or on its pull request.
create view _internal.commit_reviews_afresh as
select commit_id, check_id
from _private.commit_checks
join _private.checks as c using (check_id)
where c.silenced_at is null
union
select commit_id, check_id
from _internal.commit_sequels
join _internal.judged_pushes using (push_id)
where gate_type = 'pr' and decision in ('APPROVED', 'NEEDS_REVISION', 'ESCALATE');

create table _internal.commit_reviews as from _internal.commit_reviews_afresh limit 0;

-- Their blocking findings that were left. Where the work was changed or passed later and the fate
-- is not known, a finding is not called open. A later pass closes none that was put off.
create view _internal.commit_findings as
select r.commit_id, f.finding_id, f.fault_id
from _internal.commit_reviews as r
join _internal.findings as f using (check_id)
join _private.checks as c using (check_id)
where f.blocking
    and (c.follow_up is distinct from 'recovered' or f.fate = 'deferred' or f.fate_source = 'human')
    and coalesce(f.fate not in ('fixed', 'disputed'), c.follow_up = 'unanswered');

-- The failures that were silenced on the way to each commit, each by the last run that showed it.
create view _internal.commit_silencings as
select commit_id, last(check_id order by checked_at, check_id) as check_id
from _private.commit_checks
join _private.checks using (check_id)
where silenced_at is not null
group by commit_id, silenced_at;

-- From when a failure may have been silenced unseen, in a session that only release 0.1.0 read.
create view _internal.unseen_silencings as
select session_id, min(checked_at) as since
from _private.checks
where gate_type in ('test', 'lint') and decision = 'NEEDS_REVISION' and resolution is null
    and session_id in (select session_id from _private.responses where reader = 1)
group by session_id;

-- Every column of every commit, including those of trials.
create view _internal.all_commits as
select
    c.* exclude (push_id) replace (
        nullif(c.committed_at, 'epoch') as committed_at,
        case when e.has_text is not false then c.sha end as sha,
        case when e.has_text is not false then c.branch end as branch
    ),
    _internal.shown(s.project) as project,
    _internal.shown(s.repository) as repository,
    s.project as project_key,
    w.source,
    coalesce(r.reviews, 0) as reviews,
    coalesce(f.open_findings, 0) as open_findings,
    coalesce(q.silenced, case when (unseen.since < c.committed_at) is not true then 0 end) as silenced,
    later.* exclude (commit_id) replace (
        case when e.has_text is not false then later.pull_request end as pull_request
    )
from _private.commits as c
left join _internal.sessions as s using (session_id)
left join _internal.session_sources as w using (session_id)
left join _internal.exported_sessions as e using (session_id)
left join _internal.unseen_silencings as unseen using (session_id)
left join _internal.commit_sequels as later using (commit_id)
left join (
    select commit_id, count(*) as reviews from _internal.commit_reviews group by commit_id
) as r using (commit_id)
left join (
    select commit_id, count(distinct fault_id) as open_findings
    from _internal.commit_findings group by commit_id
) as f using (commit_id)
left join (
    select commit_id, count(*) as silenced from _internal.commit_silencings group by commit_id
) as q using (commit_id);

-- The commits that figures are about: all but those of trials.
create view _internal.commits as
from _internal.all_commits where session_id not in (from _internal.trial_sessions);

-- When each call that made a commit returned. Git dated the commit no later than that.
create view _internal.commit_answers as
select tool_use_id, logged_at
from _private.results
where tool_use_id in (select tool_use_id from _private.commits);
