"""Presents what export, merge, forget and doctor did or found."""

from collections import Counter
from pathlib import Path

from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, left, right, wrapped
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import day
from gate_ledger.sources.registry import source_named, sources_named
from gate_ledger.text.counts import counted

_SHOWN = 10
_WHY_IT_STAYS = {
    "started": "was started by one of these, and has a log of its own",
    "helper": "may be a reviewer or subagent of one of these, but fits a kept session as well",
    "parent": "may repeat what a reviewer or subagent among these said",
}


def present_exported(tables: Tables) -> list[Section]:
    exported = tables["exported"]
    rows = [[table, f"{count:,}"] for table, count, _ in exported.rows()]
    folder = Path(exported["file"][0]).parents[2]
    return [
        Section("Exported", [Verbatim(str(folder)), Table(left("table") + right("rows"), rows)])
    ]


def present_merged(tables: Tables) -> list[Section]:
    rows = [[table, f"{added:,}", f"{now:,}"] for table, added, now in tables["merged"].rows()]
    return [Section("Merged", [Table(left("table") + right("rows added", "rows now"), rows)])]


def present_forgotten(tables: Tables, *, done: bool) -> list[Section]:
    sessions = tables["sessions"]
    if sessions.is_empty():
        nothing = Text("No session matches, so there is nothing to forget.")
        return [Section("", [nothing, *_staying(tables)])]
    what = (
        f"{counted(sessions.height, 'session')}, {counted(int(sessions['checks'].sum()), 'check')}"
        f" and {counted(int(tables['judgments']['rows'].sum()), 'judgment')}"
    )
    rows = [
        [project or "(unknown)", f"{part.height:,}", day(part["ended_at"].to_list()[-1])]
        for (project,), part in sessions.sort("ended_at").group_by("project", maintain_order=True)
    ]
    blocks: list[Block] = [
        Text(f"Forgot {what}." if done else f"This would forget {what}, for good."),
        Table(wrapped("project") + right("sessions") + left("latest"), rows),
        *_staying(tables),
    ]
    owners = " and ".join(f"{source.title}'s" for source in sources_named(sessions["source"]))
    note = f"{owners} own logs, earlier exports and reports saved elsewhere keep their text."
    return [Section("", [*blocks, Text(note, quiet=True)])]


def _staying(tables: Tables) -> list[Block]:
    staying = tables["staying"].rows()
    blocks: list[Block] = [
        Text(
            f"Session {session} stays, with the history that it shares with one of these, "
            "since one is a fork of the other. To remove that history, forget it too."
        )
        for session in tables["shared_history"]["session_id"]
    ]
    blocks += [
        Text(f"Session {session} stays. It {_WHY_IT_STAYS[reason]}.")
        for session, _, reason in staying
        if reason != "project"
    ]
    if folders := Counter(folder for _, folder, reason in staying if reason == "project"):
        lines = [f"{folder}: {counted(n, 'session')}" for folder, n in sorted(folders.items())]
        advice = "To forget them, give each folder to --project."
        blocks.append(Text(f"Sessions begun in the project's other folders stay. {advice}"))
        blocks.append(Verbatim("\n".join(lines)))
    return blocks


def present_doctor(tables: Tables) -> list[Section]:
    places = [
        f"{what}: {path}{'' if exists else ' (not there)'}"
        for what, path, exists in tables["places"].rows()
    ]
    unknown = [
        f"{kind}: {counted(n, 'record')} of {source_named(source).title}"
        for kind, n, source in tables["unknown_types"].rows()
    ]
    expiring = [f"{day(moment)} {path}" for moment, path in tables["expiring"].rows()]
    lists = {
        "Unread, and due for deletion within a week": expiring,
        "Skipped": _skipped(tables),
        "Record types that this version does not know": unknown,
    }
    return [
        Section("Places", [Verbatim("\n".join(places))]),
        Section("Logs", _logs(tables)),
        *(Section(title, _first(lines)) for title, lines in lists.items() if lines),
        Section("Ledger", _ledger(tables)),
    ]


def _skipped(tables: Tables) -> list[str]:
    """A line for each skipped file. The empty ones, which are many, share one line."""
    rows = tables["skipped"].rows()
    lines = [f"{path}: {cause}" for path, cause in rows if cause != "empty"]
    empty = len(rows) - len(lines)
    return [*lines, counted(empty, "empty file")] if empty else lines


def _first(lines: list[str]) -> list[Block]:
    blocks: list[Block] = [Verbatim("\n".join(lines[:_SHOWN]))]
    if len(lines) > _SHOWN:
        blocks.append(Text(f"And {len(lines) - _SHOWN:,} more: see --format json.", quiet=True))
    return blocks


def _logs(tables: Tables) -> list[Block]:
    found = tables["summary"].row(0, named=True)
    text = f"{counted(found['log_files'], 'log file')}, {found['unread_files']:,} not fully read."
    for source, count, days in tables["sources"].rows():
        kept = "does not delete them" if days is None else f"keeps them for {days:g} days"
        text += f" {source_named(source).title} wrote {count:,}, and {kept}."
    if found["unread_files"]:
        text += " Run `gate-ledger update`."
    blocks: list[Block] = [Text(text)]
    if lost := found["undelivered_notifications"]:
        blocks.append(Text(f"Queued but never delivered: {counted(lost, 'notification')}."))
    return blocks


def _ledger(tables: Tables) -> list[Block]:
    found, faults = tables["summary"].row(0, named=True), tables["faults"].rows()
    blocks: list[Block] = []
    if found["format"]:
        blocks.append(Text(f"Format {found['format']}, {found['bytes'] / 1e6:,.1f} MB."))
    blocks += [Text(f"Inconsistent: {n:,} {fault}." if n else fault) for fault, n in faults]
    if any(n for _, n in faults):
        blocks.append(Text("To rebuild it, run `gate-ledger merge THIS_FILE --ledger NEW_FILE`."))
    elif found["fully_checked"] and not faults:
        blocks.append(Text("It is consistent."))
    elif found["format"] and not faults:
        blocks.append(Text("No fault found so far. To check it all, run `gate-ledger update`."))
    return blocks or [Text("There is none yet. `gate-ledger update` builds it.")]
