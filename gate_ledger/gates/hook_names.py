"""A short name for a hook, which is the same wherever its files are installed."""

import re
from functools import lru_cache

from gate_ledger.shell import split_commands
from gate_ledger.text.patterns import pattern

_LONGEST = 30
_NAME = re.compile(rf"[A-Za-z][A-Za-z0-9_-]{{0,{_LONGEST - 1}}}")
_SCRIPT = pattern(r"\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|go|ps1|cmd|bat|exe)$", "stop.mjs")
# It opens with a capital, or its first words end as a clause does.
_PROSE = pattern(
    r"\s{0,9}(?:#{1,3} )?[A-Z][a-z]{0,20},? [A-Za-z$]"
    r"|(?!echo )(?:[\w']{1,30} ){1,30}\w{1,30}[:,.?!](?:\s|$)",
    "Check that the work is done.",
)
_DEFAULT = pattern(r"\$\{\w{1,80}:-([^{}]{1,200})\}", "${NOTIFY_BIN:-notify}")
_VERSION = pattern(r"(?:@[\w.^~-]{1,30}|[-_]v?\d{1,4}(?:\.\d{1,4}){1,3})$", "status@latest")
_INTERPRETER = pattern(
    r"(?:python[\d.]{0,5}|py|node|bun|deno|tsx|ruby|perl|php|go|(?:ba|z|da)?sh|pwsh|powershell"
    r"|source|\.)(?:\.exe)?$",
    "python3",
)
# These prepare for the hook's own program, or are the stuff of an inline script.
_PLUMBING = re.compile(
    r"\[\[?|test|cd|command|which|type|exit|true|false|echo|printf|cat|export|set|read|basename"
    r"|dirname|pwd|date|jq|grep|sed|awk|tr|head|tail|ls|sort|mkdir|if|then|else|fi|for|do|done|case"
)
# Their next word says what they run.
_RUNNERS = {"npm", "pnpm", "yarn", "bun", "make", "just", "cargo", "go", "run-hook"}


@lru_cache(maxsize=1024)
def hook_name(command: str) -> str:
    """The script that a command runs, or else its program. Never a path or a piece of code."""
    if _PROSE.match(command):
        return "prompt"
    line = _DEFAULT.sub(r"\1", command)
    line = re.sub(r"\\(?=[\w.])", "/", line)  # Windows paths
    calls = [each.argv for each in split_commands(line) if not _PLUMBING.fullmatch(each.argv[0])]
    scripts = [script for argv in calls if (script := _script(argv))]
    programs = [argv for argv in calls if argv[0] != "git"] or calls  # git often finds the root
    for argv in (*scripts, *programs):
        if name := _name(argv):
            return name
    return "inline"


def _script(argv: list[str]) -> list[str]:
    """The words from the script file on, or none if no file is run."""
    if _SCRIPT.search(argv[0]) and not _INTERPRETER.match(argv[0]):
        return argv
    if _INTERPRETER.match(argv[0]) and not {"-c", "-e"} & set(argv):
        files = [position for position, word in enumerate(argv[1:], 1) if _SCRIPT.search(word)]
        return argv[files[-1] :] if files else []  # the last, as a launcher may come first
    return []


def _name(argv: list[str]) -> str | None:
    program = _VERSION.sub("", _SCRIPT.sub("", argv[0].rpartition("/")[2])).lstrip("._")
    if program in _RUNNERS:
        task = next((word for word in argv[1:] if word != "run" and word[:1] != "-"), "")
        if _NAME.fullmatch(name := f"{program}-{task.replace(':', '-')}") and task:
            return name
    if _INTERPRETER.match(program) or not _NAME.fullmatch(program):
        return None
    return program
