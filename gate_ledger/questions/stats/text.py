"""Presents `stats`."""

from collections.abc import Callable, Sequence

import polars as pl

from gate_ledger.questions.commits.rates import ci_sections, commit_sections
from gate_ledger.questions.common import fates
from gate_ledger.questions.common.blocks import hint
from gate_ledger.questions.common.parts import Parts
from gate_ledger.questions.common.recovery import AFTER_REJECTION, EDITED_ONLY, after_rejection
from gate_ledger.questions.common.scope import Subject, project_name
from gate_ledger.questions.labels import present_agreement
from gate_ledger.questions.stats import screen
from gate_ledger.questions.stats.tables import SPLITS
from gate_ledger.records.vocabulary import Decision
from gate_ledger.render import wording
from gate_ledger.render.charts import stacked_chart, trend_chart
from gate_ledger.render.page import Block, Section, Table, Text, Verbatim, left, right, row_names
from gate_ledger.render.result import Tables
from gate_ledger.render.terminal import fitted
from gate_ledger.render.vega import Drawers
from gate_ledger.render.wording import Row, day, lookup
from gate_ledger.text.counts import counted, times

Writers = dict[str, Callable[[], list[Section]]]  # by the name of the part that each writes

KIND_TITLES = {"reviews": "Reviews", "tools": "Tests and linters", "hooks": "Hooks"}
_SHOWN = {"reviews": 7, "tools": 2, "hooks": 0}  # of each kind, in each part of a split
_AROUND = 3  # the lines that `update` adds to the screen
_NOUNS = {"reviews": "review", "tools": "test or lint run", "hooks": "hook run"}
SUBJECT = Subject(
    "checks",
    lambda tables: (
        _has_checks(tables) or any(len(tables.get(n, ())) for n in ("commits", "remedies"))
    ),
)
NO_CHECKS = (
    "No checks here yet. They appear once your agent has run tests, had a plan approved or asked "
    "a reviewer. `gate-ledger discover` lists calls that may be gates."
)
ABOUT_MISSES = (
    "This is a lower bound. It counts only the passes whose work CI or a pull request's reviewer "
    "was seen to judge, and only the faults that those found."
)
DRAWERS: Drawers = {
    "decisions": stacked_chart,
    "fates": stacked_chart,
    "fates_overall": stacked_chart,
    "recovery": stacked_chart,
    "recovery_overall": stacked_chart,
    "first_pass_by_month": trend_chart,
}


def present(tables: Tables, everything: bool = False, flags: Sequence[str] = ()) -> list[Section]:
    """`flags` are the user's filters and ledger, for the commands that it suggests."""
    is_split = "gates" in tables and tables["gates"].columns[0] in SPLITS
    if everything or is_split:
        return _shown(tables, _in_full(tables, everything, flags))

    def page(size: int) -> list[Section]:
        return _shown(tables, _first_screen(tables, screen.ROOMS[size - 1], flags))

    return fitted(page, len(screen.ROOMS), _AROUND)


def _has_checks(tables: Tables) -> bool:
    """Where the table failed, it must not seem that there are none."""
    return "gates" not in tables or not tables["gates"].is_empty()


def _shown(tables: Tables, writers: Writers) -> list[Section]:
    """The sections that can be written, under a line that names any part that failed."""
    parts = Parts(tables)
    sections = [one for name, write in writers.items() for one in parts.attempt(name, write) or []]
    return [Section("", [Text(notice)]) for notice in parts.notices()] + sections


def _top(tables: Tables, room: screen.Room, flags: Sequence[str]) -> Writers:
    has_work = _has_checks(tables) or len(tables.get("remedies", ()))
    return {
        "opening": lambda: [screen.opening(tables, flags)],
        "remedies": lambda: screen.changes(tables, room, flags) if has_work else [],
    }


def _first_screen(tables: Tables, room: screen.Room, flags: Sequence[str]) -> Writers:
    return _top(tables, room, flags) | {
        "faulted": lambda: screen.faulted(tables["scorecard"], room),
        "reviewers": lambda: screen.reviewers(tables["scorecard"], room),
        "closing": lambda: [_closing(tables, _looked_at(tables, flags))],
    }


def _in_full(tables: Tables, everything: bool, flags: Sequence[str]) -> Writers:
    return _top(tables, screen.WHOLE, flags) | {
        "totals": lambda: _totals(tables),
        "scorecard": lambda: scorecard_sections(tables["scorecard"]),
        "commits": lambda: commit_sections(tables["commits"]) if everything else [],
        "ci_failures": lambda: ci_sections(tables["ci_failures"]) if everything else [],
        "gates": lambda: _by_split(tables, everything),
        "misses": lambda: _misses(tables["misses"]) if everything else [],
        "agreement": lambda: present_agreement(tables["agreement"]),
        "closing": lambda: [_closing(tables, _left_out(tables, everything))],
    }


def _totals(tables: Tables) -> list[Section]:
    coverage = tables["coverage"].row(0, named=True)
    counts = [make_up(tables["gates"])]
    if coverage["interventions"]:
        counts.append(f"You interrupted or refused {times(coverage['interventions'])}")
    blocks: list[Block] = [Text(". ".join(filter(None, counts)), quiet=True)]
    return [Section(headline(coverage), blocks)] if _has_checks(tables) else []


def _looked_at(tables: Tables, flags: Sequence[str]) -> list[Block]:
    checks, hook_runs, sessions = tables["coverage"]["checks", "never_judging", "sessions"].row(0)
    seen = counted(checks, "check") if checks else counted(hook_runs, "hook run")
    words = f"Looked at {seen} in {counted(sessions, 'session')}. For every gate:"
    return hint(words, "stats --all", flags)


def _left_out(tables: Tables, everything: bool) -> list[Block]:
    more = "" if everything else " --all shows every gate and decision."
    checks = unrated(tables)
    return [Text(f"Brackets hold 95% intervals. Left out of rates: {checks}.{more}", quiet=True)]


def _closing(tables: Tables, note: list[Block]) -> Section:
    if not _has_checks(tables):
        return Section("", [Text(NO_CHECKS)])
    count, command = tables["unlabelled"]["unlabelled", "command"].row(0)
    advice = Verbatim(f"To have a model label {count:,} more reviews: {command}")  # never wrapped
    return Section("", [*note, advice] if command else note)


def scorecard_sections(scorecard: pl.DataFrame, most: int | None = None) -> list[Section]:
    """The scorecard's first rows, and a count of the rest. Nothing if there is no gate."""
    if scorecard.is_empty():
        return []
    rows = scorecard.with_columns(screen.SAID_ADVICE)
    shown = rows[:most]
    rest = rows[shown.height :].group_by("advice", maintain_order=True).len()
    notes = []
    if rest.height:
        counts = ", ".join(f"{count:,} {advice}" for advice, count in rest.rows())
        notes.append(f"Not shown: {counts}.")
    if screen.UNCLEAR in rows["advice"]:
        notes.append("Unclear means too little evidence to advise.")
    if shown["reason"].str.contains("$", literal=True).any():
        notes.append("Dollars are list prices, not a bill.")
    blocks: list[Block] = [screen.advice_table(shown)]
    if notes:
        blocks.append(Text(" ".join(notes), quiet=True))
    return [Section("Scorecard", blocks)]


def headline(coverage: Row) -> str:
    return (
        f"{counted(coverage['checks'], 'check')} in {counted(coverage['sessions'], 'session')}, "
        f"{day(coverage['first_at'])} to {day(coverage['last_at'])}"
    )


def make_up(gates: pl.DataFrame) -> str:
    """The number of checks of each kind, and what hooks add to them."""
    parts = []
    for kind, noun in _NOUNS.items():
        own = gates.filter(kind=kind, never_judges=False)
        if own.height:
            blocked = f" ({own['rejected'].sum():,} blocked)" if kind == "hooks" else ""
            parts.append(counted(int(own["checks"].sum()), noun) + blocked)
    sentences = [", ".join(parts), *_about_hooks(gates.filter(kind="hooks"))]
    return ". ".join(filter(None, sentences))


def _about_hooks(hooks: pl.DataFrame) -> list[str]:
    sentences = []
    if uncounted := int(hooks.filter("never_judges")["checks"].sum()):
        sentences.append(f"Not counted: {counted(uncounted, 'run')} of hooks that never blocked")
    if minutes := round(hooks["minutes"].sum()):
        sentences.append(f"Hooks ran for {counted(minutes, 'minute')}")
    return sentences


def unrated(tables: Tables) -> str:
    coverage = tables["coverage"].row(0, named=True)
    reasons = {
        "failed": "failed to run",
        "no_verdict": "with no verdict",
        "unknown": "unknown",
        "expected": "meant to fail",
        "passes_unrecorded": "of gates whose passes leave no record",
        "in_trials": "made in trials",
    }
    parts = [f"{coverage[name]:,} {why}" for name, why in reasons.items() if coverage[name]]
    return ", ".join(parts) or "nothing"


def _by_split(tables: Tables, everything: bool) -> list[Section]:
    by = tables["gates"].columns[0]
    if by not in SPLITS:
        return _gate_sections(tables, "", everything)
    values = tables["gates"][by].unique(maintain_order=True).to_list()
    labels = [project_name(v) if by == "project" else v or "(unknown)" for v in values]
    sections = []
    for label, value in zip(labels, values, strict=True):
        is_own, said = pl.col(by).eq_missing(value), label if labels.count(label) == 1 else value
        own = {name: table.filter(is_own) for name, table in tables.items() if by in table}
        sections += _gate_sections(own, f": {said}", everything)
    return sections


def _gate_sections(tables: Tables, label: str, everything: bool) -> list[Section]:
    sections, overall, by_gate = [], [], []
    only_hooks = set(tables["gates"]["kind"]) == {"hooks"}
    for kind, title in KIND_TITLES.items():
        gates = tables["gates"].filter(pl.col("kind") == kind)
        shown = gates if everything or only_hooks else gates.head(_SHOWN[kind])
        if shown.is_empty():
            continue
        is_cut = shown.height < gates.height
        some = f" (the {shown.height} busiest of {gates.height})" if is_cut else ""
        blocks: list[Block] = [gate_table(shown, tables)]
        blocks += [_decisions(shown, tables)] if everything else []
        sections.append(Section(title + label + some, blocks))
        overall += _recovery_rows(tables, "recovery_overall", "kind", [kind], f"all {kind}")
        if everything:
            by_gate += _recovery_rows(tables, "recovery", "gate", shown["gate"].to_list())
    sections += _fates(tables, label, everything)
    if overall:
        sections.append(Section(f"After a rejection{label}", _recovery(overall, by_gate)))
    return sections


def _fates(tables: Tables, label: str, everything: bool) -> list[Section]:
    if not {"fates", "fates_overall"} <= tables.keys() or tables["fates"].is_empty():
        return []
    weight = pl.when("blocking").then(pl.lit("blocking")).otherwise(pl.lit("others"))
    overall = tables["fates_overall"].with_columns(weight=weight)
    blocks: list[Block] = [fates.fate_table(overall, "weight", ["blocking", "others"])]
    if everything:
        gates = tables["gates"]["gate"].to_list()
        blocks.append(fates.fate_table(tables["fates"], "gate", gates, "gate"))
    blocks.append(Text(fates.LEGEND, quiet=True))
    return [Section(f"What became of the reviews' findings{label}", blocks)]


def _misses(misses: pl.DataFrame) -> list[Section]:
    rows = [[row["gate"], wording.full_rate(row)] for row in misses.to_dicts()]
    table = Table(row_names("gate") + right("missed, at least"), rows)
    return [Section("Misses", [table, Text(ABOUT_MISSES, quiet=True)])] if rows else []


def _recovery(overall: list[list[str]], by_gate: list[list[str]]) -> list[Block]:
    figures = right(*AFTER_REJECTION)
    blocks: list[Block] = [Table(left("") + figures, overall)]
    if by_gate:
        blocks.append(Table(row_names("gate") + figures, by_gate))
    return [*blocks, Text(EDITED_ONLY, quiet=True)]


def gate_table(gates: pl.DataFrame, tables: Tables) -> Table:
    first_pass = lookup(tables["first_pass"], "gate")
    rows = [
        [
            gate["gate"],
            *(f"{gate[name]:,}" for name in ("checks", "rejected")),
            wording.full_rate(first_pass.get((gate["gate"],))),
            wording.number(gate["rounds_to_approval"], 1),
            wording.minutes(gate["minutes"]),
            _tokens(gate),
        ]
        for gate in gates.to_dicts()
    ]
    figures = right("checks", "reject", "first-pass approval", "rounds", "mins", "tokens")
    return Table(row_names("gate") + figures, rows)


def _tokens(gate: Row) -> str:
    at_least = "≥" if 0 < gate["checks_with_tokens"] < gate["checks"] else ""
    return at_least + wording.short(gate["tokens"])


def _decisions(gates: pl.DataFrame, tables: Tables) -> Table:
    found = lookup(tables["decisions"], "gate", "decision")
    others = (Decision.ESCALATE, Decision.API_ERROR, Decision.NO_VERDICT, Decision.UNKNOWN)
    rows = [
        [
            gate,
            wording.full_rate(found.get((gate, Decision.APPROVED))),
            *(f"{found.get((gate, other), {}).get('count', 0):,}" for other in others),
        ]
        for gate in gates["gate"]
    ]
    return Table(
        row_names("gate") + right("approved", "escalated", "failed", "no verdict", "unknown"), rows
    )


def _recovery_rows(
    tables: Tables, table: str, column: str, names: list[str], label: str | None = None
) -> list[list[str]]:
    if not {table, f"{table}_rechecked"} <= tables.keys():
        return []
    cells = after_rejection(tables[table], tables[f"{table}_rechecked"], column)
    return [[label or name, *cells[name]] for name in names if name in cells]
