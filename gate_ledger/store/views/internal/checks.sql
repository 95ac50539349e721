-- Every column of every check, including the checks of trials. A late check is here once.
create view _internal.all_checks as
select
    c.* exclude (reviewer_model) replace (
        _internal.shown(c.model) as model,
        nullif(checked_at, 'epoch') as checked_at,
        nullif(answered_at, 'epoch') as answered_at,
        coalesce(earlier.kept_id, c.previous_check_id) as previous_check_id,
        coalesce(late.round, c.round) as round,
        case
            when c.gate_type not in ('ci', 'pr')
                or c.cycle_id in (select cycle_id from _internal.late_rounds)
            then c.cycle_id
        end as cycle_id,
        case
            when follow_up = 'unanswered'
                and coalesce(answered_at, checked_at) + interval 1 hour
                    >= (select max(last_at) from _private.settings)
            then 'pending'
            else follow_up
        end as follow_up
    ),
    c.reviewer_model = c.model as is_same_model,
    d.cost_usd,
    coalesce(d.cost_is_lower_bound, false) as cost_is_lower_bound,
    -- The time of a pull request's review is only that of fetching it.
    case when judge = 'human' and gate_type <> 'pr' then minutes end as waited_minutes,
    h.shipped_at,
    judged.caught_by,
    judged.check_id is not null as was_judged_late,
    _internal.shown(s.project) as project,
    _internal.shown(s.repository) as repository,
    s.project as project_key,
    coalesce(e.has_views_only, false) as is_from_old_export,
    w.source
from _private.checks as c
left join (select check_id, shipped_at from _private.shipments) as h using (check_id)
left join _internal.check_costs as d using (check_id)
left join _internal.sessions as s using (session_id)
left join _internal.session_sources as w using (session_id)
left join _internal.exported_sessions as e using (session_id)
left join _internal.judged_passes as judged on judged.check_id = c.check_id
left join (select check_id, round from _internal.late_rounds) as late on late.check_id = c.check_id
left join _internal.repeated_checks as earlier on earlier.check_id = c.previous_check_id
where c.check_id not in (select check_id from _internal.repeated_checks);

-- The checks that figures are about: all but those of trials.
create view _internal.checks as
select
    *,
    -- A hook that no definition names and that has never objected, such as one that plays a sound.
    starts_with(gate, 'hook:') and gate not in (
        select gate from _private.checks where decision in ('NEEDS_REVISION', 'ESCALATE')
    ) as never_judges
from _internal.all_checks
where session_id not in (from _internal.trial_sessions);

-- The checks that are in `gate_checks` and in no figure, because a trial made them.
create view _internal.trial_checks as
select check_id from _private.checks
where session_id in (from _internal.trial_sessions)
    and check_id not in (select check_id from _internal.repeated_checks);

-- Every column of every finding. A comment on a pull request is here once.
create view _internal.findings as
select f.* exclude (comment_key) replace (
    _internal.shown(f.file) as file,
    coalesce(best.fate, f.fate) as fate,
    coalesce(best.fate_source, f.fate_source) as fate_source,
    coalesce(best.fate_evidence, f.fate_evidence) as fate_evidence
)
from _private.findings as f
left join _internal.comment_readings as r on r.finding_id = f.finding_id
left join _private.findings as best on best.finding_id = r.fate_from
where f.check_id = coalesce(r.kept_id, f.check_id)
    and f.check_id not in (select check_id from _internal.repeated_checks);
