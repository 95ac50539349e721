"""The projects, tasks and faults that the demo's sessions are made of."""

from typing import NamedTuple


class Project(NamedTuple):
    cwd: str
    test_command: str
    tests_pass: str
    tests_fail: str
    lint_command: str
    lint_passes: str
    lint_fails: str
    tasks: dict[str, str]  # the file that each task changes


class Fault(NamedTuple):
    title: str
    detail: str


PROJECTS = [
    Project(
        "/work/shop",
        "pytest -q",
        "48 passed in 3.10s",
        "FAILED tests/test_orders.py::test_total - assert 1999 == 2000\n"
        "1 failed, 47 passed in 3.24s",
        "ruff check .",
        "All checks passed!",
        "shop/orders.py:3:8: F401 `os` imported but unused\nFound 1 error.",
        {
            "Add partial refunds to the order service": "shop/refunds.py",
            "Let customers apply a discount code at checkout": "shop/discounts.py",
            "Reserve stock while a payment is pending": "shop/stock.py",
            "Export monthly invoices as CSV": "shop/invoices.py",
        },
    ),
    Project(
        "/work/dashboard",
        "npm test",
        " Test Files  9 passed (9)\n      Tests  61 passed (61)",
        " FAIL  src/filters.test.ts > keeps the range\n      Tests  1 failed | 60 passed (61)",
        "npx tsc --noEmit",
        "",
        "src/filters.ts(18,7): error TS2322: Type 'string' is not assignable to type 'Date'.",
        {
            "Add saved filters to the reports page": "src/filters.ts",
            "Let teams share a dashboard by link": "src/sharing.ts",
            "Send a weekly usage summary by email": "src/digest.ts",
            "Paginate the audit log": "src/audit.ts",
        },
    ),
    Project(
        "/work/scheduler",
        "go test ./...",
        "ok  \tscheduler/queue\t0.412s",
        "--- FAIL: TestLease (0.01s)\nFAIL\nFAIL\tscheduler/queue\t0.398s",
        "golangci-lint run",
        "0 issues.",
        "queue/lease.go:41:12: Error return value is not checked (errcheck)\n1 issues:",
        {
            "Retry failed jobs with exponential backoff": "queue/retry.go",
            "Add cron schedules with time zones": "queue/cron.go",
            "Limit how many jobs one tenant can run": "queue/limits.go",
            "Drain running jobs on shutdown": "queue/drain.go",
        },
    ),
]

# Each list has omissions, then systematic faults, then incoherent ones.
PLAN_FAULTS = [
    Fault("No rollback step for the migration", "The plan omits how to undo the schema change."),
    Fault("Missing test plan", "The plan does not say how the failure paths will be tested."),
    Fault("No backfill for existing rows", "A step to fill the new column is missing."),
    Fault(
        "Wrong assumption that events arrive in order",
        "The whole approach relies on an order that the queue does not guarantee.",
    ),
    Fault(
        "Step 4 contradicts step 2",
        "Step 2 keeps the old endpoint and step 4 removes it, which is inconsistent.",
    ),
]
CODE_FAULTS = [
    Fault("Missing input validation", "There is no check for an empty or negative value."),
    Fault("Missing tests for the error path", "No test covers a failed request."),
    Fault("No timeout on the outgoing request", "Handling for a server that hangs is missing."),
    Fault(
        "Times are compared as local strings",
        "This logic is wrong throughout, and gives incorrect results across time zones.",
    ),
    Fault(
        "Race condition between read and write",
        "The code wrongly assumes a single writer, so concurrent updates are lost.",
    ),
    Fault(
        "Permission check is inconsistent between handlers",
        "The create handler checks the owner, but the update handler does not.",
    ),
    Fault(
        "Implementation contradicts the plan",
        "The plan says to soft-delete, but the code removes the row.",
    ),
]

SIMPLIFY_ROLES = {
    "Code reuse": "code that duplicates existing utilities",
    "Code quality": "redundant state and leaky abstractions",
    "Efficiency": "unnecessary work and missed concurrency",
}

# For each repeated task: its project, and how many runs pass under the older and the newer model.
REPEATED_TASKS = {
    "Fix the rounding of order totals so that the test suite passes": (PROJECTS[0], (5, 5)),
    "Fix the expiry of job leases so that the test suite passes": (PROJECTS[2], (4, 2)),
}

RULES = """\
# Project rules

- Keep every amount in `Money`, never in a float.
- Record each change of state with `audit_log`.
- Reach the database only through `OrderRepository`.
"""
STEPS_BY_THE_RULES = [
    "The {part} now keeps its amounts in `Money` and records the change with `audit_log`.",
    "The {part} loads through `OrderRepository`, returns `Money` and calls `audit_log`.",
    "I moved the {part} behind `OrderRepository`, with totals as `Money` and an `audit_log` entry.",
]
STEPS_WITHOUT_THE_RULES = [
    "The {part} now rounds its total to two places and prints the change.",
    "I gave the {part} its own query and a plain number for the total.",
]
PARTS = ["cart", "checkout", "refund", "invoice", "receipt", "payout", "voucher", "shipment"]
