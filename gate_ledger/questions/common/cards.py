"""What a question brings to the report: cards, whose bars link to the checks behind them.

The report takes in every module under `questions/` that has a `ReportPart` named `REPORT`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from gate_ledger.questions.common.links import Link, Subset
from gate_ledger.questions.common.scope import Inputs
from gate_ledger.records import names
from gate_ledger.render import charts, wording
from gate_ledger.render.page import Block, Table, Text, cut, right
from gate_ledger.render.result import Tables
from gate_ledger.render.wording import Row

FEWEST = 10  # in a rate's total, for the report to draw it
_MOST_ROWS = 200


@dataclass(frozen=True)
class Bar:
    label: str
    row: Row  # its count, total, rate, low and high
    counted: Link  # to what its count counts
    colour: str | None = None
    study: float | None = None

    @property
    def figure(self) -> str:
        return wording.rate(self.row)


@dataclass(frozen=True)
class Bars:
    """One rate, or the shares of one whole."""

    name: str
    total: int
    whole: Link  # to what the total counts
    bars: list[Bar]
    unit: str = ""  # what the total counts, if that is not what the link lists

    def links(self) -> Iterator[Link]:
        yield self.whole
        yield from (bar.counted for bar in self.bars)


@dataclass
class Answer:
    bars: list[Bars]
    note: str  # shown under the bars
    blocks: list[Block]  # what Markdown has in place of the bars
    details: list[Block] = field(default_factory=list)  # folded away in HTML
    is_countable: bool = False  # from its links alone, so the page can narrow it
    remedy_ids: list[str] = field(default_factory=list)  # of the remedies that it points to


@dataclass
class Missing:
    """What a question needs before it can be answered, as one sentence."""

    sentence: str


def too_few(needs: str, *so_far: int) -> Missing:
    counts = " and ".join(str(count) for count in so_far if count)
    return Missing(f"It needs {FEWEST} {needs}; so far {counts or 'none'}.")


@dataclass(frozen=True)
class Card:
    place: int  # cards are shown in this order, which leaves gaps for new ones
    title: str
    meaning: str  # how to read it, as bars or as a table
    answer: Callable[[Tables], Answer | Missing]
    is_over_time: bool = False  # its rates are of months, which the page draws from left to right


@dataclass(frozen=True, eq=False)
class ReportPart:
    tables: Callable[[Inputs], Tables]
    cards: Sequence[Card]
    # For --no-text, if the cards show any text from logs but the names of gates.
    without_text: Callable[[Tables], Tables] = lambda tables: tables
    in_background: bool = False  # for one that mostly waits for DuckDB


@dataclass(frozen=True)
class Rates:
    """Answers a card with a table of rates, leaving out those that rest on too little."""

    table: Callable[[Tables], pl.DataFrame]
    among: Link  # to all that the totals count
    hit: Subset | None  # what the counts count; None if the last grouping column says it
    needs: str  # the plural of what a total counts, such as "first tries at one review"
    note: Callable[[Tables], str]  # says what the rates leave out
    fewest_groups: int = 1  # more, if the question is how groups differ
    study: charts.Study = field(default_factory=dict)

    def __call__(self, tables: Tables) -> Answer | Missing:
        rated = self.table(tables).drop_nulls("rate")
        enough = rated.filter(pl.col("total") >= FEWEST)
        bars, every = self._bars(enough), self._bars(rated)
        if len(bars) < self.fewest_groups:
            totals = sorted((group.total for group in every), reverse=True)
            return too_few(self.needs, *totals[: self.fewest_groups])
        note = self.note(tables)
        if few := len(every) - len(bars):
            note += f" Not shown: {few:,} more with a total under {FEWEST}."
        return Answer(bars, note, rate_blocks(enough, self.study), is_countable=True)

    def _bars(self, table: pl.DataFrame) -> list[Bars]:
        columns = charts.grouping(table)
        by = columns if self.hit else columns[:-1]
        wholes: dict[tuple[object, ...], Bars] = {}
        for row in table.to_dicts():
            group = {column: row[column] for column in by}
            name = " · ".join(wording.group_label(*pair) for pair in group.items()) or "all"
            link = self.among.where(**group)
            whole = wholes.setdefault(tuple(group.values()), Bars(name, row["total"], link, []))
            study = self.study.get(tuple(row[column] for column in columns))
            if self.hit:
                whole.bars.append(Bar("", row, link.only(self.hit), study=study))
            elif row["count"]:
                column, value = columns[-1], row[columns[-1]]
                label, counted = wording.group_label(column, value), link.where(**{column: value})
                colour = charts.COLOURS.get(column, {}).get(value)
                whole.bars.append(Bar(label, row, counted, colour, study))
        return list(wholes.values())


def rate_blocks(table: pl.DataFrame, study: charts.Study | None = None) -> list[Block]:
    """A table of the rates, with a column for the study's if there are any."""
    by = charts.grouping(table)
    if by[-1:] in (["follow_up"], ["decision"], ["fate"]):
        table = table.filter(pl.col("count") > 0)
    rows = [
        [
            *(wording.group_label(column, row[column]) for column in by),
            *wording.counted_rate(row),
            *([wording.percent(study.get(tuple(row[column] for column in by)))] if study else []),
        ]
        for row in table.head(_MOST_ROWS).to_dicts()
    ]
    columns = cut(*(column.replace("_", " ") for column in by)) + right(
        "count", "rate (95% interval)"
    )
    if study:
        columns += right("study")
    blocks: list[Block] = [Table(columns, rows)]
    if len(rows) < table.height:
        blocks.append(Text(f"The first {len(rows)} of {table.height:,} rows.", quiet=True))
    return blocks


def name_or_number(column: str) -> pl.Expr:
    """The column, with a stand-in for each value that is not shaped like a name or an id."""
    shape = names.MODEL if column == "model" else names.IDENTIFIER
    is_name = pl.col(column).str.contains(f"^(?:{shape})$")
    return pl.when(is_name).then(column).otherwise(numbered(column))


def numbered(column: str) -> pl.Expr:
    """A stand-in for each value, such as "task 2"."""
    label = "#" if column.endswith("_id") else f"{column} "  # an id is shown by its start alone
    return pl.format(f"{label}{{}}", pl.col(column).rank("dense")).alias(column)
