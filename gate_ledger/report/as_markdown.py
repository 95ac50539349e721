"""The report without bars or lists of checks, to fit a pull request."""

from gate_ledger.questions.stats import text as stats
from gate_ledger.render.markdown import as_markdown
from gate_ledger.render.page import Block, Section, Text, Verbatim
from gate_ledger.render.result import Tables
from gate_ledger.report.overview import Overview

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
    title = f"gate-ledger: {overview.tops[0].headline}"
    opening = Section(title, _notices(overview) + _opening(overview))
    return as_markdown([opening, *(scored or []), *_questions(overview), *(costs or [])])


def _notices(overview: Overview) -> list[Block]:
    return [Text(notice) for notice in overview.notices + overview.parts.notices()]


def _opening(overview: Overview) -> list[Block]:
    top = overview.tops[0]
    blocks: list[Block] = [Text(f"Can I trust this set-up? {top.verdict} {top.grounds}")]
    for number, action in enumerate((step.action for step in top.actions), start=1):
        blocks.append(Text(f"{action.evidence} {action.advice}", number=number))
        blocks.append(Verbatim(action.change or action.command(overview.scope)))
    return blocks


def _questions(overview: Overview) -> list[Section]:
    sections = []
    for card, answer in overview.answers:
        blocks = [Text(card.meaning), *answer.blocks, Text(answer.note), *answer.details]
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
