"""`classify` and `classify-errors`: where labels came from, and how far labellers agree."""

import polars as pl

from gate_ledger.estimates.rates import rate, shares
from gate_ledger.questions.common.scope import IS_REJECTED, IS_REVIEW, Scope
from gate_ledger.records.vocabulary import Decision, ErrorClass, LabelSource
from gate_ledger.render import wording
from gate_ledger.render.page import Block, Section, Table, Text, left, right
from gate_ledger.render.result import Tables
from gate_ledger.store.database import Database
from gate_ledger.text.counts import counted

IS_REJECTED_REVIEW = IS_REVIEW & IS_REJECTED
IS_CLASSED = pl.col("error_class").is_not_null()

_REPEATED_VOTES = """
    select
        topic, author as model, coalesce(any_value(session_id), subject) as session_id,
        count(distinct coalesce(
            answer ->> 'is_gate', answer ->> 'decision', answer ->> 'error_class'
        )) > 1 as split
    from _internal.judgments
    where author <> 'person'
    group by topic, author, subject, text_hash
    having count(*) > 1
"""


def decision_labels(db: Database) -> Tables:
    query = """
        select decision, decision_source as source, count(*) as checks
        from _internal.checks group by all order by all
    """
    return {"labels": db.frame(query)}


def error_labels(db: Database) -> Tables:
    checks = Scope().checks(db)
    classed = checks.filter(IS_REJECTED_REVIEW & IS_CLASSED)
    return {
        "errors": shares(classed, [], "error_class", list(ErrorClass)),
        "class_sources": class_sources(checks),
    }


def class_sources(checks: pl.DataFrame) -> pl.DataFrame:
    """Of rejected reviews, the share that each source has classed, and the unlabelled share."""
    source = pl.col("error_class_source").fill_null("unlabelled")
    rejected = checks.filter(IS_REJECTED_REVIEW).with_columns(source=source)
    return shares(rejected, [], "source", ["rule", "model", "human", "unlabelled"])


def self_disagreement(db: Database) -> pl.DataFrame:
    """Of the texts that a model was asked about more than once, the share with a split vote."""
    return rate(db.frame(_REPEATED_VOTES), ["topic", "model"], pl.col("split"))


def agreement(db: Database) -> pl.DataFrame:
    """How often rules and model said what the person did, where they said anything."""
    rows = db.frame("from _internal.agreements")
    return rate(rows, ["drawn", "labeller", "label"], pl.col("agrees"))


def present_decisions(tables: Tables) -> list[Section]:
    counts = {(decision, source): n for decision, source, n in tables["labels"].rows()}
    rows = [
        [decision, *(f"{counts.get((decision, source), 0):,}" for source in LabelSource)]
        for decision in Decision
        if decision is not Decision.UNKNOWN
    ]
    unknown = sum(n for (decision, _), n in counts.items() if decision == Decision.UNKNOWN)
    note = f"Still UNKNOWN: {counted(unknown, 'check')}."
    if unknown and "model_pass" not in tables:
        note += " A model can read them: see --llm and --dry-run."
    table = Table(left("decision") + right(*LabelSource), rows)
    return [Section("Decisions, by where each label came from", [table, Text(note, quiet=True)])]


def present_errors(tables: Tables) -> list[Section]:
    rows = [[r["error_class"], *wording.counted_rate(r)] for r in tables["errors"].to_dicts()]
    table = [Table(left("error class") + right("of labelled", "share (95%)"), rows)] if rows else []
    return [Section("Error classes", [*table, unlabelled_note(tables["class_sources"])])]


def unlabelled_note(sources: pl.DataFrame) -> Text:
    shares = {row["source"]: row for row in sources.to_dicts()}
    if not shares:
        return Text("No review has rejected anything, so there are no errors to class.")
    rest = shares["unlabelled"]
    note = f"Unlabelled: {rest['count']:,} of {counted(rest['total'], 'rejected review')}"
    note += f" ({wording.percent(rest['rate'])})."
    if rest["count"] or shares["rule"]["count"]:
        note += " Rules label only the clear cases, which skews the split; a model pass"
        note += " (classify-errors --llm) gives a fairer one."
    return Text(note, quiet=True)


def present_agreement(agreement: pl.DataFrame) -> list[Section]:
    rows = [
        [row["drawn"], row["labeller"], row["label"], *wording.counted_rate(row)]
        for row in agreement.to_dicts()
    ]
    blocks: list[Block] = [
        Table(left("checks", "labeller", "label") + right("agree", "rate"), rows)
    ]
    if "chosen" in agreement["drawn"]:
        bias = "Checks that you chose to correct understate agreement; `label --sample` is fair."
        blocks.append(Text(bias, quiet=True))
    return [Section("Agreement with your own labels", blocks)] if rows else []
