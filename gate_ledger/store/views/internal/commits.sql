-- What became of each commit, in whichever session of its repository that happened.
create view _internal.commit_sequels_afresh as
with pushes as materialized (
    select p.*, s.repository from _private.pushes as p join _internal.sessions as s using (session_id)
),
-- A branch's name may be used again, so its pull request is the first that was seen after a push.
proposals as materialized (
    select repository, branch, pull_request, pushed_at as seen_at
    from pushes
    where pull_request is not null
    union all
    select repository, branch, pull_request, first_read_at
    from _internal.late_readings
    where pull_request is not null and branch is not null
),
pushed as materialized (
    select
        c.commit_id, c.committed_at, s.repository,
        first(p order by p.push_id is distinct from c.push_id, p.pushed_at, p.push_id) as push
    from _private.commits as c
    join _internal.sessions as s using (session_id)
    join pushes as p on p.repository is not distinct from s.repository
    where p.push_id = c.push_id
        or (
            p.session_id <> c.session_id and not c.is_replaced and p.pushed_at > c.committed_at
            and s.repository is not null
            and (
                left(p.commit_hash, 7) = left(c.sha, 7)
                or (p.branch = c.branch and p.pushed_at < c.committed_at + interval 14 days)
            )
        )
    group by all
),
proposed as (
    select
        pushed.*,
        coalesce(push.pull_request, (
            select first(pull_request order by abs(epoch(seen_at - push.pushed_at)), pull_request)
            from proposals
            where proposals.repository = pushed.repository and proposals.branch = push.branch
            having count(distinct pull_request) = 1
        )) as pull_request
    from pushed
),
ci as (
    select
        push_id,
        if(bool_or(decision = 'NEEDS_REVISION'), 'failed', 'passed') as ci,
        first(check_id order by decision = 'APPROVED', first_read_at, check_id) as ci_check_id
    from _internal.judged_pushes
    where gate_type = 'ci' and decision in ('APPROVED', 'NEEDS_REVISION')
    group by push_id
)
select
    commit_id,
    push.push_id,
    push.pushed_at,
    pull_request,
    ci.ci,
    ci.ci_check_id,
    -- CI judges only the last commit of a push.
    committed_at = max(committed_at) over (partition by push.push_id) as is_last_of_push,
    (
        select min(m.merged_at)
        from _private.merges as m
        join _internal.sessions as s using (session_id)
        where s.repository is not distinct from proposed.repository
            and m.merged_at >= push.pushed_at
            and (m.pull_request = proposed.pull_request or m.branch = push.branch)
    ) as merged_at
from proposed
left join ci on ci.push_id = proposed.push.push_id;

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
-- is not known, a finding is not called open.
create view _internal.commit_findings as
select r.commit_id, f.finding_id, f.fault_id
from _internal.commit_reviews as r
join _internal.findings as f using (check_id)
join _private.checks as c using (check_id)
where f.blocking
    and c.follow_up is distinct from 'recovered'
    and coalesce(f.fate not in ('fixed', 'disputed'), c.follow_up = 'unanswered');

-- The failures that were silenced on the way to each commit, each by the last run that showed it.
create view _internal.commit_silencings as
select commit_id, last(check_id order by checked_at, check_id) as check_id
from _private.commit_checks
join _private.checks using (check_id)
where silenced_at is not null
group by commit_id, silenced_at;

-- Every column of every commit, including those of trials.
create view _internal.all_commits as
select
    c.* exclude (push_id) replace (
        nullif(c.committed_at, 'epoch') as committed_at,
        if(e.has_text is false, null, c.sha) as sha,
        if(e.has_text is false, null, c.branch) as branch
    ),
    _internal.shown(s.project) as project,
    _internal.shown(s.repository) as repository,
    s.project as project_key,
    w.source,
    coalesce(r.reviews, 0) as reviews,
    coalesce(f.open_findings, 0) as open_findings,
    coalesce(q.silenced, 0) as silenced,
    later.* exclude (commit_id) replace (
        if(e.has_text is false, null, later.pull_request) as pull_request
    )
from _private.commits as c
left join _internal.sessions as s using (session_id)
left join _internal.session_sources as w using (session_id)
left join _internal.exported_sessions as e using (session_id)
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
