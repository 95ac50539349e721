create or replace view cycles as
with late_rounds as (
    select
        cycle_id, round,
        first(decision order by decision <> 'NEEDS_REVISION', decision <> 'ESCALATE') as decision
    from _internal.late_rounds
    group by cycle_id, round
)
select cycle_id, session_id, gate_type, rounds, first_decision, outcome
from _private.cycles
where gate_type not in ('ci', 'pr')
union all
-- Some rounds of a late gate's cycle may count in another session.
select
    cycle_id, session_id, gate_type, max(round), arg_min(decision, round),
    case arg_max(decision, round)
        when 'APPROVED' then 'approved' when 'ESCALATE' then 'escalated' else 'dropped'
    end
from _private.cycles
join late_rounds using (cycle_id)
where gate_type in ('ci', 'pr')
group by cycle_id, session_id, gate_type;

comment on view cycles is
    'One row for each cycle, which is a first check of some work together with its re-checks.';
comment on column cycles.cycle_id is 'The id of the cycle.';
comment on column cycles.session_id is 'The session that it belongs to.';
comment on column cycles.gate_type is
    'What its gates look at: `plan`, `design`, `code`, `cleanup`, `security`, `test`, `lint` or '
    '`other`. CI runs are `ci`, and the reviews of a pull request are `pr`.';
comment on column cycles.rounds is 'How many rounds it has.';
comment on column cycles.first_decision is
    'What its first round decided: `APPROVED`, `NEEDS_REVISION` or `ESCALATE`.';
comment on column cycles.outcome is
    'How it ended: `approved`, `escalated` or `dropped` (a rejection was the last word).';

insert into _internal.columns_without_text values ('cycles', [
    'outcome'
]);
