"""The commands that start and build a ledger."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, cast

from gate_ledger.cli.options import Everything, Files, Format, ModelPass, Printer, SourceDirs
from gate_ledger.config import ledger_path, load_config

if TYPE_CHECKING:
    from gate_ledger.labelling.consent import Asking
    from gate_ledger.update import Summary

log = logging.getLogger(__name__)


def update(
    *, source_dir: SourceDirs = None, model_pass: ModelPass, printer: Printer, files: Files
) -> None:
    """Read new logs, show the summary and write the report."""
    from gate_ledger import update as steps
    from gate_ledger.store.reports import report_beside

    asking, form = cast("Asking", vars(model_pass)), printer.form
    path, settings = ledger_path(files.ledger), steps.load_settings(files.config)
    if form is Format.TABLE and (
        last := steps.unchanged_summary(path, settings, source_dir, asking)
    ):
        log.info("Nothing new in the logs.")
        print(f"{last}\nReport: {report_beside(path)}")
        return
    asked = steps.build(path, settings, source_dir, asking)
    if asked and model_pass.dry_run:
        printer.show(asked)
        return
    summary = steps.summarise(path, steps.checked(settings), asked)
    printed = printer.show(summary.result)
    _write_report(path, summary, form, printed if form is Format.TABLE else None, asking)


def demo(printer: Printer, files: Files) -> None:
    """Try it on synthetic logs, in a ledger of its own."""
    from gate_ledger.ledger import Ledger
    from gate_ledger.shell.quoting import command_line
    from gate_ledger.update import summarise

    built = Ledger.demo(files.ledger, config=files.config)
    summary = summarise(built.path, load_config(files.config))
    printer.show(summary.result)
    _write_report(built.path, summary, printer.form, printed=None, asking={})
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
    *,
    source_dir: SourceDirs = None,
    model_pass: ModelPass,
    everything: Everything = False,
    printer: Printer,
    files: Files,
) -> None:
    """List your gates, and calls that may be gates too."""
    printer.show(files.open().discover(source_dir, all=everything, **vars(model_pass)))


def extract(*, source_dir: SourceDirs = None, printer: Printer, files: Files) -> None:
    """Copy what is new in the logs into the ledger."""
    printer.show(files.open().extract(source_dir))


def classify(model_pass: ModelPass, printer: Printer, files: Files) -> None:
    """Label each check with its decision."""
    printer.show(files.open().classify(**vars(model_pass)))


def classify_errors(model_pass: ModelPass, printer: Printer, files: Files) -> None:
    """Label each rejected review with its kind of error."""
    printer.show(files.open().classify_errors(**vars(model_pass)))
