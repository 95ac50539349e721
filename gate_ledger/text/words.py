"""Cuts text into words, and compares short texts by the words that carry their meaning."""

import re
import sys
from collections.abc import Callable
from functools import lru_cache
from operator import add

from gate_ledger.records.stamps import digest
from gate_ledger.text.patterns import compile_lazily

_WORD = compile_lazily(r"[a-z][a-z0-9]{2,40}|[\u3400-\u9fff]")
_EMPTY = frozenset(
    """the and for with from this that these those are was were has have had not but its into when
    than then can could should would will may does all any each only also per via out""".split()  # noqa: SIM905
)
_FILLERS = """a an as at be by do doesn fix if in is isn issue it line lines new no now of on or
    still to use used uses"""
_ENDING = compile_lazily(r"(?<=\w{3})(?:ations?|ate[ds]?|ency|ent|ently|ies|ing|ed|es|ly|[esy])$")
_UNSPACED_LETTER = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
UNSPACED = compile_lazily(f"{_UNSPACED_LETTER}{_UNSPACED_LETTER}+")  # found faster than `{2,}`
_STEM_BACKWARDS = compile_lazily(r"[\w.-]{0,80}[\w-]")
_EXTENSION = compile_lazily(
    r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kt|rb|exs?|heex|swift|[ch](?:pp)?"
    r"|cs|php|sh|sql|md|json|ya?ml|toml|html|s?css|vue|svelte|tf|proto|dart|scala|lua)\b"
)


def words_of(text: str) -> frozenset[str]:
    """Without a plural ending, so that "tests" meets "test"."""
    found = _WORD.findall(text.lower())
    return frozenset(word.removesuffix("s") for word in found if word not in _EMPTY)


def likeness(a: frozenset[str], b: frozenset[str]) -> float:
    """The share of all their words that both have."""
    return len(a & b) / len(a | b) if a and b else 0.0


def overlap(a: frozenset[str], b: frozenset[str]) -> float:
    """The share of the shorter one's words that the other has."""
    return len(a & b) / min(len(a), len(b)) if a and b else 0.0


def gist_of(title: str) -> str | None:
    """A short id shared by titles with the same words. One or two words are too few to go by."""
    words = words_of(title)
    return digest(*sorted(words))[:8] if len(words) > 2 else None


def file_names(text: str) -> set[str]:
    """Endings are found first, since few places in a text are one."""
    names = set()
    for ending in _EXTENSION.finditer(text):
        before = text[max(0, ending.start() - 81) : ending.start()]
        if name := _STEM_BACKWARDS.match(before[::-1]):
            names.add(name[0][::-1] + ending[0])
    return names


def splitter(word_byte: bytes) -> Callable[[str], list[str]]:
    """Finds the runs of the UTF-8 bytes that fit this pattern, by blanking out all the others."""
    fits = re.compile(word_byte).match
    blanks = bytes(byte if fits(bytes([byte])) else ord(" ") for byte in range(256))
    return lambda text: text.encode(errors="replace").translate(blanks).decode().split()


def character_pairs(text: str) -> list[str]:
    """Neighbours within each run of an unspaced script, which stand in for its words."""
    if text.isascii():
        return []
    return [pair for run in UNSPACED.findall(text) for pair in map(add, run, run[1:])]


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """A word in lower case without its ending, so that "validated" meets "validation"."""
    return sys.intern(_ENDING.sub("", word))  # sets compare the same object fastest


def fillers(more: str) -> frozenset[str]:
    """The words that say nothing of a fault, with those that one use also passes over."""
    return _EMPTY.union(_FILLERS.split(), more.split())
