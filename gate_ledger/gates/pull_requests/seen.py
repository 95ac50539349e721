"""Knows a comment when it is read again, in another projection or cut at another length."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from functools import lru_cache

from gate_ledger.gates.pull_requests.bots import prose_of
from gate_ledger.records.comments import Comment
from gate_ledger.records.stamps import digest
from gate_ledger.text.patterns import compile_lazily

_COMPARED = 400  # letters
_STRAY = 16  # letters that a script may print after a body that it cut
_KEYED = 50
_MOST_ALIKE = 500  # comments that one is compared with, of those that nothing else tells apart
_PREFIXES = (0, 8, 16, 32, 48, 64, 96, 128, 192, 256)  # lengths by which a comment is filed
_FIELDS = ("comment_id", "posted_at", "pull_request", "path", "state")
_NO_LETTERS = compile_lazily(r"\\[nrt]|[\W_]")


def letters(text: str) -> str:
    """The text without all that quoting and printing can change."""
    return _NO_LETTERS.sub("", text).lower()


class Seen:
    """Comments are filed by their fields and first words, so that each is compared with few."""

    def __init__(self) -> None:
        self._comments: list[Comment] = []
        self._starts: list[str] = []
        self._filed: dict[Hashable, set[int]] = defaultdict(set)

    def new_among(self, comments: Sequence[Comment]) -> list[Comment]:
        """Those of one output that were not read before. The others add to their first reading."""
        new: list[tuple[Comment, str]] = []
        taken: set[int] = set()
        for comment in comments:
            start = letters(comment.body[: 4 * _COMPARED])[:_COMPARED]
            number = self._first_reading(comment, start, taken)
            if number is None:
                new.append((comment, start))
                continue
            taken.add(number)
            first, before = self._comments[number], copy(self._comments[number])
            _complete(first, comment)
            if first != before or len(start) > len(self._starts[number]):
                self._starts[number] = max(self._starts[number], start, key=len)
                self._file(number)
        for comment, start in new:
            self._comments.append(comment)
            self._starts.append(start)
            self._file(len(self._comments) - 1)
        return [comment for comment, _ in new]

    def _first_reading(self, comment: Comment, start: str, taken: set[int]) -> int | None:
        """The earliest of those that fit best."""
        if comment.is_inline and comment.comment_id:
            same_id = self._under(comment, [("comment_id", comment.comment_id)])[0] - taken
            if same_id:
                return min(same_id)
        best, best_fit = None, 0
        for number in sorted(self._candidates(comment, start) - taken)[:_MOST_ALIKE]:
            fit = _fit(comment, start, self._comments[number], self._starts[number])
            if fit > best_fit:
                best, best_fit = number, fit
            if fit > len(start):  # no other can fit better
                break
        return best

    def _candidates(self, comment: Comment, start: str) -> set[int]:
        """All that can fit are found by the words, and also by any one field. The fewest do."""
        by_words: list[Hashable] = [("begins", _stem(start))]
        by_words += [("stem", prefix) for prefix in _prefixes(start)]
        if comment.is_inline and (opening := _opening(comment.body)):
            by_words.append(("opening", opening))
        ways = [self._under(comment, by_words)]
        for field in _FIELDS:
            if value := getattr(comment, field):
                ways.append(self._under(comment, [(field, value), (field, None)]))
        return set().union(*min(ways, key=lambda found: sum(map(len, found))))

    def _under(self, comment: Comment, keys: Iterable[Hashable]) -> list[set[int]]:
        return [self._filed.get((comment.is_inline, key), set()) for key in keys]

    def _file(self, number: int) -> None:
        comment, start = self._comments[number], self._starts[number]
        keys: list[Hashable] = [("stem", _stem(start)), ("opening", _opening(comment.body))]
        keys += [("begins", prefix) for prefix in _prefixes(start)]
        keys += [(field, getattr(comment, field) or None) for field in _FIELDS]
        for key in keys:
            self._filed[comment.is_inline, key].add(number)


def _prefixes(start: str) -> list[str]:
    return [start[:length] for length in _PREFIXES if length <= len(start)]


def _stem(start: str) -> str:
    """The longest prefix that any longer reading of the comment must have too."""
    return _prefixes(start[: max(len(start) - _STRAY, _KEYED)])[-1]


def give_keys(comments: Iterable[Comment]) -> None:
    """A key comes from a comment's first words, since many projections leave out its id."""
    times: Counter[str] = Counter()
    for comment in comments:
        words = letters(prose_of(comment.body))[: _KEYED if comment.is_inline else _COMPARED]
        name = words or str(comment.comment_id or (comment.path, comment.line, comment.state))
        name = f"{comment.pull_request} {name}"
        comment.key = digest(name, str(times[name]))
        times[name] += 1


def _fit(new: Comment, start: str, old: Comment, old_start: str) -> int:
    """How surely two of one kind, inline or not, are one comment; 0 if they are not."""
    if start and old_start and start[:8] != old_start[:8]:
        return 0
    pairs = [(getattr(new, field), getattr(old, field)) for field in _FIELDS]
    if any(a and b and a != b for a, b in [*pairs, (_login(new), _login(old))]):
        return 0
    if not (start and old_start):  # a review's state alone
        return int(bool(new.state and old.state) or new.body == old.body)
    shortest = min(len(start), len(old_start))
    shared = next((n for n in range(shortest) if start[n] != old_start[n]), shortest)
    is_same = shared == shortest or shared >= max(shortest - _STRAY, _KEYED)
    # A filter such as `grep` may have dropped what stood before the first words.
    is_same = is_same or (new.is_inline and _opening(new.body) == _opening(old.body) != "")
    return shared + (new.line == old.line) if is_same else 0


@lru_cache(maxsize=_MOST_ALIKE)
def _opening(body: str) -> str:
    return letters(prose_of(body).partition("\n")[0])


def _login(comment: Comment) -> str:
    """Its first part, which is the same at every endpoint."""
    return (comment.author or "").lower().removesuffix("[bot]").partition("-")[0]


def _complete(first: Comment, again: Comment) -> None:
    first.body = max(first.body, again.body, key=len)
    first.is_resolved_later = again.is_resolved or first.is_resolved_later
    for field in (*_FIELDS, "thread_id", "author", "line", "is_reply", "is_authors"):
        setattr(first, field, getattr(first, field) or getattr(again, field))
