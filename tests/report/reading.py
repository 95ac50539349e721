"""Reads a report with its packed data, which a search of its bytes would miss."""

import base64
import json
import re
import zlib


def packs_in(content):
    found = re.search(rb'id="data">(.*?)</script>', content)
    return [zlib.decompress(base64.b64decode(pack)) for pack in found[1].split()] if found else []


def all_text(file):
    """The file with its data unpacked. Base64 is left out, since it spells words by chance."""
    content = file.read_bytes()
    return b"".join([re.sub(rb'id="data">[^<]*', b"", content), *packs_in(content)]).decode()


def data_of(file):
    """Its lists, and as `texts` the long texts of each column by their row."""
    lists, *packs = map(json.loads, packs_in(file.read_bytes()))
    texts = {"feedback": {}, "request": {}, "detail": {}}
    for pack in packs:
        for name, row, text in zip(pack["name"], pack["row"], pack["text"], strict=True):
            texts[name][row] = text
    return lists | {"texts": texts}
