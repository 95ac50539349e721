create or replace view findings as
select
    finding_id, check_id, severity, blocking, title, error_class, file, line, detail,
    fate, fate_source, fate_evidence, fault_id
from _internal.findings;

comment on view findings is 'One row for each fault that the feedback of a check names.';
comment on column findings.finding_id is
    'The id of the finding: its check''s id, then a short id that comes from its title.';
comment on column findings.check_id is 'The check in `gate_checks` that named it.';
comment on column findings.severity is
    'How grave the reviewer called it: `critical`, `high`, `medium` or `low`. It is NULL if the '
    'reviewer did not say.';
comment on column findings.blocking is 'Whether it stands in the way of an approval.';
comment on column findings.title is 'One line that names the fault.';
comment on column findings.error_class is
    'The kind of fault, where it is known: `OMISSION` (incomplete), `SYSTEMATIC` (consistently '
    'wrong) or `INCOHERENT` (at odds with itself).';
comment on column findings.file is 'The file that it names, if any.';
comment on column findings.line is 'The line of that file, if it names one.';
comment on column findings.detail is 'The rest of what the reviewer said about it.';
comment on column findings.fate is
    'What became of it: `fixed`, `disputed`, `deferred`, `reported` or `ignored`. It is NULL where '
    'the log does not show, or we cannot tell.';
comment on column findings.fate_source is
    'Where its fate comes from: `stated` (the agent answered it by its id), `rule`, `model` or '
    '`human`.';
comment on column findings.fate_evidence is 'The words or the edit that show its fate.';
comment on column findings.fault_id is
    'An id shared by the findings of one round that name the same fault.';
