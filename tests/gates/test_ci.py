"""CI results that the agent fetched."""

import json

import pytest

from gate_ledger.derive.runs import run_of
from gate_ledger.derive.session import derive_session
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.guard.concerns import concerns
from gate_ledger.records.checks import Late
from tests.steps import run_tests

RED, GREEN, OPEN = "NEEDS_REVISION", "APPROVED", "NO_VERDICT"
STAMP = "2026-03-02T09:00:00.1234567Z"
VIEW = "X basket CI acme/shop#7 · 41\n\nJOBS\nX verify in 9s (ID 5)\n  ✓ Lint\n  X Test\n  - Build"


def table(run=41, **states):
    link = f"https://example.invalid/acme/shop/actions/runs/{run}/job/1" if run else ""
    return "\n".join(f"{name}\t{state}\t9s\t{link}\t" for name, state in states.items())


def listed(run, conclusion, workflow="CI", at="09:00:00", branch="main", event="push"):
    status = "completed" if conclusion else "in_progress"
    cells = (status, conclusion, "Add a basket", workflow, branch, event, run, "9s")
    return "\t".join(map(str, (*cells, f"2026-03-02T{at}Z")))


def rollup(*items):
    return json.dumps({"state": "OPEN", "statusCheckRollup": items})


def job(conclusion, name="test"):
    return {
        "name": name,
        "status": "COMPLETED" if conclusion else "QUEUED",
        "conclusion": conclusion,
    }


@pytest.fixture
def derived(session):
    return lambda: derive_session(session(), load_catalog(), {})


@pytest.fixture
def runs(derived):
    return lambda: [check for check in derived().checks if check.gate.gate_type == "ci"]


@pytest.fixture
def decisions(runs):
    return lambda: [check.label.decision for check in runs()]


CHECKS, ROLLUP = "gh pr checks 7", "gh pr view 7 --json state,statusCheckRollup"
READINGS = [
    (CHECKS, table(test="pass", docs="skipping"), [GREEN]),
    (CHECKS, table(test="fail", lint="pending"), [RED]),
    (CHECKS, table(test="pending", lint="pass"), [OPEN]),
    (CHECKS, table(CodeRabbit="pass"), []),
    (CHECKS, table(test="pass", CodeRabbit="pending"), [GREEN]),
    (CHECKS, "no checks reported on the 'basket' branch", []),
    (f"{CHECKS} | grep lint", table(lint="pass"), [OPEN]),
    (f"{CHECKS} | tail -2", table(lint="pass", test="pass"), [OPEN]),
    (f"{CHECKS} | tail -20", table(lint="pass", test="pass"), [GREEN]),
    (f"{CHECKS} --watch", f"{table(test='pending')}\n{table(test='pass')}", [GREEN]),
    (f"{CHECKS} --json name,bucket", '[{"name":"test","bucket":"fail"}]', [RED]),
    (f"{CHECKS}; echo -; gh pr checks 8", f"{table(a='fail')}\n-\n{table(52, a='pass')}",
     [RED, GREEN]),
    (f"git commit -F - <<EOF\n{CHECKS}\nEOF", table(test="fail"), []),
    ("gh run list", f"{listed(42, '', at='09:30:00')}\n{listed(41, 'failure')}", [OPEN]),
    ("gh run list", f"{listed(42, 'success', 'Docs')}\n{listed(41, 'failure')}", [RED]),
    ("gh run list", listed(42, "failure", event="schedule"), []),
    ("gh run list", listed(42, "cancelled"), [OPEN]),
    ("gh run list --status failure", listed(42, "failure"), []),
    ("gh run list --json databaseId,conclusion",
     '[{"databaseId":42,"conclusion":"success"},{"databaseId":41,"conclusion":"failure"}]',
     [GREEN]),
    ("gh run view 41", VIEW, [RED]),
    ("gh run view 41", f"{VIEW}\n\nANNOTATIONS\nX The run was canceled by @octocat.", [OPEN]),
    ("gh run watch 41", "Run CI (41) has already completed with 'success'", [GREEN]),
    ("gh run watch 41 | tail -2", "✓ lint in 3s (ID 5)\n  ✓ Complete job", [OPEN]),
    ("gh run view 41 --log-failed | head -1", f"test\tSet up job\t{STAMP} Runner 2.3", [RED]),
    ("gh run view 41 --log-failed", "failed to get run: HTTP 404: Not Found", []),
    ("gh run view 41 --log", f"test\tRun\t{STAMP} PASSED test_error_is_failure", []),
    ("gh api repos/acme/shop/actions/jobs/5/logs",
     f"{STAMP} ##[error]Process completed with exit code 2.", [RED]),
    ("gh run view 41 --json conclusion -q .conclusion", "success", [GREEN]),
    ("gh run view 41 --json status,jobs -q '.status, .jobs[]'", "queued\nlint: success", [OPEN]),
    ("gh run view 41 --json jobs -q '.jobs[] | select(.name == \"a\") | .conclusion'", "success",
     [OPEN]),
    (ROLLUP, rollup(job("SUCCESS"), {"context": "deploy", "state": "SUCCESS"}), [GREEN]),
    (ROLLUP, rollup(job("SUCCESS"), {"context": "deploy", "state": "ERROR"}), [RED]),
    (ROLLUP, rollup(job("SUCCESS"), {"name": None, "conclusion": None}), [OPEN]),
    (ROLLUP, '{"mergeable":"CONFLICTING","statusCheckRollup":[]}', []),
    (ROLLUP, "[" * 5000, []),
    ("gh api repos/acme/shop/commits/9fceb02/check-runs",
     json.dumps({"total_count": 1, "check_runs": [job("failure")]}), [RED]),
    ("gh api graphql -f query='{ statusCheckRollup { state } }'",
     '{"data":{"statusCheckRollup":{"state":"FAILURE"}}}', [RED]),
]  # fmt: skip


@pytest.mark.parametrize(("line", "output", "expected"), READINGS, ids=lambda v: str(v)[:30])
def test_one_reading(line, output, expected, log, decisions):
    log.bash(line, output)
    assert decisions() == expected


@pytest.mark.parametrize(
    ("method", "answer", "expected"),
    [
        ("get_status", {"state": "pending", "total_count": 0}, []),
        ("get_check_runs", {"total_count": 1, "check_runs": [job("success")]}, [GREEN]),
        ("list_workflow_runs", {"workflow_runs": [{"id": 41, "conclusion": "failure"}]}, [RED]),
    ],
)
def test_mcp_tools(method, answer, expected, log, decisions):
    request = {"method": method, "owner": "acme", "repo": "shop", "pullNumber": 7}
    log.call("mcp__github__read", request, json.dumps(answer))
    assert decisions() == expected


@pytest.mark.parametrize("run", [41, None])
def test_polls_and_logs_are_one_check_which_the_next_run_rechecks(run, log, runs):
    log.bash("git push")
    log.bash(CHECKS, table(run, test="pending", lint="pass"), 8)
    told = log.bash(CHECKS, table(run, test="fail", lint="pass"), 1)
    log.bash("gh run view 41 --log-failed", f"test\tRun pytest\t{STAMP} 1 failed")
    log.bash(
        "gh api repos/acme/shop/actions/jobs/1/logs",
        f"{STAMP} ##[error]Process completed with exit code 1.",
    )
    log.edit("basket.py")
    log.bash("git push")
    log.bash(CHECKS, table(run and 42, test="pass", lint="pass"))
    red, green = runs()
    assert (red.tool_use_id, red.follow_up, green.previous) == (told, "recovered", red)
    assert red.late == Late(key="ci:41:1", pull_request=7, kinds=("test",))
    assert green.late.kinds == ("lint", "test")


def test_a_pull_request_and_its_branch_are_the_same_work(log, runs):
    log.bash("gh pr create --head basket --fill", "https://example.invalid/acme/shop/pull/7")
    log.bash(CHECKS, table(None, test="fail"), 1)
    log.bash("gh run list", listed(41, "failure", branch="basket"))
    [red] = runs()
    assert (red.late.key, red.late.branch, red.late.pull_request) == ("ci:41:1", "basket", 7)


def test_a_log_joins_a_table_with_no_links_to_its_run(log, decisions):
    log.bash(CHECKS, table(None, test="fail", lint="pending"), 1)
    log.bash("gh run list", listed(41, "", branch="basket"))
    log.bash("gh run view 41 --log-failed", f"test\tRun pytest\t{STAMP} 1 failed")
    assert decisions() == [RED]


def test_a_watch_in_the_background_gives_its_last_table(log, decisions):
    receipt = "Command running in background with ID: b1. Output is being written to: b1.output"
    log.call("Bash", {"command": f"{CHECKS} --watch", "run_in_background": True}, receipt)
    log.bash(CHECKS, table(test="pending"), 8)
    output = f"{table(test='pending')}\n\n{table(test='fail')}"
    ending = f"<status>failed</status>\n<exit_code>1</exit_code>\n<output>\n{output}\n</output>"
    log.call("TaskOutput", {"task_id": "b1"}, f"<task_id>b1</task_id>\n{ending}")
    assert decisions() == [RED]


def test_a_rerun_is_a_new_attempt(log, runs):
    log.bash("gh run view 41", VIEW)
    log.bash("gh run rerun 41 --failed")
    log.bash("gh run watch 41", VIEW.replace("X", "✓"))
    red, green = runs()
    assert (red.late.key, green.late.key, green.previous) == ("ci:41:1", "ci:41:2", red)
    assert (red.late.branch, red.late.kinds) == ("basket", ("test",))


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("gh pr checks 8", table(52, CI="pass")),
        ("gh run list", listed(52, "success", "Docs", at="09:10:00")),
        ("gh run list", listed(52, "success", at="09:10:00", branch="other")),
    ],
)
def test_other_work_and_other_workflows_recheck_nothing(line, output, log, runs):
    log.bash("gh run list", listed(41, "failure"))
    log.bash("git push")
    log.bash(line, output)
    assert [check.previous for check in runs()] == [None, None]


def test_a_run_from_before_the_push_is_no_verdict_on_it(log, decisions):
    log.bash("git push")
    log.bash("gh run list", listed(41, "failure", at="07:00:00"))
    assert decisions() == []


@pytest.mark.parametrize(
    ("exit_code", "seconds", "expected"), [(0, 200, [GREEN]), (1, 200, [RED]), (1, 2, [])]
)
def test_a_silent_watch_goes_by_its_exit_code(exit_code, seconds, expected, log, decisions):
    log.bash("gh run watch 41 --exit-status > /dev/null", "", exit_code, seconds=seconds)
    assert decisions() == expected


def test_ci_can_be_ignored(log, gates):
    log.bash(CHECKS, table(test="pass"))
    assert (gates(), gates({"name": "ci", "ignore": True})) == (["ci ci"], [])


def test_the_time_of_a_poll_is_not_the_time_of_the_run(log, ledger_of):
    log.bash(CHECKS, table(test="pass"))
    assert ledger_of(log).sql("select gate, minutes from gate_checks").rows() == [("ci", None)]


def test_the_guard_lets_the_fix_for_a_red_run_be_pushed(log, session, derived):
    log.bash(CHECKS, table(test="fail"), 1)
    assert concerns(session(), derived(), None, ()) == []
    log.bash(CHECKS, table(test="pass"))
    assert concerns(session(), derived(), None, ()) == []


@pytest.mark.parametrize(
    ("has_pushed", "is_edited", "outcome"),
    [(True, False, "fail"), (False, False, "pass"), (True, True, None)],
)
def test_only_a_run_of_the_sessions_own_push_gives_its_outcome(
    has_pushed, is_edited, outcome, log, session, derived
):
    run_tests(log, passes=True)
    if has_pushed:
        log.bash("git push")
    log.bash(CHECKS, table(test="fail"), 1)
    if is_edited:
        log.edit("basket.py")
    found = derived()
    assert run_of(session(), found.actions, found.checks, found.history).inferred_outcome == outcome


UNPAID = "X The job was not started because your account is locked due to a billing issue."
UNSTARTED = f"X basket CI acme/shop#7 · 41\n\nJOBS\nX test in 2s (ID 5)\n\nANNOTATIONS\n{UNPAID}"
CHECK_RUNS = "gh api repos/acme/shop/commits/9fceb02/check-runs"
STATUS = "gh api repos/acme/shop/commits/9fceb02/status"
FAILS = (CHECKS, table(test="fail", lint="pass"))
CANCELLED = ("gh run view 41 --json conclusion", '{"conclusion":"cancelled"}')


def timed(conclusion, run, start, end):
    times = {"startedAt": f"2026-03-02T09:0{start}:00Z", "completedAt": f"2026-03-02T09:0{end}:00Z"}
    return job(conclusion) | times | {"detailsUrl": f"/actions/runs/{run}/job/1"}


def page(total, *jobs):
    return json.dumps({"total_count": total, "check_runs": jobs})


def statuses(context):
    listed = [{"context": context, "state": "success"}]
    return json.dumps({"state": "success", "total_count": 1, "statuses": listed})


def targeted(conclusion, workflow):
    other = listed(42, conclusion, workflow, event="pull_request_target")
    return "gh run list", f"{other}\n{listed(41, 'success', 'Lint')}"


NO_JUDGMENT = {
    "never started": ([("gh run view 41", UNSTARTED)], [OPEN]),
    "never started, told later": ([FAILS, ("gh run view 41", UNSTARTED), FAILS], [OPEN]),
    "never started, by annotation": (
        [FAILS, ("gh api repos/acme/shop/check-runs/5/annotations -q '.[].message'", UNPAID)],
        [OPEN]),
    "no steps": ([("gh run view 41 --json jobs",
                   json.dumps({"jobs": [job("failure") | {"steps": []}]}))], [OPEN]),
    "another job did fail": ([("gh run view 41", f"{VIEW}\n\nANNOTATIONS\n{UNPAID}")], [RED]),
    "start-up failure": ([("gh run list", listed(42, "startup_failure"))], [OPEN]),
    "cancelled": ([FAILS, CANCELLED], [OPEN]),
    "cancelled, told first": ([CANCELLED, FAILS], [OPEN]),
    "cancelled, then passed": ([CANCELLED, (CHECKS, table(test="pass"))], [GREEN]),
    "failed, then cancelled": ([(CHECKS, table(test="fail", e2e="pending")), CANCELLED], [RED]),
    "replaced": ([(ROLLUP, rollup(timed("FAILURE", 41, 0, 1), timed("SUCCESS", 42, 5, 6)))],
                 [GREEN]),
    "side by side": ([(ROLLUP, rollup(timed("FAILURE", 41, 0, 2), timed("SUCCESS", 42, 1, 3)))],
                     [RED]),
    "replaced in a list": (
        [("gh run list", f"{listed(42, 'success')}\n{listed(41, 'cancelled')}")], [GREEN]),
    "failed target": ([targeted("failure", "Suite")], [RED]),
    "failed labeller": ([targeted("failure", "Labeler")], [GREEN]),
    "first page": ([(CHECK_RUNS, page(2, job("success")))], [OPEN]),
    "all pages": ([(f"{CHECK_RUNS} --paginate",
                    page(2, job("success")) + page(2, job("success", "lint")))], [GREEN]),
    "full page of lines": ([(f"{CHECK_RUNS}?per_page=2 -q '.check_runs[] | .name + .conclusion'",
                             "test success\nlint success")], [OPEN]),
    "only a CLA": ([(STATUS, statuses("license/cla"))], []),
    "only some status": ([(STATUS, statuses("policy-bot"))], [OPEN]),
    "a status of CI": ([(STATUS, statuses("ci/circleci: unit"))], [GREEN]),
    "only chores": ([(CHECKS, table(labeler="pass", Vercel="pass", test="skipping"))], [OPEN]),
}  # fmt: skip


@pytest.mark.parametrize(("steps", "expected"), NO_JUDGMENT.values(), ids=NO_JUDGMENT)
def test_a_verdict_needs_jobs_that_judged_the_code(steps, expected, log, decisions):
    for line, output in steps:
        log.bash(line, output)
    assert decisions() == expected
