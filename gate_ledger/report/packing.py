"""Makes JSON small for the page, where the browser's own DecompressionStream opens it."""

import base64
import io
import zlib

import polars as pl


def as_columns(table: pl.DataFrame) -> bytes:
    """JSON with a list for each column, which packs much better than rows do."""
    file = io.BytesIO()  # a string takes several times the time and the memory
    table.select(pl.all().implode()).write_ndjson(file)
    return file.getvalue()


def packed(json: bytes) -> bytes:
    """It is base64, so no text can end the element that holds it, and spaces can part several."""
    # The quickest level. The usual one takes three times as long, to save a fifth.
    return base64.b64encode(zlib.compress(json, level=1))
