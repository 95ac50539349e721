"""Runs that judged nothing, and runs whose verdict is hard to see."""

import pytest

from gate_ledger.demo.writer import Transcript
from gate_ledger.derive.session import derive_checks
from gate_ledger.gates.catalog import load_catalog
from tests.sessions import read_sessions

PASSED, FAILED = "3 passed in 0.2s", "1 failed, 2 passed in 0.2s"
FLOOR = f"FAIL Required test coverage of 80% not reached.\n{PASSED}"
NO_MODULE = (
    "{}:1: in <module>\n    import tax\nE   ModuleNotFoundError: No module named 'tax'\n"
    "1 error in 0.1s"
)
NO_PORT = "--- FAIL: TestPay (0s)\npanic: listen: bind: operation not permitted\nFAIL\tshop\t0.1s"
NOT_COLLECTED = (
    "ERROR b.py\n!!! Interrupted: 1 error during collection !!!\n3 tests collected, 1 error in 0.1s"
)
NOT_BUILT = "error: could not compile `shop`\n[lint] ERROR task failed"
TWO_RUNS, GO_FAILS = 'go test a | tail; echo "== b"; go test b | tail', "FAIL\tshop\t0.1s"
LAST_STEP = "> shop@1.0.0 {}\n> prettier --check .\n\nAll matched files use Prettier code style!"


@pytest.fixture
def log():
    transcript = Transcript()
    transcript.prompt("Add a basket to the shop.")
    return transcript


@pytest.fixture
def decisions(log, tmp_path):
    def read():
        log.write(tmp_path)
        [session] = read_sessions([tmp_path])
        checks = derive_checks(session, load_catalog(), {}).checks
        return " ".join(check.label.decision for check in checks)

    return read


@pytest.mark.parametrize(
    ("line", "output", "code", "expected"),
    [
        (
            "go test .",
            "open /c: operation not permitted\nFAIL\tshop [setup failed]",
            1,
            "API_ERROR",
        ),
        ("npm test", "Error: listen EPERM 127.0.0.1\nELIFECYCLE Test failed.", 1, "API_ERROR"),
        ("make test", "Cannot connect to the Docker daemon\nmake: *** [t] Error 1", 2, "API_ERROR"),
        ("pytest", f"E  OSError: Operation not permitted\n{FAILED}", 1, "NEEDS_REVISION"),
        ("pytest", "Warning: Read-only file system\n1 failed in 0.1s", 1, "NEEDS_REVISION"),
        ("pytest", NO_MODULE.format("tests/conftest.py"), 2, "API_ERROR"),
        ("pytest", NO_MODULE.format("tests/test_tax.py"), 2, "NEEDS_REVISION"),
        ("cd web && npm test", "(eval):cd:1: no such file or directory: web", 1, "API_ERROR"),
        ("set -e\npython edit.py\ngo test .", "ValueError: no anchor", 1, "UNKNOWN"),
        ("cd web && npm test | tail", "sh: 1: cd: can't cd to web", 1, "API_ERROR"),
        ("vitest run a.test.ts | grep Tests", "Tests  4 passed (4)", 0, "APPROVED"),
        ("vitest run a.test.ts b.test.ts | grep Tests", "Tests  4 passed (4)", 0, "UNKNOWN"),
        ("mypy . | tail", "", 0, "UNKNOWN"),
        ("tsc | tail", "Killed", 0, "API_ERROR"),
        ("tsc | tail", "[This command modified 1 file you've previously read: a]", 0, "APPROVED"),
        ("node --test", "# tests 0\n# pass 0\n# fail 0", 0, "NO_VERDICT"),
        ("bun test", " 0 pass\n 2 skip\n 0 fail", 0, "NO_VERDICT"),
        ("go test -v -run X", "testing: warning: no tests to run\nPASS", 0, "NO_VERDICT"),
        ("mvn test", "[INFO] No tests to run.\n[INFO] BUILD SUCCESS", 0, "NO_VERDICT"),
        ("rtk bun run test", "error: unrecognized subcommand 'bun'", 2, "API_ERROR"),
        ("ruff check a.py", "E902 No such file\n--> a.py:1:1\n\nFound 1 error.", 1, "API_ERROR"),
        ("go test .", "fork/exec a.exe: exec format error\nFAIL\tshop\t0.1s", 1, "API_ERROR"),
        ("go test ./...", f"ok  \tshop/a\t0.1s\n{NO_PORT}", 1, "API_ERROR"),
        ("go test ./...", f"--- FAIL: TestTax (0s)\nok  \ta\t0.1s\n{NO_PORT}", 1, "NEEDS_REVISION"),
        ("./gradlew build | tail", "BUILD SUCCESSFUL in 3s", 0, "APPROVED"),
        ("./gradlew build -x test; mvn package -DskipTests", "", 0, ""),
        ("ruby -Itest test/a_test.rb", "1 runs, 1 assertions, 1 failures", 1, "NEEDS_REVISION"),
        ("bats test | tail", "1..2\nok 1 rounds\nok 2 pays", 0, "APPROVED"),
        ("bats test | tail", "1..3\nok 1 rounds\nok 2 pays", 0, "UNKNOWN"),
        ("pytest a.py && pytest b.py", FAILED, 1, "NEEDS_REVISION NO_VERDICT"),
        ("pip install pytest && pytest && mypy .", FAILED, 1, "NEEDS_REVISION NO_VERDICT"),
        ("mise run lint && cargo test", NOT_BUILT, 1, "NEEDS_REVISION NO_VERDICT"),
        (TWO_RUNS, f"{GO_FAILS}\n== b\nok  \tshop/b\t0.1s", 0, "NEEDS_REVISION APPROVED"),
        (TWO_RUNS, f"ok  \tshop/a\t0.1s\n== b\n{GO_FAILS}", 0, "APPROVED NEEDS_REVISION"),
        (TWO_RUNS, f"ok  \tshop/a\t0.1s\n{GO_FAILS}", 0, "UNKNOWN UNKNOWN"),
        ("git log; echo ---; tsc | head", "Fix an error\n---", 0, "APPROVED"),
        ("go vet; echo ---; ls", "---\ncart.go\nvet: cart.go:1:1: undefined", 0, "NEEDS_REVISION"),
        ("echo a > a.ts; tsc | head", "", 0, "APPROVED"),
        ("go vet 2>/dev/null | head", "", 0, "UNKNOWN"),
        ("{ go vet; ls; } > run.log 2>&1", "", 0, "UNKNOWN"),
        ("bash -c 'go vet; ls' > run.log 2>&1", "", 0, "UNKNOWN"),
        ("just ci", "", 1, "NEEDS_REVISION"),
        ("make pre-push", "", 0, "APPROVED"),
        ("cargo xtask ci", "", 0, "APPROVED"),
        ("cargo xci-fast", "", 1, "NEEDS_REVISION"),
        ("cargo llvm-cov report; cargo xtask docs; npm ci", "", 0, ""),
        ("bun verify | tail", " 4 pass\n 0 fail", 0, "APPROVED"),
        ("$PY -m pytest", PASSED, 0, "APPROVED"),
        ("npm run e2e | tail", " 0 fail\n3 suites ran in 4s, 1 failed", 0, "NEEDS_REVISION"),
        ("pytest | tail; fix; pytest | tail", f"{FAILED}\n{PASSED}", 0, "NEEDS_REVISION APPROVED"),
        ("pytest --collect-only | tail; pytest a.py", f"{NOT_COLLECTED}\n{PASSED}", 0, "APPROVED"),
        ("pytest tests/test_tax.py", FLOOR, 1, "APPROVED"),
        ("pytest", FLOOR, 1, "NEEDS_REVISION"),
        ("npm test | tail", LAST_STEP.format("format:check"), 0, "APPROVED"),
        ("npm test | tail", LAST_STEP.format("pretest"), 0, "UNKNOWN"),
        ("pnpm test | tail -2", "Tests  4 passed (4)\nDuration 1s", 0, "APPROVED"),
        ("cargo clippy 2>&1 | grep -E 'warning|error'; echo done", "done", 0, "APPROVED"),
        ("cargo clippy 2>&1 | grep -E 'warning|error' | grep tax; echo done", "done", 0, "UNKNOWN"),
    ],
)
def test_a_run_is_decided_by_what_it_judged(log, decisions, line, output, code, expected):
    log.bash(line, output, code)
    assert decisions() == expected


def test_a_log_file_speaks_for_the_run_that_last_wrote_it(log, decisions):
    for shown in (None, FAILED, PASSED):
        log.bash("pytest > run.log 2>&1; echo done", "done")
        if shown:
            log.bash("tail -3 run.log", shown)
    assert decisions() == "UNKNOWN NEEDS_REVISION APPROVED"


def test_a_copy_by_tee_speaks_for_a_run_that_showed_nothing(log, decisions):
    log.bash("pytest 2>&1 | tee run.log | tail -3", "")
    log.bash("pgrep pytest; tail -3 run.log", FAILED)
    assert decisions() == "NEEDS_REVISION"


def test_a_search_for_passes_in_a_log_file_is_no_pass(log, decisions):
    log.bash("go test ./... > run.log; echo done", "done")
    log.bash("grep ^ok run.log", "ok  \tshop/cart\t0.2s")
    assert decisions() == "UNKNOWN"


def test_every_read_of_a_background_run_counts(log, decisions):
    log.bash("pytest | tail", "Command running in background with ID: b1")
    log.bash("cat /tmp/tasks/b1.output", FAILED)
    log.bash("grep -c Error /tmp/tasks/b1.output", "7")
    assert decisions() == "NEEDS_REVISION"


def test_tests_run_through_an_added_shell_tool(log, decisions):
    log.call("mcp__ide__run_in_terminal", {"command": "pytest"}, f"..F\n{FAILED}", is_error=True)
    log.call("mcp__box__execute", {"language": "shell", "code": "pytest"}, PASSED)
    log.call("mcp__notes__save", {"command": "pytest"}, "Saved")
    assert decisions() == "NEEDS_REVISION APPROVED"
