"""The report as one HTML file. Its top is plain HTML; scripts add the lists and each check."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from gate_ledger.questions.common.cards import FEWEST
from gate_ledger.questions.common.links import CHECKS, Link
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.render import html
from gate_ledger.report import listing, long_texts, over_time, receipts, words
from gate_ledger.report.opening import COUNTED, SHIPPED
from gate_ledger.report.overview import Overview
from gate_ledger.report.reviewers import HEADERS
from gate_ledger.report.summary import BLOCKED

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = [
    "elements.js",
    "reviews.js",
    "printing.js",
    "data.js",
    "lists.js",
    "check.js",
    "commits.js",
    "occurrences.js",
    "overview.js",
    "views.js",
    "timelines.js",
]
_DATA = b'<script type="application/json" id="data">'
_HISTORY = b'<script type="application/json" id="history">'
_LISTS = "the lists of checks and findings"
_SPARE_BYTES = 10_000  # for the notes on what was left out


def written(given: Inputs, overview: Overview) -> bytes:
    if not overview.tops:
        return _page(overview, [])
    whole = overview.parts.attempt(_LISTS, lambda: _with_lists(given, overview))
    return whole or _page(overview, [])


def _with_lists(given: Inputs, overview: Overview) -> bytes:
    scripts = [(_PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS]
    scripts = over_time.drawing_scripts(given, overview) + scripts
    with given.db.second_connection() as other, ThreadPoolExecutor(1) as thread:
        fetching = thread.submit(listing.evidence_and_sizes, other)
        commits = thread.submit(
            receipts.listed_commits, replace(given, db=other), overview.has_text
        )
        page, sizes = _page(overview, scripts), fetching.result()
    history = {"commits": commits.result(), **over_time.for_charts(given, overview)}
    page = page.replace(_HISTORY, _HISTORY + listing.encoded(history), 1)
    subsets = (subset for link in _links(overview) for subset in link.subsets)
    room = long_texts.MOST_MEGABYTES * 10**6 - _SPARE_BYTES - len(page)
    listed = listing.listing(given, sizes, _scored_gates(overview))
    data = listing.as_json(given.db, listed, subsets, overview.has_text, room)
    return page.replace(_DATA, _DATA + data, 1)


def _page(overview: Overview, scripts: list[str]) -> bytes:
    return html.framed(
        _PAGE / "report.html",
        overview.headline,
        scripts,
        overview=overview,
        words=words,
        fewest=FEWEST,
        reviewer_headers=HEADERS,
    ).encode(errors="replace")


def _scored_gates(overview: Overview) -> set[str]:
    return {
        entry.score.figures.gate
        for top in overview.tops
        for entries in top.scorecard.values()
        for entry in entries
    }


def _links(overview: Overview) -> Iterator[Link]:
    yield CHECKS.only(COUNTED, SHIPPED, BLOCKED)
    for top in overview.tops:
        yield from top.links()
    for _, answer in overview.answers:
        for bars in answer.bars:
            yield from bars.links()
