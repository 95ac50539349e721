"""Checks in shell commands: test runners, linters, tasks that run them, and review programs."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from gate_ledger.gates.catalog import Catalog
from gate_ledger.gates.jobs import review_type
from gate_ledger.gates.wording import asks_for_review, title_of
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check, Gate
from gate_ledger.records.names import can_name_gate
from gate_ledger.records.vocabulary import GateType, Judge
from gate_ledger.shell import decisive_commands, has_argument, split_commands, without_options
from gate_ledger.text.patterns import compile_lazily
from gate_ledger.text.words import splitter

# Each check reads the whole line and its output, so without a limit the time would be quadratic.
_MOST_CHECKS = 20
_ONLY_INFORMS = {"--help", "-h", "--version", "--init", "--list", "--dry-run"}
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun", "composer"}
_ONE_TASK = _PACKAGE_MANAGERS | {"mise", "just", "deno", "poe", "hatch", "pixi", "nx", "moon"}
_MANY_TASKS = {"make", "gmake", "task", "rake", "turbo", "lerna"}
_TASK_OPTIONS = "-C -f --file --directory --dir --cwd --filter -F --prefix --workspace --justfile"
_INLINE_SCRIPT = {"-e", "--eval", "-p", "--print"}
_TASK = compile_lazily(r"[\w.:-]+")
_PACKAGE_PATH = compile_lazily(r"^[\w@.-]*/[\w@./-]*:")  # as in `nx run @shop/web:test`
_NX_TARGETS = compile_lazily(r" (?:-t|--targets?)[ =]((?:\w[\w:-]*+[ ,]?)+)")
# Cargo has no tasks, so projects add aliases, often with an x before them, or a program of tasks.
_CARGO_TASK = compile_lazily(
    r"(?:\+\S+ )?(?:xtask |make )?(x?(?:ci|test|lint|clippy|check|verify)(?:-[\w-]+)?)(?: |$)"
)
_SOURCE_FILE = compile_lazily(r"\.[cm]?[jt]sx?$")
_SCRIPT = compile_lazily(r"\.(?:sh|bash|py|[cm]?js|ts|rb|ps1|cmd|bat)$")

_TEST_WORDS = {"test", "tests", "spec", "e2e", "pytest", "vitest", "jest", "coverage"}
_LINT_WORDS = {"lint", "typecheck", "tsc", "eslint", "mypy", "ruff", "vet", "clippy", "pyright"}
_ALL_IN_ONE_WORDS = {"ci", "verify", "quality", "qa", "preflight", "prepush"}
_CHECK_WORDS = {"check", "checks", "validate", "precommit", *_ALL_IN_ONE_WORDS}
_EXTENT_WORDS = {"all", "full", "fast", "quick", "local"}
_STYLE_WORDS = {"fmt", "format", "prettier", "type", "types", "style", "biome"}
_CHORE_WORDS = {
    *("build", "clean", "install", "setup", "watch", "generate", "gen", "seed", "db", "data"),
    *("server", "serve", "start", "stop", "up", "down", "deploy", "publish", "report", "ui"),
}
_SUITE_WORDS = {"install", "db", "data", "server", "ui"}  # `test:db` is a suite, `test-db` a chore
_MENTIONS_TASK = compile_lazily(
    "|".join(sorted({"pre.", *_TEST_WORDS, *_LINT_WORDS, *_CHECK_WORDS}))
)
_words = splitter(rb"[\w.+\x80-\xff-]")


def command_checks(action: Action, catalog: Catalog) -> list[Check]:
    """One check for each command of the line that judges."""
    line = action.command
    if not _may_hold_gate(line, catalog):
        return []
    commands = split_commands(line, action.shell)
    gates = {
        position: gate
        for position, command in enumerate(commands)
        if (gate := _gate(command.argv, line, catalog))
    }
    if not gates:
        return []
    answer, decisive = action.answer, decisive_commands(commands)
    return [
        Check(
            check_id=action.check_id(position),
            tool_use_id=action.tool_use_id,
            agent_id=action.agent_id,
            gate=gate,
            checked_at=action.started_at,
            title=title_of(" ".join(commands[position].argv)),
            request=line,
            answer=answer,
            exit_is_own=position in decisive,
            sharing=len(gates),
            position=position,
            shell=action.shell,
        )
        for position, gate in islice(gates.items(), _MOST_CHECKS)
    ]


def tasks_of(argv: Sequence[str]) -> list[tuple[str, str]]:
    """The tasks or the script that a command runs: each one's gate name, and its own name."""
    program = argv[0]
    if _SCRIPT.search(program):
        tasks = [(program, _SCRIPT.sub("", program))]
    else:
        tasks = [(f"{program}-{task}", task) for task in _task_names(argv)]
    return [(name, task) for name, task in tasks if can_name_gate(name)]


def _task_names(argv: Sequence[str]) -> list[str]:
    program = argv[0]
    if program in _PACKAGE_MANAGERS and _task_words(argv)[:1] in (["nx"], ["turbo"]):
        return _task_names(_task_words(argv))
    if program == "nx" and (targets := _NX_TARGETS.search(" ".join(argv))):
        return _TASK.findall(targets[1])
    if program in _MANY_TASKS and "-n" not in argv:
        return [task for task in _task_words(argv) if re.fullmatch(r"\w[\w:-]*", task)]
    if program == "cargo" and (alias := _CARGO_TASK.match(" ".join(argv[1:]))):
        return [alias[1]]
    installs = program in ("npm", "pnpm", "bun", "deno") and list(argv[1:2]) == ["ci"]
    if program not in _ONE_TASK or installs:
        return []
    if program == "bun" and _has_inline_script(argv):
        return []
    tasks = [_PACKAGE_PATH.sub("", task) for task in _task_words(argv)[:1]]
    # bun and deno also run a file, whose name is no task's.
    return [task for task in tasks if _TASK.fullmatch(task) and not _SOURCE_FILE.search(task)]


def _has_inline_script(argv: Sequence[str]) -> bool:
    """Options after a task's name are the task's own, so only the first ones count."""
    options = takewhile(lambda word: word.startswith("-"), argv[1:])
    return any(option in _INLINE_SCRIPT for option in options)


def _may_hold_gate(line: str, catalog: Catalog) -> bool:
    """A quick test that spares most lines from being parsed."""
    words = set(_words(line))
    dotted = [word for word in words if "." in word]
    words.update([word.lower().rpartition(".")[0] for word in dotted])  # `npm.cmd`
    if "rtk" in words or not catalog.programs.keys().isdisjoint(words):  # `rtk lint` names none
        return True
    runs_task = words & _ONE_TASK or words & _MANY_TASKS or any(map(_SCRIPT.search, dotted))
    return bool(runs_task and _MENTIONS_TASK.search(line))


def _gate(argv: list[str], line: str, catalog: Catalog) -> Gate | None:
    if not _ONLY_INFORMS.isdisjoint(argv):
        return None
    known = catalog.for_command(argv)
    if not known and argv[0] in ("pnpm", "yarn", "bun") and (binary := _task_words(argv)):
        known = catalog.for_command(binary)  # these also run a package's programs
    if not known:
        return _task_gate(argv, catalog)
    if has_argument(argv[1:], known.unless):
        return None
    gate_type = GateType.OTHER
    if known.only_reviews or known.judge is Judge.MODEL:
        prompt = _prompt(argv, line)
        if known.only_reviews and not asks_for_review("", prompt):
            return None
        gate_type = review_type("", "", prompt)
    return catalog.gate(known.name, gate_type, Judge.TOOL, "known command")


def _prompt(argv: list[str], line: str) -> str:
    """What a model's program is asked: its longest argument, or else the line's here-document."""
    longest = max(argv, key=len)
    return longest if " " in longest else line.partition("<<")[2].partition("\n")[2]


def _task_words(argv: Sequence[str]) -> list[str]:
    words = without_options(list(argv[1:]), _TASK_OPTIONS)
    if words[:1] == ["workspace"]:
        words = words[2:]
    if words[:1] in (["run"], ["run-script"], ["task"]):
        words = without_options(words[1:], _TASK_OPTIONS)
    return words


def _task_gate(argv: list[str], catalog: Catalog) -> Gate | None:
    """`make lint test` has one output and one exit code, so it is one check: the test."""
    gates = [
        gate
        for name, task in tasks_of(argv)
        if (gate_type := _task_type(task, argv[0]))
        and (gate := catalog.gate(name, gate_type, Judge.TOOL, f"named as a {gate_type} task"))
    ]
    return min(gates, key=lambda gate: gate.gate_type is not GateType.TEST, default=None)


def _task_type(task: str, program: str) -> GateType | None:
    task = task.removeprefix("x") if program == "cargo" else task
    words = set(re.split(r"(?<!\bpre)[-_:.]", task.lower()))
    words = {re.sub(r"[-_:.]", "", word) for word in words}  # `pre-push` is one word
    if task.startswith("test:"):
        words -= _SUITE_WORDS
    is_script = bool(_SCRIPT.search(program))
    # A script such as test_login.py is as often an experiment as a test.
    other_words = words - _TEST_WORDS - _LINT_WORDS - _EXTENT_WORDS - {"run", "ci", "preflight"}
    if words & _CHORE_WORDS or (is_script and other_words):
        return None
    if words & _LINT_WORDS or (words & _CHECK_WORDS and words & _STYLE_WORDS):
        return GateType.LINT
    if words & _TEST_WORDS:
        return GateType.TEST
    if words & _CHECK_WORDS and words <= _CHECK_WORDS | _EXTENT_WORDS | {"run"}:
        # By custom, a package's `check` script is static, and `make check` runs the tests.
        is_static = program in (*_PACKAGE_MANAGERS, "cargo") and not words & _ALL_IN_ONE_WORDS
        return GateType.LINT if is_static else GateType.TEST
    return None
