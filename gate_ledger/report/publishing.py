"""Puts the report in a file, and keeps the one beside the ledger up to date."""

from functools import partial
from pathlib import Path

from gate_ledger.config import AnyPath, Config
from gate_ledger.labelling.consent import Asking
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.scope import Scope, require
from gate_ledger.render.files import write_report
from gate_ledger.render.result import Tables
from gate_ledger.report import freshness
from gate_ledger.report.freshness import report_beside
from gate_ledger.store import drafts, opening, state


def render(
    ledger: Path,
    config: Config,
    scope: Scope,
    form: str,
    *,
    no_text: bool = False,
    stats: Tables | None = None,
) -> bytes:
    # Imported here, as most commands write no report.
    from gate_ledger.report import as_markdown, as_page
    from gate_ledger.report.overview import overview

    with derive.for_questions(ledger) as db:
        found = overview(db, scope, config, not no_text, stats)
        if form == "html":
            return as_page.written(db, scope, found)
    return as_markdown.written(found).encode(errors="replace")


def write(
    ledger: Path,
    config: Config,
    scope: Scope,
    output: AnyPath | None,
    form: str | None,
    *,
    no_text: bool = False,
) -> Path:
    is_markdown = Path(output or "").suffix.lower() == freshness.SUFFIXES["markdown"]
    form = form or ("markdown" if is_markdown else "html")
    require(form, list(freshness.SUFFIXES), "report format")
    path = (
        Path(output).expanduser().resolve()
        if output
        else report_beside(ledger, form, no_text=no_text)
    )
    return write_report(path, ledger, lambda: render(ledger, config, scope, form, no_text=no_text))


def refresh(
    ledger: Path, config: Config, scope: Scope, stats: Tables, printed: str | None, asking: Asking
) -> Path:
    """Writes the default report if it is out of date, and returns its path.

    `printed` is the summary that a terminal was shown, which the next `update` may repeat.
    """
    drafts.clear_abandoned(ledger)
    saved = freshness.summary_to_keep(printed, asking, was_asked="model_pass" in stats)
    with derive.current(ledger) as db:
        revision = db.state(state.REVISION)
        is_fresh = db.state(state.REPORT) == freshness.stamp(db, ledger, config)
        if is_fresh and saved in (None, db.state(state.SUMMARY)):
            return report_beside(ledger)
    if not is_fresh:
        page = partial(render, ledger, config, scope, "html", stats=stats)
        write_report(report_beside(ledger), ledger, page)
    with opening.writing(ledger) as db, db.transaction():
        if db.state(state.REVISION) == revision:  # another command may have come between
            db.set_state(state.REPORT, freshness.stamp(db, ledger, config))
            db.set_state(state.SUMMARY, saved)
    return report_beside(ledger)
