"""What was picked for each commit, as git's commands and their output show it."""

import re
from collections import defaultdict
from collections.abc import Sequence

from gate_ledger.records.actions import Action
from gate_ledger.text.patterns import pattern
from gate_ledger.work.attempts import Shipment
from gate_ledger.work.steps import Step, is_within, steps_of

EVERYTHING = "."

_STAGES = pattern(r"git (?:-C \S+ )?(?:add|rm|mv|reset|restore)\b", "git add cart.py")
_TAKES_ALL = {"-A", "--all", "-u", "--update"}
_COMMITS_ALL = pattern(r"-[qsvn]*a[mqnsvF]*$|--all$", "-am")
_TAKES_A_VALUE = pattern(r"-[aqsvn]*[mFCct]$|--(?:message|file|author|date|trailer)$", "-qm")
_PATH = pattern(r"(?!-)\S*[/.]\S*$", "src/cart.py")
_EARLIER_COMMIT = pattern(r"HEAD(?:~([1-9]\d?)?|\^)$", "HEAD~2")
_LISTED = pattern(
    r"^(?:[MADR][ M]? | [MD] |\t(?:modified|new file|deleted|renamed): +)(\S.*?)\r?$",
    "\tmodified:   cart.py",
    re.M,
)
_LINES_SEARCHED = 4  # for a list of a commit's files, counting back from its own


class _Index:
    """What one agent has done since its last commit."""

    def __init__(self) -> None:
        self.staged: list[str] = []
        self.unstaged: list[str] = []  # taken out again, from a folder or from everything
        self.taken_back = 0  # commits, by a reset that keeps their changes

    def follow(self, step: Step) -> None:
        match step.argv:
            case ["git", "add" | "rm" | "mv", *words]:
                paths = _paths(step, words) or ([EVERYTHING] if _TAKES_ALL & {*words} else [])
                self.staged += paths
                self.unstaged = _outside(self.unstaged, paths)
            case ["git", "reset", *words] if "--hard" not in words:
                self._reset(step, words)
            case ["git", "restore", *words] if "--staged" in words:
                self._unstage(_paths(step, words))

    def _reset(self, step: Step, words: list[str]) -> None:
        earlier = next(filter(None, map(_EARLIER_COMMIT.match, words)), None)
        paths = _paths(step, [w for w in words if _PATH.match(w) and not w.startswith("origin/")])
        if earlier and not paths:
            self.taken_back += int(earlier[1] or 1)
        if "--soft" in words:
            self.staged.append(EVERYTHING)
        else:
            self._unstage(paths or [EVERYTHING])

    def _unstage(self, paths: list[str]) -> None:
        is_all = EVERYTHING in paths
        self.staged = _outside(self.staged, paths)
        self.unstaged = [] if is_all else self.unstaged + paths


def name_contents(lines: Sequence[Action], commits: Sequence[Shipment]) -> None:
    """What an agent stages waits for its next commit, which may be some lines later."""
    made: dict[str, list[Shipment]] = defaultdict(list)
    for commit in commits:
        made[commit.action.action_id].append(commit)
    indexes: dict[str | None, _Index] = defaultdict(_Index)
    for number, action in enumerate(lines if commits else ()):
        own = {commit.step.position: commit for commit in made.get(action.action_id, ())}
        for step in steps_of(action) if own or _STAGES.search(action.command) else ():
            if step.position not in own:
                indexes[action.agent_id].follow(step)
                continue
            commit = own[step.position]
            commit.listed = _listed_in(lines[max(0, number + 1 - _LINES_SEARCHED) : number + 1])
            if paths := _named_by_commit(step):  # what is staged then waits for the next
                commit.staged = paths
            else:
                _take(commit, indexes.pop(action.agent_id, _Index()))


def _take(commit: Shipment, index: _Index) -> None:
    commit.staged, commit.unstaged = index.staged, index.unstaged
    commit.takes_back = index.taken_back
    if any(map(_COMMITS_ALL.match, commit.step.argv)):
        commit.staged, commit.unstaged = [*index.staged, EVERYTHING], []
        return
    # What was staged before this line may have been committed, or reset, outside the log.
    here = _Index()
    for step in steps_of(commit.action)[: commit.step.position]:
        here.follow(step)
    if re.search(rf"(?m)^ ?{len(here.staged)} files? changed", commit.action.answer.text):
        commit.staged = here.staged


def _named_by_commit(step: Step) -> list[str]:
    words = step.argv[2:]
    if "--" in words:
        return _paths(step, words[words.index("--") :])
    values = {at + 1 for at, word in enumerate(words) if _TAKES_A_VALUE.match(word)}
    operands = [w for at, w in enumerate(words) if at not in values and not w.startswith("-")]
    # Other words are the rest of a message whose quotes were not understood.
    return _paths(step, operands) if all(map(_PATH.match, operands)) else []


def _paths(step: Step, words: list[str]) -> list[str]:
    paths = [step.path_of(word) for word in words if not word.startswith("-")]
    return [EVERYTHING] if any(re.search(r"[${]|/:$", path) for path in paths) else paths


def _outside(paths: list[str], others: list[str]) -> list[str]:
    return [path for path in paths if not any(is_within(path, other) for other in others)]


def _listed_in(lines: Sequence[Action]) -> list[str]:
    lists = (
        _LISTED.findall(line.answer.text) for line in lines[::-1] if "git status" in line.command
    )
    return next(filter(None, lists), [])
