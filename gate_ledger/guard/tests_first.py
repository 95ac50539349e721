"""Whether a line's irreversible steps run only if its own tests pass. In doubt, they do not."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from gate_ledger.shell import Shell, as_written, decisive_commands, split_commands
from gate_ledger.shell.wrappers import KEYWORDS, inline_script, unwrap

Argvs = Sequence[list[str]]

_SUBSTITUTED = "$"  # stands for the operator after the last command inside `$(...)`
_EXIT_CODE_TEST = r"(?:\[\[?|test) \$\? (?:(?P<passed>-eq|==?)|-ne|!=|-gt) 0(?: \]\]?)?"
_POWERSHELL_IF = r"(?i)[;\n]\s{0,40}if\s*\(\s*(?:%s)\s*\)\s*\{([^{}]*)\}"
_POWERSHELL_PASSED = _POWERSHELL_IF % r"\$\?|\$LASTEXITCODE\s+-eq\s+0"
_POWERSHELL_FAILED = _POWERSHELL_IF % r"(?:!|-not)\s*\$\?|\$LASTEXITCODE(?:\s+-(?:ne|gt)\s+0)?"


class _Written(NamedTuple):
    keywords: list[str]  # such as `if` and `!`
    argv: list[str]
    operator: str
    nested: bool


def tests_come_first(line: str, shell: Shell, tests: Argvs, steps: Argvs) -> bool:
    """`tests` and `steps` are commands of the line.

    Claude Code runs a line where `set -e` has no effect, so that counts only inside `bash -c`.
    """
    return bool(tests) and _is_protected(line, shell, tests, steps, program=[])


def _is_protected(line: str, shell: Shell, tests: Argvs, steps: Argvs, program: list[str]) -> bool:
    """`program` is the command that is given the line as its script, if there is one."""
    commands = _read(line, shell)
    step_places = [at for at, command in enumerate(commands) if _holds(command.argv, steps)]
    test_places = [at for at, command in enumerate(commands) if _fails_with(command.argv, tests)]
    for step in step_places:
        if any(_stops(commands, test, step, program) for test in test_places if test < step):
            continue
        script, its_shell = inline_script(argv := commands[step].argv)
        if not (script and _is_protected(script, its_shell, tests, steps, argv)):
            return False
    return bool(step_places)


def _holds(argv: list[str], wanted: Argvs) -> bool:
    return argv in wanted or any(c.argv in wanted for c in split_commands(*inline_script(argv)))


def _fails_with(argv: list[str], tests: Argvs) -> bool:
    script, shell = inline_script(argv)
    inner = [] if "!" in script else split_commands(script, shell)
    return argv in tests or any(inner[at].argv in tests for at in decisive_commands(inner))


def _read(line: str, shell: Shell) -> list[_Written]:
    if shell is Shell.POWERSHELL:
        line = re.sub(_POWERSHELL_FAILED, _as_or, re.sub(_POWERSHELL_PASSED, _as_and, line))
    commands: list[_Written] = []
    for words, operator, nested, *_ in as_written(line, shell):
        keywords = list(takewhile(KEYWORDS.__contains__, words))
        last = commands[-1] if commands else None
        if last and last.nested and not last.operator:  # what stands around a subshell
            commands[-1] = last._replace(keywords=keywords + last.keywords, operator=operator)
        elif words or shell is not Shell.POSIX:
            if last and last.nested and any("$(...)" in word for word in words):
                commands[-1] = last._replace(operator=_SUBSTITUTED)
            commands.append(_Written(keywords, unwrap(words), operator, nested))
    return commands


def _as_and(statement: re.Match[str]) -> str:
    return "".join(f" && {part}" for part in re.split("[;\n]", statement[1]) if part.strip())


def _as_or(statement: re.Match[str]) -> str:
    parts = [part.split()[0].lower() for part in re.split("[;\n]", statement[1]) if part.strip()]
    acts = [word for word in parts if not word.startswith(("write-", "echo"))]
    return " || exit" if acts in (["exit"], ["throw"], ["return"]) else statement[0]


def _stops(commands: list[_Written], test: int, step: int, program: list[str]) -> bool:
    """Whether the step cannot run once the test has failed."""
    options = _options(program, commands[:test])
    start = test
    while start and commands[start - 1].operator in ("&&", "|", _SUBSTITUTED):
        start -= 1
    if start and commands[start - 1].operator == "||":  # the test may not run at all
        return False
    last = test
    while commands[last].operator == "|" and "pipefail" in options and last + 1 < step:
        last += 1
    is_negated = any("!" in command.keywords for command in commands[start : test + 1])
    if asked := _asks_for_exit_code(commands, last):
        start = last = last + 1
        is_negated ^= ("!" in commands[last].keywords) ^ (not asked["passed"])
    end = _end_of_chain(commands, last)
    after = commands[end + 1 :]
    if is_negated and end != last:
        return False
    if commands[test].nested and any("!" in c.keywords for c in commands[test + 1 :]):
        return False  # it may apply to the whole subshell
    if "if" in commands[start].keywords and step > end and "then" in after[0].keywords:
        branch = _up_to(after, {"if", "elif", "else", "fi"})
        is_inside = step <= end + len(branch)
        return (_exits(branch) and not is_inside) if is_negated else is_inside
    if is_negated or step <= end:
        return not is_negated
    if commands[end].operator == "||" and after:
        branch = _up_to(after, {"if", "}"}) if "{" in after[0].keywords else after[:1]
        return _exits(branch) and step > end + len(branch)
    is_plain = not (commands[start].keywords or commands[test].nested)
    return "errexit" in options and is_plain and commands[last].operator == ";"


def _asks_for_exit_code(commands: list[_Written], at: int) -> re.Match[str] | None:
    """As `[ $? -eq 0 ]` does, just after the command at this position."""
    if commands[at].operator != ";":
        return None
    return re.fullmatch(_EXIT_CODE_TEST, " ".join(commands[at + 1].argv))


def _end_of_chain(commands: list[_Written], at: int) -> int:
    """The position of the last command that is skipped if this one fails."""
    if commands[at].operator != "&&":
        return at
    # These bind tighter than `&&`, unless they take the output of the brackets that we are in.
    binding = ("&&",) if commands[at].nested else ("&&", _SUBSTITUTED, "|")
    while at + 1 < len(commands) and commands[at].operator in binding:
        at += 1
    return at


def _up_to(commands: list[_Written], keywords: set[str]) -> list[_Written]:
    return list(takewhile(lambda command: keywords.isdisjoint(command.keywords), commands))


def _exits(branch: list[_Written]) -> bool:
    if not branch or branch[-1].nested or branch[-1].argv[:1] != ["exit"]:
        return False
    return all(command.operator == ";" for command in branch[-2:])


def _options(program: list[str], earlier: list[_Written]) -> set[str]:
    """Which of `errexit` and `pipefail` are on."""
    settings = [c.argv for c in earlier if c.argv[:1] == ["set"] and not c.nested]
    is_own_shell = program[:1] not in ([], ["eval"])
    options: set[str] = set()
    for argv in [program, *settings]:
        for flags, value in pairwise([*argv, ""]):
            if re.fullmatch(r"[-+][a-z]+", flags) and flags != "-command":
                named = {value} if flags.endswith("o") else set()
                named |= {"errexit"} if "e" in flags else set()
                options = options | named if flags[0] == "-" else options - named
    return options if is_own_shell else options - {"errexit"}
