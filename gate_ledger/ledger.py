"""The Python front. Every method opens the ledger, does one command's work and closes it."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Unpack

import polars as pl

from gate_ledger import config as configuration
from gate_ledger import update as steps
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
from gate_ledger.labelling.consent import Asking, ModelOptions
from gate_ledger.labelling.text import present_dry_run
from gate_ledger.pipeline import derive, extract
from gate_ledger.pipeline.extract import Sources
from gate_ledger.questions import checks, discovery, findings, labels
from gate_ledger.questions.common.blocks import saying
from gate_ledger.questions.common.period import Moment
from gate_ledger.questions.common.scope import Inputs, Narrowing, Subject, scope_of
from gate_ledger.records.vocabulary import Topic
from gate_ledger.render.result import Presenter, Result, Tables
from gate_ledger.render.vega import Drawers
from gate_ledger.report import publishing
from gate_ledger.store import opening, queries, state
from gate_ledger.store.database import Database


class Ledger:
    """A ledger, by default the one that the command line uses, or a folder of exports."""

    def __init__(self, path: AnyPath | None = None, *, config: AnyPath | None = None) -> None:
        self.path = configuration.ledger_path(path)
        self._settings = steps.load_settings(config)

    @property
    def _config(self) -> Config:
        return steps.checked(self._settings)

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
        asked = steps.build(self.path, self._settings, source_dir, asking)
        if asked and asking.get("dry_run"):
            return asked
        return steps.summarise(self.path, self._config, asked).result

    def extract(self, source_dir: Sources = None) -> Result:
        """Reads what is new in the logs."""
        with steps.extracted(self.path, self._settings, source_dir) as (_, done, said):
            return Result({"extracted": steps.as_frame([done])}, lambda _: saying(said))

    def discover(
        self, source_dir: Sources = None, *, all: bool = False, **asking: Unpack[Asking]
    ) -> Result:
        """Lists the gates, and the calls that may be gates too."""
        self.extract(source_dir)
        present = partial(discovery.present, config_file=self._config.user_file, everything=all)
        return self._after_asking(Topic.GATE, asking, discovery.discover, present)

    def classify(self, **asking: Unpack[Asking]) -> Result:
        """Labels each check with its decision."""
        self._apply_config()
        return self._after_asking(
            Topic.DECISION, asking, labels.decision_labels, labels.present_decisions
        )

    def classify_errors(self, **asking: Unpack[Asking]) -> Result:
        """Labels each rejected review with the kind of error that it caught."""
        self._apply_config()
        return self._after_asking(Topic.ERRORS, asking, labels.error_labels, labels.present_errors)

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
            return self._answer(
                lambda given: findings.one_finding(given.db, finding_id), findings.present_in_full
            )
        found = person.label(self.path, check_id, decision, error_class, not_a_gate=not_a_gate)
        present = partial(checks.present_labelled, check_id=found)
        return self._answer(lambda given: checks.one_check(given.db, found), present)

    def stats(
        self, *, by: str | None = None, all: bool = False, **narrowing: Unpack[Narrowing]
    ) -> Result:
        """What to do, then what each gate decided and cost. `by` is a way to split the figures."""
        from gate_ledger.questions.stats import tables, text

        flags = scope_of(self.path, narrowing).flags()
        present = partial(text.present, everything=all, flags=flags)
        return self._answer(
            partial(tables.stats, by=by), present, narrowing, text.SUBJECT, text.DRAWERS
        )

    def error_analysis(self, *, all: bool = False, **narrowing: Unpack[Narrowing]) -> Result:
        """What kinds of error the reviews caught, where, and what came of them."""
        from gate_ledger.questions.errors import tables, text

        present = partial(text.present, everything=all)
        return self._answer(tables.error_analysis, present, narrowing, text.SUBJECT, text.DRAWERS)

    def checks(
        self,
        check_id: str | None = None,
        *,
        decision: str | None = None,
        follow_up: str | None = None,
        resolution: str | None = None,
        error_class: str | None = None,
        finding: str | None = None,
        shipped: bool = False,
        all: bool = False,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """Lists checks, newest first; given an id or its start, shows that one in full."""
        if check_id is not None:
            return self._answer(
                lambda given: checks.one_check(given.db, checks.check_meant(given.db, check_id)),
                checks.present_one,
            )
        wanted = {
            "decision": decision,
            "follow_up": follow_up,
            "resolution": resolution,
            "error_class": error_class,
        }
        is_filtered = any([*wanted.values(), finding, shipped])
        analyse = partial(checks.list_checks, wanted=wanted, finding=finding, shipped=shipped)
        present = partial(checks.present_list, everything=all, flags=self._ledger_flags)
        return self._answer(analyse, present, narrowing, checks.SUBJECT, is_filtered=is_filtered)

    def remedies(
        self, remedy_id: str | None = None, *, all: bool = False, **narrowing: Unpack[Narrowing]
    ) -> Result:
        """Lists what to change, and what has stopped; given an id, shows one with its evidence."""
        from gate_ledger.questions.remedies import tables, text
        from gate_ledger.questions.stats.history import why_no_remedy
        from gate_ledger.render.timelines import remedy_chart

        flags = scope_of(self.path, narrowing).flags()
        if remedy_id is not None:
            analyse = partial(tables.one_remedy, remedy_id=remedy_id)
            present = partial(text.present_one, flags=flags)
            return self._answer(analyse, present, narrowing, None, {"days": remedy_chart})
        present = partial(text.present_list, everything=all, flags=flags)
        subject = Subject("remedies", lambda found: found["remedies"].height, why_no_remedy)
        return self._answer(tables.list_remedies, present, narrowing, subject)

    def findings(
        self,
        *,
        fate: str | None = None,
        blocking: bool = False,
        all: bool = False,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """Lists findings, newest first, with what became of each. `fate` may be "unknown"."""
        analyse = partial(findings.list_findings, fate=fate, blocking=blocking)
        present = partial(findings.present_list, everything=all, flags=self._ledger_flags)
        is_filtered = bool(fate or blocking)
        return self._answer(analyse, present, narrowing, findings.SUBJECT, is_filtered=is_filtered)

    def commits(
        self,
        revisions: str | None = None,
        *,
        tests: str | None = None,
        all: bool = False,
        **narrowing: Unpack[Narrowing],
    ) -> Result:
        """Lists commits, newest first; given a hash or a range, writes their receipt.

        A range, such as "main..HEAD", is read from the checkout in the working folder.
        """
        from gate_ledger.questions.commits import tables, text
        from gate_ledger.render.timelines import commits_chart

        if revisions is None:
            analyse = partial(tables.list_commits, tests=tests)
            present = partial(text.present_list, everything=all, flags=self._ledger_flags)
            drawers = {"commits": commits_chart}
            return self._answer(
                analyse, present, narrowing, text.SUBJECT, drawers, is_filtered=bool(tests)
            )
        if tests is not None or scope_of(self.path, narrowing).is_narrowed:
            raise LedgerError("A receipt covers every commit that you name. Leave out the filters.")
        return self._answer(lambda given: tables.receipt(given.db, revisions), text.present_receipt)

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

        scope, options = scope_of(self.path, narrowing), ModelOptions(llm, model, dry_run=dry_run)
        done = model_pass.run(self.path, self._config, [Topic.CHECKLIST], options, scope)
        if dry_run:
            return Result({"requests": steps.as_frame(done)}, present_dry_run)
        return self._answer(
            lambda given: tables.checklist(given.db, scope), text.present, narrowing, text.SUBJECT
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
            self.path, self._config, scope_of(self.path, narrowing), output, format, no_text=no_text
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

        def analyse(given: Inputs) -> Tables:
            factors = _listed(by)
            return tables.stability(load_runs(given.db, given.scope, task, factors), factors)

        present = partial(text.present, everything=all)
        return self._answer(analyse, present, narrowing, text.SUBJECT, text.DRAWERS)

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

        measured = Metric(metric, lower_is_better)
        contrast = tables.Contrast(a, b, by, at, measured, _listed(strata), min_difference)

        def analyse(given: Inputs) -> Tables:
            return tables.compare(given, load_runs(given.db, given.scope, task, [by]), contrast)

        subject = tables.subject(measured)
        present = partial(text.present, flags=self._ledger_flags)
        return self._answer(analyse, present, narrowing, subject, text.drawers(measured))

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

        analyse = partial(
            tables.compaction, terms=_listed(terms), window=window, threshold=threshold
        )
        present = partial(text.present, everything=all)
        return self._answer(analyse, present, narrowing, text.SUBJECT, text.DRAWERS)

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
            forget(self.path, config, ids, shared, scope_of(self.path, {}))
        return Result(tables, partial(present_forgotten, done=yes))

    def doctor(self, source_dir: Sources = None) -> Result:
        """Where things are, what was skipped, and the ledger's `faults`. Changes nothing."""
        from gate_ledger.keeping.doctor import doctor

        opening.refuse_folder(self.path)
        return Result(doctor(self.path, self._config, source_dir), present_doctor)

    def _report_text(self, format: str, no_text: bool, **narrowing: Unpack[Narrowing]) -> str:
        return publishing.render(
            self.path, self._config, scope_of(self.path, narrowing), format, no_text=no_text
        ).decode()

    @property
    def _ledger_flags(self) -> list[str]:
        """For a suggested command that names its subject, and so needs no filter."""
        return scope_of(self.path, {}).flags()

    def _apply_config(self) -> None:
        with opening.reading(self.path):  # there must be a ledger already
            pass
        with opening.writing(self.path) as db:
            derive.prepare(db, self._config)

    def _answer(
        self,
        analyse: Callable[[Inputs], Tables],
        present: Presenter,
        narrowing: Narrowing | None = None,
        subject: Subject | None = None,
        drawers: Drawers | None = None,
        *,
        is_filtered: bool = False,
    ) -> Result:
        """If there is none of the `subject`, and a reason for that, the result gives the reason."""
        scope, config = scope_of(self.path, narrowing or {}), self._config
        with derive.for_questions(self.path) as db:
            given = Inputs(db, scope, config)
            tables = analyse(given)
            if subject and (reason := subject.reason_for_none(given, tables, is_filtered)):
                return Result(tables, lambda _: saying(reason), drawers)
            return Result(tables, present, drawers)

    def _after_asking(
        self,
        topic: Topic,
        asking: Asking,
        analyse: Callable[[Database], Tables],
        present: Presenter,
    ) -> Result:
        """The answer after a model pass, if there is consent to one; or else the dry run."""
        asked = steps.ask_model(self.path, self._config, [topic], asking)
        if asked and asking.get("dry_run"):
            return asked
        return self._answer(lambda given: analyse(given.db), present)._after(asked)


def _listed(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
