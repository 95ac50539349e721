"""Whether one run took in all that another did."""

import pytest


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        ("pytest -q", "pytest tests/test_a.py::test_x", True),
        ("pytest tests/test_a.py", "pytest tests/test_a.py -k tax", True),
        ("pytest api/tests", "cd api && pytest tests/test_a.py", True),
        ("pytest -k 'tax or cart'", "pytest -k tax -p no:randomly", True),
        ("cargo test -p shop", "cargo test -p shop --lib cart::total", True),
        ("go test ./...", "go test ./cart/... -run TestTax -count 1", True),
        ("pytest tests/test_b.py", "pytest tests/test_a.py", False),
        ("pytest -k tax", "pytest", False),
        ("eslint *.js", "eslint cart.js", True),
        ("eslint *.js", "eslint .", False),
        ("cd web && npm test", "cd api && npm test", False),
        ("go test .", "go test ./...", None),
        ("pytest -k tax", "pytest -k cart", None),
        ("pytest $FILES", "pytest tests/test_a.py", None),
    ],
)
def test_one_run_covers_another(log, derive, new, old, expected):
    for line in (old, new):
        log.bash(line)
    derived = derive()
    earlier, later = (derived.history.reach_of(check) for check in derived.checks)
    assert later.covers(earlier) is expected
