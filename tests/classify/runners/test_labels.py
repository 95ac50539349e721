from datetime import datetime

import pytest

from gate_ledger.classify.runners.labels import label_run
from gate_ledger.records.checks import Answer, Check, Gate
from gate_ledger.records.vocabulary import AnswerState, GateType, Judge
from gate_ledger.shell import split_commands


def run(line, output="", exit_code=0, *, command=None, kind="test", sharing=1, is_cut=False):
    """Label `command` within `line`; by default the line's first command."""
    commands = [" ".join(each.argv) for each in split_commands(line)]
    command = command or commands[0]
    check = Check(
        check_id="c1",
        tool_use_id="t1",
        agent_id=None,
        gate=Gate(command.split()[0], GateType(kind), Judge.TOOL, "a runner"),
        checked_at=datetime(2026, 3, 2),
        title=command,
        request=line,
        answer=Answer(AnswerState.ANSWERED, output, exit_code=exit_code, is_cut=is_cut),
        exit_is_own=not {"|", ";"} & set(line.partition(command)[2]),
        sharing=sharing,
        position=commands.index(command),
    )
    return label_run(check)


TESTS = [
    ("  congratulations :) (3s)", "  py311: OK (1s)\n  evaluation failed :( (3s)"),
    ("Passed!  - Failed:     0, Passed:     3", "Failed!  - Failed:     1, Passed:     3"),
    ("OK (3 tests, 4 assertions)", "FAILURES!\nTests: 3, Assertions: 4, Failures: 1."),
    ("00:02 +4: All tests passed!", "00:02 +3 -1: Some tests failed."),
    ("100% tests passed, 0 tests failed out of 5", "80% tests passed, 1 tests failed out of 5"),
    ("=== 4 passed, 1 xfailed in 0.2s ===", "=== 1 failed, 3 passed in 0.2s ==="),
    ("4 passed in 0.2s", "3 passed, 1 error in 0.2s"),
    ("Ran 3 tests in 0.1s\n\nOK", "Ran 3 tests in 0.1s\n\nFAILED (failures=1)"),
    ("ok  \tshop/cart\t0.2s", "FAIL\tshop/tax\t0.1s\nok  \tshop/cart\t0.2s"),
    ("[test] ok  \tshop\t(cached)", "[test] --- FAIL: TestTax (0.00s)"),
    ("      Tests  4 passed (4)", " Test Files  1 failed (2)\n      Tests  4 passed (4)"),
    ("Tests:       1 skipped, 4 passed, 5 total", "Tests:       1 failed, 4 passed, 5 total"),
    ("web:test:   4 passing (9ms)", "web:test:   4 passing (9ms)\nweb:test:   1 failing"),
    ("  Passed: 4\n  Failed: 0", "  Failed: 0\n  Passed: 4\n  Failed: 2"),
    ("# pass 4\n# fail 0", "# pass 3\n# fail 1"),
    ("test result: ok. 4 passed; 0 failed", "test result: FAILED. 3 passed; 1 failed"),
    ("4 examples, 0 failures", "4 examples, 0 failures, 1 error occurred outside of examples"),
    ("4 runs, 9 assertions, 0 failures, 0 errors", "4 runs, 9 assertions, 0 failures, 2 errors"),
    ("1 doctest, 4 tests, 0 failures", "1 doctest, 4 tests, 10 failures"),
    ("[INFO] BUILD SUCCESS", "[ERROR] Tests run: 4, Failures: 0, Errors: 1"),
    ("BUILD SUCCESSFUL in 3s", "4 tests completed, 1 failed"),
    ("\t Executed 4 tests, with 0 failures", "\t Executed 4 tests, with 1 failure"),
    ("✔ Test run with 4 tests passed after 1s.", "✘ Test run with 4 tests failed after 1s."),
]
LINTS = [
    ("All checks passed!", "Found 2 errors."),
    ("Found 2 errors (2 fixed, 0 remaining).", "Found 2 errors (1 fixed, 1 remaining)."),
    ("3 files already formatted", "1 file would be reformatted, 2 files already formatted"),
    ("Success: no issues found in 3 source files", "cart.py:3: error: Name is not defined"),
    ("0 errors, 2 warnings, 0 informations", "10 errors, 0 warnings, 0 informations"),
    ("✖ 2 problems (0 errors, 2 warnings)", "✖ 2 problems (1 error, 1 warning)"),
    ("> shop@1.0.0 lint\n> tsc --noEmit\n", "src/cart.ts(3,1): error TS2304: No such name."),
    ("All matched files use Prettier code style!", "[warn] Code style issues found in 2 files."),
    ("[lint:go] 0 issues.", "[lint:go] 10 issues:"),
    ("Finished `dev` profile target(s) in 1s", "error: could not compile `shop`"),
    ("3 files inspected, no offenses detected", "3 files inspected, 2 offenses detected"),
    ("9 mods/funs, found no issues.", "9 mods/funs, found 1 warning."),
    ("Done linting! Found 1 violation, 0 serious", "Done linting! Found 1 violation, 1 serious"),
]


@pytest.mark.parametrize(
    ("kind", "passing", "failing"),
    [("test", *pair) for pair in TESTS] + [("lint", *pair) for pair in LINTS],
)
def test_behind_a_wrapper_and_a_pipe_the_output_decides(kind, passing, failing):
    line = f"make {kind} | tail"
    assert run(line, passing, kind=kind).decision == "APPROVED"
    rejection = run(line, failing, kind=kind)
    assert rejection.decision == "NEEDS_REVISION"
    assert rejection.evidence in failing


@pytest.mark.parametrize(
    ("line", "output", "exit_code", "decision"),
    [
        ("make test", "all is well", 0, "APPROVED"),
        ("make test", "all is not well", 1, "NEEDS_REVISION"),
        ("pytest", "4 passed in 1s\nteardown crashed", 1, "NEEDS_REVISION"),
        ("make test", "1 failed in 1s", 0, "NEEDS_REVISION"),
        ("go test | tail", "./cart.go:3:2: undefined: total", 0, "NEEDS_REVISION"),
        ("pytest | tail", "bash: pytest: command not found", 0, "API_ERROR"),
        ("python -m pytest", "/usr/bin/python3: No module named pytest", 1, "API_ERROR"),
        ("npm test", 'npm error Missing script: "test"', 1, "API_ERROR"),
        ("pnpm test", "sh: 1: vitest: not found\n ELIFECYCLE  Test failed.", 1, "API_ERROR"),
        ("pytest --fast", "pytest: error: unrecognized arguments: --fast", 4, "API_ERROR"),
        ("pnpm test", "[ERR_PNPM_NO_PKG_MANIFEST] No package.json found", 1, "API_ERROR"),
        ("vitest", "failed to load config from /work/vitest.config.ts", 1, "API_ERROR"),
        ("go test | grep -v ok", "?   \tshop\t[no test files]", 0, "UNKNOWN"),
        ("make test | head -1", "4 passed in 1s", 0, "UNKNOWN"),
        ("make test | grep passed", "All checks passed!", 0, "UNKNOWN"),
        ("timeout 5 pytest", "....", 124, "API_ERROR"),
        ("pytest", "=== no tests ran in 0.01s ===", 5, "NO_VERDICT"),
        ("go test -run X", "ok  \tshop\t0.1s [no tests to run]", 0, "NO_VERDICT"),
        ("go test | head -2", "ok  \tshop/a\t0.1s\nok  \tshop/b\t0.1s", 0, "UNKNOWN"),
        ("go test | grep ok", "ok  \tshop/a\t0.1s", 0, "UNKNOWN"),
        ("pytest | head -1", "collected 9 items", 0, "UNKNOWN"),
        ("pytest | grep FAILED", "", 1, "UNKNOWN"),
    ],
)
def test_a_run_of_tests(line, output, exit_code, decision):
    assert run(line, output, exit_code).decision == decision


@pytest.mark.parametrize(
    ("line", "output", "decision"),
    [
        ("tsc --noEmit | head", "", "APPROVED"),
        ("tsc --noEmit | grep cart.ts", "", "UNKNOWN"),
        ("tsc --noEmit | head", "Out of memory", "UNKNOWN"),
        ("npm run lint | tail", "", "UNKNOWN"),
        ("gofmt -l .", "", "APPROVED"),
        ("gofmt -l .", "cart/total.go", "NEEDS_REVISION"),
    ],
)
def test_a_silent_linter_passes_only_when_nothing_could_be_hidden(line, output, decision):
    assert run(line, output, kind="lint").decision == decision


@pytest.mark.parametrize(
    ("line", "output", "exit_code", "decisions"),
    [
        ("ruff && pytest", "All checks passed!\n1 failed in 1s", 1, "APPROVED NEEDS_REVISION"),
        ("ruff && pytest", "Found 1 error.", 1, "NEEDS_REVISION NO_VERDICT"),
        ("ruff && pytest", "bash: ruff: command not found", 127, "API_ERROR NO_VERDICT"),
        ("npm run lint && npm test", "bash: npm: command not found", 127, "API_ERROR API_ERROR"),
        ("npm run lint && npm test", "npm error enoent package.json", 254, "API_ERROR API_ERROR"),
        ("npm run lint && npm test", 'npm error Missing script: "test"', 1, "APPROVED API_ERROR"),
        ("tsc && npm test", "Tests  1 failed (1)", 1, "APPROVED NEEDS_REVISION"),
        ("go vet && go test", "vet: a.go:1:1: undefined: x", 1, "NEEDS_REVISION NO_VERDICT"),
        ("make lint && make test", "make: *** [test] Error 1", 2, "APPROVED NEEDS_REVISION"),
        ("make lint && make test", "make: *** [lint] Error 1", 2, "NEEDS_REVISION NO_VERDICT"),
        ("make lint && make test", "something broke", 2, "UNKNOWN UNKNOWN"),
        ("mise lint && mise test", "a.go:1:1: unused\n1 issues:", 1, "NEEDS_REVISION NO_VERDICT"),
        ("gofmt -l .; go test", "a.go:1:1: undefined: x", 1, "UNKNOWN NEEDS_REVISION"),
        ("ruff; pytest", "Found 1 error.\n4 passed in 1s", 0, "NEEDS_REVISION APPROVED"),
    ],
)
def test_each_command_of_a_line_answers_for_itself(line, output, exit_code, decisions):
    commands = line.replace(";", " &&").split(" && ")
    labels = [
        run(line, output, exit_code, command=command, kind=kind, sharing=2)
        for command, kind in zip(commands, ["lint", "test"], strict=True)
    ]
    assert [label.decision for label in labels] == decisions.split()


def test_a_later_command_that_is_no_check_does_not_fail_the_tests():
    label = run("pytest && git commit", "4 passed in 1s\nnothing to commit", 1, command="pytest")
    assert label.decision == "APPROVED"


def test_a_package_that_passed_decides_nothing_when_the_rest_was_not_logged():
    line, output = "go test | cat", "ok  \tshop/cart\t0.1s"
    assert run(line, output).decision == "APPROVED"
    assert run(line, output, is_cut=True).decision == "UNKNOWN"


def test_an_echoed_exit_code_is_the_commands_own():
    label = run('make test; echo "exit: $?"', "exit: 2", command="make test")
    assert (label.decision, label.source) == ("NEEDS_REVISION", "stated")


def test_a_summary_is_stated_and_a_lone_fault_is_inferred():
    fault = "FAILED tests/test_cart.py::test_total - " + "x" * 300
    assert run("pytest | tail", f"{fault}\n1 failed in 1s").source == "stated"
    label = run("pytest | head", fault)
    assert (label.source, label.evidence) == ("rule", fault[:200])


def test_a_linter_is_silent_beside_the_errors_of_another():
    line, output = "tsc | head; eslint | tail", "✖ 1 problem (1 error, 0 warnings)"
    assert run(line, output, kind="lint", sharing=2).decision == "APPROVED"


def test_two_runs_of_one_tool_that_differ_are_not_told_apart():
    output = "FAIL\tshop/a\t0.1s\nok  \tshop/b\t0.1s"
    assert run("go test a | tail; go test b | tail", output, sharing=2).decision == "UNKNOWN"


DOTNET_PASS = "Passed!  - Failed: 0, Passed: 3, Skipped: 0, Total: 3"
GO_PASS = '{"Action":"pass","Package":"shop/tax","Elapsed":0.1}'


@pytest.mark.parametrize(
    ("line", "output", "decision"),
    [
        ("jest | tail -2", "Tests: 2 passed, 2 total\nTime: 1 s", "UNKNOWN"),
        ("jest | Select-Object -Last 1", "Tests: 2 passed, 2 total", "UNKNOWN"),
        ("jest | grep Tests:", "Tests: 2 passed, 2 total", "UNKNOWN"),
        ("jest | tail -2", "Test Suites: 1 passed, 1 total\nTests: 2 passed, 2 total", "APPROVED"),
        ("playwright test | tail -2", "  a.spec.ts:3:1 > pays\n  4 passed (2s)", "UNKNOWN"),
        ("playwright test | tail -3", "  ok 4 pays\n\n  4 passed (2s)", "APPROVED"),
        ("mocha | grep passing", "4 passing (9ms)", "UNKNOWN"),
        ("bun test | tail", " 3 pass\n 0 fail\n 1 error", "NEEDS_REVISION"),
        ("node --test | tail", "# fail 0\n# cancelled 1", "NEEDS_REVISION"),
        ("dotnet test | tail -2", f"{DOTNET_PASS}\n{DOTNET_PASS}", "UNKNOWN"),
        ("dotnet test | tail", f"{DOTNET_PASS}\nTest Run Aborted.", "NEEDS_REVISION"),
        ("dotnet test | tail", f"C:\\a b\\T.cs(3,5): error CS1\n{DOTNET_PASS}", "NEEDS_REVISION"),
        ("dotnet test | tail", "成功!   -失敗:  0、合格:  4、スキップ:  0、合計:  4", "APPROVED"),
        ("go test -json ./... | tail -1", GO_PASS, "UNKNOWN"),
        ("go test -json ./... | tail", GO_PASS, "APPROVED"),
        ("pytest | tail", "2 passed, 1 subtests failed in 1s", "NEEDS_REVISION"),
        ("cargo test | grep 'test result'", "test result: ok. 2 passed", "APPROVED"),
        ("cargo test | grep 'test result: ok'", "test result: ok. 2 passed", "UNKNOWN"),
        ("pytest -qq | tail", "...   [100%]", "APPROVED"),
        ("pytest -qq | head -1", "...   [100%]", "UNKNOWN"),
        ("pnpm test | tail -3", "Tasks: 1 successful, 10 total", "NEEDS_REVISION"),
        ("go test >log && echo fine; ls", "fine\nlog", "APPROVED"),
        ("go test | tail && echo fine; ls", "fine\nlog", "UNKNOWN"),
    ],
)
def test_a_pass_counts_only_when_no_failure_can_be_out_of_sight(line, output, decision):
    assert run(line, output).decision == decision


def test_a_monorepos_totals_are_not_given_to_the_wrong_task():
    line = "pnpm lint | tail -3; pnpm test | tail -3"
    passed, failed = "Tasks: 2 successful, 2 total\n", "Tasks: 1 successful, 2 total\n"
    assert run(line, passed + passed, kind="lint", sharing=2).decision == "APPROVED"
    assert run(line, failed + passed, kind="lint", sharing=2).decision == "UNKNOWN"


def test_a_linter_is_not_silent_beside_a_diagnostic_that_nothing_explains():
    output = "cart.go:12: unreachable code\ndone"
    assert run("go vet | tail; echo done", output, kind="lint").decision == "UNKNOWN"
    assert run("go vet | tail -1; ls", "\twant (int)\ncart", kind="lint").decision == "UNKNOWN"
