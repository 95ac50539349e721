"""Pairs each launch with the errand that it started, and leaves a tie unmatched."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from gate_ledger.derive.groups import group_names
from gate_ledger.records.errands import Errand, ErrandKind, Launch
from gate_ledger.work.timeline import Timeline, timelines_by

Pairs = dict[str, str]  # a launch's check id to an errand's id
Options = dict[str, set[str]]  # a launch's check id to the errands that it may have started

_START = attrgetter("started_at")
_WORDS_COMPARED = 100


def match(launches: Sequence[Launch], errands: Sequence[Errand]) -> Pairs:
    by_time = Timeline(errands, _START)
    pairs: Pairs = {}
    for candidates in _ways_to_match(by_time):
        pairs |= _more_pairs(launches, by_time, candidates, pairs)
    return pairs


def possible_pairs(
    launches: Sequence[Launch], errands: Sequence[Errand]
) -> Iterator[tuple[Launch, Errand]]:
    """All that `match` weighs. Sessions that no chain of these joins can be matched apart."""
    for candidates in _ways_to_match(Timeline(errands, _START)):
        yield from ((launch, errand) for launch in launches for errand in candidates(launch))


def _ways_to_match(by_time: Timeline[Errand]) -> list[Callable[[Launch], list[Errand]]]:
    """The strongest evidence goes first: an id, then the prompt's words, then folder and time."""
    by_session = timelines_by(lambda errand: errand.session_id, by_time, _START)

    def by_id(launch: Launch) -> list[Errand]:
        own = by_session[launch.named_session or ""]
        return _during(launch, own) if launch.kind is ErrandKind.RESUMED else own[:1]

    def by_words(launch: Launch) -> list[Errand]:
        if launch.named_session or not (words := _words(launch.prompt)):
            return []
        alike = (e for e in _during(launch, by_time) if _words(e.prompt) == words)
        return [e for e in alike if not launch.is_folder_sure or _is_in_folder(launch, e)]

    def by_folder(launch: Launch) -> list[Errand]:
        near = [] if launch.named_session else _during(launch, by_time)
        return [errand for errand in near if _is_in_folder(launch, errand)]

    return [by_id, by_words, by_folder]


def _more_pairs(
    launches: Sequence[Launch],
    by_time: Sequence[Errand],
    candidates: Callable[[Launch], list[Errand]],
    known: Pairs,
) -> Pairs:
    waiting = {launch.check_id: launch for launch in launches if launch.check_id not in known}
    taken = set(known.values())
    options = {
        check_id: {e.errand_id for e in candidates(launch) if e.session_id != launch.session_id}
        - taken
        for check_id, launch in waiting.items()
    }
    started_at = {errand.errand_id: errand.started_at for errand in by_time}
    pairs: Pairs = {}
    for group in _rivals(options):
        wanted = sorted(set().union(*group.values()), key=lambda id_: (started_at[id_], id_))
        if len(wanted) == len(group):  # or a log is missing, and nothing says whose
            pairs |= _by_elimination(group) or _in_line_order([waiting[c] for c in group], wanted)
    return {check_id: id_ for check_id, id_ in pairs.items() if id_ in options[check_id]}


def _rivals(options: Options) -> list[Options]:
    """The groups of launches that compete for the same errands."""
    names = group_names(tuple(errand_ids) for errand_ids in options.values() if errand_ids)
    groups: dict[str, Options] = defaultdict(dict)
    for check_id, errand_ids in options.items():
        if errand_ids:
            groups[names[min(errand_ids)]][check_id] = errand_ids
    return list(groups.values())


def _by_elimination(group: Options) -> Pairs:
    """The only way to give each launch an errand of its own, or nothing if there is not one."""
    pairs: Pairs = {}
    while group:
        forced = {check_id: min(ids) for check_id, ids in group.items() if len(ids) == 1}
        taken = set(forced.values())
        if not forced or len(taken) < len(forced):
            return {}
        pairs |= forced
        group = {check_id: ids - taken for check_id, ids in group.items() if check_id not in forced}
    return pairs


def _in_line_order(launches: list[Launch], errand_ids: list[str]) -> Pairs:
    """Commands that run one after another on one line begin in that order."""
    if len({each.action_id for each in launches}) > 1 or any(each.is_detached for each in launches):
        return {}
    ordered = sorted(launches, key=attrgetter("position"))
    return {launch.check_id: id_ for launch, id_ in zip(ordered, errand_ids, strict=True)}


def _during(launch: Launch, by_time: Timeline[Errand]) -> list[Errand]:
    within = by_time.between(launch.earliest, launch.latest)
    return [e for e in within if (e.source, e.kind) == (launch.source, launch.kind)]


def _words(prompt: str) -> list[str]:
    return re.findall(r"\w+", prompt)[:_WORDS_COMPARED]


def _is_in_folder(launch: Launch, errand: Errand) -> bool:
    expected, actual = _comparable(launch.folder), _comparable(errand.folder)
    if launch.is_folder_sure:
        return expected == actual
    return expected.startswith(actual) or actual.startswith(expected)


def _comparable(folder: str) -> str:
    """Git Bash writes `C:\\a` as `/c/a`, and on macOS `/tmp` is `/private/tmp`."""
    folder = re.sub(r"^(\w):", r"/\1", folder.replace("\\", "/").lower())
    return folder.removeprefix("/private").rstrip("/") + "/"
