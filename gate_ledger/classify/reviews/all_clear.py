"""The words with which a reviewer sums up that it found nothing, or that the work is good."""

from gate_ledger.classify.reviews.markdown import Line
from gate_ledger.classify.reviews.products import printed
from gate_ledger.languages import cue
from gate_ledger.text.patterns import pattern

EDGE_LINES = 3  # a reviewer sums up in the first or the last few lines

_KIND = r"(?:[\w/,`-]{1,20}(?:\.\w{1,4}`?)? ){0,5}"
_NONE_OF_A_KIND = (
    rf"\b(?:no|(?:not|\w{{2,5}}n['’]t) (?:find|see) any) {_KIND}(?:errors|mismatches|gaps|flaws"
    r"|leaks|races|race conditions|silent failures|dead code|duplication|deviations|conflicts"
    r"|drift|smells|anti-?patterns|weaknesses|breaches|inaccuracies)"
    r"(?:\.?$| (?:were |was )?(?:found|detected|identified|introduced|to report)| in th)"
    r"|\b(?:findings|issues|violations): none\b|\bfound none\b|^none found"
    r"|\b(?:none|nothing) of (?:this|that|the) (?:kind|sort|type)"
)
_ALL_CLEAR = pattern(
    r"\b(?:no|zero|(?:not|\w{2,5}n['’]t) (?:find|identify|see|spot|found|notice) (?:any|an?))"
    rf" {_KIND}(?:issues?|findings?|problems?|concerns?|bugs?|blockers?|regressions?"
    r"|vulnerabilit\w{1,3}|defects?|violations?|inconsistenc\w{1,3}|contradictions?"
    r"|discrepanc\w{1,3})\b"
    rf"|{_NONE_OF_A_KIND}"
    r"|\bnothing (?:to (?:flag|fix|report|change)|blocking|actionable|survived|worth \w{1,9}ing)"
    r"|^\W{0,2}none\W{0,2}$|^(?:overall )?risk level: (?:low|none)\b"
    r"|\bno (?:breaking changes|duplication (?:was )?found|(?:\w{1,15} ){1,2}opportunit"
    r"|(?:further )?(?:changes?|action|fixes) (?:are |is )?(?:needed|required|recommended))"
    rf"|^\[\]$|{printed('all_clear')}|{cue('all_clear')}",
    "i did not find any issues",
)
_PRAISE = pattern(
    r"\b(?:looks? (?:good|correct|fine|solid)"
    r"|(?:is|are) (?:\w{1,20}ly )?(?:correct|sound|solid|fine|well-\w{1,12})"
    # Of a branch or a working tree, "clean" says only that all is committed.
    r"|(?<!branch )(?<!tree )(?<!status )(?:is|are) (?:\w{1,20}ly )?clean"
    r"|^clean(?:$|\.| [-–—])|checks out|correctly implement|implemented correctly"
    r"|(?:ready|safe|good) (?:to|for) (?:merge|ship|go)|lgtm|can (?:proceed|be merged)"
    r"|(?:all|the requested) (?:\w{1,20} ){0,3}(?:landed|applied) (?:correctly|cleanly)"
    r"|all (?:\w{1,9} )?(?:verifications|checks) pass|(?:^|\. )proceed(?: with \w{1,15})?\.$"
    r"|\bpreserves (?:the )?existing|all (?:[\w.&-]{1,20} ){0,14}(?:are|have been) "
    r"(?:\w{1,12} )?(?:met|addressed|resolved|fixed|accurate|verified|validated))"
    rf"|{cue('praise')}",
    "the change looks good",
)
_RESERVATION = pattern(
    r"\b(?:but|however|except|(?:al)?though|otherwise|most(?:ly| of)"
    r"|other than|apart from|aside from|else|other|rest|let me|after|once|until"
    rf"|not (?:yet )?(?:ready|safe|good))\b|{cue('reservation')}",
    "fine, but slow",
)
_CONTRAST = pattern(r"\b(?:but|however|except|(?:al)?though|one)\b", "however, it is slow")
_HEADS_A_PART = pattern(
    r"^(?:[\w-]{1,15} ){0,4}(?:verified|checked|clean)\b.{0,60}[:)]$", "checked, no issues found:"
)
_OF_THE_WHOLE = pattern(
    rf"(?:^\W{{0,4}}|[.:—] |\b(?:i|we) (?:\w{{1,6}} )?)(?:{_ALL_CLEAR.pattern})[^.]{{0,30}}",
    "result: no issues found",
)
# With these a reviewer clears the work only of graver faults, or of further ones.
_ONLY_OF_SOME = pattern(
    r"\b(?:block|critical|major|high|serious|significant|important|new|further|additional|more"
    r"|real|functional|correctness|breaking|regression|change|action|fixes|risk|opportunit)",
    "no blocking issues",
)


def all_clear_line(lines: list[Line]) -> Line | None:
    """The line that sums up, without reservation, that nothing or nothing grave was found."""
    return next(filter(says_all_clear, _summing_up(lines)), None)


def says_all_clear(line: Line) -> bool:
    if _HEADS_A_PART.search(line.lower):
        return False
    opening = line.lower.partition(". ")[0]
    words = line.lower if _CONTRAST.search(line.lower) else opening
    return any(_ALL_CLEAR.search(x) and not _RESERVATION.search(x) for x in (line.lower, words))


def gives_clean_bill(lines: list[Line]) -> bool:
    """Whether the reviewer sums up that it found nothing at all."""
    claims = (_OF_THE_WHOLE.search(x.lower) for x in _summing_up(lines) if says_all_clear(x))
    return any(claim and not _ONLY_OF_SOME.search(claim[0]) for claim in claims)


def praising_line(lines: list[Line]) -> Line | None:
    """The line that praises the whole work without reservation."""
    praising = (line for line in _summing_up(lines) if _PRAISE.search(line.lower))
    return next((line for line in praising if not _RESERVATION.search(line.lower)), None)


def _summing_up(lines: list[Line]) -> list[Line]:
    """The lines that may speak of the whole work."""
    edges = lines[:EDGE_LINES] + lines[-EDGE_LINES:]
    return [line for line in edges if not (line.item or line.lower.startswith("|"))]
