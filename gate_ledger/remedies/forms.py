"""The form of a command: its words, without the files and numbers of one occasion."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise, takewhile

from gate_ledger.shell import Command
from gate_ledger.text.patterns import pattern

FILE, NUMBER, NAME = "FILE", "NUMBER", "NAME"
PLACEHOLDERS = {FILE, NUMBER, NAME}

_LOOKS = pattern(
    r"(?:cd|pushd|popd|ls|cat|head|tail|[ue]?grep|rg|find|sed|awk|echo|printf|sleep|pwd|wc|sort"
    r"|uniq|cut|tr|tee|nl|jq|which|test|\[+|true|export|set|mkdir|rm|cp|mv|touch|diff|stat|date"
    r"|read|exit|(?:Select|Get|Write|Out|Set|Where)-\w+)$",
    "grep",
)
_SUBCOMMAND = pattern(r"[a-z][a-z:-]{0,24}$", "test:unit")
_PATH = pattern(r"(?!\./\.\.\.$)[^-@=][^=]*(?:[/\\]|\.[a-z]{1,5}$|\.\w+::)", "tests/test_cart.py")
_NAMES_SETTINGS = pattern(r"-[cfr]$|--[\w-]*(?:config|project|manifest-path|dir|root)$", "--config")
_CHATTER = pattern(r"-[qvxs]{1,3}$|--(?:quiet|verbose|nocapture|no-header|tb=\w+)$", "-q")


def only_looks(command: Command) -> bool:
    return bool(_LOOKS.match(command.argv[0]))


def may_do_more(line: str) -> bool:
    """Spares most lines that only look at files from being parsed."""
    unquoted = re.sub(r""""[^"]*"|'[^']*'|\d?>&\d""", "", line)
    commands = (part.split() for part in re.split(r"[;&|\n]", unquoted))
    return any(words and not _LOOKS.match(words[0]) for words in commands)


def name_of(argv: Sequence[str]) -> str:
    """The program and its subcommand, as in "cargo test"."""
    return " ".join([argv[0], *takewhile(_SUBCOMMAND.match, argv[1:2])])


def are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two commands ask for the same thing, perhaps in different ways."""
    if " ".join(one).replace("-", " ") == " ".join(other).replace("-", " "):
        return True  # as `docker-compose up` and `docker compose up` do
    own, others = _verbs(one), _verbs(other)
    if one[0].rstrip("0123456789.") != other[0].rstrip("0123456789."):
        return bool(own) and [w for w in one[1:] if w != "run"] == [
            w for w in other[1:] if w != "run"
        ]
    return bool(own) == bool(others) and all(a == b for a, b in zip(own, others, strict=False))


def _verbs(argv: Sequence[str]) -> list[str]:
    words = [word for word in argv[1:] if word != "run" and not word.startswith("+")]
    return list(takewhile(_SUBCOMMAND.match, words[:2]))


def start_of(command: Command) -> list[str]:
    """Its variables, wrappers and program, with any variable that its line exported before it."""
    exported = [word for word in command.assignments if word not in command.written]
    return [*exported, *command.written[: _program_end(command)]]


def _program_end(command: Command) -> int:
    return max(1, len(command.written) - len(command.argv) + 1)


def form_of(command: Command) -> list[str]:
    words = [word for word in command.written[_program_end(command) :] if not _CHATTER.match(word)]
    pairs = pairwise(["", *words])
    arguments = [
        word if _NAMES_SETTINGS.match(before) else _general(word) for before, word in pairs
    ]
    return [*start_of(command), *(word for word, _ in groupby(arguments))]


def _general(word: str) -> str:
    if word.isdigit():
        return NUMBER
    if not word or re.search(r"[\s$|(]", word):
        return NAME
    return FILE if _PATH.match(word) else word


def settings_in(command: Command) -> set[str]:
    """The words that say how to run a command, and not what to run it on."""
    options = (word for word in form_of(command) if word.startswith(("-", "+", "./...")))
    return {*start_of(command), *_verbs(command.argv)[:1], *options}


def with_only(form: Sequence[str], kept: Collection[str]) -> list[str]:
    """Other options go, as do those with another value, and other operands become NAME."""
    words: list[str] = []
    for before, word in pairwise(["", *form]):
        is_value = before.startswith("-") and before != "--" and "=" not in before
        if word.startswith("-") or not is_value:
            if word in kept or word in PLACEHOLDERS:
                words.append(word)
            elif not word.startswith("-") and words[-2:] != [NAME, NAME]:
                words.append(NAME)
        elif before in kept and (word in kept or word in PLACEHOLDERS):
            words.append(word)
        elif before in kept:
            words.pop()
    return words


def words_in(error: str) -> set[str]:
    return {word.rstrip(".") for word in re.findall(r"[\w./@=-]+", error)}
