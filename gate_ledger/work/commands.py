"""What a shell command changes, as far as its words show."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from gate_ledger.records.actions import Change
from gate_ledger.shell import without_options
from gate_ledger.text.patterns import pattern
from gate_ledger.work.edits import EditKind, is_source, kind_of
from gate_ledger.work.steps import Step

# Spares most lines from being parsed.
MAY_CHANGE = pattern(
    r">(?!&| ?/dev/)|write|fmt|format|fix|generate|codegen|accept|update-?[sS]nap"
    r"|\b(?:sed -\S*i|sed .{0,200} -i|perl|sd|tee|rm|mv|cp|patch|black|isort|gofumpt|goimports"
    r"|open\(|apply|restore|revert|reset|checkout|switch|stash|merge|rebase|pull|cherry-pick)",
    "sed -i s/a/b/ cart.py",
)
_FORMATTER = pattern(
    r"(?:black|isort|rustfmt|ruff format|(?:cargo(?: \+\S+)?|go|deno|tofu|terraform|zig) fmt"
    r"|(?:dotnet|mix|dart) format|(?:gofmt|gofumpt|goimports|shfmt|prettier)(?: \S+)* -l?w"
    r"|clang-format(?: \S+)* -i|(?:make|just|task|npm|pnpm|yarn|bun|mise)(?: run)? "
    r"(?:fmt|format|fix|(?:lint|format)[:-](?:fix|write)))(?: |$)",
    "ruff format .",
)
_ONLY_COMPARES = {"--check", "--check-only", "--diff", "--verify-no-changes", "-check", "--version"}
_FIXES = {"--fix", "--write", "--apply", "--autocorrect", "--fix-only"}
_SNAPSHOTS = pattern(
    r"\binsta (?:.* --)?accept|--(?:update-?snapshots?|snapshot-update)\b", "insta accept", re.I
)
_GENERATES = pattern(r"(?:\S+ ){1,2}(?:\S+:)?(?:generate|codegen)\b", "go generate ./...")
_REWRITERS = {"sed", "gsed", "perl", "sd"}
_IN_PLACE = pattern(r"-(?!iname|ipath)[0a-zA-Z]{0,4}i(?!nt)|--in-place", "-i.bak")
_SOUGHT = pattern(r"(?:--include=)?\*\.\w+$", "*.py")
_INTERPRETER = pattern(r"(?:python[\d.]*|node|ruby|bun|deno)$", "python3")
_LITERAL = r"""["']([^"'\s]{1,200})["']"""
_WRITES = pattern(
    # Each choice opens with a plain letter, so that the search can skip ahead to one.
    rf"""Path\({_LITERAL}\)\.write_(?:text|bytes)\(|\.write_(?:text|bytes)\("""
    rf"""|open\((?:{_LITERAL}|[^,\n]{{1,200}}), ?(?:mode=)?["'][wa]"""
    rf"""|writeFile(?:Sync)?\((?:{_LITERAL})?|File\.write\((?:{_LITERAL})?""",
    "Path('cart.py').write_text(text)",
)
_NAMED_FILE = pattern(r"""["']((?:[\w@.~$()\[\]-]*/)*[\w.-]*\w\.[a-z]{1,7})["']""", "'a/cart.py'")
_OPENED_FILE = pattern(
    rf"(?:\b(?:Path|open|readFileSync)\(|^ *\w+ ?= ?|^ *\w+\(\s*|/ ){_LITERAL}",
    "Path('a.py')",
    re.M,
)
_FILE_ENDING = pattern(
    r"(?:\.(?:mdx?|rst|txt|tex|json|ya?ml|toml|ini|cfg|xml|csv|lock|snap|\w+ignore)"
    r"|\b(?:Make|Docker)file)$",
    "a.json",
)
_BUILT = pattern(r"(?:^|/)(?:dist|build|target|coverage|htmlcov)[/.]", "dist/cart.js")
_SCRIPT_FAILED = pattern(r'^ +File "<(?:stdin|string)>", line', '  File "<stdin>", line 4', re.M)
_BRINGS_OTHER_WORK = {"merge", "rebase", "pull", "checkout", "switch"}
_STARTS_BRANCH = {"-b", "-B", "-c", "-C", "--orphan"}
_LEAVES_FILES = {"--check", "--stat", "--cached"}
_CARRIES_ON = {"--abort", "--continue", "--quit", "--skip"}


class Effect(NamedTuple):
    change: Change
    kind: EditKind | None = None  # where the file does not tell it
    is_undoing: bool = False


_SOMEWHERE = Change("")


def effects_of(step: Step) -> list[Effect]:
    return [*_by_redirection(step), *_by_program(step)]


def _by_redirection(step: Step) -> Iterator[Effect]:
    command = step.command
    is_typed_out = command.argv[0] in ("cat", "tee")
    targets = [*command.outputs, *(_operands(step) if command.argv[0] == "tee" else ())]
    for path in filter(_is_known_file, map(step.path_of, targets)):
        yield Effect(Change(path, new=command.stdin if is_typed_out else ""))


def _by_program(step: Step) -> list[Effect]:
    program, *arguments = step.argv
    if program == "git":
        return _by_git(step)
    if program in _REWRITERS or (program == "find" and not _REWRITERS.isdisjoint(arguments)):
        is_in_place = any(map(_IN_PLACE.match, arguments)) or (program == "sd" and arguments[2:])
        return _by_rewriting(step) if is_in_place else []
    if program in ("rm", "mv", "cp"):
        paths = _moved(step) if program != "rm" else _operands(step)
        paths = [path for path in paths if not _BUILT.search(path)]
        effects = [effect for effect in _of_files(step, paths) if effect.change.path]
        return [*_backup(step), *effects]
    if program == "patch":
        return [] if "--dry-run" in arguments else [Effect(_SOMEWHERE)]
    if _INTERPRETER.match(program) and (effects := _by_script(step)):
        return effects
    return _by_tool(step)


def _by_rewriting(step: Step) -> list[Effect]:
    """Where a search finds the files, a pattern such as `*.py` still shows their kind."""
    search = step.line[step.position - 1] if "xargs" in step.command.written else step.command
    sought = {kind_of(Change(word), ()) for word in search.argv if _SOUGHT.match(word)}
    if sought:
        return [Effect(_SOMEWHERE, kind) for kind in sorted(sought)]
    operands = _operands(step)[2 if step.argv[0] == "sd" else 1 :]
    return _of_files(step, [word for word in operands if not re.match(r"s\W|/.*/[a-z]$", word)])


def _by_tool(step: Step) -> list[Effect]:
    words = " ".join(step.argv)
    lower = words.lower()
    if ("snap" in lower or "insta " in lower) and _SNAPSHOTS.search(words):
        return [Effect(_SOMEWHERE, EditKind.TEST)]
    is_formatter = _FORMATTER.match(words) or not _FIXES.isdisjoint(step.argv)
    if is_formatter and _ONLY_COMPARES.isdisjoint(step.argv):
        return [Effect(_SOMEWHERE, EditKind.FORMAT)]
    is_generator = _GENERATES.match(words) and step.argv[0] not in ("echo", "grep", "rg", "gh")
    return [Effect(_SOMEWHERE, EditKind.POSSIBLE)] if is_generator else []


def _by_script(step: Step) -> list[Effect]:
    """A script that is typed out. If it writes to a variable, that may be any file it names."""
    script = f"{step.command.stdin}\n{' '.join(step.argv[1:])}"
    targets = ["".join(write.groups("")) for write in _WRITES.finditer(script)]
    if not targets or _SCRIPT_FAILED.search(step.action.answer.text):
        return []
    # A script that writes a report names many files that it does not open.
    given = [word for word in step.argv[1:] if _is_known_file(word)]
    opened = [*filter(_is_known_file, _OPENED_FILE.findall(script)), *given]
    named = targets if all(targets) else opened or _NAMED_FILE.findall(script)
    effects = _of_files(step, list(dict.fromkeys(named)))
    return effects if effects[0].change.path else [Effect(_SOMEWHERE, EditKind.POSSIBLE)]


def _by_git(step: Step) -> list[Effect]:
    verb, *rest = step.argv[1:] or [""]
    operands = _operands(step)[1:]
    if _undoes(verb, rest):
        paths = rest[rest.index("--") + 1 :] if "--" in rest else operands
        return [effect._replace(is_undoing=True) for effect in _of_files(step, paths)]
    if verb in ("rm", "mv") and "--cached" not in rest:
        return _of_files(step, operands)
    is_applied = verb in ("apply", "am", "cherry-pick") and _LEAVES_FILES.isdisjoint(rest)
    is_popped = verb == "stash" and operands[:1] in (["pop"], ["apply"])
    if is_applied or is_popped or _leaves_merge_open(step):
        return [Effect(_SOMEWHERE)]
    if verb == "checkout" and operands and _is_known_file(operands[-1]):
        return _of_files(step, operands)
    stays = not _STARTS_BRANCH.isdisjoint(rest) and len(operands) == 1
    is_move = verb in _BRINGS_OTHER_WORK and not stays
    return [Effect(_SOMEWHERE, EditKind.POSSIBLE)] if is_move else []


def _leaves_merge_open(step: Step) -> bool:
    """Then the next commit holds all that was merged."""
    if step.argv[1:2] not in (["merge"], ["pull"]):
        return False
    is_asked = not {"--squash", "--no-commit"}.isdisjoint(step.argv)
    output = step.action.answer.text
    return is_asked or "CONFLICT (" in output or "Automatic merge failed" in output


def _undoes(verb: str, rest: list[str]) -> bool:
    match verb:
        case "restore":
            return bool({"--worktree", "-W"} & {*rest}) or not {"--staged", "-S"} & {*rest}
        case "revert":
            return _CARRIES_ON.isdisjoint(rest)
        case "reset":
            return "--hard" in rest
        case "checkout":
            return "--" in rest or rest == ["."]
        case "stash":
            return not rest or rest[0] in ("push", "save") or rest[0].startswith("-")
    return False


def _backup(step: Step) -> list[Effect]:
    """The copy of a file under a name such as `cart.py.bak`, from which it may be put back."""
    match _operands(step):
        case [source, target] if step.argv[0] != "rm" and _is_known_file(source):
            is_backup = not _is_known_file(target)
            return [Effect(Change(step.path_of(target)), EditKind.SCRATCH)] if is_backup else []
    return []


def _moved(step: Step) -> list[str]:
    """The files that `cp` or `mv` makes, and those that `mv` takes away."""
    *sources, target = _operands(step) or [""]
    into_folder = [posixpath.join(target, posixpath.basename(source)) for source in sources]
    made = [target] if posixpath.splitext(target)[1] else into_folder
    return made + (sources if step.argv[0] == "mv" else [])


def _of_files(step: Step, words: list[str]) -> list[Effect]:
    """A change of each file that the words name, or else one of files that are not named."""
    paths = filter(_is_known_file, map(step.path_of, words))
    return [Effect(Change(path)) for path in paths] or [Effect(_SOMEWHERE)]


def _is_known_file(path: str) -> bool:
    """A word with another ending, or none, is as often a folder, a pattern or an output."""
    return is_source(path) or bool(_FILE_ENDING.search(path))


def _operands(step: Step) -> list[str]:
    return [word for word in without_options(step.argv[1:]) if word and not word.startswith("-")]
