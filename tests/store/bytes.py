"""What someone with the file and a decompressor could read."""

import re

import zstandard

from tests.report.reading import packs_in

_FRAME = re.compile(re.escape(zstandard.FRAME_HEADER))


def readable_bytes(path):
    """The file's own bytes, then those of a report's packs and of each zstd frame, used or not."""
    content = path.read_bytes()
    parts = [content, *packs_in(content)]
    for frame in _FRAME.finditer(content):
        decompressor = zstandard.ZstdDecompressor().decompressobj()
        try:
            for start in range(frame.start(), len(content), 256):
                parts.append(decompressor.decompress(content[start : start + 256]))
                if decompressor.eof:
                    break
        except zstandard.ZstdError:  # a frame that goes on in another block
            continue
    return b"".join(parts)
