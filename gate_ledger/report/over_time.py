"""What the page needs to draw time: the charts' specs, and each remedy's days and occurrences."""

from contextlib import suppress

from gate_ledger.errors import LedgerError
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.questions.remedies.days import days_of
from gate_ledger.questions.remedies.tables import found
from gate_ledger.remedies.counting import Remedy, Status
from gate_ledger.render import html, timelines
from gate_ledger.render.wording import ID_LENGTH, one_line
from gate_ledger.report.overview import Overview


def for_charts(given: Inputs, overview: Overview) -> dict[str, object]:
    # The specs hold one blank point, in whose place the page puts those that are in scope.
    charts = {
        "commits": timelines.commits_spec([{}], []),
        "remedy": timelines.share_spec([{}], []),
        "trend": timelines.share_spec([{}], [], has_intervals=True),
        "tests": list(timelines.TESTS),
        "most_periods": timelines.MOST_PERIODS,
    }
    remedies = _remedies(given, overview.has_text) if overview.changes else {}
    return {"charts": charts, "remedies": remedies}


def drawing_scripts(overview: Overview) -> list[str]:
    """Vega takes nearly a megabyte, so a page that has no time to draw does without it."""
    has_trend = any(card.is_over_time for card, _ in overview.answers)
    has_commits = any(opening.commits for opening in overview.openings.values())
    with suppress(LedgerError):  # as does one on a platform that has no build of it
        return [html.vega_script()] if has_trend or has_commits or overview.changes else []
    return []


def _remedies(given: Inputs, has_text: bool) -> dict[str, object]:
    shown = (remedy for remedy in given.once(found) if remedy.status is not Status.IGNORED)
    return {
        remedy.remedy_id: {
            "repository": remedy.case.repository if has_text else None,
            "days": days_of(remedy),
            "occurrences": _occurrences(remedy, has_text),
        }
        for remedy in shown
    }


def _occurrences(remedy: Remedy, has_text: bool) -> list[dict[str, object]]:
    """Newest first."""
    rows = (
        {
            "at": f"{sign.at:%Y-%m-%d %H:%M}",
            "times": sign.times,
            "check_id": sign.check_id,
            "seconds": round(60 * (sign.minutes or 0), 1),
            "subject": has_text and sign.subject,
            "session": has_text and sign.session_id[:ID_LENGTH],
            "call": has_text and not sign.check_id and sign.tool_use_id,
            "error": has_text and not sign.check_id and one_line(sign.details.get("error")),
        }
        for sign in reversed(remedy.case.occurrences)
    )
    return [{name: value for name, value in row.items() if value} for row in rows]
