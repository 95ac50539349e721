"""Opens one log file however it was saved, tells whose it is, and reads what is new in it."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from gate_ledger.records.facts import Cursor
from gate_ledger.sources.locating import LogFile
from gate_ledger.sources.log import CHUNK, MAX_LINE, Log
from gate_ledger.sources.registry import SOURCES
from gate_ledger.sources.rows import Rows
from gate_ledger.sources.source import Source
from gate_ledger.text.patterns import compile_lazily

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

READ_ERRORS = (OSError, EOFError, zlib.error, zstd.ZstdError)
_WIDE_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",  # first, since it begins with the mark of UTF-16
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"{\0": "utf-16-le",
    b"\0{\0": "utf-16-be",
}
_BARE_CR = compile_lazily(rb"\}[ \t]*+\r\s*+\{")
_OTHER_FORMATS = {
    "the output of `codex exec --json`, not a log": compile_lazily(
        rb'\{\s*"type":\s*"thread\.started"'
    ),
    "a log in the format of Codex before version 0.34": compile_lazily(
        rb'\{\s*"id":\s*"[^"]*",\s*"timestamp":\s*"[^"]*",\s*"instructions"'
    ),
    "a list of prompts typed to Codex, not a log": compile_lazily(
        rb'\{\s*"session_id":\s*"[^"]*",\s*"ts":'
    ),
    "a Gemini CLI file": compile_lazily(rb'\{[^{}]*"projectHash"\s*:'),
    "stream-json output, not a transcript": compile_lazily(rb'\{[^{}]*"session_id"\s*:'),
    "a JSON array, not one record a line (`jq -c '.[]'` converts it)": compile_lazily(rb"\[\s*\{"),
    "pretty-printed JSON, not one record a line (`jq -c .` converts it)": compile_lazily(
        rb'\{[\r\n]+[ \t]*"'
    ),
}


def read_file(
    file: LogFile, rows: Rows, old: Cursor | None = None, flush: Callable[[], None] | None = None
) -> Cursor:
    """Adds the facts past the old cursor to `rows`, calling `flush` after each few megabytes."""
    path, cursor = Path(file.location), Cursor(file.path, file.size, file.modified_ns)
    try:
        with _open_log(path) as stream:
            _read(Log(path, stream, cursor, old, flush), rows)
    except READ_ERRORS as error:
        cursor.error = getattr(error, "strerror", None) or str(error)
    return cursor


def source_of_file(file: LogFile) -> Source | None:
    """The agent that wrote it, by its first records. None if it is no log that we can read."""
    path = Path(file.location)
    with suppress(*READ_ERRORS), _open_log(path) as stream:
        log = Log(path, stream, Cursor(file.path), None, None)
        return None if _other_format(log) else _writer_of(log)
    return None


def _writer_of(log: Log) -> Source | None:
    """The first source is asked last, since it reads to the end of a file that is not its own."""
    return next((source for source in reversed(SOURCES) if source.recognises(log)), None)


def _read(log: Log, rows: Rows) -> None:
    if other := _other_format(log):
        log.cursor.skipped = other
    elif source := _writer_of(log):
        log.cursor.source = source.name
        source.read(log, rows)
    elif log.start().strip():
        titles = " or ".join(source.title for source in SOURCES)
        log.cursor.skipped = f"a file with no {titles} record"
    else:
        log.cursor.skipped = "empty"


@contextmanager
def _open_log(path: Path) -> Iterator[IO[bytes]]:
    """The file as seekable UTF-8 whose lines end in LF."""
    with path.open("rb", buffering=CHUNK) as file:
        stream = _decompressed(file)
        encoding = _encoding_to_convert(stream.readline(MAX_LINE))
        stream.seek(0)
        if not encoding:
            yield stream
            return
        import tempfile  # seldom needed, and the guard waits for this module

        text = io.TextIOWrapper(stream, encoding, errors="replace")
        with text, tempfile.SpooledTemporaryFile(32 * CHUNK) as converted:
            while part := text.read(CHUNK):
                converted.write(part.encode())
            converted.seek(0)
            yield converted


def _decompressed(file: IO[bytes]) -> IO[bytes]:
    start = file.read(4)
    file.seek(0)
    if start.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    return cast(IO[bytes], zstd.ZstdFile(file)) if start == b"\x28\xb5\x2f\xfd" else file


def _encoding_to_convert(first_line: bytes) -> str | None:
    wide = (name for start, name in _WIDE_ENCODINGS.items() if first_line.startswith(start))
    return next(wide, "utf-8" if b"\r" in first_line and _BARE_CR.search(first_line) else None)


def _other_format(log: Log) -> str | None:
    """What the file is, if it is known to be no log that we read."""
    if log.path.suffix == ".json":  # a side file, which may be laid out in any way
        return None
    start = log.start(2000).lstrip()
    return next((name for name, form in _OTHER_FORMATS.items() if form.match(start)), None)
