"""Makes JSON small for the page, where the browser's own DecompressionStream opens it."""

import base64
import zlib


def packed(json: bytes) -> bytes:
    """It is base64, so no text can end the element that holds it, and spaces can part several."""
    # The quickest level. The usual one takes three times as long, to save a fifth.
    return base64.b64encode(zlib.compress(json, level=1))
