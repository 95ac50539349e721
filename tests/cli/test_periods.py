"""The forms of a period, and what is said when filters leave nothing."""

from datetime import UTC, date, datetime, timedelta

import pytest

from gate_ledger import LedgerError
from gate_ledger.demo.writer import Transcript
from tests.steps import REJECTION, review

FORMS = ["2026-03-01", "a month", "30d", "2w"]
COVERED = "The ledger has checks from 2024-01-31 to 2024-03-01."
QUESTIONS = {
    "stats": "checks",
    "stats --all --by month": "checks",
    "error-analysis": "reviews",
    "checks": "checks",
    "findings": "findings",
    "checklist": "findings for a checklist",
    "stability": "runs",
    "compare --by model": "runs",
    "compare --at 2024-02 --metric first-pass": "checks for this metric",
    "compaction": "compactions",
}


def reviewed_at(start, name=None):
    log = Transcript(name or f"{start:%m-%d}", start=start)
    review(log, REJECTION)
    return log


@pytest.fixture
def ledger(shared_ledger_of):
    """One check on each side of both ends of a leap year's February."""
    starts = ["01-31T23:50", "02-01T00:00", "02-29T23:50", "03-01T00:00"]
    return shared_ledger_of(
        *(reviewed_at(datetime.fromisoformat(f"2024-{start}")) for start in starts)
    )


@pytest.fixture
def recent(shared_ledger_of):
    today = datetime.now(UTC).replace(tzinfo=None, hour=0, minute=0, second=0)
    return shared_ledger_of(
        *(reviewed_at(today - timedelta(age), f"aged-{age}") for age in (0, 14, 15))
    )


@pytest.mark.parametrize(
    ("period", "days"),
    [
        ({"since": "2024-02"}, [1, 29, 1]),
        ({"until": "2024-02"}, [31, 1, 29]),
        ({"since": "2024-02", "until": "2024-02"}, [1, 29]),
        ({"since": "2024-02-29", "until": "2024-02"}, [29]),
        ({"until": "9999-12"}, [31, 1, 29, 1]),
        ({"until": "20240201"}, [31, 1]),
        ({"until": "2024-W05-4"}, [31, 1]),
        ({"until": date(2024, 2, 1)}, [31, 1]),
        ({"until": datetime(2024, 2, 1)}, [31]),
        ({"since": "2024-03-01T01:55+02:00"}, [1]),
    ],
)
def test_a_period_includes_both_of_its_ends(period, days, ledger):
    times = ledger.checks(**period).tables["checks"]["checked_at"]
    assert times.sort().dt.day().to_list() == days


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ("--since 0d", 1),
        ("--since 13d", 1),
        ("--since 14d", 2),
        ("--since 2w", 2),
        ("--until 2W", 2),
        ("--since 3w --until 15d", 1),
    ],
)
def test_an_age_is_a_whole_day(options, count, recent, run):
    assert len(run("checks", *options.split(), "--format", "json").json["checks"]) == count


def test_a_report_names_the_day_that_an_age_meant(recent, run):
    shown = run("report", "--since", "2w", "--format", "markdown").out
    assert f"since {datetime.now(UTC).date() - timedelta(14)}" in shown


def test_forget_spares_the_whole_day_of_an_age(recent):
    assert recent.forget(before="2w").tables["sessions"]["session_id"].to_list() == ["aged-15"]


def test_forget_spares_the_whole_month(ledger):
    assert ledger.forget(before="2024-02").tables["sessions"]["session_id"].to_list() == ["01-31"]


@pytest.mark.parametrize("option", ["stats --since", "stats --until", "forget --before"])
def test_a_bad_value_is_told_the_forms(option, ledger, run):
    for value in ["2024-13", "2024-2", "2024", "30", "3m", "1.5w", "-3d", "9" * 20 + "d"]:
        outcome = run(*f"{option}={value}".split())
        assert outcome.code == 1
        assert all(part in outcome.err for part in [option.split()[1], value, *FORMS])


@pytest.mark.parametrize(("since", "until"), [("2024-03", "2024-02"), ("1w", "30d")])
def test_a_period_may_not_end_before_it_starts(since, until, ledger):
    with pytest.raises(LedgerError, match=f"ends before it starts: --since {since} is after"):
        ledger.stats(since=since, until=until)


@pytest.mark.parametrize(("command", "subject"), QUESTIONS.items())
def test_filters_that_leave_nothing_say_so_and_json_keeps_its_tables(command, subject, ledger, run):
    whole = run(*command.split(), "--format", "json").json
    for narrowing in (["--since", "2024-04"], ["--source", "codex"]):
        arguments = [*command.split(), *narrowing]
        assert run(*arguments).words == f"No {subject} match these filters. {COVERED}"
        assert run(*arguments, "--format", "json").json.keys() == whole.keys()


@pytest.mark.parametrize("command", [name for name in QUESTIONS if name != "compaction"])
def test_filters_that_leave_something_get_their_answer(command, ledger, run):
    outcome = run(*command.split(), "--since", "2024-02")
    assert outcome.code == 0 and "these filters" not in outcome.words


@pytest.mark.parametrize("command", ["checks --shipped", "findings --fate disputed"])
def test_the_filters_of_one_command_count_too(command, ledger, run):
    assert run(*command.split()).words.endswith(COVERED)


def test_named_levels_in_an_empty_period_are_a_failure_that_says_why(ledger, run):
    outcome = run("compare", "a", "b", "--by", "model", "--since", "2024-04")
    assert outcome.code == 1 and COVERED in outcome.err
