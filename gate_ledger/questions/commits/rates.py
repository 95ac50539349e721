"""How many commits had passed their tests, and how often CI failed them all the same."""

from collections.abc import Mapping

import polars as pl

from gate_ledger.estimates.rates import rate, shares_and_counts
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.records.vocabulary import Checked
from gate_ledger.render.page import Section, Table, Text, left, right, row_names
from gate_ledger.render.wording import full_rate, lookup, one_line
from gate_ledger.text.counts import counted

IS_STANDING = ~pl.col("is_replaced")  # by an amendment
_RATED = [Checked.PASSED.value, Checked.UNTESTED.value, Checked.FAILED.value]
_IS_RATED = pl.col("tests").is_in(_RATED).fill_null(False)
_IN_ORDER = pl.col("tests").cast(pl.Enum([*_RATED, Checked.NO_CODE.value]))
_COMMITS = """
    select *, strftime(committed_at, '%Y-%m') as month from _internal.commits
    order by committed_at desc nulls last, commit_id
"""
CHECKS_BEHIND = """
    select commit_id, 'tests' as role, tests_check_id as check_id from _internal.commits
    union all select commit_id, 'lint', lint_check_id from _internal.commits
    union all select commit_id, 'review', check_id from _internal.commit_reviews
    union all select commit_id, 'silenced', check_id from _internal.commit_silencings
"""
_ABOUT_CI = (
    "This counts the last commit of each push whose CI result a log shows, and any job that "
    "failed. Agents may look at CI more often when it fails, so compare the rows with each other."
)


def commits_in_scope(given: Inputs) -> pl.DataFrame:
    """Those that the filters select, newest first, with their forms before an amendment."""
    commits = given.scope.narrow(given.db, given.db.frame(_COMMITS), "committed_at")
    if not given.scope.gate:
        return commits
    behind = given.db.frame(CHECKS_BEHIND).join(given.checks, on="check_id", how="semi")
    return commits.join(behind, on="commit_id", how="semi", maintain_order="left")


def rated_commits(given: Inputs) -> pl.DataFrame:
    """The commits of code of which the logs can tell whether they had passed their tests."""
    return given.once(commits_in_scope).filter(IS_STANDING, _IS_RATED)


def commit_rates(given: Inputs) -> pl.DataFrame:
    """The table `commits`. Those with no code, and those that are unknown, have a count alone."""
    commits = given.once(commits_in_scope).filter(IS_STANDING)
    rates = shares_and_counts(commits, _IS_RATED, ["repository"], "tests", _RATED)
    return rates.sort("repository", _IN_ORDER, nulls_last=True)


def ci_failures(given: Inputs) -> pl.DataFrame:
    """The table `ci_failures`. A commit that was amended after its push was judged all the same."""
    judged = given.once(commits_in_scope).filter(
        _IS_RATED, "is_last_of_push", pl.col("ci").is_not_null()
    )
    return rate(judged, ["tests"], pl.col("ci") == "failed").sort(_IN_ORDER)


def commits_sentence(commits: pl.DataFrame) -> str:
    """What the table `commits` comes to over all repositories, or "" if it is empty."""
    return sentence_of_counts(dict(commits.group_by("tests").agg(pl.col("count").sum()).rows()))


def sentence_of_counts(counts: Mapping[str | None, int]) -> str:
    """The same, from the number of commits with each value of `tests`."""
    passed, untested, failed = (counts.get(word, 0) for word in _RATED)
    known, unknown = passed + untested + failed, counts.get(None, 0)
    if not known:
        if unknown:
            return f"The logs cannot tell whether {counted(unknown, 'commit')} had been tested."
        return f"{counted(sum(counts.values()), 'commit')} changed no code." if counts else ""
    clauses = {
        f"{passed:,} had passed {'its' if passed == 1 else 'their'} tests": passed,
        f"{_were(untested)} untested": untested,
        f"{_were(failed)} failing": failed,
    }
    *others, last = (clause for clause, count in clauses.items() if count)
    listed = " and ".join(filter(None, [", ".join(others), last]))
    sentence = f"Of {counted(known, 'commit')} of code, {listed}."
    return sentence + (f" Of {unknown:,} more, the logs cannot tell." if unknown else "")


def where_unchecked(commits: pl.DataFrame) -> str:
    """Names the repository with the most untested and failing commits, if there are any."""
    unchecked = commits.filter(pl.col("tests").is_in(_RATED[1:]), pl.col("count") > 0)
    counts = unchecked.drop_nulls("repository").group_by("repository").agg(pl.col("count").sum())
    if counts.is_empty():
        return ""
    name, count = counts.sort("count", "repository", descending=[True, False]).row(0)
    return f"{one_line(name, 40)} has {count:,} of the untested or failing."


def _were(count: int) -> str:
    return f"{count:,} {'was' if count == 1 else 'were'}"


def commit_sections(commits: pl.DataFrame) -> list[Section]:
    found = lookup(commits, "repository", "tests")
    rows = [
        [
            repository or "(unknown)",
            *(full_rate(found.get((repository, word))) for word in _RATED[1:]),
            f"{found.get((repository, None), {}).get('count', 0):,}",
        ]
        for repository in commits["repository"].unique(maintain_order=True)
    ]
    table = Table(row_names("repository") + right("untested", "failing", "unknown"), rows)
    return [Section("Commits of code", [table])] if rows else []


def ci_sections(failures: pl.DataFrame) -> list[Section]:
    rows = [[row["tests"], full_rate(row)] for row in failures.to_dicts()]
    table = Table(left("local tests") + right("CI failed"), rows)
    return [Section("CI after a commit", [table, Text(_ABOUT_CI, quiet=True)])] if rows else []
