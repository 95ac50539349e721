"""The commands that start and build a ledger."""

import logging

from gate_ledger.cli.options import (
    ConfigFile,
    Format,
    Formatted,
    LedgerFile,
    SourceDirs,
    open_ledger,
    print_result,
)

log = logging.getLogger(__name__)


def update(
    source_dir: SourceDirs = None,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Read new logs, label their checks and show the summary."""
    print_result(open_ledger(ledger, config).update(source_dir), form)


def demo(
    form: Formatted = Format.TABLE, ledger: LedgerFile = None, config: ConfigFile = None
) -> None:
    """Run the whole job on synthetic logs, in a ledger of its own."""
    from gate_ledger.ledger import Ledger

    built = Ledger.demo(ledger, config=config)
    print_result(built.stats(), form)
    log.warning("\nThese logs are synthetic. To explore them, add to any command:")
    log.warning("  --ledger %s", built.path)


def discover(
    source_dir: SourceDirs = None,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """List your gates, and calls that may be gates too."""
    print_result(open_ledger(ledger, config).discover(source_dir), form)


def extract(
    source_dir: SourceDirs = None,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Copy what is new in the logs into the ledger."""
    print_result(open_ledger(ledger, config).extract(source_dir), form)


def classify(
    form: Formatted = Format.TABLE, ledger: LedgerFile = None, config: ConfigFile = None
) -> None:
    """Label each check with its decision."""
    print_result(open_ledger(ledger, config).classify(), form)
