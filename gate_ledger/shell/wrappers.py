"""Finds the program that does the work, behind those that only start it."""

import re
from itertools import dropwhile, pairwise

from gate_ledger.shell.words import Shell, without_options

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")
_PYTHONS = {"python", "pypy", "py"}
KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!"}
_SHELLS = {"bash", "sh", "zsh", "dash", "ksh"}
_POWERSHELLS = {"pwsh", "powershell"}
_POWERSHELL_OPTIONS = "-executionpolicy -ep -workingdirectory -wd -windowstyle -outputformat"

_UV_OPTIONS = (
    "--with --with-requirements --with-editable --from --python -p --project --directory "
    "--package --extra --group --only-group --env-file"
)
_CONTAINER_OPTIONS = (
    "-e --env --env-file -w --workdir -u --user -v --volume --mount -p --publish --name "
    "--network --platform --entrypoint --index --add-host -m --memory --cpus -l --label"
)
_COMPOSE_OPTIONS = "-f --file -p --project-name --project-directory --env-file --profile"
_KUBECTL_OPTIONS = "-n --namespace --context --kubeconfig --cluster --user --as"
_ENGINES = ("docker", "podman", "docker compose", "podman compose", "docker-compose")
# Programs that run another one, each with those of its options that take a value.
_WRAPPERS = {
    **dict.fromkeys(("nohup", "time", "command", "exec", "caffeinate", "bunx", "pnpx"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "pipx run", "rye run"), ""),
    **dict.fromkeys(("bundle exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), ""),
    **dict.fromkeys(("bun x", "go tool", "xcrun", "stdbuf", "cross-env", "xvfb-run"), ""),
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), _UV_OPTIONS),
    **dict.fromkeys(("npx", "npm exec"), "-p --package -w --workspace --prefix"),
    **dict.fromkeys(("timeout", "gtimeout"), "-s --signal -k --kill-after"),
    **{f"{engine} {verb}": _CONTAINER_OPTIONS for engine in _ENGINES for verb in ("exec", "run")},
    **dict.fromkeys(("mise exec", "mise x", "direnv exec", "asdf exec", "rbenv exec"), ""),
    **dict.fromkeys(("pyenv exec", "volta run", "fnm exec", "devbox run", "corepack", "fvm"), ""),
    **dict.fromkeys(("doppler run", "op run", "infisical run", "dotenvx run", "railway run"), ""),
    **dict.fromkeys(("aws-vault exec", "rustup run", "composer exec", "ddev exec"), ""),
    **dict.fromkeys(("unbuffer", "chronic", "setsid", "winpty", "call", "arch", "builtin"), ""),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n --name -p --prefix --cwd"),
    **dict.fromkeys(("dotenv", "dotenv run", "env-cmd"), "-e -f -v --file"),
    **dict.fromkeys(("sudo", "doas"), "-u -g -D --user --group"),
    **dict.fromkeys(("nice", "ionice"), "-n -c"),
    "coverage run": "--source --rcfile",
    "env": "-u --unset -C --chdir",
    "flock": "-w --timeout",
    "kubectl exec": f"{_KUBECTL_OPTIONS} -c --container",
    "wsl": "-d --distribution -u --user --cd",
    "xargs": "-I -n -P -L -d -a",
    "xvfb-run": "-s -n --server-args",
}
# These take a duration, a container, a folder or the like before the program.
_WITH_OPERAND = (
    "timeout",
    "gtimeout",
    "docker",
    "podman",
    "direnv",
    "flock",
    "rustup",
    "aws-vault",
    "kubectl",
)
# With these, all that comes before `--` is the wrapper's own.
_UP_TO_DASHES = {
    "mise",
    "doppler",
    "op",
    "infisical",
    "dotenv",
    "dotenvx",
    "railway",
    "aws-vault",
    "kubectl",
    "fnm",
}
# rtk shortens a program's output. Most of its verbs are the program's name.
_RTK_RUNS_THE_REST = {"proxy", "test", "err", "summary", "run"}
_RTK_LINTERS = {"eslint", "biome", "ruff", "pylint", "mypy", "flake8"}
# Options that come between a program and its subcommand, and take a value.
_GLOBAL_OPTIONS = {
    "git": "-C -c --git-dir --work-tree --namespace",
    "go": "-C",
    "npm": "--prefix -w --workspace",
    "pnpm": "-C --dir -F --filter",
    "yarn": "--cwd",
    "uv": "--directory --project",
    "docker": "--context -c -H --host --config",
    "docker-compose": _COMPOSE_OPTIONS,
    "kubectl": _KUBECTL_OPTIONS,
}


def unwrap(words: list[str]) -> list[str]:
    """The command that does the work: `pytest -q` for `CI=1 uv run python -m pytest -q`."""
    for _ in range(8):  # more wrappers than anyone stacks
        words = list(dropwhile(lambda word: word in KEYWORDS or _ASSIGNMENT.match(word), words))
        if not words or words[0] in ("for", "case", "select"):
            return []
        program, arguments = _program(words[0]), words[1:]
        if program in _GLOBAL_OPTIONS:
            arguments = without_options(arguments, _GLOBAL_OPTIONS[program]) or arguments
        if program in ("docker", "podman") and arguments[:1] == ["compose"]:
            arguments = ["compose", *without_options(arguments[1:], _COMPOSE_OPTIONS)]
        words = [program, *arguments]
        if not (inner := _wrapped(words)):
            break
        words = inner
    return words


def assignments_in(words: list[str], argv: list[str]) -> list[str]:
    """The variables that are set before a command's program, or exported by it."""
    own = words if argv[:1] == ["export"] else words[: len(words) - len(argv)]
    return [word for word in own if _ASSIGNMENT.match(word)]


def inline_script(argv: list[str]) -> tuple[str, Shell]:
    """The line that a command such as `bash -c` is given, else "", and the shell that reads it."""
    program = argv[0] if argv else ""
    if program == "eval":
        return " ".join(argv[1:]), Shell.POSIX
    if program == "rtk":  # what is left of `rtk test "make check"`
        return (argv[-1] if " " in argv[-1] else ""), Shell.POSIX
    if program in _SHELLS:
        for option, value in pairwise(argv):
            if option.startswith("-") and not option.startswith("--") and "c" in option:
                return value, Shell.POSIX
    if program in _POWERSHELLS:
        return _after(argv, "-c", "-command"), Shell.POWERSHELL
    if program == "cmd":  # Git Bash needs the slash doubled
        return _after(argv, "/c", "//c"), Shell.CMD
    return "", Shell.POSIX


def _after(argv: list[str], *options: str) -> str:
    for position, word in enumerate(argv):
        if word.lower() in options:
            return " ".join(argv[position + 1 :])
    return ""


def _program(path: str) -> str:
    """A program's name. A project's own script keeps its ending, but `npm.cmd` is npm."""
    folder, _, name = path.replace("\\", "/").rpartition("/")
    name = name.partition("@")[0] or name
    stem, _, ending = name.lower().rpartition(".")
    is_installed = not folder or folder.endswith(("bin", "nodejs", "npm"))
    is_launcher = ending in ("cmd", "bat") and (is_installed or stem in ("gradlew", "mvnw"))
    is_shim = ending == "ps1" and stem in ("npm", "npx", "pnpm", "yarn")
    return stem if stem and (ending == "exe" or is_launcher or is_shim) else name


def _wrapped(argv: list[str]) -> list[str]:
    """What a wrapper or an interpreter is asked to run, else nothing."""
    program, arguments = argv[0], argv[1:]
    if program in _SHELLS or program == "node" or program.rstrip("0123456789.") in _PYTHONS:
        script = without_options(arguments, "-W -X -o")
        options = set(arguments[: len(arguments) - len(script)])
        runs_no_file = options & {"-c", "-e", "-p", "-n", "-", "--test", "--check", "--eval"}
        return [] if runs_no_file or inline_script(argv)[0] else script
    if program.startswith("$") and arguments[:1] == ["-m"]:  # `$PYTHON -m pytest`
        return arguments[1:]
    if program in _POWERSHELLS:
        script = without_options([word.lower() for word in arguments], _POWERSHELL_OPTIONS)
        return arguments[-len(script) :] if script and not inline_script(argv)[0] else []
    if program == "rtk":
        return _behind_rtk(without_options(arguments))
    if program == "nix":
        starts = [at + 1 for at, word in enumerate(argv) if word in ("-c", "--command")]
        return argv[starts[0] :] if starts else []
    if program == "command" and arguments[:1] in (["-v"], ["-V"]):
        return []
    for length in (3, 2, 1):
        if (wrapper := " ".join(argv[:length])) in _WRAPPERS:
            if program in _UP_TO_DASHES and "--" in argv:
                return argv[argv.index("--") + 1 :]
            rest = without_options(argv[length:], _WRAPPERS[wrapper])
            return rest[1:] if program.startswith(_WITH_OPERAND) else rest
    return []


def _behind_rtk(words: list[str]) -> list[str]:
    match words:
        case [verb, *rest] if verb in _RTK_RUNS_THE_REST:
            rest = without_options(rest)
            return [] if len(rest) == 1 and " " in rest[0] else rest
        case ["lint", *rest]:
            return rest if _RTK_LINTERS.intersection(rest[:1]) else ["eslint", *rest]
        case ["read", *rest]:
            return ["cat", *rest]
    return words
