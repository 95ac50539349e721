"""The Python front. Every method opens the ledger, does one command's work and closes it."""

import logging
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

import msgspec
import polars as pl

from gate_ledger import config as configuration
from gate_ledger.config import AnyPath, Config
from gate_ledger.derive.constraints import THRESHOLD, WINDOW
from gate_ledger.errors import LedgerError
from gate_ledger.keeping.text import (
    present_doctor,
    present_exported,
    present_forgotten,
    present_merged,
)
from gate_ledger.labelling import person
from gate_ledger.labelling.consent import Asking, ModelOptions, may_ask
from gate_ledger.labelling.text import present_dry_run, present_model_pass
from gate_ledger.pipeline import derive, extract
from gate_ledger.pipeline.extract import Sources
from gate_ledger.questions import checks, discovery, extraction, findings, labels
from gate_ledger.questions.common.period import Moment, fixed_period
from gate_ledger.questions.common.scope import Narrowing, Scope, Subject, nothing_matches
from gate_ledger.records.vocabulary import Topic
from gate_ledger.render.page import Section, Text
from gate_ledger.render.result import Presenter, Result, Tables
from gate_ledger.render.vega import Drawers
from gate_ledger.report import publishing
from gate_ledger.store import opening, queries, state
from gate_ledger.store.database import Database

log = logging.getLogger(__name__)


class Ledger:
    """A ledger, by default the one that the command line uses, or a folder of exports."""

    def __init__(self, path: AnyPath | None = None, *, config: AnyPath | None = None) -> None:
        self.path = configuration.ledger_path(path)
        self._summarised = Scope()  # that of the last `stats`
        self._loaded: Config | LedgerError
        try:
            self._loaded = configuration.load_config(config)
        except LedgerError as mistake:
            if config and not Path(config).expanduser().is_file():
                raise
            self._loaded = mistake

    @property
    def _config(self) -> Config:
        """A mistake in the settings is raised only here, so that logs can be stored first."""
        if isinstance(self._loaded, LedgerError):
            raise self._loaded
        return self._loaded

    def __repr__(self) -> str:
        return f"Ledger({str(self.path)!r})"

    @classmethod
    def demo(cls, path: AnyPath | None = None, *, config: AnyPath | None = None) -> "Ledger":
        """A ledger of its own, built from synthetic logs."""
        from gate_ledger.demo.logs import write_demo_logs

        ledger = cls(path or configuration.data_folder() / "demo.duckdb", config=config)
        with opening.writing(ledger.path) as db:
            if db.row_count("settings") and not db.state(state.DEMO):
                raise LedgerError(
                    f"{ledger.path} holds real logs, and the demo's are synthetic. "
                    "Give --ledger another file, or leave it out."
                )
            db.set_state(state.DEMO, True)
        with tempfile.TemporaryDirectory() as folder:
            write_demo_logs(Path(folder))
            ledger.update(folder, llm="none")
        return ledger

    def update(self, source_dir: Sources = None, **asking: Unpack[Asking]) -> Result:
        """Runs every build step, and returns the summary."""
        with self._extracted(source_dir) as (db, tables):
            log.info("%s", extraction.what_was_read(tables))
            derive.derive(db)
            derive.warn_of_set_aside(db)
        topics = [Topic.GATE, Topic.DECISION, Topic.ERRORS, Topic.REVIEW]
        return self._after_asking(topics, asking, self.stats)

    def extract(self, source_dir: Sources = None) -> Result:
        """Reads what is new in the logs."""
        with self._extracted(source_dir) as (_, tables):
            return Result(tables, extraction.present)

    def discover(
        self, source_dir: Sources = None, *, all: bool = False, **asking: Unpack[Asking]
    ) -> Result:
        """Lists the gates, and the calls that may be gates too."""
        self.extract(source_dir)
        present = partial(discovery.present, config_file=self._config.user_file, everything=all)
        answer = partial(self._answer, discovery.discover, present)
        return self._after_asking([Topic.GATE], asking, answer)

    def classify(self, **asking: Unpack[Asking]) -> Result:
        """Labels each check with its decision."""
        self._apply_config()
        answer = partial(self._answer, labels.decision_labels, labels.present_decisions)
        return self._after_asking([Topic.DECISION], asking, answer)

    def classify_errors(self, **asking: Unpack[Asking]) -> Result:
        """Labels each rejected review with the kind of error that it caught."""
        self._apply_config()
        answer = partial(self._answer, labels.error_labels, labels.present_errors)
        return self._after_asking([Topic.ERRORS], asking, answer)

    def label(
        self,
        check_id: str,
        *,
        decision: str | None = None,
        error_class: str | None = None,
        not_a_gate: bool = False,
        fate: str | None = None,
    ) -> Result:
        """Corrects one check, for good. With `fate`, the id is that of a finding."""
        if fate is not None:
            if decision or error_class or not_a_gate:
                raise LedgerError("Give --fate alone: the other labels are for a whole check.")
            finding_id = person.label_finding(self.path, check_id, fate)
            analyse = partial(findings.one_finding, finding_id=finding_id)
            return self._answer(analyse, findings.present_in_full)
        found = person.label(self.path, check_id, decision, error_class, not_a_gate=not_a_gate)
        present = partial(checks.present_labelled, check_id=found)
        return self._answer(lambda db: checks.one_check(db, found), present)

    def stats(
        self, *, by: str | None = None, all: bool = False, **narrowing: Unpack[Narrowing]
    ) -> Result:
        """What to do, then what each gate decided and cost. `by` is a way to split the figures."""
        from gate_ledger.questions.stats import tables, text

        scope = self._summarised = self._scope(narrowing)
        return self._answer(
            partial(tables.stats, scope=scope, by=by),
            partial(text.present, everything=all),
            text.DRAWERS,
            filtered=text.SUBJECT if scope.is_narrowed else None,
        )

    def error_analysis(self, *, all: bool = False, **narrowing: Unpack[Narrowing]) -> Result:
        """What kinds of error the reviews caught, where, and what came of them."""
        from gate_ledger.questions.errors import tables, text

        scope = self._scope(narrowing)
        return self._answer(
            partial(tables.error_analysis, scope=scope),
            partial(text.present, everything=all),
            text.DRAWERS,
            filtered=text.SUBJECT if scope.is_narrowed else None,
        )

    def checks(
        self,
        check_id: str | None = None,
        *,
        decision: str | None = None,
        follow_up: str | None = None,
        error_class: str | None = None,
        finding: str | None = None,
        shipped: bool = False,
        all: bool = False,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """Lists checks, newest first; given an id or its start, shows that one in full."""
        if check_id is not None:
            return self._answer(
                lambda db: checks.one_check(db, checks.check_meant(db, check_id)),
                checks.present_one,
            )
        scope = self._scope(narrowing)
        is_filtered = any([scope.is_narrowed, decision, follow_up, error_class, finding, shipped])
        analyse = partial(
            checks.list_checks,
            scope=scope,
            decision=decision,
            follow_up=follow_up,
            error_class=error_class,
            finding=finding,
            shipped=shipped,
        )
        present = partial(checks.present_list, limit=None if all else 20)
        return self._answer(analyse, present, filtered=checks.SUBJECT if is_filtered else None)

    def findings(
        self,
        *,
        fate: str | None = None,
        blocking: bool = False,
        all: bool = False,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """Lists findings, newest first, with what became of each. `fate` may be "unknown"."""
        scope = self._scope(narrowing)
        return self._answer(
            partial(findings.list_findings, scope=scope, fate=fate, blocking=blocking),
            partial(findings.present_list, limit=None if all else 20),
            filtered=findings.SUBJECT if scope.is_narrowed or fate or blocking else None,
        )

    def checklist(
        self,
        *,
        llm: str | None = None,
        model: str | None = None,
        dry_run: bool = False,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """The findings that keep coming back, as lists for CLAUDE.md or AGENTS.md."""
        from gate_ledger.labelling import model_pass
        from gate_ledger.questions.checklist import tables, text

        scope, options = self._scope(narrowing), ModelOptions(llm, model, dry_run=dry_run)
        done = model_pass.run(self.path, self._config, [Topic.CHECKLIST], options, scope)
        if dry_run:
            requests = pl.DataFrame([msgspec.structs.asdict(row) for row in done])
            return Result({"requests": requests}, present_dry_run)
        return self._answer(
            partial(tables.checklist, scope=scope),
            text.present,
            filtered=text.SUBJECT if scope.is_narrowed else None,
        )

    def report(
        self,
        output: AnyPath | None = None,
        *,
        no_text: bool = False,
        format: str | None = None,
        **narrowing: Unpack[Narrowing],
    ) -> Path:
        """Writes one file that works offline, by default beside the ledger, and returns its path.

        `format` is html or markdown, by default as `output` is named. `no_text` leaves out all
        text from logs, for sharing.
        """
        return publishing.write(
            self.path, self._config, self._scope(narrowing), output, format, no_text=no_text
        )

    def stability(
        self,
        *,
        outcomes: AnyPath | None = None,
        by: str | Sequence[str] | None = None,
        task: str | None = None,
        all: bool = False,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """How often repeats of a task end differently. `outcomes` is a CSV to store first."""
        from gate_ledger.labelling.outcomes import import_outcomes
        from gate_ledger.questions.common.runs import load_runs
        from gate_ledger.questions.stability import tables, text

        if outcomes:
            import_outcomes(self.path, outcomes)
        scope = self._scope(narrowing)
        return self._answer(
            lambda db: tables.stability(load_runs(db, scope, task, _listed(by)), _listed(by)),
            partial(text.present, everything=all),
            text.DRAWERS,
            filtered=text.SUBJECT if scope.is_narrowed else None,
        )

    def compare(
        self,
        a: str | None = None,
        b: str | None = None,
        *,
        by: str | None = None,
        at: Moment = None,
        metric: str = "pass-rate",
        lower_is_better: bool = False,
        strata: str | Sequence[str] | None = None,
        min_difference: float | None = None,
        task: str | None = None,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """Level `b` of a factor against `a`, all its levels, or after a date against before."""
        from gate_ledger.estimates.verdicts import Metric
        from gate_ledger.questions.common.runs import load_runs
        from gate_ledger.questions.compare import tables, text

        measured, scope = Metric(metric, lower_is_better), self._scope(narrowing)
        contrast = tables.Contrast(a, b, by, at, measured, _listed(strata), min_difference)
        return self._answer(
            lambda db: tables.compare(db, scope, load_runs(db, scope, task, [by]), contrast),
            text.present,
            text.drawers(measured),
            filtered=tables.subject(measured) if scope.is_narrowed else None,
        )

    def compaction(
        self,
        *,
        terms: str | Sequence[str] | None = None,
        window: int = WINDOW,
        threshold: float = THRESHOLD,
        all: bool = False,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """Whether the agent still uses the terms of its rules after each compaction."""
        from gate_ledger.questions.compaction import tables, text

        scope = self._scope(narrowing)
        return self._answer(
            lambda db: tables.compaction(
                db, scope, self._config, _listed(terms), window, threshold
            ),
            partial(text.present, everything=all),
            text.DRAWERS,
            filtered=text.SUBJECT if scope.is_narrowed else None,
        )

    def sql(self, query: str | None = None) -> pl.DataFrame:
        """Runs a read-only query. With none, lists the public views and their columns."""
        with derive.for_questions(self.path) as db:
            return queries.run_query(db, query) if query else queries.public_columns(db)

    def export(self, folder: AnyPath, *, no_text: bool = False) -> Result:
        """Writes the ledger as Parquet. `no_text` leaves out all text from logs."""
        from gate_ledger.keeping.sharing import export

        return Result(export(self.path, folder, no_text=no_text), present_exported)

    def merge(self, *sources: AnyPath | Sequence[AnyPath]) -> Result:
        """Adds other ledgers or exports. Their order, and repeats, do not matter."""
        from gate_ledger.keeping.sharing import merge

        given = [path for source in sources for path in extract.paths_in(source)]
        return Result(merge(self.path, given), present_merged)

    def forget(
        self,
        *,
        project: str | None = None,
        session: str | None = None,
        before: Moment = None,
        source: str | None = None,
        yes: bool = False,
    ) -> Result:
        """Removes for good the sessions that match all that is given. Without `yes`, lists them."""
        from gate_ledger.keeping.forgetting import chosen, clear_leftovers, forget

        opening.refuse_folder(self.path)
        config = self._config
        if yes:
            clear_leftovers(self.path)
        with derive.for_questions(self.path) as db:
            tables, shared = chosen(db, project, session, before, source)
        if yes and (ids := tables["sessions"]["session_id"].to_list()):
            forget(self.path, config, ids, shared, self._scope({}))
        return Result(tables, partial(present_forgotten, done=yes))

    def doctor(self, source_dir: Sources = None) -> Result:
        """Where things are, what was skipped, and the ledger's `faults`. Changes nothing."""
        from gate_ledger.keeping.doctor import doctor

        opening.refuse_folder(self.path)
        return Result(doctor(self.path, self._config, source_dir), present_doctor)

    @contextmanager
    def _extracted(self, source_dir: Sources) -> Iterator[tuple[Database, Tables]]:
        """The ledger, still open for writing, with what is new in the logs stored."""
        opening.refuse_folder(self.path)
        config = None if isinstance(self._loaded, LedgerError) else self._loaded
        waiting = "" if config else " and ".join(extract.left_for_later(source_dir))
        is_required = not (waiting or opening.exists(self.path))
        files = extract.logs_in(source_dir, config, required=is_required)
        mistake = None
        with opening.writing(self.path) as db:
            try:
                derive.prepare(db, self._config)
            except LedgerError as error:  # logs expire, so they cannot wait for it to be mended
                mistake = error
                derive.prepare(db)
            done = extract.extract(db, files)
            if mistake:
                rest = f", but those of {waiting} wait until this is mended" if waiting else ""
                raise LedgerError(f"{mistake}\nThe logs are stored all the same{rest}.")
            yield db, {"extracted": pl.DataFrame([msgspec.structs.asdict(done)])}

    def _report_text(self, format: str, no_text: bool, **narrowing: Unpack[Narrowing]) -> str:
        return publishing.render(
            self.path, self._config, self._scope(narrowing), format, no_text=no_text
        ).decode()

    def _refresh_report(self, stats: Result, printed: str | None, asking: Asking) -> Path:
        """After `stats` of the whole ledger, whose scope still holds the checks that it fetched."""
        return publishing.refresh(
            self.path, self._config, self._summarised, stats.tables, printed, asking
        )

    def _apply_config(self) -> None:
        with opening.reading(self.path):  # there must be a ledger already
            pass
        with opening.writing(self.path) as db:
            derive.prepare(db, self._config)

    def _scope(self, narrowing: Narrowing) -> Scope:
        is_default = self.path == configuration.ledger_path(None)
        scope = Scope(**narrowing, ledger=None if is_default else self.path)
        since, until = fixed_period(scope.since, scope.until)
        return replace(scope, since=since, until=until)

    def _answer(
        self,
        analyse: Callable[[Database], Tables],
        present: Presenter,
        drawers: Drawers | None = None,
        *,
        filtered: Subject | None = None,
    ) -> Result:
        """`filtered` is what filters were applied to. If they leave none, the result says so."""
        if isinstance(self._loaded, LedgerError):  # the gates may not be the ones that are meant
            raise self._loaded
        with derive.for_questions(self.path) as db:
            tables = analyse(db)
            if filtered and not filtered.count(tables):
                notice = [Section("", [Text(nothing_matches(db, filtered.plural))])]
                return Result(tables, lambda _: notice, drawers)
            return Result(tables, present, drawers)

    def _after_asking(
        self, topics: list[Topic], asking: Asking, answer: Callable[[], Result]
    ) -> Result:
        """The answer after a model pass, if there is consent to one; or else the dry run."""
        options = ModelOptions(**asking)
        if not (options.dry_run or may_ask(self._config, options.llm)):
            if options.model and not options.llm:
                log.warning("No model was asked: --model needs --llm.")
            return answer()
        from gate_ledger.labelling import changes, model_pass  # slow, and seldom wanted

        before = changes.labels_in(self.path)
        done = model_pass.run(self.path, self._config, topics, options)
        rows = pl.DataFrame([msgspec.structs.asdict(row) for row in done])
        if options.dry_run:
            return Result({"requests": rows}, present_dry_run)
        if not done:
            return answer()
        with derive.current(self.path) as db:
            tables = {"model_pass": rows, "self_disagreement": labels.self_disagreement(db)}
        tables["model_changes"] = changes.changes(before, changes.labels_in(self.path))
        return answer()._after(Result(tables, present_model_pass))


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
