"""Tells whether what a person typed after turning a plan down is feedback on that plan."""

import re

from gate_ledger.languages import cue
from gate_ledger.text.patterns import pattern

_MOST_READ = 2000
_ASSENT = pattern(
    r"\W*(?:(?:y(?:es|ep|eah|up)?|ok(?:ay)?|sure|fine|good|great|perfect|cool|nice|alright|lgtm"
    r"|thanks|thank you|sorry|oops|actually|please|now|so|and|then|just|approved?|agreed"
    r"|i (?:approve|accept|agree|like it)|go|never ?mind|my (?:bad|mistake)|you (?:can|may)"
    r"|let['’]?s|(?:(?:the|this|that) plan|plan|that|this|it|all)(?:['’]s| is)?"
    r"|(?:looks|sounds) (?:good|great|fine|right)(?: to me)?)\b\W*"
    rf"|(?:{cue('assents')})\W*){{0,12}}",
    "Yes, the plan looks good.",
    re.I,
)
_THE_PLAN = r"(?:it|this|that|(?:the |this |that |your )?plan)"
_GO_AHEAD = pattern(
    r"(?:ahead|for it|on|proceed|continue(?! planning)|carry on|keep going|resume|try again"
    r"|ship it|get started|(?:start|begin) (?:implement\w*|coding|building|work\w*|with)"
    r"|(?:start|begin|implement|execute)(?=\W*$)|(?:implement|execute) (?:phase|step) \w+"
    rf"|(?:do|implement|execute|build|run|apply|start|follow|with) {_THE_PLAN}"
    r"(?=\s*(?:$|[.,!;\n]|(?:now|please|as|and|then|step by step)\b)))\b"
    rf"|{cue('goes_ahead')}",
    "Implement the plan as written",
    re.I,
)
_RESERVATION = pattern(
    r"\b(?:but|except|instead|however|though|rather|without|only|also|don['’]?t|do not"
    r"|(?:change|update|revise|rewrite) (?:the |your )?plan)\b"
    rf"|{cue('reservation')}|{cue('but')}",
    "Go ahead, but keep the old table",
    re.I,
)
_OTHER_MATTER = pattern(
    r"(?:first,? )?(?:commit|push)(?:\W*$| (?:and|what|it|this|everything|first|my|our|all|the"
    r" (?:\w+ )?(?:changes|work))\b)|git \w+"
    r"|(?:save|write|copy|export|store|show(?: me)?) (?:the|this|that|your) plan"
    r"(?:\W*$| (?:to|into|again|in a file|as a file)\b)"
    r"|(?:unrelated|on another note|(?:different|another|new|separate) (?:topic|task|question)"
    r"|something else|forget (?:it|that|(?:the|this) plan))\s*(?:$|[.,:!;-])"
    r"|(?:stop|wait|cancel|exit|quit|no|hold on|not now|later)\W*$",
    "Commit the earlier changes",
    re.I,
)


def is_feedback(prompt: str) -> bool:
    """False for a go-ahead with no reservation, and for what is plainly another matter."""
    return not (is_go_ahead(prompt) or _OTHER_MATTER.match(_after_assent(prompt)))


def is_go_ahead(prompt: str) -> bool:
    rest = _after_assent(prompt)
    return not rest or bool(_GO_AHEAD.match(rest) and not _RESERVATION.search(rest))


def _after_assent(prompt: str) -> str:
    prompt = prompt.strip()[:_MOST_READ]
    assent = _ASSENT.match(prompt)
    return prompt[assent.end() :] if assent else prompt
