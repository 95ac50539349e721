create or replace view gate_checks as
select
    check_id, tool_use_id, session_id, project, agent_id, gate, gate_type, judge,
    checked_at, answered_at, title, request, feedback,
    decision, conditional, decision_source, rule, evidence, error_class, error_class_source,
    cycle_id, round, previous_check_id, follow_up, arc_id, minutes, tokens, model,
    shipped_at,
    repository,
    caught_by,
    cost_usd, cost_is_lower_bound, waited_minutes,
    source,
    resolution, resolution_evidence
from _internal.all_checks;

comment on view gate_checks is
    'One row for each check, which is one use of a gate. The checks of trials are included.';
comment on column gate_checks.check_id is 'The id of the check, which never changes.';
comment on column gate_checks.tool_use_id is
    'The call in `tool_calls` that the check belongs to, if there is one.';
comment on column gate_checks.session_id is 'The session that it belongs to.';
comment on column gate_checks.project is 'The folder in which its session began.';
comment on column gate_checks.repository is 'The repository that its session worked on.';
comment on column gate_checks.source is
    'The agent that wrote the log of its session: `claude-code` or `codex`.';
comment on column gate_checks.agent_id is
    'The subagent that asked for the check, or NULL for the main agent.';
comment on column gate_checks.gate is 'The name of the gate.';
comment on column gate_checks.gate_type is
    'What the gate looks at: `plan`, `design`, `code`, `cleanup`, `security`, `test`, `lint` or '
    '`other`. A CI run is `ci`, and the review of a pull request is `pr`.';
comment on column gate_checks.judge is 'Who judged: `model`, `human`, `tool` or `hook`.';
comment on column gate_checks.checked_at is 'When the check was asked for, in UTC.';
comment on column gate_checks.answered_at is 'When its final answer came, in UTC.';
comment on column gate_checks.title is
    'One line that names the check: its description, the heading of its plan, or its command.';
comment on column gate_checks.request is 'The whole prompt, plan or command line.';
comment on column gate_checks.feedback is
    'The final answer of the gate, or NULL if it said nothing.';
comment on column gate_checks.decision is
    'What the gate decided: `APPROVED`, `NEEDS_REVISION` or `ESCALATE` (left to a person). '
    'Otherwise it is `API_ERROR` (the gate itself failed), `NO_VERDICT` (cancelled or never '
    'answered) or `UNKNOWN` (the rules are unsure).';
comment on column gate_checks.conditional is 'Whether an approval came with conditions.';
comment on column gate_checks.decision_source is
    'Where the decision comes from: `stated` by the gate itself, or labelled by a `rule`, a '
    '`model` or a `human`.';
comment on column gate_checks.rule is 'The name of the rule that gave the decision.';
comment on column gate_checks.evidence is 'The words on which the decision rests.';
comment on column gate_checks.error_class is
    'The kind of fault for which a review rejected the work: `OMISSION` (incomplete), '
    '`SYSTEMATIC` (consistently wrong) or `INCOHERENT` (at odds with itself).';
comment on column gate_checks.error_class_source is
    'Who gave the error class: a `rule`, a `model` or a `human`.';
comment on column gate_checks.cycle_id is
    'The cycle in `cycles` that the check is a round of, or NULL if it counts as no round.';
comment on column gate_checks.round is 'Its place in that cycle, counted from 1.';
comment on column gate_checks.previous_check_id is
    'The earlier check whose work this one checks again.';
comment on column gate_checks.follow_up is
    'What followed a rejection. After a re-check it is `recovered`, `rejected_again` or '
    '`escalated`. Without one it is `edited`, `dismissed`, `unanswered` or `pending` (unanswered,'
    ' but within an hour of the newest record). A test that was meant to fail is `expected`.';
comment on column gate_checks.resolution is
    'How a failed run of tests or of a linter ended: `expected`, `silenced`, `fixed`, `excused`, '
    '`rerun` or `unresolved`. A git hook that refused and was then skipped is `silenced`. It is '
    'NULL for other checks, and where the log cannot tell.';
comment on column gate_checks.resolution_evidence is
    'The edit, the words or the later run that shows its resolution.';
comment on column gate_checks.arc_id is 'The arc in `arcs` during which the check was made.';
comment on column gate_checks.minutes is
    'The time from request to answer, which commands on one line share equally. For a hook it is '
    'the time that it ran. Unless a person judged, a silence of over 30 minutes is not counted. It '
    'is NULL where the log does not show the time.';
comment on column gate_checks.tokens is
    'All the tokens that a reviewing subagent or Codex run read and wrote. It is NULL for other '
    'judges.';
comment on column gate_checks.model is 'The model of the agent that asked for the check.';
comment on column gate_checks.shipped_at is
    'The first commit, push or merge of the same work while this review''s rejection was open.';
comment on column gate_checks.caught_by is
    'For a miss, the CI run or pull-request review that rejected the work which this check passed.';
comment on column gate_checks.cost_usd is
    'The US dollars that a reviewing subagent or Codex run cost at list price. It is NULL for '
    'other judges, and where the tokens or their price are not known.';
comment on column gate_checks.cost_is_lower_bound is
    'Whether it may have cost more, because the log shows only part of what the reviewer used.';
comment on column gate_checks.waited_minutes is
    'How long the agent waited for a person to answer. It is NULL for other judges.';

insert into _internal.columns_without_text values ('gate_checks', [
    'shipped_at', 'caught_by', 'cost_usd', 'cost_is_lower_bound', 'waited_minutes', 'source'
]);
