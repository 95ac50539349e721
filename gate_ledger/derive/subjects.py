"""What a review says about which piece of work it is of."""

import re
from functools import cached_property, lru_cache

from gate_ledger.languages import cue
from gate_ledger.records.actions import Action
from gate_ledger.records.checks import Check
from gate_ledger.text.patterns import compile_lazily, pattern
from gate_ledger.text.words import file_names, overlap, words_of

_NUMBERED = pattern(
    r"\b(task|phase|story|pr|pull request|issue|ticket|milestone|epic|part|chunk|batch|wave)"
    r"[ #-]{1,2}(\d{1,6}[a-z]?(?:[.-]\d{1,3}){0,3})\b",
    "Review Task 3",
    re.I,
)
_ID_ARGUMENT = compile_lazily(r"(task|story|pr|issue|ticket)_?(?:id|number)?", re.I)
_AGAIN = pattern(
    r"\bre-?(?:review|check|verif|audit|validat|assess)|\b(?:review|look|check) (?:\w{1,20} )?again"
    r"|\b(?:round|pass|iteration) ?#?[2-9]"
    r"|\b(?<![/.-])(?<!api )[rv][2-9]\b(?!/|\.\d)"  # not the version of a path or an API
    r"|\b(?:second|third|another) (?:round|pass|look)"
    r"|\bfollow-up review"
    r"|\b(?:verify|confirm|check)\b[^.\n]{0,40}\b(?:fix(?:es|ed)|addressed|resolved)"
    r"|^\W{0,5}(?:i(?:'ve| have)? )?(?:fixed|addressed|applied)\b|\bhas been (?:updated|revised)"
    r"|\b(?:updated|revised) (?:plan|design|spec)"
    r"|\b(?:previous|prior|earlier|your) (?:review|feedback)"
    rf"|\bafter (?:the )?fix|{cue('looks_again')}",
    "re-review the cart",
)
_RETURNS_TO_REVIEW = pattern(
    r"\bre-?run\b[^.\n]{0,30}\breview"
    r"|\b(?:fix|address|resolve|apply)\b[^.\n]{0,40}\b(?:findings?|feedback|review(?:er)?s?)\b",
    "address the findings",
)
_GENERIC = words_of(
    """review reviewing verify check audit run final full quick recent latest current new updated
    revised again round pass second third fix fixes fixed code change changes implementation plan
    design module feature file diff branch commit task phase story please thoroughly agent"""
)
_OPENING = 400
_LONGEST_TEXT = 6000
_REWORDED = 0.75  # with more than this share of its words in another, a subject is the same


class Work:
    def __init__(self, check: Check, action: Action | None) -> None:
        self.check = check
        self._arguments = action.arguments if action else {}

    @cached_property
    def numbers(self) -> dict[str, str]:
        """Such as {"task": "3"}. The request, which may mention others, is the last resort."""
        numbers = {
            named[1].lower(): str(value)
            for name, value in self._arguments.items()
            if (named := _ID_ARGUMENT.fullmatch(name)) and value and " " not in str(value)
        }
        found = _NUMBERED.findall(self.check.title) or _NUMBERED.findall(
            self.check.request[:_OPENING]
        )
        for kind, number in found:
            numbers.setdefault(kind.lower().replace("pull request", "pr"), _first_of(number))
        return numbers

    @cached_property
    def subject(self) -> frozenset[str]:
        """The title's own words: what is reviewed, or in which role."""
        return words_of(self.given[:_OPENING] or self.check.title) - _GENERIC

    @cached_property
    def files(self) -> set[str]:
        """Those that a tool is given."""
        return file_names(self.given[:_LONGEST_TEXT])

    @cached_property
    def given(self) -> str:
        """A tool's arguments, where they are its whole request. Their names say nothing."""
        is_bare = self.check.title.startswith("{")
        return " ".join(map(str, self._arguments.values())) if is_bare else ""

    @cached_property
    def text(self) -> frozenset[str]:
        return words_of(self.check.request[:_LONGEST_TEXT])

    @cached_property
    def says_again(self) -> bool:
        return says_again(self.check.title) or says_again(self.check.request)

    def differs_from(self, other: "Work") -> bool:
        return any(other.numbers.get(kind, n) != n for kind, n in self.numbers.items())

    def repeats(self, other: "Work") -> bool:
        """Titles that each have words of their own name other work, or another panel member."""
        if self.files and other.files:
            return not self.files.isdisjoint(other.files)
        a, b = self.subject, other.subject
        return not (a and b) or overlap(a, b) > _REWORDED

    def shares_number_with(self, other: "Work") -> bool:
        return bool(self.numbers.items() & other.numbers.items()) and not self.differs_from(other)


def _first_of(number: str) -> str:
    """The start of a range, such as 2.1-2.4. Without a point, 2-4 may be one story's number."""
    start = number.lower().partition("-")[0]
    return start if "." in start else number.lower()


def says_again(request: str) -> bool:
    return bool(_AGAIN.search(request[:_OPENING].lower()))


@lru_cache(maxsize=1024)  # a prompt lies between many pairs of reviews
def returns_to_review(prompt: str) -> bool:
    """Whether a person's request carries on the work of an earlier review."""
    return says_again(prompt) or bool(_RETURNS_TO_REVIEW.search(prompt[:_OPENING].lower()))
