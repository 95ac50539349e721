-- In a folder of exports, what the export of each session holds. A ledger has no rows here.
create table _internal.exported_sessions (
    session_id varchar,
    has_text boolean,
    has_views_only boolean  -- as release 0.1.0 wrote it
);
