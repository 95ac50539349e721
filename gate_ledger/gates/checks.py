"""Find every use of a gate in a session."""

from collections.abc import Sequence
from operator import attrgetter

from gate_ledger.gates.catalog import Catalog
from gate_ledger.gates.commands import command_checks
from gate_ledger.gates.fetched import join_fetched
from gate_ledger.gates.git_hooks import git_hook_checks
from gate_ledger.gates.log_files import join_log_files
from gate_ledger.gates.reviews import Reviews, skill_check
from gate_ledger.records.actions import Action, ActionKind, HookRun
from gate_ledger.records.checks import Check
from gate_ledger.work.shipments import Shipments

_CHECKED_AT = attrgetter("checked_at")


def find_checks(
    actions: Sequence[Action], hook_runs: Sequence[HookRun], shipments: Shipments, catalog: Catalog
) -> list[Check]:
    """A session's checks by time, each with its final answer and no label yet."""
    # The guard has no use for these three, and the agent waits for its imports.
    from gate_ledger.gates.ci.checks import ci_checks
    from gate_ledger.gates.hooks import hook_checks
    from gate_ledger.gates.pull_requests.checks import pull_request_checks

    checks = find_local_checks(actions, shipments, catalog)
    checks += ci_checks(actions, shipments, catalog)
    checks += pull_request_checks(actions, shipments, catalog)
    checks += hook_checks(hook_runs, catalog)
    return sorted(checks, key=_CHECKED_AT)


def find_local_checks(
    actions: Sequence[Action], shipments: Shipments, catalog: Catalog
) -> list[Check]:
    """Only the runs, the reviews and git's hooks, which the agent itself sets going."""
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
    uses = [action for action in actions if action.kind is ActionKind.SKILL]
    skills = [skill_check(use, actions, catalog, checks) for use in uses]
    return sorted(filter(None, [*checks, *skills]), key=_CHECKED_AT)
