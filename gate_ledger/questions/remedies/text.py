"""Presents remedies."""

from collections.abc import Sequence

import polars as pl

from gate_ledger.questions.common.blocks import fact_table, hint
from gate_ledger.remedies.counting import Status
from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, cut, left, wrapped
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import ID_LENGTH, Row, day, minutes, one_line
from gate_ledger.text.counts import counted

FIRST_SHOWN = 5
_EVIDENCE_SHOWN = 10
NONE_FOUND = (
    "No problem was seen to recur. This looked at commands that fail again and again, broken or "
    "slow hooks, excused, flaky and silenced failures, skipped hooks, untested commits and "
    "reviewers. Most kinds need the same problem in three sessions of one repository."
)


def present_list(tables: Tables, everything: bool, flags: Sequence[str]) -> list[Section]:
    remedies = tables["remedies"]
    names = remedies["repository"].n_unique() > 1
    unmended, gone, ignored = (remedies.filter(status=status.value) for status in Status)
    shown = unmended if everything else unmended.head(FIRST_SHOWN)
    blocks = [
        block
        for number, remedy in enumerate(shown.to_dicts(), start=1)
        for block in remedy_blocks(remedy, number, names)
    ]
    is_quiet = remedies.height and not blocks
    nothing = Text("No problem is open." if is_quiet else NONE_FOUND)
    place = f" in {shown['repository'][0]}" if blocks and not names else ""
    sections = [Section(f"To change{place}", blocks or [nothing])]
    stopped = gone if everything else gone.filter("is_recent")
    if stopped.height:
        lines: list[Block] = [Text(stopped_sentence(row, names)) for row in stopped.to_dicts()]
        sections.append(Section("Stopped", lines))
    if everything and ignored.height:
        rows = ignored.select("remedy_id", "problem").rows()
        sections.append(Section("Ignored", [Table(left("id") + wrapped("problem"), rows)]))
    left_out = 0 if everything else remedies.height - shown.height - stopped.height
    more = f"--all shows {left_out:,} more. " if left_out else ""
    note = hint(f"{more}For the evidence:", "remedies ID", flags)
    return [*sections, Section("", note)] if remedies.height else sections


def remedy_blocks(remedy: Row, number: int | None, names_repository: bool) -> list[Block]:
    place = f"{remedy['repository']}: " if names_repository else ""
    marks = f"{'new, ' if remedy['is_recent'] else ''}{remedy['remedy_id']}"
    words = f"{place}{remedy['problem']} ({marks}) {remedy['how']}"
    return [Text(words, number=number), Verbatim(remedy["change"])]


def stopped_sentence(remedy: Row, names_repository: bool) -> str:
    place = f"{remedy['repository']}: " if names_repository else ""
    return f"{place}{remedy['problem']} {both_sides(remedy)} ({remedy['remedy_id']})"


def both_sides(remedy: Row) -> str:
    before = f"{remedy['sessions']:,} of {counted(remedy['possible_sessions'], 'session')}"
    last = day(remedy["last_at"])
    if later := remedy["later_sessions"]:
        return f"It happened in {before} until {last}, and in none of {later:,} since."
    return f"It happened in {before}, the latest of them on {last}."


def present_one(tables: Tables, flags: Sequence[str] = ()) -> list[Section]:
    remedy, evidence = tables["remedies"].row(0, named=True), tables["evidence"]
    facts = {
        "repository": remedy["repository"],
        "status": f"{remedy['status']}. {both_sides(remedy)}",
        "seen": f"{remedy['times']:,} of {remedy['opportunities']:,} opportunities, from "
        f"{day(remedy['first_at'])}",
        "minutes": remedy["minutes"] is not None and minutes(remedy["minutes"]),
        "dollars": remedy["cost_usd"] is not None and f"{remedy['cost_usd']:,.2f} at list price",
    }
    blocks: list[Block] = [
        Text(f"{remedy['problem']} {remedy['how']}"),
        Verbatim(remedy["change"]),
        fact_table("kind", remedy["kind"], facts),
    ]
    return [Section(f"Remedy {remedy['remedy_id']}", blocks), _evidence(evidence, remedy, flags)]


def _evidence(evidence: pl.DataFrame, remedy: Row, flags: Sequence[str]) -> Section:
    newest = evidence.sort("occurred_at", descending=True).head(_EVIDENCE_SHOWN)
    rows = [
        [
            day(row["occurred_at"]),
            row["session_id"][:ID_LENGTH],
            (row["check_id"] or "")[:ID_LENGTH],
            one_line(row["what"]),
        ]
        for row in newest.to_dicts()
    ]
    is_cut = newest.height < evidence.height
    some = f"The newest {len(rows)}; --format json has more. " if is_cut else ""
    quieten = f'To quiet this remedy, put "{remedy["remedy_id"]}" in `ignore` under [remedies].'
    table = Table(left("day", "session", "check") + cut("what"), rows)
    note = hint(f"{some}For a check:", "checks ID", flags)
    return Section("Evidence", [table, Text(quieten, quiet=True), *note])
