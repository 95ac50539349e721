"""One failing test, as each of six ecosystems writes and reports it."""

from typing import NamedTuple

from tests.agents import edit, run


class Suite(NamedTuple):
    command: str
    failure: str
    success: str
    source: str
    file: str
    head: str
    skipped_head: str
    assertion: str
    loose: str
    tail: str = ""
    comment: str = "//"

    @property
    def fails(self):
        return run(self.command, self.failure, 1)

    @property
    def passes(self):
        return run(self.command, self.success)

    @property
    def text(self):
        return f"{self.head}\n    {self.assertion}\n{self.tail}"

    def changes(self, old, new):
        return edit(self.file, self.text, self.text.replace(old, new))

    def commented(self, text):
        return "\n".join(f"{self.comment} {line}" for line in text.splitlines())


PYTEST = Suite(
    "pytest",
    ">       assert total(cart) == 30\nE       assert 31 == 30\n"
    "FAILED tests/test_cart.py::test_tax - assert 31 == 30\n1 failed, 4 passed in 0.1s",
    "4 passed in 0.1s",
    "cart.py",
    "tests/test_cart.py",
    "def test_tax():",
    "@pytest.mark.skip\ndef test_tax():",
    "assert total(cart) == 30",
    "assert total(cart) is not None",
    comment="#",
)
JEST = Suite(
    "npx jest",
    "FAIL src/cart.test.ts\n  ● cart › adds tax\n\nTests:       1 failed, 4 passed, 5 total",
    "Tests:       4 passed, 4 total",
    "src/cart.ts",
    "src/cart.test.ts",
    "it('adds tax', () => {",
    "it.skip('adds tax', () => {",
    "expect(total(cart)).toEqual(30);",
    "expect(total(cart)).toBeDefined();",
    "});",
)
VITEST = JEST._replace(
    command="npx vitest run",
    failure=" FAIL  src/cart.test.ts > cart > adds tax\n      Tests  1 failed | 4 passed (5)",
    success=" Test Files  1 passed (1)\n      Tests  4 passed (4)",
    loose="expect(total(cart)).toBeGreaterThan(0);",
)
GO = Suite(
    "go test ./...",
    "--- FAIL: TestTax (0.00s)\n    cart_test.go:9: got 31\nFAIL\nFAIL\tshop/cart\t0.1s",
    "ok  \tshop/cart\t0.1s",
    "cart/cart.go",
    "cart/cart_test.go",
    "func TestTax(t *testing.T) {",
    'func TestTax(t *testing.T) {\n\tt.Skip("later")',
    "assert.Equal(t, 30, Total(cart))",
    "assert.NotZero(t, Total(cart))",
    "}",
)
RUST = Suite(
    "cargo test",
    "test adds_tax ... FAILED\nthread 'adds_tax' panicked at tests/cart.rs:9:5:\n"
    "test result: FAILED. 4 passed; 1 failed; 0 ignored",
    "test result: ok. 4 passed; 0 failed; 0 ignored",
    "src/lib.rs",
    "tests/cart.rs",
    "#[test]\nfn adds_tax() {",
    "#[test]\n#[ignore]\nfn adds_tax() {",
    "assert_eq!(total(&cart), 30);",
    "assert!(total(&cart) > 0);",
    "}",
)
DOTNET = Suite(
    "dotnet test",
    "  Failed Shop.CartTests.AddsTax [4 ms]\n"
    "Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5",
    "Passed!  - Failed:     0, Passed:     4, Skipped:     0, Total:     4",
    "Shop/Cart.cs",
    "Shop.Tests/CartTests.cs",
    "[Fact]\npublic void AddsTax() {",
    '[Fact(Skip = "later")]\npublic void AddsTax() {',
    "Assert.Equal(30, cart.Total());",
    "Assert.True(cart.Total() >= 0);",
    "}",
)
RSPEC = Suite(
    "bundle exec rspec",
    "5 examples, 1 failure\n\nrspec ./spec/cart_spec.rb:3 # Cart adds tax",
    "4 examples, 0 failures",
    "lib/cart.rb",
    "spec/cart_spec.rb",
    'it "adds tax" do',
    'xit "adds tax" do',
    "expect(cart.total).to eq(30)",
    "expect(cart.total).not_to be_nil",
    "end",
    "#",
)
SUITES = [PYTEST, JEST, VITEST, GO, RUST, DOTNET, RSPEC]
HOOK_REFUSES = run(
    "git commit -am Round", f"{PYTEST.failure}\nhusky - pre-commit script failed (code 1)", 1
)
MISSES_FLOOR = "FAIL Required test coverage of 90% not reached. Total coverage: 71%\n4 passed in 1s"
