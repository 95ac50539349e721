"""The commands that start and build a ledger."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gate_ledger.cli.options import (
    ConfigFile,
    DryRun,
    Everything,
    Format,
    Formatted,
    LedgerFile,
    Limit,
    Llm,
    Model,
    SourceDirs,
    Votes,
    open_ledger,
    print_result,
)
from gate_ledger.config import ledger_path, load_config
from gate_ledger.shell.quoting import command_line

if TYPE_CHECKING:
    from gate_ledger.labelling.consent import Asking
    from gate_ledger.update import Summary

log = logging.getLogger(__name__)


def update(
    source_dir: SourceDirs = None,
    llm: Llm = None,
    model: Model = None,
    limit: Limit = None,
    votes: Votes = 1,
    dry_run: DryRun = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Read new logs, show the summary and write the report."""
    from gate_ledger import update as steps
    from gate_ledger.store.reports import report_beside

    asking: Asking = {
        "llm": llm,
        "model": model,
        "limit": limit,
        "votes": votes,
        "dry_run": dry_run,
    }
    path, settings = ledger_path(ledger), steps.load_settings(config)
    if form is Format.TABLE and (
        last := steps.unchanged_summary(path, settings, source_dir, asking)
    ):
        log.info("Nothing new in the logs.")
        print(f"{last}\nReport: {report_beside(path)}")
        return
    asked = steps.build(path, settings, source_dir, asking)
    if asked and dry_run:
        print_result(asked, form)
        return
    summary = steps.summarise(path, steps.checked(settings), asked)
    printed = print_result(summary.result, form)
    _write_report(path, summary, form, printed if form is Format.TABLE else None, asking)


def demo(
    form: Formatted = Format.TABLE, ledger: LedgerFile = None, config: ConfigFile = None
) -> None:
    """Try it on synthetic logs, in a ledger of its own."""
    from gate_ledger.ledger import Ledger
    from gate_ledger.update import summarise

    built = Ledger.demo(ledger, config=config)
    summary = summarise(built.path, load_config(config))
    print_result(summary.result, form)
    _write_report(built.path, summary, form, printed=None, asking={})
    log.info("\nThese logs are synthetic. To see more of them, try:")
    for command in ("error-analysis", "stability", "compare --by model", "compaction"):
        log.info("   gate-ledger %s --ledger %s", command, command_line([str(built.path)]))


def _write_report(
    ledger: Path, summary: "Summary", form: Format, printed: str | None, asking: "Asking"
) -> None:
    from gate_ledger.update import refresh_report

    sys.stdout.flush()  # the summary can be read meanwhile
    path = refresh_report(ledger, summary, printed, asking)
    if form is Format.TABLE:
        print(f"\nReport: {path}", flush=True)
    else:
        log.info("Report: %s", path)


def discover(
    source_dir: SourceDirs = None,
    llm: Llm = None,
    model: Model = None,
    limit: Limit = None,
    votes: Votes = 1,
    dry_run: DryRun = False,
    everything: Everything = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """List your gates, and calls that may be gates too."""
    result = open_ledger(ledger, config).discover(
        source_dir, all=everything, llm=llm, model=model, limit=limit, votes=votes, dry_run=dry_run
    )
    print_result(result, form)


def extract(
    source_dir: SourceDirs = None,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Copy what is new in the logs into the ledger."""
    print_result(open_ledger(ledger, config).extract(source_dir), form)


def classify(
    llm: Llm = None,
    model: Model = None,
    limit: Limit = None,
    votes: Votes = 1,
    dry_run: DryRun = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Label each check with its decision."""
    result = open_ledger(ledger, config).classify(
        llm=llm, model=model, limit=limit, votes=votes, dry_run=dry_run
    )
    print_result(result, form)


def classify_errors(
    llm: Llm = None,
    model: Model = None,
    limit: Limit = None,
    votes: Votes = 1,
    dry_run: DryRun = False,
    form: Formatted = Format.TABLE,
    ledger: LedgerFile = None,
    config: ConfigFile = None,
) -> None:
    """Label each rejected review with its kind of error."""
    result = open_ledger(ledger, config).classify_errors(
        llm=llm, model=model, limit=limit, votes=votes, dry_run=dry_run
    )
    print_result(result, form)
