"""`checks`: the checks behind a number."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import polars as pl

from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.masking.masks import head_and_tail
from gate_ledger.questions.common.blocks import fact_table, hint, newest, saying
from gate_ledger.questions.common.scope import Inputs, Subject, known_word
from gate_ledger.questions.findings import present_in_full, resolve_finding
from gate_ledger.records.vocabulary import Decision, ErrorClass, FollowUp, Resolution
from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, cut, left
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import ID_LENGTH, NOTHING, Row, day, one_line
from gate_ledger.shell.quoting import command_line
from gate_ledger.sources.registry import source_named
from gate_ledger.store.database import Database
from gate_ledger.text.counts import counted

SUBJECT = Subject("checks", lambda tables: tables["checks"].height)
_LISTED = [
    "check_id",
    "checked_at",
    "project",
    "gate",
    "decision",
    "follow_up",
    "error_class",
    "title",
    "repository",
    "resolution",
]
_IN_FULL = """
    select v.*, c.failures, c.failure_count
    from gate_checks as v join _internal.all_checks as c using (check_id)
    where check_id = ?
"""
_MOST_FAILURES = 10  # that are named on the screen
_SHIPMENTS = "select check_id, action, shipped_at, command from _internal.shipments"
_WITH_FINDING = """
    select check_id from _internal.findings
    where (gist = $1 and blocking and fate is distinct from 'disputed')
        or contains(lower(title), lower($1))
"""
_WORDS = {
    "decision": Decision,
    "follow_up": FollowUp,
    "resolution": Resolution,
    "error_class": ErrorClass,
}


def list_checks(
    given: Inputs, wanted: Mapping[str, str | None], finding: str | None, shipped: bool
) -> Tables:
    """`wanted` has the word, if any, that each of those columns must hold."""
    refuse_blank({f"--{column.replace('_', '-')}": word for column, word in wanted.items()})
    refuse_blank({"--finding": finding})
    checks = given.checks.select(_LISTED)
    for column, word in wanted.items():
        if word and (column, word.lower()) == ("decision", "failed"):  # its plain name
            word = Decision.API_ERROR
        if word:
            word = known_word(word, _WORDS[column], column.replace("_", " "))
            checks = checks.filter(pl.col(column) == word)
    if finding:
        checks = checks.filter(pl.col("check_id").is_in(given.db.column(_WITH_FINDING, finding)))
    if shipped:
        checks = checks.join(given.db.frame(_SHIPMENTS), on="check_id", maintain_order="left")
    return {"checks": checks.reverse()}


def one_check(db: Database, check_id: str) -> Tables:
    findings = """
        select * exclude (session_id, position, gist) from _internal.findings
        where check_id = ? order by position
    """
    return {
        "checks": db.frame(_IN_FULL, check_id),
        "findings": db.frame(findings, check_id),
        "shipments": db.frame(f"{_SHIPMENTS} where check_id = ?", check_id).drop("check_id"),
    }


def check_meant(db: Database, given: str) -> str:
    """The id of the check that is named, or of the one whose finding is."""
    try:
        return resolve(db, given)
    except LedgerError as mistake:
        try:
            return resolve_finding(db, given).rpartition("-")[0]
        except LedgerError:
            raise mistake from None


def resolve(db: Database, prefix: str, *, removed_too: bool = False) -> str:
    """The id of the one check whose id starts so."""
    refuse_blank({"The check's id": prefix})
    ids = "select check_id from gate_checks"
    if removed_too:
        ids += " union select subject from _internal.judgments where author = 'person'"
    query = f"from ({ids}) where starts_with(check_id, ?) order by 1 limit 6"
    found: list[str] = db.column(query, prefix.lower())
    if not found:
        raise LedgerError(f"No check's id starts with {prefix!r}. `gate-ledger checks` lists them.")
    if len(found) > 1:
        raise LedgerError(f"Several checks' ids start with {prefix!r}: {', '.join(found)}.")
    return found[0]


def present_list(tables: Tables, everything: bool, flags: Sequence[str]) -> list[Section]:
    checks, some = newest(tables["checks"], everything)
    if not checks:
        return saying("No checks here yet.")
    table = _shipped_table(checks) if "command" in checks[0] else _checks_table(checks)
    return [Section("", [table, *hint(f"{some} For one in full:".lstrip(), "checks ID", flags)])]


def _checks_table(checks: Sequence[Row]) -> Table:
    rows = [
        [
            c["check_id"][:ID_LENGTH],
            day(c["checked_at"]),
            c["gate"],
            c["decision"],
            one_line(c["title"]),
        ]
        for c in checks
    ]
    return Table(left("id", "date") + cut("gate") + left("decision") + cut("subject"), rows)


def _shipped_table(checks: Sequence[Row]) -> Table:
    rows = [
        [c["check_id"][:ID_LENGTH], c["gate"], _minute(c["shipped_at"]), one_line(c["command"])]
        for c in checks
    ]
    return Table(left("id") + cut("rejected by") + left("shipped (UTC)") + cut("command"), rows)


def _minute(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"


def present_one(tables: Tables) -> list[Section]:
    check = tables["checks"].row(0, named=True)
    source = source_named(check["source"])
    resume = f"{source.resume_command} {command_line([check['session_id']])}"
    return [
        Section(f"Check {check['check_id']}", [_summary(tables)]),
        *present_in_full(tables),
        Section("Request", [Verbatim(check["request"] or NOTHING)]),
        Section("Feedback", [Verbatim(check["feedback"] or NOTHING)]),
        Section(f"To open its session, while {source.title} still has the log", [Verbatim(resume)]),
    ]


def _summary(tables: Tables) -> Block:
    check = tables["checks"].row(0, named=True)
    shipped = (
        f"{_minute(s['shipped_at'])} UTC, by {one_line(s['command'] or s['action'])}"
        for s in tables["shipments"].to_dicts()
    )
    decision = check["decision"] + (", conditional" if check["conditional"] else "")
    basis = ", ".join(filter(None, [check["decision_source"], check["rule"]]))
    facts = {
        "subject": one_line(check["title"]),
        "repository": check["repository"],
        "project": check["project"],
        "time": check["checked_at"] and f"{_minute(check['checked_at'])} UTC",
        "decision": f"{decision} ({basis})" if basis else decision,
        "evidence": one_line(check["evidence"], 300),
        "what failed": _what_failed(check),
        "re-checks": check["previous_check_id"],
        "follow-up": check["follow_up"],
        "resolution": check["resolution"],
        "shown by": one_line(check["resolution_evidence"], 300),
        "shipped": next(shipped, None),
        "caught later by": check["caught_by"],
        "error class": check["error_class"]
        and f"{check['error_class']} ({check['error_class_source']})",
    }
    gate = f"{check['gate']} ({check['gate_type']}, judged by a {check['judge']})"
    return fact_table("gate", gate, facts)


def _what_failed(check: Row) -> str:
    """The runner's own count, and the tests that it named, or else the files with faults."""
    names, count = check["failures"] or [], check["failure_count"]
    listed = ", ".join(one_line(name, 200) for name in names[:_MOST_FAILURES])
    if len(names) > _MOST_FAILURES:
        listed += " and others"
    return ": ".join(filter(None, [count and counted(count, "failure"), listed]))


def present_unlabelled(check: Row, position: str) -> list[Section]:
    """A check without its labels, so that they cannot sway the person's answer."""
    return [
        Section(f"Check {position}: {check['gate']}", [Text(one_line(check["title"]))]),
        Section("Request", [Verbatim(head_and_tail(check["request"], 600))]),
        Section("Feedback", [Verbatim(check["feedback"])]),
    ]


def present_labelled(tables: Tables, check_id: str) -> list[Section]:
    if tables["checks"].is_empty():
        return saying(f"Check {check_id} no longer counts. To undo that, label it with a decision.")
    return [Section(f"Check {check_id}", [_summary(tables)])]
