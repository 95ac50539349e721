"""Groups the findings of one repository, by their words or as a model answered."""

import json
import re
from collections import Counter, defaultdict
from pathlib import PurePath
from typing import NamedTuple

import polars as pl

from gate_ledger.questions.checklist.clusters import clusters_of, shared_words
from gate_ledger.questions.checklist.evidence import plain_findings
from gate_ledger.records.judgments import Judgment
from gate_ledger.remedies.lessons import is_specific, lessons_of

FEWEST_SESSIONS = 2  # so parallel reviewers and re-checks cannot make a fault recur
MOST_TITLES_SENT = 500
_NAME_IN_CODE = re.compile(r"\b[a-z][a-z0-9]+(?:[A-Z]|_[a-z])\w+")


class Group(NamedTuple):
    advice: str
    titles: list[str]  # the most typical first


def groups_by_words(findings: pl.DataFrame) -> list[Group]:
    """The clusters that recur, each under its most typical title."""
    clusters = clusters_of(findings["title"])
    return _recurring([Group(titles[0], titles) for titles in clusters], findings)


def groups_by_rules(findings: pl.DataFrame, clusters: list[Group]) -> list[Group]:
    """The subjects of the remedy `recurring_finding`, then the other clusters that are specific."""
    lessons = [
        Group(lesson.rule, list(dict.fromkeys(finding.title for finding in lesson.findings)))
        for lesson in lessons_of(plain_findings(findings))
    ]
    taken = {title for lesson in lessons for title in lesson.titles}
    return lessons + [
        cluster
        for cluster in clusters
        if taken.isdisjoint(cluster.titles)
        and is_specific(shared_words(cluster.titles))
        and not _was_left_then_fixed(findings.filter(pl.col("title").is_in(cluster.titles)))
    ]


def _was_left_then_fixed(findings: pl.DataFrame) -> bool:
    """Whether only the later of two sessions fixed it, so that both may have met one bug."""
    sessions = findings.group_by("session_id", maintain_order=True).agg(pl.col("is_fixed").any())
    return sessions["is_fixed"].to_list() == [True, False]  # the newest comes first


def groups_by_model(answer: Judgment, lines: list[str], findings: pl.DataFrame) -> list[Group]:
    """The groups that recur, of an answer about these lines."""
    groups = [
        Group(item["advice"], [lines[line] for line in item["lines"]])
        for item in json.loads(answer.answer)["items"]
    ]
    return _recurring(groups, findings)


def _recurring(groups: list[Group], findings: pl.DataFrame) -> list[Group]:
    """Those met in enough sessions, ranked by their sessions and then by how often they blocked."""
    sightings = defaultdict(list)
    for title, session_id, file in findings.select("title", "session_id", "file").iter_rows():
        sightings[title].append((session_id, file))
    blocked = Counter(findings.filter("blocking")["title"])
    recurring = []
    for group in groups:
        seen = [sighting for title in group.titles for sighting in sightings[title]]
        sessions = len({session_id for session_id, _ in seen})
        is_seen_again = sessions == 2 and _is_one_place(group.titles, {file for _, file in seen})
        if sessions >= FEWEST_SESSIONS and not is_seen_again:
            recurring.append((sessions, sum(blocked[title] for title in group.titles), group))
    return [group for *_, group in sorted(recurring, key=lambda row: row[:2], reverse=True)]


def _is_one_place(titles: list[str], files: set[str | None]) -> bool:
    """Whether all name the same code in one file: a bug that a later session met again."""
    names = [set(_NAME_IN_CODE.findall(title)) for title in titles]
    file_names = {PurePath(file).name for file in files if file}
    return len(file_names) == 1 and bool(set.intersection(*names))


def lines_for_model(findings: pl.DataFrame, clusters: list[Group]) -> list[str]:
    """The clusters, then the newest other titles; nothing where nothing could recur.

    They are sorted, so that a title's coming back once more does not make a new question.
    """
    if findings["session_id"].n_unique() < FEWEST_SESSIONS:
        return []
    clustered = [title for cluster in clusters for title in cluster.titles]
    sent = set(list(dict.fromkeys([*clustered, *findings["title"]]))[:MOST_TITLES_SENT])
    parts = [("# Cluster", sent.intersection(cluster.titles)) for cluster in sorted(clusters)]
    parts.append(("# Others", sent.difference(clustered)))
    return [line for heading, titles in parts if titles for line in [heading, *sorted(titles)]]
