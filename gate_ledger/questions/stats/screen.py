"""The parts of the first screen: commits, what to change, what has stopped, and the reviewers."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from gate_ledger.questions.advice.actions import MOST_ACTIONS, SHIPPED
from gate_ledger.questions.advice.rules import Advice
from gate_ledger.questions.commits.rates import commits_sentence, where_unchecked
from gate_ledger.questions.common.blocks import command, hint
from gate_ledger.questions.remedies.text import NONE_FOUND, remedy_blocks, stopped_sentence
from gate_ledger.questions.stats.history import why_no_advice
from gate_ledger.remedies.counting import Status
from gate_ledger.render.page import (
    Block,
    Section,
    Table,
    Text,
    Verbatim,
    left,
    right,
    row_names,
    wrapped,
)
from gate_ledger.render.result import Tables
from gate_ledger.render.terminal import SCREEN_LINES, height
from gate_ledger.render.wording import NOTHING, Row, day, minutes, number, one_line
from gate_ledger.text.counts import counted, times

UNCLEAR = "unclear"
SAID_ADVICE = pl.col("advice").replace(Advice.NOT_ENOUGH_EVIDENCE.value, UNCLEAR)
_IS_OTHER_FAULT = (
    pl.col("advice").is_in([Advice.FIX.value, Advice.DROP.value]) & pl.col("remedy_id").is_null()
)
_LONGEST_NAME = 40


class Room(NamedTuple):
    """How much of each part is shown."""

    change_lines: int
    stopped: int
    faulted: int
    reviewers: int


# From the least to the most. The changes to paste get their room before the reviewers do.
ROOMS = [
    Room(0, 0, 0, 0),
    Room(1, 1, 0, 0),
    Room(2, 1, 0, 0),
    Room(2, 1, 0, 1),
    Room(4, 1, 0, 1),
    Room(4, 1, 0, 2),
    Room(4, 1, 0, 3),
    Room(4, 1, 1, 3),
    *(Room(8, 2, 3, reviewers) for reviewers in range(3, 11)),
]
WHOLE = Room(SCREEN_LINES, SCREEN_LINES, 0, 0)  # above the whole scorecard


def opening(tables: Tables, flags: Sequence[str]) -> Section:
    history = tables["history"].row(0, named=True)
    blocks = _commits(tables["commits"], history, flags) if "commits" in tables else []
    for action in tables["actions"].filter(kind=SHIPPED).to_dicts() if "actions" in tables else ():
        blocks += [Text(action["evidence"]), Verbatim(action["command"])]
    return Section(_heading(history), blocks)


def _heading(history: Row) -> str:
    if not history["sessions"]:
        return ""
    place = one_line(history["repository"], _LONGEST_NAME)
    if _has_several(history):
        place = f"{history['repositories']:,} repositories"
    if _lacks_text(history):
        place = ""
    period = " to ".join(dict.fromkeys([day(history["first_at"]), day(history["last_at"])]))
    return ": ".join(filter(None, [place, f"{counted(history['sessions'], 'session')}, {period}"]))


def _has_several(history: Row) -> bool:
    return bool((history["repositories"] or 0) + _lacks_text(history) > 1)


def _lacks_text(history: Row) -> bool:
    """An export without text does not name its repositories."""
    return bool(history["sessions_with_text"] < history["sessions"])


def _commits(commits: pl.DataFrame, history: Row, flags: Sequence[str]) -> list[Block]:
    sentences, commands = [commits_sentence(commits)], [history["command"]]
    if _has_several(history):
        sentences.append(where_unchecked(commits))
    if history["silenced"]:
        sentences.append(f"{times(history['silenced']).capitalize()} a failure was silenced.")
        commands.append(command("checks", "--resolution", "silenced", *flags))
    text = " ".join(filter(None, sentences))
    return [Text(text), *map(Verbatim, filter(None, commands))] if text else []


def changes(tables: Tables, room: Room, flags: Sequence[str]) -> list[Section]:
    remedies, history = tables["remedies"], tables["history"].row(0, named=True)
    unmended = remedies.filter(status=Status.OPEN.value)
    stopped = remedies.filter("is_recent", status=Status.GONE.value)
    names = _has_several(history)
    blocks: list[Block] = []
    for place, remedy in enumerate(unmended.head(MOST_ACTIONS).to_dicts(), start=1):
        problem, change = remedy_blocks(remedy, place, names)
        if height([Section("", [change])]) > room.change_lines:  # half of it must not be pasted
            change = Verbatim(f"(shown by: {command('remedies', remedy['remedy_id'], *flags)})")
        blocks += [problem, change]
    title = "To change"
    if unmended.height > MOST_ACTIONS:
        more = "" if flags else "; more with `gate-ledger remedies`"  # a long title would wrap
        title += f" ({MOST_ACTIONS} of {unmended.height:,}{more})"
        blocks += hint("For more:", "remedies", flags) if flags else []
    sections = [Section(title, blocks or no_change(tables, flags))]
    if lines := [stopped_sentence(row, names) for row in stopped[: room.stopped].to_dicts()]:
        sections.append(Section(_some("Stopped", len(lines), stopped), [*map(Text, lines)]))
    return sections


def no_change(tables: Tables, flags: Sequence[str]) -> list[Block]:
    excuse = why_no_advice(tables["history"].row(0, named=True))
    if not excuse and tables["scorecard"].filter(_IS_OTHER_FAULT).height:
        return [Text("There is no change to paste, but a gate needs a look.")]
    if tables["remedies"].height:
        return hint(
            "Each problem that recurred has stopped or is ignored:", "remedies --all", flags
        )
    return [Text(excuse or NONE_FOUND)]


def _some(title: str, shown: int, rows: pl.DataFrame) -> str:
    return title if shown == rows.height else f"{title} ({shown} of {rows.height:,})"


def faulted(scorecard: pl.DataFrame, room: Room) -> list[Section]:
    """The gates to fix or drop of which no remedy speaks."""
    gates = scorecard.filter(_IS_OTHER_FAULT)
    shown = gates.head(room.faulted)
    title = _some("Gates to look at", shown.height, gates)
    return [Section(title, [advice_table(shown)])] if shown.height else []


def advice_table(gates: pl.DataFrame) -> Table:
    rows = gates.select("gate", SAID_ADVICE, "reason").rows()
    return Table(row_names("gate") + left("advice") + wrapped("why"), rows)


def reviewers(scorecard: pl.DataFrame, room: Room) -> list[Section]:
    gates = scorecard.filter(kind="reviews").with_columns(SAID_ADVICE)
    shown = gates.head(room.reviewers).to_dicts()
    if not shown:
        return []
    figures = right("reviews", "findings", "fixed", "disputed", "mins", "dollars")
    table = Table(row_names("Reviewer") + figures + left("advice"), [*map(_reviewer, shown)])
    notes = {
        f"{len(shown)} of {gates.height:,} reviewers.": len(shown) < gates.height,
        "≥ and – mark what the logs show in part, or not at all.": any(
            cell[0] in f"≥{NOTHING}" for row in table.rows for cell in row[1:]
        ),
        "Dollars are list prices, for the number of reviews in brackets.": any(
            gate["cost_usd"] is not None for gate in shown
        ),
        "Unclear means too little evidence.": any(gate["advice"] == UNCLEAR for gate in shown),
    }
    note = " ".join(text for text, applies in notes.items() if applies)
    return [Section("", [table, Text(note, quiet=True)] if note else [table])]


def _reviewer(gate: Row) -> list[str]:
    dollars = number(gate["cost_usd"], 2)
    return [
        gate["gate"],
        number(gate["checks"]),
        # A review whose answer was not read may have found anything.
        number(gate["findings"]) if gate["findings"] or _has_verdict(gate) else NOTHING,
        _fate(gate, "fixed"),
        _fate(gate, "disputed"),
        minutes(gate["minutes"]),
        dollars if gate["cost_usd"] is None else f"{dollars} ({gate['priced_checks']:,})",
        gate["advice"],
    ]


def _has_verdict(gate: Row) -> bool:
    return bool(gate["undecided"] < gate["checks"])


def _fate(gate: Row, fate: str) -> str:
    if gate[fate]:
        return f"{'≥' if gate['unknown_fates'] else ''}{gate[fate]:,}"
    is_known = gate[fate] == 0 and not gate["unknown_fates"] and _has_verdict(gate)
    return "0" if is_known else NOTHING
