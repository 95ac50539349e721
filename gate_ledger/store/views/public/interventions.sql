create or replace view interventions as
select
    intervention_id, session_id, arc_id, nullif(intervened_at, 'epoch') as intervened_at, kind, words
from _private.interventions;

comment on view interventions is
    'One row for each time that the person interrupted the agent or refused a call.';
comment on column interventions.intervention_id is 'The id of the intervention.';
comment on column interventions.session_id is 'The session that it belongs to.';
comment on column interventions.arc_id is 'The arc that was under way.';
comment on column interventions.intervened_at is 'When it happened, in UTC.';
comment on column interventions.kind is 'What the person did: `interrupt` or `refusal`.';
comment on column interventions.words is
    'What the person typed next, or NULL if they typed nothing before the agent went on.';
