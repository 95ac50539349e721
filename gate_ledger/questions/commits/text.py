"""The list of commits and the receipt, as people read them."""

from collections import Counter
from collections.abc import Sequence

from gate_ledger.questions.commits.matching import Code, MatchedBy
from gate_ledger.questions.commits.tables import ID_MARK, UNKNOWN
from gate_ledger.questions.common.blocks import hint, newest, saying
from gate_ledger.questions.common.scope import Subject
from gate_ledger.records.vocabulary import Checked, Decision
from gate_ledger.render.page import Block, Section, Table, Text, cut, left, wrapped
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import ID_LENGTH, NOTHING, Row, day, one_line
from gate_ledger.text.counts import counted

SUBJECT = Subject("commits", lambda tables: tables["commits"].height)
_SHORT_HASH = 7
_MOST_NAMED = 3
_DECISIONS = {
    Decision.APPROVED: "approved",
    Decision.NEEDS_REVISION: "asked for changes",
    Decision.ESCALATE: "escalated",
}
_FOUND_BY = {
    MatchedBy.SUBJECT_AND_TIME: "subject and time",
    MatchedBy.TIME: "time alone",
    MatchedBy.AUTHOR_TIME: "author time",
}
_SINCE = {
    None: "; its code may have changed since",
    Code.REBASED: "; rebased with the same changes",
}
_STANDINGS: dict[str | None, str] = {
    Checked.PASSED: "passed tests",
    Checked.FAILED: "with failing tests",
    Checked.UNTESTED: "untested",
    Checked.NO_CODE: "with no code",
    Code.CHANGED: "changed since the log",
    None: "of which the log cannot tell",
    MatchedBy.AMBIGUOUS: "not told apart",
    "unlogged": "in no log",
}


def present_list(tables: Tables, everything: bool, flags: Sequence[str]) -> list[Section]:
    commits, some = newest(tables["commits"], everything)
    if not commits:
        return saying("No commits here yet.")
    has_several = tables["commits"]["repository"].n_unique() > 1
    rows = [
        [
            _short(commit),
            day(commit["committed_at"]),
            *([commit["repository"] or NOTHING] if has_several else []),
            (commit["tests"] or UNKNOWN) + ("*" if commit["silenced"] else ""),
            commit["lint"] or UNKNOWN,
            one_line(commit["subject"]) or NOTHING,
        ]
        for commit in commits
    ]
    place = cut("repository") if has_several else []
    table = Table(left("commit", "date") + place + left("tests", "lint") + cut("subject"), rows)
    notes = [
        any(c["silenced"] for c in commits) and "* A failure was silenced on the way.",
        any(c["sha"] is None for c in commits)
        and f"{ID_MARK} marks a commit whose hash is not known.",
        some,
    ]
    said = [Text(note, quiet=True) for note in notes if note]
    receipt = hint("For the receipt of one, or of main..HEAD:", "commits COMMIT", flags)
    return [Section("", [table, *said, *receipt])]


def present_receipt(tables: Tables) -> list[Section]:
    commits = tables["commits"].to_dicts()
    checks, findings = tables["checks"].to_dicts(), tables["findings"].to_dicts()
    rows = []
    for commit in commits:
        rows.append([_short(commit), one_line(commit["subject"], 100) or NOTHING])
        rows.append(["", "\n".join(receipt_of(commit, checks, findings))])
    table = Table(left("commit") + wrapped("what stood behind it"), rows)
    blocks: list[Block] = [Text(_summary(commits, checks, findings)), table]
    return [Section("Receipt", blocks + [Text(note, quiet=True) for note in _notes(commits)])]


def receipt_of(commit: Row, checks: Sequence[Row], findings: Sequence[Row]) -> list[str]:
    """What stood behind one commit, in sentences.

    It takes a row of the view `commits` or of a receipt, and the rows of `tables.evidence`.
    """
    if commit.get("matched_by") == MatchedBy.AMBIGUOUS:
        return ["The logs fit it in more than one way, so nothing is said of it."]
    if commit["commit_id"] is None:
        return ["No log covers it."]
    own = [check for check in checks if check["commit_id"] == commit["commit_id"]]
    left_open = [finding for finding in findings if finding["commit_id"] == commit["commit_id"]]
    sentences = [
        *_verdicts(commit, {check["role"]: check for check in own}),
        *_at_most([_silenced(check) for check in own if check["role"] == "silenced"]),
        "Git's hooks were skipped." if commit["skipped_hooks"] else "",
        _reviews([check for check in own if check["role"] == "review"]),
        *_at_most([_open(finding) for finding in left_open]),
        _sequel(commit),
        _how_found(commit),
    ]
    return [sentence for sentence in sentences if sentence]


def _verdicts(commit: Row, runs: dict[str, Row]) -> list[str]:
    if commit.get("code") == Code.CHANGED:
        return [
            "Its changes differ from the logged commit's, so no verdict of tests or lint holds. "
            "Anything below is about the logged commit."
        ]
    if commit["tests"] == Checked.NO_CODE:
        return ["It changed no code."]
    if commit["tests"] == commit["lint"] == Checked.UNTESTED:
        return ["The log shows no tests or lint on its final code."]
    return [_verdict(kind, commit[kind], runs.get(kind)) for kind in ("tests", "lint")]


def _verdict(kind: str, word: str | None, run: Row | None) -> str:
    if word is None:
        return f"The log cannot tell what {kind} said."
    if word == Checked.UNTESTED:
        return f"The log shows no {kind} on its final code."
    return f"{kind.capitalize()} {word}{f': {_named(run)}' if run else ''}."


def _named(run: Row) -> str:
    return f"{one_line(run['title'] or run['gate'], 44)} (check {run['check_id'][:ID_LENGTH]})"


def _silenced(run: Row) -> str:
    edit = one_line(run["resolution_evidence"], 160).rstrip(".")
    return f"Silenced: a failure of {_named(run)}." + (f" {edit}." if edit else "")


def _reviews(reviews: Sequence[Row]) -> str:
    last = {review["gate"]: _DECISIONS.get(review["decision"], "decided") for review in reviews}
    said = ", ".join(f"{one_line(gate, 40)} {decision}" for gate, decision in last.items())
    lead = ". In the end," if len(reviews) > len(last) else ":"
    return f"{counted(len(reviews), 'review')}{lead} {said}." if reviews else ""


def _open(finding: Row) -> str:
    return f"Open finding: {one_line(finding['title'], 120).rstrip('.')}."


def _at_most(sentences: list[str]) -> list[str]:
    more = len(sentences) - _MOST_NAMED
    return sentences[:_MOST_NAMED] + ([f"And {more:,} more."] if more > 0 else [])


def _sequel(commit: Row) -> str:
    steps = [
        commit["pushed_at"] and f"pushed {day(commit['pushed_at'])}",
        commit["pull_request"] and f"pull request {commit['pull_request']}",
        commit["ci"] and f"CI {commit['ci']}",
        commit["merged_at"] and f"merged {day(commit['merged_at'])}",
    ]
    said = ", ".join(filter(None, steps))
    return said and f"{said[0].upper()}{said[1:]}."


def _how_found(commit: Row) -> str:
    if commit.get("matched_by") not in _FOUND_BY:
        return ""
    return f"Matched by {_FOUND_BY[commit['matched_by']]}{_SINCE.get(commit['code'], '')}."


def _summary(commits: Sequence[Row], checks: Sequence[Row], findings: Sequence[Row]) -> str:
    counts = Counter(map(_standing, commits))
    parts = [f"{counts[key]:,} {words}" for key, words in _STANDINGS.items() if counts[key]]
    alarms = {
        "silenced failure": len({c["check_id"] for c in checks if c["role"] == "silenced"}),
        "open finding": len({finding["finding_id"] for finding in findings}),
        "lint failure": sum(commit["lint"] == Checked.FAILED for commit in commits),
    }
    said = ", ".join(counted(count, noun) for noun, count in alarms.items() if count)
    unsure = sum(bool(commit["commit_id"]) and commit["code"] is None for commit in commits)
    return (
        f"{counted(len(commits), 'commit')}: {', '.join(parts)}."
        + (f" Note {said}." if said else "")
        + (f" The code of {unsure:,} may have changed since the log." if unsure else "")
    )


def _standing(commit: Row) -> str | None:
    if commit["commit_id"] is None:
        return commit["matched_by"] or "unlogged"
    return Code.CHANGED if commit["code"] == Code.CHANGED else commit["tests"]


def _notes(commits: Sequence[Row]) -> list[str]:
    notes = []
    if any(commit["code"] == Code.REBASED for commit in commits):
        notes.append("The checks of a rebased commit ran on its earlier base.")
    if any(commit["tests"] == Checked.UNTESTED for commit in commits):
        notes.append("Untested means that no log shows a run. CI or a git hook may have made one.")
    if any(commit["matched_by"] is None for commit in commits):
        notes.append(
            "A commit in no log was made by a person, elsewhere, or since the last "
            "gate-ledger update, or it could not be found again."
        )
    return notes


def _short(commit: Row) -> str:
    """What `commits` takes to write its receipt."""
    mark = "" if commit["sha"] else ID_MARK
    return f"{mark}{(commit['sha'] or commit['commit_id'])[:_SHORT_HASH]}"
