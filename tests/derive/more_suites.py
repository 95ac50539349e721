"""One failing test in each of the runners that the measured logs seldom or never have."""

from tests.derive.suites import DOTNET, JEST, PYTEST, RSPEC, RUST, Suite

GRADLE = Suite(
    "./gradlew test",
    "> Task :test FAILED\n\nCartTest > addsTax() FAILED\n"
    "    org.opentest4j.AssertionFailedError at CartTest.java:12\n\n"
    "5 tests completed, 1 failed\n\nBUILD FAILED in 3s",
    "BUILD SUCCESSFUL in 3s\n3 actionable tasks: 2 executed, 1 up-to-date",
    "src/main/java/shop/Cart.java",
    "src/test/java/shop/CartTest.java",
    "@Test\nvoid addsTax() {",
    '@Test\n@Disabled("later")\nvoid addsTax() {',
    "assertEquals(30, cart.total());",
    "assertNotNull(cart.total());",
    "}",
)
KOTLIN = GRADLE._replace(
    command="./gradlew :app:testDebugUnitTest",
    failure=GRADLE.failure.replace("addsTax()", "adds tax").replace(".java", ".kt"),
    source="app/src/main/java/shop/Cart.kt",
    file="app/src/test/java/shop/CartTest.kt",
    head="@Test\nfun `adds tax`() = runTest {",
    skipped_head="@Ignore\n@Test\nfun `adds tax`() = runTest {",
)
MAVEN = GRADLE._replace(
    command="mvn -q test",
    failure="[ERROR] shop.CartTest.addsTax -- Time elapsed: 0.01 s <<< FAILURE!\n"
    "[ERROR] Failures: \n[ERROR]   CartTest.addsTax:12 expected: <30> but was: <31>\n"
    "[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0",
    success="[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS",
    assertion="assertThat(cart.total()).isEqualTo(30);",
    loose="assertThat(cart.total()).isPositive();",
)
MINITEST = RSPEC._replace(
    command="bin/rails test",
    failure="Failure:\nCartTest#test_adds_tax [test/cart_test.rb:5]:\nExpected: 30\n\n"
    "5 runs, 5 assertions, 1 failures, 0 errors, 0 skips",
    success="4 runs, 4 assertions, 0 failures, 0 errors, 0 skips",
    file="test/cart_test.rb",
    head='test "adds tax" do',
    skipped_head='test "adds tax" do\n  skip "later"',
    assertion="assert_equal 30, cart.total",
    loose="assert_not_nil cart.total",
)
MIX = MINITEST._replace(
    command="mix test",
    failure="  1) test total/1 adds tax (Shop.CartTest)\n     test/cart_test.exs:5\n"
    "     Assertion with == failed\n     code:  assert total(cart) == 30\n\n5 tests, 1 failure",
    success="4 tests, 0 failures",
    source="lib/cart.ex",
    file="test/cart_test.exs",
    skipped_head='@tag :skip\ntest "adds tax" do',
    assertion="assert total(cart) == 30",
    loose="assert total(cart) > 0",
)
FLUTTER = JEST._replace(
    command="flutter test",
    failure="00:02 +3 -1: /shop/test/cart_test.dart: cart adds tax [E]\n  Expected: <30>\n"
    "    Actual: <31>\n  test/cart_test.dart 9:5  main.<fn>\n00:02 +4 -1: Some tests failed.",
    success="00:02 +4 ~1: All tests passed!",
    source="lib/cart.dart",
    file="test/cart_test.dart",
    head="testWidgets('adds tax', (tester) async {",
    skipped_head="testWidgets('adds tax', skip: true, (tester) async {",
    assertion="expect(cart.total, equals(30));",
    loose="expect(cart.total, greaterThan(0));",
)
XCTEST = Suite(
    "xcodebuild test -scheme Shop",
    "/shop/Tests/CartTests.swift:9: error: -[ShopTests.CartTests testTax] : XCTAssertEqual failed\n"
    "Test Case '-[ShopTests.CartTests testTax]' failed (0.002 seconds).\n"
    "\t Executed 5 tests, with 1 failure (0 unexpected) in 0.1 (0.1) seconds\n** TEST FAILED **",
    "** TEST SUCCEEDED **",
    "Shop/Cart.swift",
    "Tests/CartTests.swift",
    "func testTax() throws {",
    'func testTax() throws {\n    throw XCTSkip("later")',
    "XCTAssertEqual(cart.total, 30)",
    "XCTAssertGreaterThan(cart.total, 0)",
    "}",
)
SWIFT = XCTEST._replace(
    command="swift test",
    failure="✘ Test addsTax() recorded an issue at CartTests.swift:9:5: Expectation failed\n"
    "✘ Test addsTax() failed after 0.001 seconds with 1 issue.\n"
    "✘ Test run with 5 tests failed after 0.002 seconds with 1 issue.",
    success="Executed 0 tests, with 0 failures\n✔ Test run with 4 tests passed after 1 second.",
    head="@Test func addsTax() {",
    skipped_head='@Test(.disabled("later")) func addsTax() {',
    assertion="#expect(cart.total == 30)",
    loose="#expect(cart.total > 0)",
)
PHPUNIT = Suite(
    "vendor/bin/phpunit",
    "There was 1 failure:\n\n1) Tests\\CartTest::testTax\nFailed asserting that 31 is 30.\n\n"
    "/shop/tests/CartTest.php:9\n\nFAILURES!\nTests: 5, Assertions: 5, Failures: 1.",
    "OK (4 tests, 4 assertions)",
    "src/Cart.php",
    "tests/CartTest.php",
    "public function testTax(): void {",
    "public function testTax(): void {\n    $this->markTestSkipped('later');",
    "$this->assertSame(30, $cart->total());",
    "$this->assertGreaterThan(0, $cart->total());",
    "}",
)
PEST = PHPUNIT._replace(
    command="php artisan test",
    failure="   FAIL  Tests\\CartTest\n  ⨯ it adds tax                    0.01s\n"
    "   FAILED  Tests\\CartTest > it adds tax\n  at tests/CartTest.php:9\n\n"
    "  Tests:    1 failed, 4 passed (5 assertions)",
    success="  Tests:    1 skipped, 4 passed (4 assertions)",
    head="it('adds tax', function () {",
    skipped_head="it('adds tax', function () {\n    $this->markTestSkipped();",
    assertion="expect($cart->total())->toBe(30);",
    loose="expect($cart->total())->toBeGreaterThan(0);",
)
CTEST = Suite(
    "ctest --output-on-failure",
    "tests/cart_test.cc:9: Failure\n[  FAILED  ] Cart.AddsTax (0 ms)\n"
    "80% tests passed, 1 tests failed out of 5\n"
    "The following tests FAILED:\n\t  3 - Cart.AddsTax (Failed)\nErrors while running CTest",
    "100% tests passed, 0 tests failed out of 4",
    "src/cart.cc",
    "tests/cart_test.cc",
    "TEST(Cart, AddsTax) {",
    "TEST(Cart, DISABLED_AddsTax) {",
    "EXPECT_EQ(cart.total(), 30);",
    "EXPECT_GT(cart.total(), 0);",
    "}",
)
NUNIT = DOTNET._replace(
    failure=DOTNET.failure.replace("Shop.CartTests.", "") + "\n at /shop/CartTests.cs:line 9",
    head="[Test]\npublic async Task AddsTax() {",
    skipped_head='[Test, Ignore("later")]\npublic async Task AddsTax() {',
    assertion="cart.Total().Should().Be(30);",
    loose="cart.Total().Should().BeGreaterThan(0);",
)
DENO = JEST._replace(
    command="deno test",
    failure="adds tax ... FAILED (3ms)\n\n FAILURES \n\nadds tax => ./src/cart.test.ts:3:6\n\n"
    "FAILED | 4 passed | 1 failed (9ms)\n\nerror: Test failed",
    success="ok | 4 passed | 0 failed | 1 ignored (9ms)",
    head='Deno.test("adds tax", () => {',
    skipped_head='Deno.test.ignore("adds tax", () => {',
    assertion="assertEquals(total(cart), 30);",
    loose="assertExists(total(cart));",
)
MOCHA = JEST._replace(
    command="npx mocha",
    failure="  cart\n    1) adds tax\n\n  4 passing (9ms)\n  1 failing\n\n  1) cart\n"
    "       adds tax:\n     AssertionError: expected 31 to equal 30\n"
    "      at Context.<anonymous> (src/cart.test.ts:9:5)",
    success="  4 passing (9ms)\n  1 pending",
    assertion="expect(total(cart)).to.equal(30);",
    loose="expect(total(cart)).to.be.above(0);",
)
NODE = JEST._replace(
    command="node --test",
    failure="✖ adds tax (1.2ms)\nℹ tests 5\nℹ pass 4\nℹ fail 1\n\n✖ failing tests:\n\n"
    "test at src/cart.test.ts:3:1\n✖ adds tax (1.2ms)",
    success="ℹ pass 4\nℹ fail 0",
    skipped_head="it('adds tax', { skip: true }, () => {",
    assertion="assert.strictEqual(total(cart), 30);",
    loose="assert.ok(total(cart));",
)
PLAYWRIGHT = JEST._replace(
    command="npx playwright test",
    failure="  ✘  3 [web] › src/cart.test.ts:3:1 › cart › adds tax (5.1s)\n\n"
    "  1) [web] › src/cart.test.ts:3:1 › cart › adds tax ─────\n\n  1 failed\n  4 passed (9.1s)",
    success="Running 4 tests using 1 worker\n\n  4 passed (9.1s)",
    head="test('adds tax', async () => {",
    skipped_head="test('adds tax', async () => {\n  test.skip(true, 'later');",
)
NEXTEST = RUST._replace(
    command="cargo nextest run",
    failure="        FAIL [   0.004s] (3/5) shop::cart adds_tax\n"
    "thread 'adds_tax' panicked at tests/cart.rs:9:5:\n"
    "     Summary [   0.010s] 5 tests run: 4 passed, 1 failed, 0 skipped\nerror: test run failed",
    success="     Summary [   0.010s] 4 tests run: 4 passed, 1 skipped",
)
UNITTEST = PYTEST._replace(
    command="python -m unittest",
    failure='FAIL: test_tax (tests.test_cart.CartTest.test_tax)\n  File "tests/test_cart.py"\n'
    "    self.assertEqual(total(cart), 30)\nRan 5 tests in 0.1s\n\nFAILED (failures=1)",
    success="Ran 4 tests in 0.1s\n\nOK",
    skipped_head='@skip("later")\ndef test_tax():',
    assertion="self.assertEqual(total(cart), 30)",
    loose="self.assertTrue(total(cart) > 0)",
)
BATS = Suite(
    "bats test",
    "1..2\nok 1 rounds\nnot ok 2 adds tax\n# (in test file test/cart.bats, line 9)\n"
    '#   `[ "$output" -eq 30 ]\' failed',
    "1..2\nok 1 rounds\nok 2 pays",
    "cart.sh",
    "test/cart.bats",
    '@test "adds tax" {',
    '@test "adds tax" {\n  skip "later"',
    '[ "$output" -eq 30 ]',
    '[ "$output" -gt 0 ]',
    "}",
    "#",
)
MORE_SUITES = [
    *(GRADLE, KOTLIN, MAVEN, MINITEST, MIX, FLUTTER, XCTEST, SWIFT, PHPUNIT, PEST, CTEST, NUNIT),
    *(DENO, MOCHA, NODE, PLAYWRIGHT, NEXTEST, UNITTEST),
]
