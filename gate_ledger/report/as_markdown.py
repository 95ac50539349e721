"""The report without bars or lists of checks, to fit a pull request."""

from gate_ledger.questions.stats import text as stats
from gate_ledger.render.markdown import as_markdown
from gate_ledger.render.page import Block, Section, Text, Verbatim
from gate_ledger.render.result import Tables
from gate_ledger.report.changes import Change
from gate_ledger.report.overview import Overview
from gate_ledger.report.places import Place

MOST_REMEDIES = 10  # open, and as many that have stopped
MOST_SCORED = 40
MOST_GATES = 20  # of each kind


def written(overview: Overview) -> str:
    if not overview.tops:
        return as_markdown([Section("gate-ledger: No checks", _notices(overview))])
    parts, summary = overview.parts, overview.summary
    scored = parts.attempt(
        "scorecard", lambda: stats.scorecard_sections(summary["scorecard"], MOST_SCORED)
    )
    costs = parts.attempt("gates", lambda: _costs(summary))
    opening = Section(f"gate-ledger: {overview.headline}", _notices(overview) + _commits(overview))
    return as_markdown(
        [opening, *_changes(overview), *(scored or []), *_questions(overview), *(costs or [])]
    )


def _notices(overview: Overview) -> list[Block]:
    return [Text(notice) for notice in overview.notices + overview.parts.notices()]


def _commits(overview: Overview) -> list[Block]:
    if not (opening := overview.openings.get(Place())):
        return []
    blocks: list[Block] = [Text(opening.about_commits)]
    if opening.shipped:
        blocks += [Text(opening.shipped.words), Verbatim(overview.scope.command("--shipped"))]
    return blocks


def _changes(overview: Overview) -> list[Section]:
    if overview.changes is None:
        return []
    unmended = [change for change in overview.changes if change.is_open]
    stopped = [change for change in overview.changes if not change.is_open]
    blocks: list[Block] = []
    for number, change in enumerate(unmended[:MOST_REMEDIES], start=1):
        blocks.append(Text(f"{_problem(change, overview)} {change.how}", number=number))
        blocks += [Verbatim(change.text)] if change.text else []
    lines: list[Block] = [
        Text(f"{_problem(change, overview)} {change.both_sides}")
        for change in stopped[:MOST_REMEDIES]
    ]
    sections = [Section(_some("To change", unmended), blocks or overview.no_change)]
    return [*sections, Section(_some("Stopped", stopped), lines)] if lines else sections


def _problem(change: Change, overview: Overview) -> str:
    place = f"{change.repository}: " if change.repository != overview.sole_repository else ""
    return f"{place}{change.problem} ({change.remedy_id})"


def _some(title: str, changes: list[Change]) -> str:
    is_cut = len(changes) > MOST_REMEDIES
    return f"{title} ({MOST_REMEDIES} of {len(changes):,})" if is_cut else title


def _questions(overview: Overview) -> list[Section]:
    sections = []
    for card, answer in overview.answers:
        blocks = [Text(card.meaning), *answer.blocks, Text(answer.note), *answer.details]
        blocks += [Verbatim(f"gate-ledger remedies {one}") for one in answer.remedy_ids]
        sections.append(Section(card.title, blocks))
    lines: list[Block] = [Text(f"{card.title} {why.sentence}") for card, why in overview.missing]
    return [*sections, Section("Not enough data yet", lines)] if lines else sections


def _costs(summary: Tables) -> list[Section]:
    sections = []
    for kind, title in stats.KIND_TITLES.items():
        gates = summary["gates"].filter(kind=kind)
        some = f" (the {MOST_GATES} busiest of {gates.height})" if gates.height > MOST_GATES else ""
        if gates.height:
            table = stats.gate_table(gates.head(MOST_GATES), summary)
            sections.append(Section(title + some, [table]))
    return sections
