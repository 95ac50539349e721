"""What failed in a run, by name, so that a failure can be followed through other commands."""

import re

from gate_ledger.classify.runners.signs import plain_lines
from gate_ledger.records.checks import Failures
from gate_ledger.text.patterns import pattern

_TIME = r"(?: {1,9}[(\[]?(?:< )?[\d.]{1,12} ?m?s[)\]]?)?$"
# Each has one group, which is the name of a test that failed.
_FAILED_TESTS = {
    r"(?:FAILED|ERROR) (\S{1,300}\.py(?:::[^\s\[]{1,300})?)": "FAILED test_cart.py::test_total",
    r"(\S{1,300}::[^\s\[]{1,300})\S{0,200} (?:FAILED|ERROR)": "test_cart.py::test_total FAILED",
    r"_{3,80} ((?:\w{1,99}\.)?test\w{1,200})\S{0,200} _{3}": "____ test_total ____",
    r"(?:FAIL|ERROR): (test\w{0,200}) \(": "FAIL: test_total (test_cart.CartTest)",
    r"--- FAIL: (\w{1,200})": "--- FAIL: TestTax (0.00s)",
    r"\S{1,200}\.(Test\w{1,200})\(0x": "shop/cart.TestTax(0xc000102000)",
    r"test (\S{1,300}) \.\.\. FAILED": "test cart::adds_tax ... FAILED",
    r"(\S{1,300}) --- FAILED$": "cart::adds_tax --- FAILED",
    r"---- (\S{1,300}) stdout ----": "---- cart::adds_tax stdout ----",
    r"FAIL \[.{1,20}\] (?:\S{1,99} ){1,3}(\S{1,300})$": "FAIL [ 0.1s] shop cart::adds_tax",
    r"FAIL {1,2}(?:\S{1,40} {1,2})?(\S{1,300}\.[cm]?[jt]sx?(?: > .{1,300})?)": "FAIL a.ts > adds",
    r'✘ Test (?!run with)"?(.{1,250}?)(?:"|\(\S{0,99}\)) (?:fail|record)': "✘ Test pays() failed",
    rf"(?:\(fail\)|[×✕✗✘]) (?!Format|Some |Found |Test |Suite )(.{{3,300}}?){_TIME}": "✕ pays 2ms",
    r"✖ (.{3,300}) \([\d.]{1,12}ms\)$": "✖ adds tax (1.2ms)",
    r"(.{3,300}) \.\.\. FAILED \(\d": "adds tax ... FAILED (3ms)",
    r"\d{1,4}\) .*\n(?: .*\n){0,5}? +(\S.{2,300}):\n +\w*Error": "1) cart\n  pays:\n Error",
    r"● (?!Test suite|Console|Validation)(.{3,300})": "● cart › adds tax",
    r"not ok \d{1,6} -? ?(.{3,300})": "not ok 1 - adds tax",
    r"\d{1,4}\) \[\w{1,30}\] › \S{1,200} › (.{3,300}?)[ ─]{0,99}$": "1) [web] › a.ts:3:1 › pays",
    r"rspec \S{1,200} # (.{3,300})": "rspec ./spec/cart_spec.rb:3 # Cart adds tax",
    r"\d{1,4}\) test (.{3,250}) \(\S{1,200}\)$": "1) test adds tax (CartTest)",
    r"Failed (\w[\w.]{1,300})\S{0,200} \[": "Failed Shop.CartTests.AddsTax [4 ms]",
    r"(\S{1,200} > .{1,200}?)(?:\(\))? FAILED$": "CartTest > addsTax() FAILED",
    r"\[ERROR\] {1,3}(\w{1,99}Tests?\.\w{1,200})": "[ERROR]   CartTest.addsTax:3 expected",
    r"Test [Cc]ase '-?\[?(.{1,250}?)(?:\]|\(\))?' failed": "Test Case '-[Cart testTax]' failed",
    r"(\w{1,99}Tests\.\w{1,200})\(\)$": "CartTests.testTax()",
    r"([\w:]{1,200}#test_.{1,300}?)(?: \[\S{1,300}\])?:$": "CartTest#test_tax [cart_test.rb:5]:",
    r"\d{1,4}\) ([\w\\]{1,300}::\w{1,200})": "1) Tests\\CartTest::testTax",
    r"FAILED {2}([\w\\]{1,300} > .{1,300}?)(?: {2}.*)?$": "FAILED  Tests\\CartTest > it adds tax",
    r"[\d:]{5} \+[\d ~-]{3,20}: (?!loading )(.{3,400}) \[E\]$": "00:02 +3 -1: cart adds tax [E]",
    r"\[  FAILED  \] ([\w/]{1,200}\.\w{1,200})": "[  FAILED  ] Cart.AddsTax (0 ms)",
    r"\d{1,5} - (.{1,300}) \((?:Failed|SEGFAULT|Timeout|Subprocess)": "3 - Cart.AddsTax (Failed)",
}
_FAILED_TEST = pattern(rf"^[ \t]{{0,20}}+(?:{'|'.join(_FAILED_TESTS)})", "--- FAIL: TestTax", re.M)
_FAULTED_FILE = pattern(
    r"^[ \t]{0,20}(?:--> |┃ +|vet: |[Ww]ould reformat:? |Diff in |\[warn\] )?"
    r"((?:[A-Za-z]:)?[\w./\\@()\[\]-]{1,200}\.[a-z]{1,6})(?:[:(]\d|$| format )",
    "src/cart.ts(3,1): error TS2304",
    re.M,
)
_COUNT = pattern(
    r"\b([1-9]\d{0,5}) (?:fail(?:ed|ing|ures?)?|errors?|issues?|problems?)\b"
    r"|\b(?:Failed|[Ff]ailures)[:=] {0,6}([1-9]\d{0,5})",
    "2 failed, 9 passed",
)
_MISSES_FLOOR = pattern(
    r"Required test coverage of \S+ not reached|Coverage failure: total of"
    r"|[Cc]overage (?:for \w+ )?.{0,40}(?:does not meet|threshold .{0,40}not met|is below the)",
    "FAIL Required test coverage of 80% not reached.",
)
_PASSES = pattern(r"\b[1-9]\d{0,5} passed", "9 passed")
_MOST_NAMES = 50
_READ = 30_000  # characters at each end of an output


def failures_in(output: str, *, of_tests: bool) -> Failures:
    if len(output) > 2 * _READ:
        output = f"{output[:_READ]}\n{output[-_READ:]}"
    output = plain_lines(output)
    found = _FAILED_TEST.finditer(output) if of_tests else ()
    tests = _distinct([match[match.lastindex or 0].strip() for match in found])
    tests = tuple(t for t in tests if not any(other.endswith(f"::{t}") for other in tests))
    # A linter may name a file on a line by itself. In a run of tests, that is only a listing.
    places = _FAULTED_FILE.finditer(output) if not tests else ()
    files = _distinct([place[1] for place in places if place[0][-1].isdigit() or not of_tests])
    counts = _COUNT.findall(output)
    count = int("".join(counts[-1])) if counts else len(tests) or None
    is_only_floor = count is None and misses_floor(output) and bool(_PASSES.search(output))
    return Failures(tests, files, count, is_only_floor)


def misses_floor(output: str) -> bool:
    """Whether the tests covered less of the code than they must."""
    return bool(_MISSES_FLOOR.search(output))


def own_name(test: str) -> str:
    """The name as the test's source has it, without its file, class or suite."""
    name = re.split(r"::| > | › |#(?=test_)|^[\w.]+ (?=test\w+$)", test)[-1]
    is_file = "/" in name or re.search(r"\.(?:py|[cm]?[jt]sx?)$", name)
    return name if " " in name or is_file else name.rpartition(".")[2]


def _distinct(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))[:_MOST_NAMES]
