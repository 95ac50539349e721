from datetime import datetime

import pytest

from tests.sources.codex.rollouts import Rollout, exited

PASSED = "===== 4 passed in 0.31s ====="
NO_PYTEST = ("python -m pytest tests/test_cart.py | tail -5", "python: No module named pytest")
WITH_UV = ("uv run pytest tests/test_cart.py -q", PASSED)
NO_VITEST = ("npm test", "sh: vitest: command not found", 127)
VITEST = ("npm test", " Test Files  1 passed (1)\n      Tests  4 passed (4)")
NO_MANIFEST = ("npm test", "npm error enoent ENOENT: no such file or directory", 254)
NO_DATABASE = ("pytest", "error: the database refused to connect", 1)
NO_PYTHON = ("python -m pytest tests/test_cart.py", "bash: python: command not found", 127)
GO_PASSED = "ok  \tshop/cart\t0.1s"
FAILS = "FAILED tests/test_cart.py::test_tax - assert 1 == 2\n===== 1 failed in 0.31s ====="
FLOOR = f"FAIL Required test coverage of 80% not reached. Total coverage: 12.00%\n{PASSED}"


def go_fails(error):
    return "go test ./...", f"--- FAIL: TestTax (0.0s)\n    tax_test.go:9: {error}\nFAIL", 1


def running(*lines):
    return lambda log: [log.bash(*line) for line in lines]


@pytest.mark.parametrize(
    ("lines", "change"),
    [
        ([NO_MANIFEST, ("npm --prefix web test", VITEST[1])], "`npm --prefix web test`"),
        ([NO_PYTEST, ("make test", PASSED)], "`make test`"),
        (
            [("shop verify", "'verify' is not a shop command", 2), ("shop inspect", "ok")],
            "Use `shop inspect`, and not `shop verify`.",
        ),
        (
            [("shop list --as txt", "invalid value 'txt' for '--as'", 2), ("shop list --as text",)],
            "write `--as text`",
        ),
        ([NO_PYTEST, WITH_UV], "`uv run pytest FILE`"),
        ([NO_VITEST, ("npm ci", "added 9 packages"), VITEST], "run `npm ci` before"),
        ([NO_MANIFEST, ("cd web && npm test", VITEST[1])], "Run `npm test` from `web/`."),
        ([NO_DATABASE, ("APP_ENV=test pytest", PASSED)], "`APP_ENV=test pytest`"),
        ([NO_DATABASE, ("docker compose up -d db",), ("pytest", PASSED)], "compose up -d db`"),
        ([NO_DATABASE, ("export APP_ENV=test && pytest", PASSED)], "`APP_ENV=test pytest`"),
        ([NO_PYTEST, ("/opt/py/bin/pytest tests/test_cart.py", PASSED)], "/opt/py/bin/pytest FILE"),
        ([NO_PYTEST, ("source .venv/bin/activate && pytest", PASSED)], "activate &&` before"),
        ([NO_PYTEST, ("/work/shop/.venv/bin/pytest", PASSED)], "`./.venv/bin/pytest`"),
        (
            [NO_PYTHON, ("python3 -m pytest", PASSED)],
            "Use `python3` in place of `python`, as in `python3 -m pytest`.",
        ),
        ([NO_PYTHON, ("/home/ann/py/python seed.py", "ok")], "`$HOME/py/python` in place of"),
        (
            [("timeout 9 pytest", "zsh: command not found: timeout", 127), ("pytest", PASSED)],
            "Run commands directly, and not through `timeout`.",
        ),
        (
            [("npm install pad", "npm error Unsupported URL Type", 1), ("pnpm add pad", "Done")],
            "`pnpm add pad`",
        ),
        (
            [
                ("pnpm typecheck", 'Command "typecheck" not found', 254),
                ("pnpm lint", ""),
                ("npx tsc --noEmit", ""),
            ],
            "Use `npx tsc --noEmit`, and not `pnpm typecheck`.",
        ),
        (
            [("pytest | tail", "error: no key"), ("KEY=$(cat key) pytest", PASSED)],
            "Set `KEY` when you run `pytest`",
        ),
        (
            [
                ("go build", "open /cache: operation not permitted", 1),
                ("GOCACHE=/tmp/go go build",),
            ],
            "`GOCACHE=/tmp/go go build`",
        ),
        (
            [go_fails("no such module: fts5"), ("go test ./... -tags fts5", GO_PASSED)],
            "`go test ./... -tags fts5`",
        ),
        (
            [
                ("dotnet test", "MSBUILD : error MSB1011: Specify which project file to use", 1),
                ("dotnet test Shop.sln", "Passed!  - Failed: 0, Passed: 4, Skipped: 0, Total: 4"),
            ],
            "`dotnet test Shop.sln`",
        ),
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
    if lines[1:]:
        days(10, running(*lines[1:]))
        assert [remedy.status for remedy in remedies("wrong_command")] == ["gone"]


@pytest.mark.parametrize(
    "lines",
    [
        [NO_PYTEST],
        [NO_PYTEST, VITEST],
        [("gh pr view", "no pull requests found", 1), ("gh pr view 7 --json title", "{}")],
        [
            ("cargo test", "error[E0425]: cannot find value `tax`", 101),
            ("cargo test -p other --lib", "test result: ok. 4 passed; 0 failed"),
        ],
        [("golangci-lint run", "", 137), ("golangci-lint run | tail -5", "")],
        [NO_DATABASE, ("pytest --ignore tests/db", PASSED)],
        [NO_DATABASE, ("SKIP_DB=1 pytest", PASSED)],
        [NO_DATABASE, ("pytest", PASSED)],
        [("mypy --strict .", "error: bad", 1), ("mypy --pretty .", "Success: no issues found")],
        [("cat notes.md", "cat: notes.md: No such file or directory", 1), ("cat a/notes.md", "a")],
        [NO_PYTEST, ("sudo /home/ann/bin/pytest tests/test_cart.py", PASSED)],
        [go_fails("unexpected EOF"), ("go test ./... -count=1", GO_PASSED)],
        [("gh api user", "API rate limit exceeded", 1), ("gh api user --cache 1h", "{}")],
        [("npm ci", "npm error ECONNRESET", 1), ("npm ci --prefer-offline", "added 9")],
        [("npm ci", "error: self-signed", 1), ("NODE_TLS_REJECT_UNAUTHORIZED=0 npm ci", "added")],
        [("pip install a", "error: managed", 1), ("pip install a --break-system-packages", "ok")],
        [("curl shop.test", "curl: (60) bad certificate", 60), ("curl shop.test -k", "{}")],
        [("git branch -d a", "error: not fully merged", 1), ("git branch -D a", "Deleted")],
    ],
)
def test_no_advice_without_a_true_cure(days, remedies, lines):
    days(4, running(*lines))
    assert not remedies("wrong_command")


def test_an_edit_that_mends_the_work_is_no_cure(days, remedies):
    days(4, lambda log: (log.bash(*NO_DATABASE), log.edit("db.py"), log.bash(*WITH_UV)))
    assert not remedies("wrong_command")


def test_a_form_that_reached_the_tests_is_a_cure_once_they_are_mended(days, remedies):
    def do(log):
        running(NO_DATABASE, ("APP_ENV=test pytest", FAILS, 1))(log)
        log.edit("cart.py")
        log.bash("APP_ENV=test pytest", PASSED)

    days(3, do)
    assert ["`APP_ENV=test pytest`" in r.advice.change for r in remedies()] == [True]


def test_one_cure_goes_before_the_news_that_a_linter_cannot_run(days, remedies):
    absent = ("ruff check .", "zsh: command not found: ruff", 127)
    days(3, running(absent))
    assert [remedy.kind for remedy in remedies()] == ["broken_gate"]
    days(1, running(absent, ("uvx ruff check .", "All checks passed!")))
    assert [remedy.advice.change for remedy in remedies()] == ["Use `uvx ruff` in place of `ruff`."]


def test_a_missing_program_is_one_problem_whatever_it_was_to_run(days, remedies):
    for rest in ("seed.py", "-m pytest", "- <<EOF\n" + "print(1)\n" * 99 + "EOF"):
        days(1, running((f"python {rest}", *NO_PYTHON[1:]), (f"python3 {rest}", PASSED)))
    days(10, running(("python3 report.py", "ok")))
    [remedy] = remedies()
    assert (remedy.advice.change, remedy.status) == ("Use `python3` in place of `python`.", "gone")


@pytest.mark.parametrize(("path", "count"), [("web", 1), ("api", 0)])
def test_a_path_from_the_top_shows_that_the_shell_had_moved(days, remedies, path, count):
    def do(log):
        log.bash("cd web")
        log.cwd = "/work/shop/web"
        log.bash(f"cd {path} && ls", f"bash: cd: {path}: No such file or directory", 1)

    days(3, do)
    assert len(remedies("wrong_command")) == count


def test_codex_is_told_to_ask_at_once_where_its_sandbox_is_in_the_way(logs, remedies):
    line = "git add -A && git commit -m Tax"
    for day in (1, 2, 3):
        log = Rollout(datetime(2026, 5, day))
        log.run(line, "fatal: Unable to create '.git/index.lock': Operation not permitted", 128)
        escalated = {"cmd": line, "sandbox_permissions": "require_escalated"}
        log.call("exec_command", escalated, exited("[tax abc1234] Tax"))
        log.write(logs)
    [remedy] = remedies("wrong_command")
    assert remedy.advice.change.startswith("`git` fails in the sandbox. Ask for approval")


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
