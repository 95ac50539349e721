"""Find the review gates in your Claude Code and Codex logs, and learn which to trust."""

__version__ = "0.3.0"
__all__ = ["Ledger", "LedgerError"]

# Importing `typing` for this flag would slow every hook call down.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate_ledger.errors import LedgerError
    from gate_ledger.ledger import Ledger


def __getattr__(name: str) -> object:
    """Import on first use, so that hooks and `--help` do not pay for DuckDB and Polars."""
    if name == "Ledger":
        from gate_ledger.ledger import Ledger

        return Ledger
    if name == "LedgerError":
        from gate_ledger.errors import LedgerError

        return LedgerError
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
