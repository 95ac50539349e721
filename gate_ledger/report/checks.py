"""Presents `checks`."""

import shlex

from gate_ledger.analysis.scope import Tables
from gate_ledger.report.page import Block, Section, Table, Text, Verbatim
from gate_ledger.report.wording import ID_LENGTH, NOTHING, Row, day, one_line


def present_list(tables: Tables, limit: int | None) -> list[Section]:
    checks = tables["checks"]
    if checks.is_empty():
        return [Section("", [Text("No checks match.")])]
    rows = [
        [
            c["check_id"][:ID_LENGTH],
            day(c["checked_at"]),
            c["gate"],
            c["decision"],
            one_line(c["title"]),
        ]
        for c in checks.head(limit or checks.height).to_dicts()
    ]
    shown = f"The newest {len(rows)} of {checks.height:,}; --all lists all. "
    note = (shown if len(rows) < checks.height else "") + "For one in full: gate-ledger checks ID"
    table = Table(["id", "date", "gate", "decision", "subject"], rows, "llclc")
    return [Section("", [table, Text(note, quiet=True)])]


def present_one(tables: Tables) -> list[Section]:
    check = tables["checks"].row(0, named=True)
    resume = f"claude --resume {shlex.quote(check['session_id'])}"
    return [
        Section(f"Check {check['check_id']}", [_summary(check)]),
        Section("Request", [Verbatim(check["request"] or NOTHING)]),
        Section("Feedback", [Verbatim(check["feedback"] or NOTHING)]),
        Section("To open its session, while Claude Code still has the log", [Verbatim(resume)]),
    ]


def _summary(check: Row) -> Block:
    decision = check["decision"] + (", conditional" if check["conditional"] else "")
    basis = ", ".join(filter(None, [check["decision_source"], check["rule"]]))
    facts = {
        "subject": one_line(check["title"]),
        "project": check["project"],
        "time": check["checked_at"] and f"{check['checked_at']:%Y-%m-%d %H:%M} UTC",
        "decision": f"{decision} ({basis})" if basis else decision,
        "evidence": one_line(check["evidence"], 300),
    }
    gate = f"{check['gate']} ({check['gate_type']}, judged by a {check['judge']})"
    return Table(["gate", gate], [[name, value] for name, value in facts.items() if value], "lw")
