"""Puts the report in a file."""

from pathlib import Path

from gate_ledger.config import AnyPath, Config
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.scope import Inputs, Narrowing, Scope, require
from gate_ledger.render.files import write_report
from gate_ledger.render.result import Tables
from gate_ledger.store.reports import SUFFIXES, report_beside


def page(given: Inputs, form: str, *, no_text: bool = False, stats: Tables | None = None) -> bytes:
    # Imported here, as most commands write no report.
    from gate_ledger.report import as_markdown, as_page
    from gate_ledger.report.overview import overview

    if form == "html":
        return as_page.written(given, not no_text, stats)
    return as_markdown.written(overview(given, not no_text, stats)).encode(errors="replace")


def render(ledger: Path, config: Config, scope: Scope, form: str, *, no_text: bool) -> bytes:
    with derive.for_questions(ledger) as db:
        return page(Inputs(db, scope, config), form, no_text=no_text)


def write(
    ledger: Path,
    config: Config,
    scope: Scope,
    output: AnyPath | None,
    form: str | None,
    *,
    no_text: bool = False,
) -> Path:
    is_markdown = Path(output or "").suffix.lower() == SUFFIXES["markdown"]
    form = form or ("markdown" if is_markdown else "html")
    require(form, list(SUFFIXES), "report format")
    chosen = {name: getattr(scope, name) for name in Narrowing.__annotations__}
    filters = {name: str(value) for name, value in chosen.items() if value}
    path = (
        Path(output).expanduser().resolve()
        if output
        else report_beside(ledger, form, no_text=no_text, filters=filters)
    )
    return write_report(path, ledger, lambda: render(ledger, config, scope, form, no_text=no_text))
