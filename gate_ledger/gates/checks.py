"""Find every use of a gate in a session."""

from collections.abc import Sequence

from gate_ledger.gates.catalog import Catalog
from gate_ledger.gates.ci.checks import ci_checks
from gate_ledger.gates.commands import command_checks
from gate_ledger.gates.fetched import join_fetched
from gate_ledger.gates.git_hooks import git_hook_checks
from gate_ledger.gates.hooks import hook_checks
from gate_ledger.gates.log_files import join_log_files
from gate_ledger.gates.pull_requests.checks import pull_request_checks
from gate_ledger.gates.reviews import Reviews, skill_check
from gate_ledger.records.actions import Action, ActionKind, HookRun
from gate_ledger.records.checks import Check
from gate_ledger.work.shipments import Shipments


def find_checks(
    actions: Sequence[Action], hook_runs: Sequence[HookRun], shipments: Shipments, catalog: Catalog
) -> list[Check]:
    """A session's checks by time, each with its final answer and no label yet."""
    reviews = Reviews(catalog)
    checks: list[Check] = []
    for action in actions:
        if action.kind is ActionKind.SHELL:
            checks += command_checks(action, catalog)
            checks += git_hook_checks(shipments.attempts_by(action), catalog)
        elif check := reviews.check_of(action):
            checks.append(check)
    join_log_files(actions, checks)
    join_fetched(actions, checks, catalog)
    checks += ci_checks(actions, shipments, catalog)
    uses = [action for action in actions if action.kind is ActionKind.SKILL]
    skills = [skill_check(use, actions, catalog, checks) for use in uses]
    checks += pull_request_checks(actions, shipments, catalog)
    return sorted(
        filter(None, [*checks, *skills, *hook_checks(hook_runs, catalog)]),
        key=lambda check: check.checked_at,
    )
