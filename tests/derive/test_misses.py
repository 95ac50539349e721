"""Which pushes a session made, and which passes each of them carried."""

import pytest

from gate_ledger.derive.misses import push_rows
from gate_ledger.records.tables import PushedPassRow, PushRow

SHIP = "git commit -am tax && git push"
SAVE = "git commit -am tax"
SENT = "To example.com:acme/shop\n   1111111..2222222  tax -> tax"


def rows(derived, kind):
    found = push_rows("s1", derived.checks, derived.history)
    return [row for row in found if isinstance(row, kind)]


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("git push", SENT, [("tax", "2222222", None)]),
        ("git -C ../shop push", SENT, [("tax", "2222222", None)]),
        (SHIP, "[tax abc1234] tax", [("tax", "abc1234", None)]),
        (SHIP, "[tax abc1234] tax\n * [new branch]  tax -> tax", [("tax", "abc1234", None)]),
        ("git push -q origin HEAD:tax", "", [("tax", None, None)]),
        ("git push -q", "", [("main", None, None)]),
        (
            "git push && gh pr create",
            f"{SENT}\nhttps://example.com/acme/shop/pull/7",
            [("tax", "2222222", 7)],
        ),
        (
            "git pull; git push",
            f"   3333333..4444444  main -> origin/main\n{SENT}",
            [("tax", "2222222", None)],
        ),
        ("git push | tail", " ! [rejected]  tax -> tax (fetch first)", []),
        ("git push", "Everything up-to-date", []),
        ("git push --dry-run", SENT, []),
        ("git push origin --delete tax", "", []),
        ("git push origin v1.2", " * [new tag]  v1.2 -> v1.2", []),
        ("echo 'git push'", "", []),
    ],
)
def test_a_push_has_a_branch_a_commit_and_a_pull_request(log, derive, command, output, expected):
    log.bash(command, output)
    found = [(row.branch, row.commit_hash, row.pull_request) for row in rows(derive(), PushRow)]
    assert found == expected


@pytest.mark.parametrize(("minutes", "expected"), [(0, 7), (30, None)])
def test_a_link_just_after_a_push_names_its_pull_request(log, derive, minutes, expected):
    log.bash("git push", SENT)
    log.wait(minutes)
    log.add({"type": "pr-link", "prUrl": "https://example.com/acme/shop/pull/7"})
    assert [row.pull_request for row in rows(derive(), PushRow)] == [expected]


def carried(log, derive, steps):
    """The commands whose passes were pushed. A step that names a file edits it."""
    for step in steps:
        if " " not in step:
            log.edit(step)
        elif "broken" in step:
            log.bash(step, "1 failed in 0.1s", 1)
        else:
            log.bash(step, "ok  \tshop\t0.1s" if step.startswith("go") else "3 passed in 0.1s")
    derived = derive()
    titles = {check.check_id: check.title for check in derived.checks}
    return [titles[row.check_id] for row in rows(derived, PushedPassRow)]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["cart.py", "pytest -q", SHIP], "pytest -q"),
        (["cart.py", "cd /work/shop && pytest -q", SHIP], "pytest -q"),
        (["cart.py", f"pytest -q && {SHIP}"], "pytest -q"),
        (["cart.py", "git commit -am tax", "pytest tests/", "git push"], "pytest tests/"),
        (["cart.go", "go test ./...", "git checkout -b tax", SHIP], "go test ./..."),
        (["cart.py", "pytest -q", "/tmp/message.txt", SHIP], "pytest -q"),
        (["cart.py", "pytest -q", "pytest -v", SHIP], "pytest -v"),
        (["cart.py", "pytest -q", "pytest test_cart.py", SHIP], "pytest -q"),
        (["cart.py", "pytest -q", SHIP, "git push"], "pytest -q"),
        (["cart.py", "pytest -q", "README.md", SHIP], "pytest -q"),
        (["cart.py", "pytest -q", SAVE, "README.md", SHIP], "pytest -q"),
        (["cart.py", "pytest -q", SAVE, "tax.py", "git push"], "pytest -q"),
        (["api/cart.py", "pytest api/tests", SHIP], "pytest api/tests"),
        (["api/cart.py", "(cd api && pytest -q)", SHIP], "pytest -q"),
        (
            ["cart.py", "pytest -q", "tax.py", "git add cart.py", "git commit -m tax", "git push"],
            "pytest -q",
        ),
    ],
)
def test_a_push_carries_the_last_full_pass_of_its_work(log, derive, steps, expected):
    assert carried(log, derive, steps) == [expected]


@pytest.mark.parametrize(
    "steps",
    [
        ["cart.py", "pytest -q", "cart.py", SHIP],
        ["cart.py", "pytest -q", "git push"],
        ["cart.py", SAVE, "cart.py", "pytest -q", "git push"],
        ["cart.py", "pytest -q", "pyproject.toml", SHIP],
        ["cart.py", "pytest -q", SAVE, "git pull --rebase", "git push"],
        ["cart.py", "tax.py", "pytest -q", "git restore tax.py", SHIP],
        ["cart.go", "pytest test_broken.py", "go test ./...", SHIP],
        ["cart.py", "pytest -q", "git rebase main", SHIP],
        ["api/cart.py", "web/cart.ts", "pytest api/tests", SHIP],
        ["api/test_cart.py", "pytest api/test_cart.py", SHIP],
        ["cart.py", "pytest -q", "git switch other", SHIP],
        ["cart.py", "pytest -q", "pytest test_broken.py", SHIP],
        ["cart.py", "pytest tests/test_cart.py", SHIP],
        ["cart.py", "pytest -k tax", SHIP],
        ["cart.py", "cd billing && pytest -q", SHIP],
        ["cart.py", "cd /work/shop/billing && pytest -q", SHIP],
        ["cart.ts", "npx vue-tsc --noEmit", SHIP],
        ["cart.go", "go test ./cart/...", SHIP],
        ["cart.py", SHIP, "pytest -q"],
        ["cart.py", f"{SHIP} && pytest -q"],
    ],
)
def test_a_pass_of_other_work_or_of_a_part_is_not_carried(log, derive, steps):
    assert carried(log, derive, steps) == []
