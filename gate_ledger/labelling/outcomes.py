"""Stores a CSV of outcomes in the ledger, however a person or a spreadsheet saved it."""

import csv
import io
import json
import logging
import re
import unicodedata
from pathlib import Path

from gate_ledger.config import AnyPath, read_text
from gate_ledger.errors import LedgerError
from gate_ledger.pipeline import derive
from gate_ledger.questions.common.runs import OVERRIDABLE, OWN_COLUMNS
from gate_ledger.records.judgments import GivenOutcome
from gate_ledger.records.stamps import now
from gate_ledger.records.vocabulary import LabelSource, RunOutcome
from gate_ledger.store import opening, outcomes

log = logging.getLogger(__name__)

Rows = dict[int, dict[str, str]]  # by line, then by column

_REQUIRED = ("session_id", "task", "outcome")
_DELIMITERS = ",;\t|"
_LAST_HEADER_LINE = 50
_OUTCOMES = {
    **dict.fromkeys(("pass", "passed", "success", "true", "yes", "y", "1", "1.0"), RunOutcome.PASS),
    **dict.fromkeys(("fail", "failed", "failure", "false", "no", "n", "0", "0.0"), RunOutcome.FAIL),
    "error": RunOutcome.ERROR,
}
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?"}
_MISSING = {"", "-", "na", "n/a", "nan", "null", "none", *_SPREADSHEET_ERRORS}
# By the decimal mark. The other mark, a space or an apostrophe may group the thousands.
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other} ']\d{{3}}){{1,9}}|\d{{1,30}})"
        rf"(?:[{mark}]\d{{0,30}})?|[{mark}]\d{{1,30}})(?:[eE][+-]?\d{{1,3}})?"
    )
    for mark, other in (".,", ",.")
}


def import_outcomes(ledger: Path, file: AnyPath) -> None:
    """Stores the whole file or, if any line is wrong, none of it."""
    path = Path(file).expanduser()
    rows = _read_outcomes(path)
    with opening.writing(ledger) as db:
        derive.derive(db)
        outcomes.add(db, rows)
        known = set(db.column("select session_id from _internal.logged_runs"))
    if missing := [row.session_id for row in rows if row.session_id not in known]:
        log.warning(
            f"The ledger has no run for {len(missing)} of the {len(rows)} sessions in {path}, "
            f"such as {missing[0]}. Their outcomes count, but they have no measures. "
            "To add their logs, run: gate-ledger extract --source-dir DIR"
        )


class _LineError(Exception):
    """Takes the line's number, and the fault with its fix."""


def _read_outcomes(path: Path) -> list[GivenOutcome]:
    """One for each session."""
    lines = io.StringIO(read_text(path)).readlines()
    try:
        start, delimiter = _find_header(lines)
        rows = _rows(lines, start, delimiter)
        for name in sorted(set(next(iter(rows.values()))) - {*_REQUIRED, *OVERRIDABLE}):
            _respell_numbers(rows, name, delimiter)
        _check_tasks(rows)
        return _outcomes(rows)
    except _LineError as error:
        raise LedgerError(f"{path}, line {error.args[0]}: {error.args[1]}") from None


def _names(cells: list[str]) -> list[str]:
    names = ("_".join(cell.lower().split()) for cell in cells)
    return ["session_id" if name in ("sessionid", "session-id") else name for name in names]


def _find_header(lines: list[str]) -> tuple[int, str]:
    """Its position and delimiter. Whatever is above it, a title or `sep=`, is passed over."""
    for position, line in enumerate(lines[:_LAST_HEADER_LINE]):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            if set(_REQUIRED) <= set(_names(cells)):
                return position, delimiter
    raise _LineError(1, "there is no header. Name the columns session_id, task and outcome.")


def _rows(lines: list[str], start: int, delimiter: str) -> Rows:
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    rows: Rows = {}
    line = start + 1
    try:
        header = _names(next(reader))
        _check_header(header, line)
        line = start + reader.line_num + 1
        for cells in reader:
            if "".join(cells).strip() and _names(cells) != header:
                rows[line] = _row(header, cells, line, delimiter)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise _LineError(line, f"{error}. Check its quotation marks.") from None
    if not rows:
        raise _LineError(start + 1, "nothing follows the header. Add a line for each run.")
    return rows


def _check_header(header: list[str], line: int) -> None:
    for name in filter(None, header):
        if header.count(name) > 1:
            raise _LineError(line, f"two columns are named {name!r}. Rename one.")
        if name in OWN_COLUMNS:
            raise _LineError(line, f"runs already have a {name!r}. Rename it, say to my_{name}.")


def _row(header: list[str], cells: list[str], line: int, delimiter: str) -> dict[str, str]:
    if "\n" in cells[-1] and cells[-1].count(delimiter) >= len(header) - 1:
        raise _LineError(line, "a quotation mark is never closed. Close it or remove it.")
    cells = [" ".join(unicodedata.normalize("NFKC", cell).split()) for cell in cells]
    needed = max(header.index(name) for name in _REQUIRED) + 1
    if len(cells) < needed or any(cells[len(header) :]):
        raise _LineError(
            line,
            f"it has {len(cells)} values, and the header {len(header)}. Give one for each column, "
            f"and put quotation marks around any that holds {delimiter!r}.",
        )
    cells += [""] * (len(header) - len(cells))
    # The first column may be the unnamed row numbers that pandas and R write.
    if any(cell and not name for name, cell in zip(header[1:], cells[1:], strict=False)):
        raise _LineError(line, "a value is in a column with no name. Name it in the header.")
    return {name: cell for name, cell in zip(header, cells, strict=False) if name}


def _respell_numbers(rows: Rows, name: str, delimiter: str) -> None:
    """If a column holds only numbers, gives them a decimal point and no grouping."""
    cells = {
        line: row[name].replace("\u2212", "-").replace("\u2019", "'")
        for line, row in rows.items()
        if row[name].lower() not in _MISSING
    }
    fits = {line: {m for m in _NUMBERS if _NUMBERS[m].fullmatch(c)} for line, c in cells.items()}
    if not cells or not all(fits.values()):
        return
    marks = set(_NUMBERS)
    for line, cell in cells.items():
        marks &= fits[line]
        if not marks:
            raise _LineError(
                line,
                f"{name} {cell!r} has another decimal mark than those above. Use one throughout.",
            )
    if len(marks) > 1:
        # Semicolons are the habit of places where a point groups thousands.
        for line, cell in cells.items():
            if "," in cell or ("." in cell and delimiter == ";"):
                raise _LineError(
                    line,
                    f"{name} {cell!r} may have thousands or decimals. "
                    "Remove the mark, or add a fourth decimal.",
                )
    mark = "." if "." in marks else ","
    for line, row in rows.items():
        row[name] = re.sub(rf"[^\deE+\-{mark}]", "", cells.get(line, "")).replace(",", ".")


def _check_tasks(rows: Rows) -> None:
    """A slip in typing would split one task's repeats in two."""
    spellings: dict[str, str] = {}
    for line, row in rows.items():
        task = row["task"]
        first = spellings.setdefault(task.casefold().rstrip("."), task)
        if first != task:
            raise _LineError(line, f"task {task!r} is {first!r} above. Spell it one way.")


def _outcomes(rows: Rows) -> list[GivenOutcome]:
    made_at = now()
    found: dict[str, tuple[int, GivenOutcome]] = {}
    for line, row in rows.items():
        if not row["session_id"] or not (row["task"] or row["outcome"]):
            raise _LineError(
                line,
                "it needs a session_id, and a task or an outcome. "
                "Fill those in, or remove the line.",
            )
        further = {k: v for k, v in row.items() if v and k not in (*_REQUIRED, "arm")}
        given = GivenOutcome(
            session_id=row["session_id"],
            task=row["task"] or None,
            outcome=_outcome(row["outcome"], line),
            source=LabelSource.HUMAN,
            arm=row.get("arm") or None,
            attributes=json.dumps(further, sort_keys=True),
            made_at=made_at,
        )
        first_line, first = found.setdefault(given.session_id, (line, given))
        if first != given:
            raise _LineError(
                line,
                f"session {given.session_id} has other values on line "
                f"{first_line}. Keep one of the two.",
            )
    return [given for _, given in found.values()]


def _outcome(cell: str, line: int) -> RunOutcome | None:
    word = cell.lower().replace(",", ".")
    if word and word not in _OUTCOMES:
        raise _LineError(line, f"{cell!r} is no outcome. Write pass, fail or error, or nothing.")
    return _OUTCOMES.get(word)
