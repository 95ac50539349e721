"""Whether an edit made a gate look away from a failure. Most edits of tests do not."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from gate_ledger.classify.runners.failures import misses_floor, own_name
from gate_ledger.classify.runners.signs import kinds_that_failed
from gate_ledger.derive.resolutions.assertions import weakened_assertion
from gate_ledger.derive.resolutions.marks import COMMENT, Mark
from gate_ledger.derive.resolutions.remarks import Remarks
from gate_ledger.derive.resolutions.settings import floor_lowered, rule_turned_off, tests_left_out
from gate_ledger.derive.resolutions.skips import DEFINES_TEST, SKIPS, is_named, skip
from gate_ledger.derive.resolutions.suppressions import is_suppression, left_uncounted, suppression
from gate_ledger.records.checks import Check
from gate_ledger.records.vocabulary import GateType
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import Edit, EditKind
from gate_ledger.work.rewrites import spelled_out
from gate_ledger.work.versions import Versions

_IDENTIFIER = pattern(r"\b[A-Za-z]\w*(?:_\w|[a-z][A-Z])\w*|\b[a-z]\w{3,}(?=\()", "add_tax")
_LAST_EDITS = 3


class Surroundings(NamedTuple):
    since: Sequence[Edit]  # the edits between the failure and the run that no longer showed it
    before: Sequence[Edit]
    versions: Versions
    remarks: Remarks
    last_seen: Check  # the last run that showed the failure


def how_silenced(failed: Check, edit: Edit, around: Surroundings) -> Mark | None:
    if failed.gate.gate_type is GateType.LINT:
        return _of_a_linter(failed, edit, around)
    # A task that runs the tests often runs linters first.
    if _shows_a_linters_fault(failed) and (mark := _of_a_linter(failed, edit, around)):
        return mark
    if misses_floor(failed.answer.text) and (mark := floor_lowered(edit) or left_uncounted(edit)):
        return mark
    if mark := tests_left_out(failed, edit):
        return mark
    if not _is_of_the_failure(failed, edit):
        return None
    return skip(failed, edit) or _weakening(failed, edit, around)


def _shows_a_linters_fault(failed: Check) -> bool:
    return failed.sharing == 1 and GateType.LINT in kinds_that_failed(failed.answer.text)


def _of_a_linter(failed: Check, edit: Edit, around: Surroundings) -> Mark | None:
    # While a linter's settings are being written, to narrow a new rule is to set it up.
    is_being_set_up = any(each.path == edit.path for each in around.before[-_LAST_EDITS:])
    turned_off = None if is_being_set_up else rule_turned_off(failed, edit)
    return suppression(failed.answer.text, edit) or turned_off


def takes_back(later: Edit, mark: Mark) -> bool:
    """Whether a later edit of the same file undoes a silencing."""
    if mark.verb != "added":
        return any(mark.line in line and not COMMENT.match(line) for line in later.added)
    if later.change.is_whole_file:
        return mark.line not in later.change.new
    was_there = any(
        line in mark.line and (line == mark.line or _is_mark(line)) for line in later.removed
    )
    return was_there and not any(map(_is_mark, later.added))


def _is_mark(line: str) -> bool:
    return bool(SKIPS.search(line)) or is_suppression(line)


def _is_of_the_failure(failed: Check, edit: Edit) -> bool:
    own_class = f".{edit.file.partition('.')[0]}."  # .NET and Java name that, and no file
    is_its_class = own_class[1].isupper() and any(
        own_class in f".{t}" for t in failed.failures.tests
    )
    if is_its_class or (edit.file and edit.file in failed.answer.text):
        return True
    text = edit.change.old or edit.change.new
    return edit.is_code and any(is_named(failed, line.strip()) for line in text.splitlines())


def _weakening(failed: Check, edit: Edit, around: Surroundings) -> Mark | None:
    """An assertion or a test that went, unless the source was mended or had dropped the feature."""
    mends = [e for e in around.since if e.is_code and not e.is_of_tests and e is not edit]
    if mark := weakened_assertion(failed.answer.text, edit):
        is_mended = any(mend.at < edit.at or mend.path != edit.path for mend in mends)
        is_of_source = not (edit.is_of_tests or edit.file.endswith(".rs") or mark.verb == "removed")
        is_fair = is_mended or is_of_source or _is_outdated(mark.line, edit, around)
        return None if is_fair else mark
    if mends or not (mark := _deletion(failed, edit, around.since)):
        return None
    if around.remarks.gives_up(around.last_seen):
        return mark
    is_rewritten = any(DEFINES_TEST.match(line) for each in around.since for line in each.added)
    tested = "\n".join(edit.removed) or failed.answer.text
    return None if is_rewritten or _is_outdated(tested, edit, around) else mark


def _deletion(failed: Check, edit: Edit, since: Sequence[Edit]) -> Mark | None:
    if edit.is_removal and edit.kind is EditKind.TEST:
        is_moved = any(each.kind is EditKind.TEST and each.change.new for each in since)
        return None if is_moved or not failed.failures.tests else Mark("deleted", edit.file)
    kept = [
        line for line in map(str.strip, edit.change.new.splitlines()) if not COMMENT.match(line)
    ]
    for line in edit.removed:
        is_gone = DEFINES_TEST.match(line) and is_named(failed, line)
        names = [n for n in map(own_name, failed.failures.tests) if n in line] or [line]
        if is_gone and not any(max(names, key=len) in each for each in kept):
            return Mark("deleted", max(names, key=len))
    return None


def _is_outdated(tested: str, edit: Edit, around: Surroundings) -> bool:
    """Whether what the test was about had been taken out of the source, on purpose."""
    if any(not e.is_of_tests for e in around.before) and around.remarks.outdates(around.last_seen):
        return True
    before = [each for earlier in around.before for each in spelled_out(earlier, around.versions)]
    used = {*_IDENTIFIER.findall(tested), *re.findall(r"""["']([^"'\n]{4,60})["']""", tested)}
    # A test that was written after a change does not follow that change.
    own = (each for each in before if each.path == edit.path and edit.removed)
    written = [each.at for each in own if max(edit.removed, key=len) in each.change.new]
    since = max(written, default=datetime.min)
    gone: set[str] = set()
    for earlier in (each for each in before if not each.is_of_tests and each.at > since):
        if earlier.is_removal and earlier.kind is EditKind.CODE:
            return True
        old, new = earlier.change.old, earlier.change.new
        gone |= {word for word in used if word in old and word not in new}
        if earlier.is_code:  # what the source gains again was only moved
            gone -= {word for word in used if word in new and word not in old}
    return bool(gone)
