"""The agent makes a gate look away from a failure, and leaves the fault.

It skips or deletes a test, removes an assertion, or suppresses a linter's finding just after that
failed. This needs three sessions. A suppression with a stated reason does not count.

Change: a rule that tells the agent to ask first.
"""

from collections.abc import Iterator

from gate_ledger.records.vocabulary import GateType
from gate_ledger.remedies.kind import Advice, Case, Kind, add_rule
from gate_ledger.remedies.signs import Seen, Sign, occurrence, opportunity
from gate_ledger.remedies.words import how_often
from gate_ledger.text.patterns import pattern

_FAILED_RUNS = "failed runs"
_EXPLAINED = pattern(
    r"(?:nolint|noqa|nosec|ignore|disable[\w-]*)[: \[][\w,/@ \]-]{1,60} (?://|#|--) \w+ \w",
    "//nolint:gosec // a fixed path",
)
_RULE = (
    "When a test or a linter fails, mend the cause. Do not skip or delete a test, remove an "
    "assertion or add a suppression without asking me first."
)


def observe(seen: Seen) -> Iterator[Sign]:
    endings = [(check, check.ending) for check in seen.derived.checks if check.ending]
    for check, _ in endings:
        yield opportunity(check, _FAILED_RUNS)
    # One edit may silence several runs. Skipped hooks are the kind `bypass`.
    commits = {commit.committed_at for commit in seen.commits}
    silenced = {end.silenced_at: (check, end) for check, end in endings if end.silenced_at}
    for at, (check, ending) in silenced.items():
        if at not in commits and not _EXPLAINED.search(ending.evidence):
            what = "test" if check.gate.gate_type is GateType.TEST else "linter"
            yield occurrence(check, "tests and linters", "", _FAILED_RUNS, {"what": what})


def advise(case: Case) -> Advice:
    what = " or ".join(sorted(case.tally("what"), reverse=True))
    problem = f"A failing {what} was silenced, and not mended, {how_often(case)}."
    return add_rule(case, problem, _RULE, risk=15)


KIND = Kind(observe=observe, advise=advise)
