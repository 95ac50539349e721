"""`findings`: what the gates found, and what became of each finding."""

from collections.abc import Sequence

import polars as pl

from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.questions.common.blocks import fact_table, hint, newest, saying
from gate_ledger.questions.common.scope import Inputs, Subject, known_word
from gate_ledger.records.vocabulary import Fate
from gate_ledger.render.page import Section, Table, Text, cut, left
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import ID_LENGTH, Row, one_line
from gate_ledger.store.database import Database

SUBJECT = Subject("findings", lambda tables: tables["findings"].height)
UNKNOWN = "unknown"  # what --fate calls a NULL
_OF_THE_CHECK = ["check_id", "checked_at", "project", "repository", "gate"]
_WITH_ID = """
    select finding_id from findings
    where (starts_with(check_id, $1) and starts_with(split_part(finding_id, '-', -1), $2))
        or ($2 = '' and starts_with(split_part(finding_id, '-', -1), $1))
    order by 1 limit 6
"""


def list_findings(given: Inputs, fate: str | None, blocking: bool) -> Tables:
    """The newest check's first, and each check's in the reviewer's order."""
    refuse_blank({"--fate": fate})
    findings = given.db.frame("select * exclude (session_id, gist) from _internal.findings")
    if fate:
        fate = known_word(fate, [*Fate, UNKNOWN], "fate")
        findings = findings.filter(pl.col("fate").fill_null(UNKNOWN) == fate)
    if blocking:
        findings = findings.filter("blocking")
    listed = findings.join(given.checks.select(_OF_THE_CHECK), on="check_id")
    order = ["checked_at", "check_id", "position"]
    return {"findings": listed.sort(order, descending=[True, True, False]).drop("position")}


def one_finding(db: Database, finding_id: str) -> Tables:
    return {"findings": db.frame("from findings where finding_id = ?", finding_id)}


def resolve_finding(db: Database, given: str) -> str:
    """The whole id of the one finding meant: by its id, its short id, or the start of either.

    The check's id before the hyphen may be shortened too.
    """
    refuse_blank({"The finding's id": given})
    start, _, short_id = given.lower().partition("-")
    found: list[str] = db.column(_WITH_ID, start, short_id)
    if not found:
        raise LedgerError(f"No finding has the id {given!r}. `gate-ledger findings` lists them.")
    if len(found) > 1:
        raise LedgerError(f"Several findings' ids fit {given!r}: {', '.join(found)}.")
    return found[0]


def present_list(tables: Tables, everything: bool, flags: Sequence[str]) -> list[Section]:
    findings, some = newest(tables["findings"], everything)
    if not findings:
        return saying("No findings here yet.")
    rows = [
        [_shown_id(f), f["gate"], _blocks(f), f["fate"] or UNKNOWN, one_line(f["title"])]
        for f in findings
    ]
    table = Table(left("id") + cut("gate") + left("blocks", "fate") + cut("finding"), rows)
    return [Section("", [table, *hint(f"{some} For the evidence:".lstrip(), "checks ID", flags)])]


def present_in_full(tables: Tables) -> list[Section]:
    """Each finding with its id, its fate and the evidence for that."""
    return [
        Section(f"Finding {_shown_id(one)}", [Text(one_line(one["title"], 300)), _facts(one)])
        for one in tables["findings"].to_dicts()
    ]


def _facts(finding: Row) -> Table:
    weight = "blocking" if finding["blocking"] else "not blocking"
    line = f":{finding['line']}" if finding["line"] else ""
    kind = ", ".join(filter(None, [weight, finding["severity"], finding["error_class"]]))
    facts = {
        "place": finding["file"] and finding["file"] + line,
        "fate": f"{finding['fate']} ({finding['fate_source']})" if finding["fate"] else UNKNOWN,
        "evidence": one_line(finding["fate_evidence"], 300),
    }
    return fact_table("kind", kind, facts)


def _shown_id(finding: Row) -> str:
    """An id that is short, and that both `checks` and `label` take."""
    check_id, _, short_id = finding["finding_id"].rpartition("-")
    return f"{check_id[:ID_LENGTH]}-{short_id}"


def _blocks(finding: Row) -> str:
    return "yes" if finding["blocking"] else "no"
