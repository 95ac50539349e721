"""Rows on their way between worker processes and the ledger: a file of JSON lines a table."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

Row = TypeVar("Row", bound=msgspec.Struct)
Item = TypeVar("Item")

_encoder = msgspec.json.Encoder()


def file_of(folder: Path, table: str) -> Path:
    return folder / f"{table}.ndjson"


def append(folder: Path, table: str, rows: Iterable[msgspec.Struct]) -> None:
    if lines := _encoder.encode_lines(rows):
        folder.mkdir(exist_ok=True)
        with file_of(folder, table).open("ab") as file:
            file.write(lines)


def read(folder: Path, table: str, row: type[Row]) -> list[Row]:
    return msgspec.json.Decoder(row).decode_lines(file_of(folder, table).read_bytes())


def batches(sized: Iterable[tuple[Item, int]], limit: int) -> Iterator[list[Item]]:
    """Runs of items, each closed as soon as its sizes reach the limit."""
    batch, total = [], 0
    for item, size in sized:
        batch.append(item)
        total += size
        if total >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
