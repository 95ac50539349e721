"""Tells the person what needs mending, since nobody watches a hook's failures."""

from gate_ledger.config import Config
from gate_ledger.guard import journal
from gate_ledger.guard.events import Event, is_on

_ACTION = "told of a fault"


def notice(event: Event, config: Config) -> str | None:
    """The words for a fault of which this session has not been told."""
    fault, session_id = _fault(event, config), event.get("session_id")
    if not fault or any(
        (entry["action"], entry.get("session_id"), entry.get("detail"))
        == (_ACTION, session_id, fault)
        for entry in journal.entries()
    ):
        return None
    journal.note(event["hook_event_name"], session_id, _ACTION, fault)
    return f"gate-ledger: {fault} Run `gate-ledger guard status` for details."


def _fault(event: Event, config: Config) -> str | None:
    if config.mistakes:
        mistakes = "".join(filter(str.isprintable, " ".join(config.mistakes)))[:1000]
        return f"{mistakes} The guard goes on without the settings that are at fault."
    # Only at the end of a turn, when the guard reads the whole transcript anyway.
    if event["hook_event_name"] == "Stop":
        from gate_ledger.guard.updating import has_failed

        if is_on("SessionEnd", config) and has_failed():
            return "The last background update ended with an error."
    return None
