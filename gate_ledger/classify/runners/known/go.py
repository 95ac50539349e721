"""Test runners and linters for Go."""

import re

from gate_ledger.classify.runners.runner import (
    NONZERO,
    TICK,
    WHOLE_OUTPUT,
    Command,
    Line,
    Meaning,
    N,
    Runner,
)
from gate_ledger.records.vocabulary import GateType
from gate_ledger.text.patterns import compile_lazily

_EVENT = r'\{(?:"(?:Time|ImportPath)":"[^"\n]{1,300}+",)?"Action":'  # of `go test -json`

# fmt: off
RUNNERS = [
    Runner("go-test", GateType.TEST, Command("go[ -]test|gotestsum", "go test ./..."), lines=[
        Line(Meaning.FAILED, r"FAIL(?:$|\t| {2,8}\S{1,200}+ {1,8}(?:\[|\d))",
             "FAIL\tshop/tax\t0.1s"),
        Line(Meaning.FAILED, rf"DONE {N} tests.{{0,40}} {NONZERO} (?:failure|error)",
             "DONE 4 tests, 1 failure in 0.2s"),
        Line(Meaning.FAULT, r"--- FAIL: ", "--- FAIL: TestTax (0.00s)"),
        Line(Meaning.FAULT, r"panic: ", "panic: runtime error: index out of range"),
        Line(Meaning.EMPTY, r"ok {1,4}\t.{1,250}\[no tests to run\]",
             "ok  \tshop\t0.1s [no tests to run]"),
        Line(Meaning.EMPTY, r"\? {1,4}\t.{1,250}\[no test files\]", "?   \tshop\t[no test files]"),
        Line(Meaning.EMPTY, r"testing: warning: no tests to run\nPASS|DONE 0 tests",
             "testing: warning: no tests to run\nPASS"),
        Line(Meaning.PASSED, rf"DONE {NONZERO} tests", "DONE 4 tests in 0.2s"),
        Line(Meaning.PART_PASSED, r"PASS$", "PASS"),
        Line(Meaning.PART_PASSED, r"ok\s{1,5}\S{1,200}+\s{1,9}(?:\(cached\)|\d{1,6}\.\d{1,4}s)",
             "ok  \tshop/cart\t0.2s"),
        Line(Meaning.FAILED, rf'{_EVENT}"(?:build-)?fail"', '{"Action":"fail","Package":"shop"}'),
        Line(Meaning.FAULT, rf'{_EVENT}"output",.{{1,600}}"Output":" {{0,40}}(?:--- )?FAIL\b',
             '{"Action":"output","Package":"shop","Output":"--- FAIL: TestTax"}'),
        Line(Meaning.PART_PASSED, rf'{_EVENT}"pass","Package":"[^"\n]{{1,300}}+","Elapsed"',
             '{"Action":"pass","Package":"shop","Elapsed":0.1}', opening=WHOLE_OUTPUT),
        Line(Meaning.FAILED, rf"Go test: {N} passed, {NONZERO} failed",
             "Go test: 3 passed, 1 failed in 2 packages"),
        Line(Meaning.PASSED, rf"{TICK}Go test: {NONZERO} passed",
             "Go test: 4 passed in 2 packages"),
    ]),
    Runner("golangci-lint", GateType.LINT,
           Command("golangci(?:-lint)?|staticcheck", "golangci-lint run"),
           silent_programs=("staticcheck",), lines=[
        Line(Meaning.FAILED, rf"{NONZERO} issues?[:.]$", "2 issues:"),
        Line(Meaning.FAULT, rf"\* [a-z\d_]{{2,30}}: {NONZERO}$", "* errcheck: 2"),
        Line(Meaning.PASSED, r"0 issues\.$", "0 issues."),
        Line(Meaning.FAILED, rf"golangci-lint: {NONZERO} issue",
             "golangci-lint: 2 issues in 1 files"),
        Line(Meaning.PASSED, rf"{TICK}golangci-lint: No issues", "golangci-lint: No issues found"),
    ]),
    Runner("gofmt", GateType.LINT, Command("gofmt|gofumpt|goimports", "gofmt -d cart"),
           silent_programs=("gofmt",), lines=[
        Line(Meaning.FAULT, r"diff \S{1,200}\.go\.orig ", "diff cart.go.orig cart.go"),
    ]),
    Runner("go-vet", GateType.LINT, Command("go[ -]vet", "go vet ./..."), lines=[
        Line(Meaning.FAILED, rf"Go vet: {NONZERO} issue", "Go vet: 2 issues"),
        Line(Meaning.PASSED, rf"{TICK}Go vet: No issues found", "Go vet: No issues found"),
        Line(Meaning.FAILED, r'"posn": "', '"posn": "/shop/cart.go:6:2",'),  # -json always exits 0
    ]),
]
# fmt: on

# Asked for a list or a diff, Go's formatters name each unformatted file and still exit 0.
LISTS_UNFORMATTED = compile_lazily(r"\b(?:gofmt|gofumpt|goimports)(?!.{0,99} -w).{0,20} -[ld]\b")
UNFORMATTED_FILE = compile_lazily(r"^(?:diff \S{1,200}+ )?\S{1,200}+(?<=\.go)$", re.MULTILINE)
