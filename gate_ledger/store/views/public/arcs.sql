create or replace view arcs as
select
    arc_id, session_id, arc_type, agents, active_minutes, nullif(started_at, 'epoch') as started_at
from _private.arcs;

comment on view arcs is
    'One row for each arc, which is the work on one request and its short follow-ups.';
comment on column arcs.arc_id is 'The id of the arc.';
comment on column arcs.session_id is 'The session that it belongs to.';
comment on column arcs.arc_type is
    'Its size, judged by its subagents and its active time: `interactive`, `quick`, `build`, '
    '`feature` or `release`.';
comment on column arcs.agents is 'How many subagents worked in it.';
comment on column arcs.active_minutes is
    'The time spent working, without long pauses and waits for the person.';
comment on column arcs.started_at is 'When it began, in UTC.';
