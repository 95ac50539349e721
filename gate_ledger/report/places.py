"""The choices of repository and month that the page offers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from gate_ledger.questions.common.links import Link

T = TypeVar("T")


class Place(NamedTuple):
    """An empty repository or month stands for all."""

    repository: str = ""
    month: str = ""

    @property
    def key(self) -> str:
        return f"{self.month}/{self.repository}"

    def narrow(self, link: Link) -> Link:
        chosen = {name: value for name, value in self._asdict().items() if value}
        return replace(link, filters={**link.filters, **chosen})


def places_of(repository: str | None, month: str | None, by_repository: bool) -> list[Place]:
    """Every choice that takes in something of this repository and month."""
    repositories = ["", repository] if repository and by_repository else [""]
    return [
        Place(one, period) for one in repositories for period in (["", month] if month else [""])
    ]


def by_place(
    items: Iterable[tuple[str | None, str | None, T]], by_repository: bool
) -> dict[Place, list[T]]:
    """The items of each choice. Each is given after its repository and its month."""
    found = defaultdict(list)
    for repository, month, item in items:
        for place in places_of(repository, month, by_repository):
            found[place].append(item)
    return dict(found)
