"""Which checks a question is about."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path, PureWindowsPath
from typing import Any, TypedDict, TypeVar

import polars as pl

from gate_ledger.config import Config, ledger_path
from gate_ledger.errors import LedgerError, refuse_blank
from gate_ledger.questions.common.blocks import command
from gate_ledger.questions.common.period import Moment, end_of, fixed_period, start_of
from gate_ledger.records.vocabulary import DECIDED, REVIEWERS, Decision, FollowUp, Resolution
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import day
from gate_ledger.sources.registry import refuse_unknown_source
from gate_ledger.store.database import Database

T = TypeVar("T")

IS_REVIEW = pl.col("judge").is_in([str(judge) for judge in REVIEWERS])
IS_DECIDED = pl.col("decision").is_in([str(decision) for decision in DECIDED])
IS_EXPECTED = pl.any_horizontal(
    pl.col("follow_up").eq_missing(FollowUp.EXPECTED.value),
    pl.col("resolution").eq_missing(Resolution.EXPECTED.value),
)
NEVER_JUDGES = pl.col("never_judges")
# A gate whose passes leave no record would seem to reject everything.
IS_RATED = IS_DECIDED & ~IS_EXPECTED & ~pl.col("silent_passes") & ~NEVER_JUDGES
IS_APPROVED = pl.col("decision") == Decision.APPROVED.value
IS_REJECTED = pl.col("decision") == Decision.NEEDS_REVISION.value
IS_BLOCKED = IS_REJECTED & ~IS_EXPECTED
IS_FIRST_TRY = pl.col("round") == 1
IS_FAILED = pl.col("decision") == Decision.API_ERROR.value
# What an export left out of a session, such as fates, revisers and interventions, is unknown.
HAS_GAPS = pl.col("is_from_old_export")
_PERIOD = "select min(checked_at), max(checked_at) from _internal.checks"


class Narrowing(TypedDict, total=False):
    """The keywords of each method that analyses."""

    project: str | None
    gate: str | None
    since: Moment
    until: Moment
    source: str | None


@dataclass(frozen=True)
class Scope:
    project: str | None = None
    gate: str | None = None
    since: Moment = None
    until: Moment = None
    source: str | None = None
    ledger: Path | None = None  # named in commands, unless it is the default one

    def __post_init__(self) -> None:
        refuse_unknown_source(self.source)
        refuse_blank({f"--{name}": value for name, value in asdict(self).items()})

    @property
    def is_narrowed(self) -> bool:
        return any(getattr(self, name) for name in Narrowing.__annotations__)

    def command(self, *options: str) -> str:
        """The command that lists the checks in scope, narrowed by further options."""
        return command("checks", *options, *self.flags(*options))

    def flags(self, *taken: str) -> list[str]:
        """The options that select this scope, apart from those that are taken."""
        own = ((f"--{name}", str(value)) for name, value in asdict(self).items() if value)
        return [word for pair in own if pair[0] not in taken for word in pair]

    def checks(self, db: Database) -> pl.DataFrame:
        """The checks in scope, by time, without their long texts. Those of trials never are."""
        checks = db.frame("""
            select
                c.* exclude (
                    request, feedback, evidence, resolution_evidence, failures, late_kinds
                ),
                a.arc_type, a.agents,
                y.rounds as cycle_rounds, y.outcome as cycle_outcome,
                strftime(checked_at, '%Y-%m') as month,
                if(judge in ('tool', 'hook'), judge || 's', 'reviews') as kind
            from _internal.checks as c
            left join arcs as a using (arc_id)
            left join cycles as y using (cycle_id)
        """).sort("checked_at", "check_id", nulls_last=True)  # Polars sorts such wide rows faster
        if self.gate:
            event = pl.col("gate").str.extract("^(hook:[^:]+):")  # names all of its hooks
            names = pl.concat([checks["gate"], checks.select(event).to_series().drop_nulls()])
            require(self.gate, names.unique().to_list(), "gate")
            checks = checks.filter((pl.col("gate") == self.gate) | event.eq_missing(self.gate))
        return self.narrow(db, checks, "checked_at")

    def narrow(self, db: Database, rows: pl.DataFrame, time_column: str) -> pl.DataFrame:
        """The rows of the chosen project, source and period."""
        if self.source:
            rows = rows.filter(source=self.source)
        if self.project:
            rows = rows.filter(pl.col("project").is_in(self._projects(db)))
        if self.since:
            rows = rows.filter(pl.col(time_column) >= start_of(self.since, "--since"))
        if self.until:
            rows = rows.filter(pl.col(time_column) <= end_of(self.until, "--until"))
        return rows

    def _projects(self, db: Database) -> list[str]:
        """The folders that have the chosen name, and all those of a repository that has it."""
        known = db.rows("select distinct project, repository from sessions where project <> ''")
        wanted = _slashed(self.project or "")
        found = [
            path
            for path, repository in known
            if _ends_with(path, wanted) or _ends_with(repository.lower(), wanted.lower())
        ]
        if not found:
            require(wanted, [repository for _, repository in known], "project")
        return found


def scope_of(ledger: Path, narrowing: Narrowing) -> Scope:
    scope = Scope(**narrowing, ledger=None if ledger == ledger_path(None) else ledger)
    since, until = fixed_period(scope.since, scope.until)
    return replace(scope, since=since, until=until)


@dataclass
class Inputs:
    """What the questions of one command share, so that each thing is fetched or worked out once.

    A copy with another connection to the same ledger shares what is `known`.
    """

    db: Database
    scope: Scope
    config: Config
    known: dict[object, Any] = field(default_factory=dict)  # by the function that gave it

    def once(self, work_out: "Callable[[Inputs], T]") -> T:
        if work_out not in self.known:
            self.known[work_out] = work_out(self)
        found: T = self.known[work_out]
        return found

    @property
    def checks(self) -> pl.DataFrame:
        return self.once(_checks)

    @property
    def findings(self) -> pl.DataFrame:
        """The findings of all checks, in scope or not, without their details."""
        return self.once(_findings)


def _checks(given: Inputs) -> pl.DataFrame:
    return given.scope.checks(given.db)


def _findings(given: Inputs) -> pl.DataFrame:
    return given.db.frame("select * exclude (detail, session_id) from _internal.findings")


def folders_named(db: Database, name: str) -> list[str]:
    """The projects with this path, or these last folders. Their repositories play no part."""
    known = db.column("select distinct project from sessions where project is not null")
    found = [path for path in known if _ends_with(path, _slashed(name))]
    if not found:
        require(_slashed(name), [project_name(path) for path in known], "project")
    return found


def _ends_with(path: str, folders: str) -> bool:
    if PureWindowsPath(path).drive:  # Windows ignores letter case, and logs it as it was typed
        path, folders = path.lower(), folders.lower()
    return f"/{_slashed(path)}".endswith(f"/{folders}")


def _slashed(path: str) -> str:
    return path.replace("\\", "/").rstrip("/")


def project_name(path: str | None) -> str:
    return _slashed(path or "").rpartition("/")[2] or "(unknown)"


def require(value: str, known: list[str], what: str) -> None:
    if value not in known:
        choices = sorted(set(known))
        choices = get_close_matches(value, choices, n=8, cutoff=0) if len(choices) > 8 else choices
        hint = f"Try one of: {', '.join(choices)}." if choices else "The ledger has none yet."
        raise LedgerError(f"There is no {what} {value!r}. {hint}")


def known_word(given: str, words: Iterable[str], what: str) -> str:
    """The one of these words that was given, in whatever letter case."""
    known = [str(word) for word in words]
    word = given.upper() if known[0].isupper() else given.lower()
    require(word, known, what)
    return word


@dataclass(frozen=True)
class Subject:
    """What a question is about, and how to count that in its tables."""

    plural: str
    count: Callable[[Tables], int]
    why_none: Callable[[Inputs], str] | None = None  # where filters are not the only cause

    def reason_for_none(self, given: Inputs, tables: Tables, is_filtered: bool) -> str:
        """It is "" where the tables can speak for themselves."""
        if self.why_none:
            return "" if self.count(tables) else self.why_none(given)
        is_narrowed = is_filtered or given.scope.is_narrowed
        is_empty = is_narrowed and not self.count(tables)
        return nothing_matches(given.db, self.plural) if is_empty else ""


def nothing_matches(db: Database, plural: str = "checks") -> str:
    """Says so, with the period that the ledger covers. It holds no text from logs."""
    [(first, last)] = db.rows(_PERIOD)
    said = f"No {plural} match these filters."
    if first is None:
        return said
    if day(first) == day(last):
        return f"{said} The ledger's checks are all from {day(first)}."
    return f"{said} The ledger has checks from {day(first)} to {day(last)}."
