from datetime import datetime

import pytest

from tests.sources.codex.rollouts import Rollout

PASSED = "===== 4 passed in 0.31s ====="
NO_PYTEST = ("python -m pytest tests/test_cart.py | tail -5", "python: No module named pytest")
WITH_UV = ("uv run pytest tests/test_cart.py -q", PASSED)
NO_VITEST = ("npm test", "sh: vitest: command not found", 127)
VITEST = ("npm test", " Test Files  1 passed (1)\n      Tests  4 passed (4)")
NO_MANIFEST = ("npm test", "npm error enoent ENOENT: no such file or directory", 254)
NO_DATABASE = ("pytest", "error: the database refused to connect", 1)
FLOOR = f"FAIL Required test coverage of 80% not reached. Total coverage: 12.00%\n{PASSED}"


def running(*lines):
    return lambda log: [log.bash(*line) for line in lines]


@pytest.mark.parametrize(
    ("lines", "change"),
    [
        ([NO_PYTEST, WITH_UV], "`uv run pytest FILE`"),
        ([NO_VITEST, ("npm ci", "added 9 packages"), VITEST], "run `npm ci` before"),
        ([NO_MANIFEST, ("cd web && npm test", VITEST[1])], "Run `npm test` from `web/`."),
        ([NO_DATABASE, ("APP_ENV=test pytest", PASSED)], "`APP_ENV=test pytest`"),
        ([NO_DATABASE, ("docker compose up -d db",), ("pytest", PASSED)], "compose up -d db`"),
        ([NO_DATABASE, ("export APP_ENV=test && pytest", PASSED)], "`APP_ENV=test pytest`"),
        ([NO_PYTEST, ("/opt/py/bin/pytest tests/test_cart.py", PASSED)], "/opt/py/bin/pytest FILE"),
        ([NO_PYTEST, ("source .venv/bin/activate && pytest", PASSED)], "bin/activate` before"),
        (
            [("rtk npm test", "error: unrecognized subcommand 'npm'", 2), VITEST],
            "not through `rtk`",
        ),
        ([("pytest tests/test_cart.py", FLOOR, 1)], "`--no-cov`"),
        (
            [("npm test", 'npm error Missing script: "test"', 1), ("npm run test:unit", VITEST[1])],
            "`npm run test:unit`",
        ),
        (
            [("pytest", "===== no tests ran in 0.01s =====", 5), ("pytest -c ci.ini", PASSED)],
            "`pytest -c ci.ini`",
        ),
        (
            [("shop list 7 --wide", "unknown flag: --wide", 2), ("shop list 7 --long", "a b")],
            "Use `shop list NUMBER --long`, and not `--wide`.",
        ),
        (
            [
                ("docker-compose ps", "zsh: command not found: docker-compose", 127),
                ("docker compose ps", "db running"),
            ],
            "`docker compose ps`",
        ),
    ],
)
def test_the_cure_is_given(days, remedies, lines, change):
    days(3, running(*lines))
    (remedy,) = remedies("wrong_command")
    assert change in remedy.advice.change
    assert "3 sessions" in remedy.advice.problem


@pytest.mark.parametrize(
    "lines",
    [
        [NO_PYTEST],
        [("golangci-lint run", "", 137), ("golangci-lint run | tail -5", "")],
        [NO_DATABASE, ("pytest --ignore tests/db", PASSED)],
        [NO_DATABASE, ("SKIP_DB=1 pytest", PASSED)],
        [NO_DATABASE, ("pytest", PASSED)],
        [("mypy --strict .", "error: bad", 1), ("mypy --pretty .", "Success: no issues found")],
        [("cat notes.md", "cat: notes.md: No such file or directory", 1), ("cat a/notes.md", "a")],
        [NO_PYTEST, ("sudo /home/ann/bin/pytest tests/test_cart.py", PASSED)],
    ],
)
def test_no_advice_without_a_true_cure(days, remedies, lines):
    days(4, running(*lines))
    assert not remedies("wrong_command")


def test_an_edit_that_mends_the_work_is_no_cure(days, remedies):
    days(4, lambda log: (log.bash(*NO_DATABASE), log.edit("db.py"), log.bash(*WITH_UV)))
    assert not remedies("wrong_command")


def test_a_folder_left_by_an_earlier_cd_gets_a_setting(days, remedies):
    def drift(log):
        log.bash("cd docs && ls")
        log.cwd = "/work/shop/docs"
        running(NO_MANIFEST, ("cd /work/shop && npm test", VITEST[1]))(log)

    days(3, drift)
    (remedy,) = remedies("wrong_command")
    assert remedy.advice.change_file == ".claude/settings.json"
    assert "CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR" in remedy.advice.change


def test_it_needs_three_sessions_and_goes_once_the_cure_is_used(days, remedies):
    days(2, running(NO_PYTEST, WITH_UV))
    assert not remedies("wrong_command")
    days(1, running(NO_PYTEST, WITH_UV))
    days(10, running(WITH_UV))
    assert [remedy.status for remedy in remedies("wrong_command")] == ["gone"]


def test_codex_is_told_in_its_own_file(logs, remedies):
    for day in (1, 2, 3):
        log = Rollout(datetime(2026, 5, day))
        log.run(*NO_PYTEST)
        log.run(*WITH_UV)
        log.write(logs)
    (remedy,) = remedies("wrong_command")
    assert remedy.advice.change_file == "AGENTS.md"
