"""Opens a log however it was saved, and recognises files that are something else."""

import codecs
import gzip
import io
import re
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from gate_ledger.sources.log import CHUNK, Log
from gate_ledger.text.limits import MAX_LINE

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
_BARE_CR = re.compile(rb"\}[ \t]*+\r\s*+\{")
_OTHER_FORMATS = {
    "the output of `codex exec --json`, not a log": re.compile(
        rb'\{\s*"type":\s*"thread\.started"'
    ),
    "a log in the format of Codex before version 0.34": re.compile(
        rb'\{\s*"id":\s*"[^"]*",\s*"timestamp":\s*"[^"]*",\s*"instructions"'
    ),
    "a list of prompts typed to Codex, not a log": re.compile(
        rb'\{\s*"session_id":\s*"[^"]*",\s*"ts":'
    ),
    "a Gemini CLI file": re.compile(rb'\{[^{}]*"projectHash"\s*:'),
    "stream-json output, not a transcript": re.compile(rb'\{[^{}]*"session_id"\s*:'),
    "a JSON array, not one record a line (`jq -c '.[]'` converts it)": re.compile(rb"\[\s*\{"),
    "pretty-printed JSON, not one record a line (`jq -c .` converts it)": re.compile(
        rb'\{[\r\n]+[ \t]*"'
    ),
}


@contextmanager
def open_log(path: Path) -> Iterator[IO[bytes]]:
    """The file as seekable UTF-8 whose lines end in LF."""
    with path.open("rb", buffering=CHUNK) as file:
        stream = _decompressed(file)
        encoding = _encoding_to_convert(stream.readline(MAX_LINE))
        stream.seek(0)
        if not encoding:
            yield stream
            return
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


def other_format(log: Log) -> str | None:
    """What the file is, if it is known to be no log that we read."""
    if log.path.suffix == ".json":  # a side file, which may be laid out in any way
        return None
    start = log.start(2000).lstrip()
    return next((name for name, form in _OTHER_FORMATS.items() if form.match(start)), None)
