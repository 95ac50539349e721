create or replace view commits as
select
    commit_id, session_id, tool_use_id, repository, source, committed_at, sha, subject, branch,
    tests, tests_check_id, lint, lint_check_id, reviews, open_findings, silenced, skipped_hooks,
    pushed_at, pull_request, ci, merged_at
from _internal.all_commits;

comment on view commits is
    'One row for each commit that an agent made, an amendment too, with what stood behind it.';
comment on column commits.commit_id is 'The id of the row, which never changes.';
comment on column commits.session_id is 'The session that made the commit.';
comment on column commits.tool_use_id is 'The call in `tool_calls` that made it.';
comment on column commits.repository is 'The repository that its session worked on.';
comment on column commits.source is 'The agent that made it: `claude-code` or `codex`.';
comment on column commits.committed_at is 'When the call was made, in UTC.';
comment on column commits.sha is 'Its hash, or the start of it, where the log shows it.';
comment on column commits.subject is 'The first line of its message.';
comment on column commits.branch is 'The branch that it was made on, where the log shows it.';
comment on column commits.tests is
    'What tests said of its final code: `passed`, `failed`, `untested` (none ran after its last '
    'change) or `no_code`. It is NULL where the log cannot tell.';
comment on column commits.tests_check_id is
    'The run in `gate_checks` on which `tests` rests, if that is a check.';
comment on column commits.lint is 'The same as `tests`, of linters and type checkers.';
comment on column commits.lint_check_id is 'The run on which `lint` rests, if that is a check.';
comment on column commits.reviews is
    'How many reviews judged its work, before the commit or after it.';
comment on column commits.open_findings is
    'How many blocking findings of those reviews were neither fixed nor disputed.';
comment on column commits.silenced is 'How many failures were silenced on the way to it.';
comment on column commits.skipped_hooks is 'Whether git was told to skip its hooks.';
comment on column commits.pushed_at is 'When a push in any session first carried it, in UTC.';
comment on column commits.pull_request is 'The number of its pull request.';
comment on column commits.ci is
    'What CI said of the push that carried it: `passed`, `failed`, or NULL if no log shows it.';
comment on column commits.merged_at is 'When an agent merged its pull request, in UTC.';

insert into _internal.columns_without_text values ('commits', [
    'source', 'reviews', 'open_findings', 'silenced', 'pushed_at', 'ci', 'merged_at'
]);
