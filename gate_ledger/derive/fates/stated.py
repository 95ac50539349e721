"""Reads the lines in which an agent answers findings by their ids, as the guard asks it to."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from gate_ledger.records.checks import Check, Finding
from gate_ledger.records.facts import Kind, Session
from gate_ledger.records.vocabulary import Fate, FollowUp, LabelSource
from gate_ledger.text.patterns import pattern
from gate_ledger.text.words import splitter
from gate_ledger.work.history import History

_ID = pattern(r"(?<![0-9a-z])[0-9a-f]{6}(?![0-9a-z])", "[3fa9c1]")
_words = splitter(rb"[0-9a-z]")
_JOINS_IDS = pattern(r"^[\s,/&+()\[\]#]{0,8}(?:and[\s(\[#]{1,3})?$", "], and [")
_REFERS = pattern(r"\b(?:as|of|to|by|with|like|unlike|see|for|in|until)[ \[(#]{1,3}$", "same as [")
_MARKUP = str.maketrans("", "", "*_`")
_FATE = r"(?P<denied>not (?:yet )?|un)?(?P<fate>fixed|disputed|deferred)\b"
# The word opens a clause or a cell. Within a sentence it may be a promise, or about another thing.
_STATES = pattern(
    r"(?:^|[:|;,.=>()\[\]\u2010-\u2015\u2192]| -)[^\w\n]{0,8}"
    r"(?:(?:is|are|was|were|has been|have been|i|i've|i have|now|both|all|also|already|still"
    rf"|partly|partially) ){{0,3}}{_FATE}(?![?-]\w|\?)(?P<next> \w{{1,30}})?",
    "] \u2014 now fixed",
)
_OPENS = pattern(rf"^[\W\d]{{0,12}}{_FATE}(?: (?:findings?|issues?))?[\W\d]{{0,12}}$", "## fixed:")
_CHOICE = pattern(
    r"\bfixed\W{1,4}(?:or )?disputed\W{1,4}(?:or )?deferred", "fixed, disputed or deferred"
)
_BULLETS = ("- ", "* ", "\u2022 ")
_LONGEST_LINE = 1000

# None takes back what was stated before: "not fixed".
_Answer = tuple[str, Fate | None, str]  # a short id, its fate, and the words


def read_stated_fates(session: Session, checks: Sequence[Check], history: History) -> None:
    """Gives each finding the last fate stated for it, and closes a rejection answered in full."""
    owners = {f.short_id: (check, f) for check in checks for f in check.findings}
    if not owners:
        return
    findings = {short_id: finding for short_id, (_, finding) in owners.items()}
    turns = [prompt.logged_at for prompt in session.of_kind(Kind.PROMPT)] + [datetime.max]
    last: dict[str, tuple[Fate | None, str, datetime]] = {}
    first = min(check.checked_at for check, _ in owners.values())
    for message in (m for m in session.of_kind(Kind.ASSISTANT) if m.logged_at >= first):
        for short_id, fate, words in _answers(message.text, findings):
            # An agent may give its answers first, and make the changes in the rest of its turn.
            period = owners[short_id][0].ended_at, turns[bisect_right(turns, message.logged_at)]
            if fate is not Fate.FIXED or _has_worked(history, *period):
                last[short_id] = fate, words, message.logged_at
    stated_at: dict[str, datetime] = {}
    for short_id, (fate, words, at) in last.items():
        if fate:
            findings[short_id].give_fate(fate, LabelSource.STATED, words)
            stated_at[short_id] = at
    for check in checks:
        _close(check, stated_at)


def _answers(text: str, findings: Mapping[str, Finding]) -> Iterator[_Answer]:
    if findings.keys().isdisjoint(_words(text.lower())):
        return
    lines = [line.strip()[:_LONGEST_LINE] for line in text.splitlines() if line.strip()]
    heading = None
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        opening, parts = _split_at_ids(_plain(line), findings)
        if not parts:
            is_under_heading = line.startswith(_BULLETS)
            heading = _heading(line) or (heading if is_under_heading else None)
            continue
        lead = _OPENS.match(opening)
        for ids, rest in parts:
            rest = _without_titles(rest, [findings[short_id] for short_id in ids])
            if _CHOICE.search(rest):
                continue
            stated, words = lead or _stated(rest, findings[ids[0]]), line
            if not stated and len(parts) == 1 and _carries_on(following, findings):
                stated, words = _STATES.match(_plain(following)), f"{line} {following}"
            if stated := stated or heading:
                fate = None if stated["denied"] else Fate(stated["fate"])
                yield from ((short_id, fate, words) for short_id in ids)
            lead = _OPENS.match(re.split(r"[.;]", rest)[-1]) if lead else None


def _plain(line: str) -> str:
    return line.lower().translate(_MARKUP)


def _split_at_ids(line: str, known: Collection[str]) -> tuple[str, list[tuple[list[str], str]]]:
    """What stands before the first id, and each run of ids with the words that follow it."""
    found = [match for match in _ID.finditer(line) if match[0] in known]
    starts = [*(match.start() for match in found), len(line)]
    parts: list[tuple[list[str], str]] = []
    ids: list[str] = []
    for match, end in zip(found, starts[1:], strict=True):
        ids.append(match[0])
        rest = line[match.end() : end]
        if end == len(line) or not _JOINS_IDS.match(rest):
            parts.append((ids, rest))
            ids = []
    # A further id in the middle of a reason is only referred to: "fixed, unlike 3fa9c1".
    own = [
        part
        for before, part in zip([([], ""), *parts], parts, strict=False)
        if not _REFERS.search(before[1])
    ]
    return line[: starts[0]], own


def _without_titles(text: str, findings: Sequence[Finding]) -> str:
    """A title may hold one of the words, and to repeat it states nothing."""
    for finding in findings:
        if words := re.findall(r"\w+", _plain(finding.title)):
            text = re.sub(r"\W+".join(words), ":", text, count=1)
    return text


def _stated(text: str, finding: Finding) -> re.Match[str] | None:
    """The first fate in the words after an id, or else the first denial of one."""
    title = _plain(finding.title)
    found = [
        m for m in _STATES.finditer(text) if not (m["next"] and m["fate"] + m["next"] in title)
    ]
    return min(found, key=lambda match: bool(match["denied"]), default=None)


def _carries_on(line: str, known: Collection[str]) -> bool:
    """Whether a line goes on about the finding above it, and is not the next heading or finding."""
    is_heading = line.startswith("#") or _heading(line)
    return not is_heading and not any(found in known for found in _ID.findall(line.lower()))


def _heading(line: str) -> re.Match[str] | None:
    """The fate that a line gives to those below it, as "**Fixed:**" does."""
    is_an_answer = line.startswith(_BULLETS) or line.endswith(".")
    return None if is_an_answer else _OPENS.match(_plain(line))


def _has_worked(history: History, start: datetime, end: datetime) -> bool:
    """Whether a change, a command or a hand-over came in a period. To look or to check is none."""
    return history.has_changed(start, end) is not False or any(
        deed.command or deed.is_external or deed.is_hand_over
        for deed in history.deeds(start, end)
        if not (deed.has_failed or history.is_check(deed))
    )


def _close(check: Check, stated_at: Mapping[str, datetime]) -> None:
    blocking = check.blocking_findings
    if not (check.is_rejection and blocking and all(f.short_id in stated_at for f in blocking)):
        return
    answered_at = max(stated_at[finding.short_id] for finding in blocking)
    check.closed_at = min(answered_at, check.closed_at or datetime.max)
    if check.follow_up is FollowUp.UNANSWERED:
        is_fixed = any(finding.fate is Fate.FIXED for finding in blocking)
        check.follow_up = FollowUp.EDITED if is_fixed else FollowUp.DISMISSED
