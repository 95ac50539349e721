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
_INERT = pattern(r""""[^"]*"|'[^']*'|\d?>&\d""", "2>&1")  # an operator in these is none
_SUBCOMMAND = pattern(r"[a-z][a-z:-]{0,24}$", "test:unit")
_PATH = pattern(r"(?!\./\.\.\.$)[^-@=][^= ]*(?:[/\\]|\.[a-z]{1,5}$|\.\w+::)", "tests/test_cart.py")
_NAMES_SETTINGS = pattern(r"-[cfr]$|--[\w-]*(?:config|project|manifest-path|dir|root)$", "--config")
_CHATTER = pattern(r"-[qvxs]{1,3}$|--(?:quiet|verbose|nocapture|no-header|tb=\w+)$", "-q")


def only_looks(command: Command) -> bool:
    return bool(_LOOKS.match(command.argv[0]))


def may_do_more(line: str) -> bool:
    """Spares most lines that only look at files from being parsed."""
    commands = (part.split(maxsplit=1) for part in re.split(r"[;&|\n]", _INERT.sub("", line)))
    return any(words and not _LOOKS.match(words[0]) for words in commands)


def name_of(argv: Sequence[str]) -> str:
    """The program and its subcommand, as in "cargo test"."""
    return " ".join([argv[0], *takewhile(_SUBCOMMAND.match, [] if _is_script(argv) else argv[1:2])])


def _is_script(argv: Sequence[str]) -> bool:
    """Its first argument is seldom a subcommand."""
    return "." in argv[0]


def family_of(program: str) -> str:
    """The same for `python`, `python3` and `.venv/bin/python`."""
    return program.rpartition("/")[2].rstrip("0123456789.")


def are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two commands ask for the same thing, perhaps in different ways."""
    words, others_words = (" ".join(argv).replace("-", " ") for argv in (one, other))
    if words == others_words or (one[1:] and others_words.endswith(f" {words}")):
        return True  # `docker-compose up` is like `docker compose up` and `lima docker-compose up`
    own, others = _verbs(one), _verbs(other)
    if family_of(one[0]) != family_of(other[0]):
        return bool(own) and _request(one) == _request(other)
    return bool(own) == bool(others) and all(a == b for a, b in zip(own, others, strict=False))


def _request(argv: Sequence[str]) -> list[str]:
    """Its arguments, in words that package managers share."""
    words = (word for word in argv[1:] if word != "run" and not word.startswith("+"))
    return ["install" if word in ("add", "i") else word for word in words]


def _verbs(argv: Sequence[str]) -> list[str]:
    return [] if _is_script(argv) else list(takewhile(_SUBCOMMAND.match, _request(argv)[:2]))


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
        word if _NAMES_SETTINGS.match(before) and _PATH.match(word) else _general(word)
        for before, word in pairs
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
    task = {"run"}.intersection(command.argv[1:2])  # `bun run test` is not `bun test`
    return {*start_of(command), *task, *_verbs(command.argv)[:1], *options}


def operands(argv: Sequence[str]) -> set[str]:
    """The arguments that are surely neither options nor their values."""
    return {word for before, word in pairwise(argv) if "-" not in (before[:1], word[:1])}


def without_value(word: str) -> str:
    """As in `JAVA_HOME=`. Sessions may agree on a variable or an option, and not on its value."""
    return "".join(word.partition("=")[:2])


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
