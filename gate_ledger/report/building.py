"""Presents what the build steps did."""

from gate_ledger.analysis.scope import Tables
from gate_ledger.report.data import as_table
from gate_ledger.report.page import Section, Text
from gate_ledger.report.wording import counted


def present_extracted(tables: Tables) -> list[Section]:
    done = tables["extracted"].row(0, named=True)
    found = counted(done["files_found"], "log file")
    text = f"Read {done['files_read']:,} of {found}: {counted(done['new_calls'], 'new tool call')}."
    return [Section("", [Text(text if done["files_read"] else f"Nothing new in {found}.")])]


def present_labels(tables: Tables) -> list[Section]:
    return [Section("Labels", [as_table(tables["labels"].fill_null("–"))])]
