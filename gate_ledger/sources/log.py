"""One open log file, and how far it has been read."""

import codecs
import zlib
from collections import Counter
from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import IO, Protocol, TypeVar

import msgspec

from gate_ledger.masking.masks import TooDeepError
from gate_ledger.records.facts import READER_VERSION, Cursor

CHUNK = 2**20
MAX_LINE = 64 * CHUNK  # bytes, without the final LF
_FLUSH_BYTES = 32 * CHUNK


class _Record(Protocol):
    type: str | None


R = TypeVar("R", bound=_Record)


class LineReader(Protocol):
    def __call__(self, line: bytes, /, *, is_finished: bool) -> bool:
        """Reads one line, and returns whether it was whole. Raises TooDeepError.

        An unfinished line may still be growing. It is given again next time, so it is used only if
        it is whole, and it is not counted.
        """


class Log:
    def __init__(
        self,
        path: Path,
        stream: IO[bytes],
        cursor: Cursor,
        old: Cursor | None,
        flush: Callable[[], None] | None,
    ) -> None:
        self.path = path
        self.stream = stream
        self.cursor = cursor
        self._old = old
        self._flush = flush

    def start(self, size: int = CHUNK) -> bytes:
        """The file's first bytes, without a byte order mark."""
        self.stream.seek(0)
        return self.stream.read(size).removeprefix(codecs.BOM_UTF8)

    def read_new_lines(self, read: LineReader) -> None:
        """Gives `read` each line past the old cursor, and moves the new cursor past it."""
        self._resume()
        cursor, flushed_at = self.cursor, self.cursor.bytes_read
        while line := self.stream.readline(MAX_LINE + 1):
            if line.endswith(b"\n"):
                self._read_line(line, read)
            elif len(line) > MAX_LINE:
                self._skip_line(line)
            else:
                with suppress(TooDeepError):
                    read(line, is_finished=False)
                break
            if self._flush and cursor.bytes_read - flushed_at > _FLUSH_BYTES:
                self._flush()
                flushed_at = cursor.bytes_read

    def read_new_records(
        self,
        decode: Callable[[bytes], tuple[list[R], bool]],
        known_types: Container[str | None],
        read: Callable[[R], None],
    ) -> None:
        """Gives `read` each record on those lines, and counts the ones of an unknown type."""
        unknown: Counter[str] = Counter()

        def read_line(line: bytes, /, *, is_finished: bool) -> bool:
            records, is_whole = decode(line)
            for record in records if is_finished or is_whole else ():
                if is_finished and record.type not in known_types:
                    unknown[(record.type or "(no type)")[:60]] += 1
                read(record)
            return is_whole

        self.read_new_lines(read_line)
        unknown.update(msgspec.json.decode(self.cursor.unknown_types))
        self.cursor.unknown_types = msgspec.json.encode(unknown).decode()

    def _resume(self) -> None:
        """Moves past the bytes already read, unless they have changed or must be read again."""
        self.stream.seek(0)
        old = self._old
        if old is None or old.reader < READER_VERSION or old.is_read_whole:
            return
        checksum, left = 0, old.bytes_read
        while left and (chunk := self.stream.read(min(left, CHUNK))):
            checksum, left = zlib.crc32(chunk, checksum), left - len(chunk)
        if left == 0 and checksum == old.checksum:
            new = self.cursor
            new.bytes_read, new.checksum = old.bytes_read, checksum
            new.unknown_types = old.unknown_types
            new.bad_lines, new.oversized_lines = old.bad_lines, old.oversized_lines
        else:
            self.stream.seek(0)

    def _read_line(self, line: bytes, read: LineReader) -> None:
        cursor = self.cursor
        try:
            if not read(line, is_finished=True):
                cursor.bad_lines += 1
        except TooDeepError:
            cursor.oversized_lines += 1
        cursor.bytes_read += len(line)
        cursor.checksum = zlib.crc32(line, cursor.checksum)

    def _skip_line(self, part: bytes) -> None:
        cursor = self.cursor
        length, checksum = 0, cursor.checksum
        while part:
            length, checksum = length + len(part), zlib.crc32(part, checksum)
            if part.endswith(b"\n"):
                cursor.bytes_read, cursor.checksum = cursor.bytes_read + length, checksum
                cursor.oversized_lines += 1
                return
            part = self.stream.readline(CHUNK)
