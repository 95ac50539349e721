"""Test runners and linters for the ecosystems that have too few for a file of their own."""

from gate_ledger.classify.runners.runner import (
    COUNTS,
    FORMAT_TASKS,
    NONZERO,
    PATH,
    TICK,
    Command,
    Line,
    Meaning,
    N,
    Runner,
)
from gate_ledger.records.vocabulary import GateType

# In .NET, a project's summary has one shape in every language:
# "WORD! - failed, passed, skipped, total".
_HEADING = r"[^\d\n!]{1,30}+![^\d\n]{1,40}+"
_NEXT = r"[,、，][^\d\n]{1,30}+"
_FAILED = "Failed|Com falha|Con error|Fehler|Échoué|Échec|Non superat.|Не пройден|失敗|失败|실패"
# The newer summary of a whole run counts "total, failed, passed".
_TOTAL = (
    "(?:Resumo do teste|Resumen de pruebas|Testzusammenfassung|Récapitulatif du test"
    rf"|测试摘要|テスト概要)[^\d\n]{{1,30}}+{NONZERO}[^\d\n]{{1,30}}+"
)

# fmt: off
RUNNERS = [
    # Rust
    Runner("cargo-test", GateType.TEST,
           Command("cargo[ -](?:test|nextest|insta|coverage)|llvm-cov", "cargo test"), lines=[
        Line(Meaning.FAILED, r"test result: FAILED", "test result: FAILED. 3 passed; 1 failed"),
        Line(Meaning.FAILED, rf"Summary \[.{{1,80}} {NONZERO} (?:failed|timed out)",
             "Summary [ 0.2s] 4 tests run: 3 passed, 1 failed"),
        Line(Meaning.FAILED, r"error: (?:(?:doc)?test (?:run )?|\d{1,4} targets? )failed",
             "error: test failed, to rerun pass `--lib`"),
        Line(Meaning.FAILED, r"error: aborting because of unreferenced snapshots",
             "error: aborting because of unreferenced snapshots"),
        Line(Meaning.FAULT, r"test \S{1,300}+ \.\.\. FAILED", "test cart::adds_tax ... FAILED"),
        Line(Meaning.EMPTY, r"test result: ok\. 0 passed", "test result: ok. 0 passed; 0 failed"),
        Line(Meaning.PASSED, rf"Summary \[.{{1,40}} run: {NONZERO} passed",
             "Summary [ 0.2s] 4 tests run: 4 passed"),
        Line(Meaning.PART_PASSED, r"test result: ok\.", "test result: ok. 4 passed; 0 failed"),
        Line(Meaning.FAILED, rf"cargo (?:test|nextest): {N} passed, {NONZERO} failed",
             "cargo test: 3 passed, 1 failed (1 suite, 0.01s)"),
        Line(Meaning.FAILED, rf"FAILURES \({NONZERO}\):", "FAILURES (1):"),
        Line(Meaning.PASSED, rf"{TICK}cargo (?:test|nextest): {NONZERO} passed",
             "cargo test: 4 passed (1 suite, 0.01s)"),
    ]),
    Runner("rustfmt", GateType.LINT, Command(f"rustfmt|{FORMAT_TASKS}", "cargo fmt --check"),
           silent_programs=("rustfmt", r"cargo (?:\+\S{1,40} )?fmt"), lines=[
        Line(Meaning.FAULT, r"Diff in \S", "Diff in /shop/src/cart.rs:3:"),
    ]),
    Runner("clippy", GateType.LINT, Command("clippy|cargo[ -]check", "cargo clippy"), lines=[
        Line(Meaning.PASSED, r"Finished .{1,80} target\(s\) in",
             "Finished `dev` profile target(s) in 1s"),
        Line(Meaning.FAILED, rf"cargo (?:clippy|check): {NONZERO} error",
             "cargo clippy: 2 errors, 1 warnings"),
        Line(Meaning.PASSED, rf"{TICK}cargo clippy: No issues", "cargo clippy: No issues found"),
    ]),

    # Ruby
    Runner("ruby-test", GateType.TEST,
           Command("rspec|minitest|(?:rails|rake)[ -]test", "rspec spec"), lines=[
        Line(Meaning.FAILED, rf"{N} (?:examples?|runs), {COUNTS}{NONZERO} (?:failure|error)",
             "4 examples, 1 failure"),
        Line(Meaning.FAULT, r"rspec \./\S", "rspec ./spec/cart_spec.rb:3"),
        Line(Meaning.FAULT, r"Failure/Error: ", "Failure/Error: expect(total).to eq(3)"),
        Line(Meaning.EMPTY, r"0 (?:examples|runs), ", "0 examples, 0 failures"),
        Line(Meaning.PASSED, rf"{N} (?:examples?|runs), {COUNTS}0 failures",
             "4 runs, 9 assertions, 0 failures, 0 errors"),
    ]),
    Runner("rubocop", GateType.LINT, Command("rubocop|standardrb", "rubocop app"), lines=[
        Line(Meaning.FAILED,
             rf"{N} files? inspected, (?P<offenses>{NONZERO}) offenses? detected"
             r"(?!, (?P=offenses) offenses? corrected)",
             "3 files inspected, 2 offenses detected"),
        Line(Meaning.PASSED, rf"{N} files? inspected, ", "3 files inspected, no offenses detected"),
        Line(Meaning.FAULT, rf"{PATH}(?<=\.rb):{N}:{N}: [CWEF]: (?!\[Corrected)",
             "cart.rb:3:1: C: Style/Documentation: Missing top-level documentation comment."),
    ]),

    # Elixir
    Runner("exunit", GateType.TEST, Command("mix[ -]test", "mix test"), lines=[
        Line(Meaning.FAILED, rf"{COUNTS}{N} (?:doc)?tests?, {COUNTS}{NONZERO} (?:failure|invalid)",
             "1 doctest, 4 tests, 1 failure"),
        Line(Meaning.FAULT, rf"{N}\) (?:doc)?test .{{1,250}}\)$", "1) test adds tax (CartTest)"),
        Line(Meaning.EMPTY, r"There are no tests to run", "There are no tests to run"),
        Line(Meaning.EMPTY, r"0 tests, 0 failures", "0 tests, 0 failures"),
        Line(Meaning.PASSED, rf"{COUNTS}{N} (?:doc)?tests?, 0 failures",
             "1 doctest, 4 tests, 0 failures"),
        Line(Meaning.FAILED, rf"Result: {N}/{N} passed", "Result: 3/4 passed"),
        Line(Meaning.PASSED, rf"Result: {NONZERO} passed(?:$| \()", "Result: 4 passed"),
    ]),
    Runner("mix-lint", GateType.LINT, Command("credo|dialyzer|mix[ -]format", "mix credo"), lines=[
        Line(Meaning.FAILED, rf"{N} mods/funs, found \d", "9 mods/funs, found 1 warning."),
        Line(Meaning.FAILED, rf"Total errors: {NONZERO}, Skipped: 0",
             "Total errors: 2, Skipped: 0"),
        Line(Meaning.FAILED, r"\*\* \(Mix\) mix format failed",
             "** (Mix) mix format failed due to --check-formatted."),
        Line(Meaning.FAULT, r"┃ \[[CDFRW]\] [↑↗→↘↓]",
             "┃ [W] ↗ There should be no calls to IO.inspect/1."),
        Line(Meaning.FAULT, rf"{PATH}(?<=\.ex):{N}(?::{N})?:[a-z]{{2,20}}_[a-z]",
             "lib/cart.ex:3:no_return"),
        Line(Meaning.PASSED, rf"{N} mods/funs, found no issues", "9 mods/funs, found no issues."),
        Line(Meaning.PASSED, r"done \(passed successfully\)", "done (passed successfully)"),
    ]),

    # Java and Kotlin
    Runner("junit", GateType.TEST, Command("junit|surefire", "mvn surefire:test"), lines=[
        Line(Meaning.FAILED,
             rf"(?:\[\w{{4,7}}\] )?Tests run: {N}, Failures: (?:{NONZERO}|0, Errors: {NONZERO})",
             "[ERROR] Tests run: 4, Failures: 0, Errors: 1"),
        Line(Meaning.FAILED, rf"{N} tests? completed, {NONZERO} failed",
             "4 tests completed, 1 failed"),
        Line(Meaning.EMPTY, r"\[INFO\] (?:No tests to run|Tests run: 0,)",
             "[INFO] No tests to run."),
        Line(Meaning.PART_PASSED,
             rf"(?:\[\w{{4,7}}\] )?Tests run: {NONZERO}, Failures: 0, Errors: 0",
             "[INFO] Tests run: 4, Failures: 0, Errors: 0"),
    ]),
    Runner("jvm-build", None, Command("mvnw?|maven|gradlew?", "gradlew check"), lines=[
        Line(Meaning.FAILED, r"(?:\[\w{4,5}\] )?BUILD FAIL", "BUILD FAILED in 3s"),
        Line(Meaning.PASSED, r"(?:\[INFO\] )?BUILD SUCCESS", "[INFO] BUILD SUCCESS"),
        Line(Meaning.FAILED, r"FAILURE: Build (?:failed|completed with)",
             "FAILURE: Build failed with an exception."),
        Line(Meaning.FAILED,
             r"\[ERROR\] (?:Failed to execute goal|Re-run Maven|-> \[Help 1|\[Help 1)",
             "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin"),
        Line(Meaning.FAULT, rf"> Task :{PATH}\S{{0,200}}+ FAILED", "> Task :app:test FAILED"),
    ]),

    # Swift
    Runner("swift-test", GateType.TEST, Command("swift[ -]test|xcodebuild", "swift test"), lines=[
        Line(Meaning.FAILED,
             rf"Executed {N} tests?, with (?:{N} tests? skipped and )?{NONZERO} failure",
             "Executed 4 tests, with 1 failure"),
        Line(Meaning.FAILED, r"\*\* (?:TEST|BUILD) FAILED", "** TEST FAILED **"),
        Line(Meaning.FAILED, r"\S{1,2} {1,2}Test run with .{1,60} failed",
             "✘ Test run with 4 tests failed after 1s."),
        Line(Meaning.FAULT, r"Test [Cc]ase .{1,250} failed",
             "Test Case 'CartTests.testTax' failed (0.1 seconds)"),
        Line(Meaning.EMPTY, r"Executed 0 tests", "Executed 0 tests, with 0 failures"),
        Line(Meaning.PASSED, r"\*\* TEST SUCCEEDED", "** TEST SUCCEEDED **"),
        Line(Meaning.PASSED, rf"\S{{1,2}} {{1,2}}Test run with {NONZERO} .{{1,60}} passed",
             "✔ Test run with 4 tests passed after 1s."),
        Line(Meaning.PART_PASSED,
             rf"Executed {N} tests?, with (?:{N} tests? skipped and )?0 failures",
             "Executed 4 tests, with 0 failures"),
        Line(Meaning.FAILED, r"Test Suite '.{1,200}' failed",
             "Test Suite 'All tests' failed at 9:00"),
        Line(Meaning.FAILED, r"(?:Testing failed|Failing tests):$", "Testing failed:"),
        Line(Meaning.PART_PASSED, r"Test Suite '(?:All|Selected) tests' passed(?!.*\n\s*Exec)",
             "Test Suite 'All tests' passed at 9:00"),
    ]),
    Runner("swiftlint", GateType.LINT, Command("swiftlint", "swiftlint --strict"), lines=[
        Line(Meaning.FAILED, rf"Done linting! Found {N} violations?, {NONZERO} serious",
             "Done linting! Found 1 violation, 1 serious"),
        Line(Meaning.PASSED, r"Done linting!", "Done linting! Found 1 violation, 0 serious"),
    ]),

    # .NET
    Runner("dotnet-test", GateType.TEST, Command("dotnet[ -]test", "dotnet test"),
           sums_up=False, lines=[
        Line(Meaning.FAILED, rf"(?:{_FAILED}) ?! {{0,9}}[-–:]",
             "Failed!  - Failed:     1, Passed:     3"),
        Line(Meaning.FAILED, rf"{_HEADING}{NONZERO}(?:{_NEXT}{N}){{3}}",
             "Niepowodzenie! — niepowodzenie: 2, powodzenie: 39, pominięto: 0, łącznie: 41"),
        Line(Meaning.FAILED, r"Test Run (?:Failed|Aborted|Canceled)", "Test Run Failed."),
        Line(Meaning.FAILED, r"Build (?:FAILED|failed with)", "Build FAILED."),
        Line(Meaning.FAILED, rf"Test summary: total: {N}, failed: {NONZERO}",
             "Test summary: total: 4, failed: 1"),
        Line(Meaning.FAULT, r"(?:[A-Za-z]:)?[^:\n]{1,300}+: error (?:CS|FS|BC|CA|NU|MSB|NETSDK)\d",
             "Cart.cs(3,5): error CS0103: No such name"),
        Line(Meaning.PASSED, rf"Test summary: total: {NONZERO}, failed: 0",
             "Test summary: total: 4, failed: 0"),
        Line(Meaning.EMPTY, r"No test (?:matches the given|is available in)",
             "No test matches the given testcase filter `Tax`"),
        Line(Meaning.PART_PASSED, rf"{_HEADING}0{_NEXT}{NONZERO}(?:{_NEXT}{N}){{2}}",
             "Bestanden!   : Fehler:     0, erfolgreich:    4, übersprungen:     0, gesamt:  4"),
        Line(Meaning.PART_PASSED, r"Passed! {1,3}- Failed:",
             "Passed!  - Failed:     0, Passed:     3"),
        Line(Meaning.PART_PASSED, r"Test Run Successful", "Test Run Successful."),
        Line(Meaning.FAILED, r"The active test run was aborted",
             "The active test run was aborted. Reason: Test host process crashed"),
        Line(Meaning.FAILED, r"Test run summary: Failed!", "Test run summary: Failed!"),
        Line(Meaning.FAULT, r"Testhost process .{0,300}exited with error",
             "Testhost process for source(s) 'Shop.dll' exited with error: no framework"),
        Line(Meaning.FAULT, r"Failed \S.{0,300} \[(?:< )?\d[\d a-z]{1,20}\]$",
             "Failed Shop.CartTests.AddsTax [4 ms]"),
        Line(Meaning.FAULT, r"\[xUnit\.net .{1,400}\[FAIL\]$",
             "[xUnit.net 00:00:01] AddsTax [FAIL]"),
        Line(Meaning.PASSED, r"Test run summary: Passed!", "Test run summary: Passed!"),
        Line(Meaning.PASSED, rf"{TICK}dotnet test: {NONZERO} tests passed",
             "ok dotnet test: 4 tests passed, 0 warnings in 1 projects"),
        Line(Meaning.FAILED, rf"{_TOTAL}{NONZERO}", "Resumo do teste: total: 4; falhou: 2"),
        Line(Meaning.PASSED, rf"{_TOTAL}0", "Resumo do teste: total: 4; falhou: 0"),
    ]),
    Runner("pester", GateType.TEST, Command("(?i:invoke-)?(?i:pester)", "Invoke-Pester"), lines=[
        Line(Meaning.FAILED, rf"Tests Passed: {N}, Failed: {NONZERO}",
             "Tests Passed: 3, Failed: 1"),
        Line(Meaning.FAILED, r"(?:Container|BeforeAll \\ AfterAll) failed: ",
             "Container failed: 1"),
        Line(Meaning.PART_PASSED, rf"Tests Passed: {NONZERO}, Failed: 0",
             "Tests Passed: 4, Failed: 0"),
    ]),

    # PHP
    Runner("phpunit", GateType.TEST, Command("phpunit|pest|artisan[ -]test", "artisan test"),
           lines=[
        Line(Meaning.FAILED, r"(?:FAILURES|ERRORS)!$", "FAILURES!"),
        Line(Meaning.PASSED, rf"OK \({NONZERO} tests?, ", "OK (3 tests, 4 assertions)"),
        Line(Meaning.PASSED, r"OK, but ", "OK, but there were issues!"),
        Line(Meaning.FAILED, rf"Tests: {N}, Assertions: {N}, (?:Errors|Failures): ",
             "Tests: 3, Assertions: 4, Failures: 1."),
        Line(Meaning.FAILED, rf"Tests: {{1,12}}{COUNTS}{NONZERO} failed",
             "Tests:    1 risky, 1 failed, 3 passed (9 assertions)"),
        Line(Meaning.EMPTY, r"No tests executed!", "No tests executed!"),
    ]),
    Runner("phpstan", GateType.LINT, Command("phpstan", "phpstan analyse"), lines=[
        Line(Meaning.FAILED, rf"\[ERROR\] Found {NONZERO} error", "[ERROR] Found 2 errors"),
        Line(Meaning.PASSED, r"\[OK\] No errors", "[OK] No errors"),
    ]),

    # Dart and Flutter
    Runner("dart-test", GateType.TEST, Command("(?:flutter|dart)[ -]test", "flutter test"), lines=[
        Line(Meaning.FAILED, r"\d\d:\d\d \+.{1,30}: Some tests failed",
             "00:02 +3 -1: Some tests failed."),
        Line(Meaning.PASSED, r"\d\d:\d\d \+.{1,30}: All (?:other )?tests passed",
             "00:02 +4: All tests passed!"),
    ]),
    Runner("dart-analyze", GateType.LINT, Command("(?:flutter|dart)[ -]analyze", "dart analyze"),
           lines=[
        Line(Meaning.FAULT, rf"(?:error|warning) [•-] .{{1,400}}\.dart:{N}:{NONZERO}",
             "error - lib/cart.dart:3:5 - Undefined name 'total'."),
        Line(Meaning.FAILED, rf"{NONZERO} issues? found\. \(ran in", "1 issue found. (ran in 2s)"),
        Line(Meaning.PASSED, r"No issues found!", "No issues found!"),
    ]),

    # C and C++
    Runner("ctest", GateType.TEST, Command("ctest", "ctest -j4"), lines=[
        Line(Meaning.FAILED, rf"{N}% tests passed, {NONZERO} tests? failed",
             "80% tests passed, 1 tests failed out of 5"),
        Line(Meaning.PASSED, r"100% tests passed", "100% tests passed, 0 tests failed out of 5"),
        Line(Meaning.FAILED, r"(?:The following tests FAILED:|Errors while running CTest)",
             "The following tests FAILED:"),
    ]),
    Runner("googletest", GateType.TEST, lines=[
        Line(Meaning.FAILED, r"\[  FAILED  \] ", "[  FAILED  ] 1 test, listed below:"),
        Line(Meaning.PART_PASSED, rf"\[  PASSED  \] {NONZERO} test", "[  PASSED  ] 4 tests."),
    ]),
]
# fmt: on
