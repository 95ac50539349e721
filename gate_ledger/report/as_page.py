"""The report as one HTML file. Its top is plain HTML; scripts add the lists and each check."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

import msgspec

from gate_ledger.questions.common.cards import FEWEST
from gate_ledger.questions.common.links import CHECKS, MISSES, Link
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.render import html
from gate_ledger.render.result import Tables
from gate_ledger.report import listing, long_texts, over_time, receipts, words
from gate_ledger.report.opening import COUNTED, SHIPPED
from gate_ledger.report.overview import Overview, overview
from gate_ledger.report.packing import packed
from gate_ledger.report.reviewers import HEADERS
from gate_ledger.report.summary import BLOCKED

MOST_MEGABYTES = 10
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
    "rates.js",
    "narrowing.js",
    "overview.js",
    "timelines.js",
    "views.js",
]
_DATA = b'<script type="text/plain" id="data">'
_LISTS = "the lists of checks and findings"


def written(given: Inputs, has_text: bool, summary: Tables | None) -> bytes:
    # Fetching and packing the texts leave Python free to answer the questions meanwhile.
    with given.db.second_connection() as other, ThreadPoolExecutor(1) as thread:
        listed = thread.submit(listing.listing, other, given.checks, given.findings, has_text)
        texts = thread.submit(lambda: long_texts.packs(other, listed.result()) if has_text else [])
        found = overview(given, has_text, summary)
        if not found.tops:
            return _page(found, [])
        whole = found.parts.attempt(
            _LISTS, lambda: _with_lists(given, found, listed.result(), texts)
        )
    return whole or _page(found, [])


def _with_lists(
    given: Inputs, found: Overview, listed: listing.Listing, packing: Future[list[bytes]]
) -> bytes:
    scripts = [(_PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS]
    page = _page(found, over_time.drawing_scripts(found) + scripts)
    subsets = (subset for link in _links(found) for subset in link.subsets)
    data = {
        **listed.columns,
        **over_time.for_charts(given, found),
        "subsets": listing.members(listed.checks, subsets),
        "unlisted": listed.unlisted,
        "commits": receipts.listed_commits(given, found.has_text),
    }
    lists, texts = packed(msgspec.json.encode(data)), packing.result()
    room = MOST_MEGABYTES * 10**6 - len(page) - len(lists)
    fitting = sum(size <= room for size in accumulate(len(pack) + 1 for pack in texts))
    return page.replace(_DATA, b" ".join([_DATA + lists, *texts[:fitting]]), 1)


def _page(found: Overview, scripts: list[str]) -> bytes:
    return html.framed(
        _PAGE / "report.html",
        found.headline,
        scripts,
        overview=found,
        words=words,
        fewest=FEWEST,
        reviewer_headers=HEADERS,
    ).encode(errors="replace")


def _links(found: Overview) -> Iterator[Link]:
    yield CHECKS.only(COUNTED, SHIPPED, BLOCKED, MISSES)
    for _, answer in found.answers:
        for bars in answer.bars:
            yield from bars.links()
