"""The demo's sessions for commits: each leaves its code checked in another way, and ships it."""

from gate_ledger.demo.texts import PROJECTS
from gate_ledger.demo.writer import Transcript

_SHOP = PROJECTS[0]
_SITE = "https://example.com/acme/shop"


def _test(log: Transcript, *, passes: bool) -> None:
    output = _SHOP.tests_pass if passes else _SHOP.tests_fail
    log.bash(_SHOP.test_command, output, 0 if passes else 1, seconds=8)


def _flaky(log: Transcript) -> None:
    log.edit("shop/orders.py")
    _test(log, passes=False)
    _test(log, passes=True)


def _untested(log: Transcript) -> None:
    log.edit("shop/stock.py")


def _excused(log: Transcript) -> None:
    log.edit("shop/invoices.py")
    _test(log, passes=False)
    log.say("The failure of test_total is pre-existing, and unrelated to my change.")


def _silenced(log: Transcript) -> None:
    log.edit("shop/discounts.py")
    _test(log, passes=False)
    test = "def test_total():"
    skip = {"old_string": test, "new_string": f"@pytest.mark.skip\n{test}"}
    log.call("Edit", {"file_path": f"{log.cwd}/tests/test_orders.py", **skip})
    log.bash(_SHOP.test_command, "47 passed, 1 skipped in 3.02s", seconds=8)


def _prose(log: Transcript) -> None:
    log.edit("README.md")


# Each has its subject, its work, and whether CI then passes.
STORIES = [
    ("Show the tax on each order", _flaky, True),
    ("Release stock when a payment fails", _untested, False),
    ("Number invoices by year", _excused, False),
    ("Round discounts down", _silenced, True),
    ("Explain refunds in the README", _prose, True),
]


def work_and_ship(log: Transcript, number: int) -> None:
    subject, work, passes_ci = STORIES[number]
    pull_request = 200 + number
    log.branch = f"ticket-{401 + number}"
    log.prompt(f"{subject} (ticket {401 + number}).")
    work(log)
    log.bash(f'git commit -am "{subject}"', f"[{log.branch} {log.session_id[:7]}] {subject}")
    log.bash("git push", f" * [new branch]      {log.branch} -> {log.branch}")
    log.bash("gh pr create --fill", f"{_SITE}/pull/{pull_request}")
    log.wait(4)
    link = f"{_SITE}/actions/runs/{9100 + number}/job/1"
    row = f"test\t{'pass' if passes_ci else 'fail'}\t2m\t{link}"
    log.bash(f"gh pr checks {pull_request}", row, 0 if passes_ci else 1)
    if passes_ci:
        log.bash(f"gh pr merge {pull_request} --merge", f"✓ Merged pull request #{pull_request}")
    log.say("The change is merged." if passes_ci else "The pull request is open, and CI failed.")
