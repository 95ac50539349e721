"""Which findings keep coming back in each repository?"""

from typing import NamedTuple

import polars as pl

from gate_ledger.questions.checklist.evidence import IS_WORDS, findings_in, with_words
from gate_ledger.questions.checklist.groups import (
    Group,
    groups_by_model,
    groups_by_rules,
    groups_by_words,
    lines_for_model,
)
from gate_ledger.questions.common.scope import Scope
from gate_ledger.records.judgments import Judgment
from gate_ledger.records.stamps import digest
from gate_ledger.records.vocabulary import LabelSource, Topic
from gate_ledger.render.result import Tables
from gate_ledger.store import judgments
from gate_ledger.store.database import Database

MOST_ITEMS = 10  # for each repository
MOST_EXAMPLES = 3


class _List(NamedTuple):
    repository: str
    groups: list[Group]
    model: str | None = None
    not_sent: int = 0


def checklist(db: Database, scope: Scope) -> Tables:
    findings = findings_in(db, scope)
    answers = {answer.text_hash: answer for answer in judgments.on_topic(db, Topic.CHECKLIST)}
    evidence = with_words(db, scope, findings)
    lists = [_list_of(own, answers) for own in _by_repository(evidence)]
    members = _members(evidence, lists)
    listed = members.drop_nulls("item")
    items = listed.group_by("item", "advice", maintain_order=True).agg(
        checks=pl.col("check_id").n_unique(),
        cycles=pl.col("cycle_id").n_unique(),
        sessions=pl.col("session_id").n_unique(),
    )
    not_sent = sum(own.not_sent for own in lists)
    models = ", ".join(sorted({own.model for own in lists if own.model}))
    listed_findings = listed.filter(~IS_WORDS).height
    grouped_findings = members.filter(~IS_WORDS).height
    coverage = {
        "findings": findings.height,
        "checks": findings["check_id"].n_unique(),
        "cycles": findings["cycle_id"].n_unique(),
        "listed": listed_findings,
        "in_rarer_groups": grouped_findings - listed_findings,
        "ungrouped": findings.height - grouped_findings - not_sent,
        "not_sent": not_sent,
        "source": (LabelSource.MODEL if models else LabelSource.RULE).value,
        "model": models or None,
    }
    return {
        "checklist": items,
        "examples": _examples(listed),
        "members": listed.select("item", "check_id", "title"),
        "coverage": pl.DataFrame([coverage], schema_overrides={"model": pl.String}),
        "repositories": _repositories(findings, listed),
    }


def texts_for_model(db: Database, scope: Scope) -> list[str]:
    """One for each repository in which something could recur."""
    repositories = _by_repository(with_words(db, scope, findings_in(db, scope)))
    texts = ["\n".join(lines_for_model(own, _clusters(own))) for own in repositories]
    return [text for text in texts if text]


def _clusters(evidence: pl.DataFrame) -> list[Group]:
    return groups_by_words(evidence.filter(~IS_WORDS))


def _by_repository(findings: pl.DataFrame) -> list[pl.DataFrame]:
    return findings.sort("repository", maintain_order=True).partition_by("repository")


def _list_of(findings: pl.DataFrame, answers: dict[str, Judgment]) -> _List:
    """A model's answer serves only while it is about these very lines."""
    repository, clusters = findings["repository"][0], _clusters(findings)
    lines = lines_for_model(findings, clusters)
    answer = answers.get(digest("\n".join(lines)))
    if answer and (groups := groups_by_model(answer, lines, findings)):
        not_sent = findings.filter(~IS_WORDS, ~pl.col("title").is_in(lines)).height
        return _List(repository, groups, answer.author, not_sent)
    return _List(repository, groups_by_rules(findings.filter(~IS_WORDS), clusters))


def _members(findings: pl.DataFrame, lists: list[_List]) -> pl.DataFrame:
    """The findings that recur, most typical first. Those too rare to be listed have no `item`."""
    rows, before = [], 0
    for own in lists:
        for rank, group in enumerate(own.groups, 1):
            item = before + rank if rank <= MOST_ITEMS else None
            rows += [(item, group.advice, own.repository, title) for title in group.titles]
        before += min(len(own.groups), MOST_ITEMS)
    schema = {"item": pl.UInt32, "advice": pl.String, "repository": pl.String, "title": pl.String}
    titles = pl.DataFrame(rows, schema=pl.Schema(schema), orient="row")
    return titles.join(findings, on=["repository", "title"], maintain_order="left_right")


def _examples(members: pl.DataFrame) -> pl.DataFrame:
    """The most typical titles, from different sessions, in different words where there are any."""
    examples = (
        members.with_columns(repeat=pl.int_range(pl.len()).over("item", "title"))
        .sort("item", "repeat", maintain_order=True)
        .unique(["item", "session_id"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("item") < MOST_EXAMPLES)
    )
    return examples.select("item", "check_id", "title")


def _repositories(findings: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """A row for each item. A repository in which nothing recurs has one row, with no item."""
    items = listed.select("repository", "item").unique()
    repositories = pl.concat([findings.select("repository"), items.select("repository")]).unique()
    return repositories.join(items, on="repository", how="left").sort("repository", "item")
