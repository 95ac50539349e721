-- The signs of remedies, outside trials. An export without text has none that can be read.
create view _internal.signs as
select
    g.*,
    coalesce(_internal.shown(s.repository), '(unknown)') as repository,
    _internal.shown(s.project) as project,
    w.source
from _private.signs as g
left join _internal.sessions as s using (session_id)
left join _internal.session_sources as w using (session_id)
where g.subject is not null
    and g.first_at > 'epoch'
    and g.session_id not in (from _internal.trial_sessions)
    and coalesce(g.check_id, '') not in (select check_id from _internal.repeated_checks);
