import tomllib

import pytest

from gate_ledger.gates.candidates import find_candidates
from gate_ledger.gates.catalog import load_catalog
from gate_ledger.gates.checks import find_checks
from gate_ledger.sources.claude.source import ClaudeCode
from gate_ledger.work.shipments import Shipments

NAMES = ['audit"schema', "sage", "house-review", "verify-links.sh", "npm-validate:refs"]


@pytest.fixture
def candidates(log, session):
    log.call('mcp__team__audit"schema', {})
    log.agent("Ponder the basket", "Verdict: PASS", subagent_type="sage")
    log.call("Skill", {"skill": "house-review"}, "Launching skill: house-review")
    log.bash("./scripts/verify-links.sh")
    log.bash("npm run validate:refs")
    log.call("mcp__github__get_review", {})
    log.bash("./fetch-review-threads.sh")
    log.bash("make lint")
    log.bash("cat review.md")

    def find(*definitions):
        catalog = load_catalog(definitions)
        actions = ClaudeCode().actions(session())
        checks = find_checks(actions, [], Shipments(actions), catalog)
        return find_candidates(actions, catalog, checks)

    return find


def test_suggests_only_uncounted_calls_that_may_judge(candidates):
    assert [candidate.name for candidate in candidates()] == NAMES


def test_pasting_a_definition_makes_the_call_a_check(candidates, checks):
    found = candidates()
    tables = tomllib.loads("".join(candidate.definition for candidate in found))["gate"]
    assert {(c.tool_use_id, c.name) for c in found} <= {
        (check.tool_use_id, check.gate.name) for check in checks(*tables)
    }
    assert candidates(*tables) == []


def test_an_ignored_name_is_not_suggested(candidates):
    assert candidates(*({"name": name, "ignore": True} for name in NAMES)) == []
