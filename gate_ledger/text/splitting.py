"""Cuts text into words several times faster than `findall` does."""

import re
from collections.abc import Callable
from operator import add


def splitter(word_byte: bytes) -> Callable[[str], list[str]]:
    """Finds the runs of the UTF-8 bytes that fit this pattern, by blanking out all the others."""
    fits = re.compile(word_byte).match
    blanks = bytes(byte if fits(bytes([byte])) else ord(" ") for byte in range(256))
    return lambda text: text.encode(errors="replace").translate(blanks).decode().split()


def character_pairs(text: str, runs: re.Pattern[str]) -> list[str]:
    """Neighbours within each run of an unspaced script, which stand in for its words."""
    if text.isascii():
        return []
    return [pair for run in runs.findall(text) for pair in map(add, run, run[1:])]
