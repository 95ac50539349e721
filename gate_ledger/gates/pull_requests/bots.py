"""The bots that review pull requests: their logins, and all their stock phrases."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gate_ledger.records.comments import Comment
from gate_ledger.records.vocabulary import Severity
from gate_ledger.text.patterns import pattern

CODEX = "chatgpt-codex-connector"
PEOPLE = "people"
OTHER = "other"  # any other bot, or a reviewer whom the output does not name
WRITERS_OF_PROSE = (PEOPLE, OTHER, "claude")  # the other bots' summaries only describe the change


class Bot(NamedTuple):
    name: str
    logins: tuple[str, ...]  # in lower case and without "[bot]", which only some endpoints add
    summary: re.Pattern[str]  # opens its summary
    comment: re.Pattern[str] | None = None  # opens an inline comment


_RABBIT_TAG = (
    r"_\W{0,4}(?P<kind>Potential issue|Refactor suggestion|Nitpick|Verification agent)[^_\n]{0,20}_"
    r"|_[^_\n]{3,40}_(?= \| _\W{0,4}(?:Critical|Major|Minor|Trivial))"
)
_CODERABBIT = pattern(
    rf"(?:{_RABBIT_TAG})(?: \| _\W{{0,4}}(?P<rating>\w+)_)?(?: \| _[^_\n]{{1,40}}_)*",
    "_⚠️ Potential issue_ | _🟠 Major_",
)
BOTS = (
    Bot(
        "coderabbit",
        ("coderabbitai",),
        pattern(
            r"\*\*Actionable comments posted|<!-- This is an auto-generated comment: summar",
            "**Actionable comments posted: 2**",
        ),
        _CODERABBIT,
    ),
    Bot(
        "copilot",
        ("copilot", "copilot-pull-request-reviewer"),
        pattern(r"## Pull [Rr]equest [Oo]verview", "## Pull request overview"),
    ),
    Bot(
        "bugbot",
        ("cursor", "cursor-com"),
        pattern(r"<!-- BUGBOT_REVIEW|\W{0,4}(?:Cursor )?Bugbot (?:has )?rev", "✅ Bugbot reviewed"),
        pattern(
            r"### (?=(?:Bug: )?[^\n]{1,200}?\s{1,4}(?:<!--[^>]{0,40}|)"
            r"\*\*(?P<rating>Critical|High|Medium|Low) Severity)",
            "### The lock leaks\n\n**High Severity**",
        ),
    ),
    Bot(
        "codex",
        (CODEX,),
        pattern(r"### \W{0,3}Codex Review|Codex Review:", "### 💡 Codex Review"),
        pattern(
            r"(?:\*\*)?(?:<sub>){0,2}!\[(?P<rating>P\d) Badge\]\([^)\s]{0,200}\)(?:</sub>){0,2}",
            "**<sub><sub>![P1 Badge](badge.svg)</sub></sub> Keep the lock**",
        ),
    ),
    Bot(
        "claude",
        ("claude", "claude-code"),
        pattern(r"\*\*Claude (?:finished|encountered)", "**Claude finished @dev's task**"),
    ),
    Bot(
        "gemini",
        ("gemini-code-assist",),
        pattern(r"## Summary of Changes\s+Hello @", "## Summary of Changes\n\nHello @dev"),
        pattern(
            r"(?:!\[(?:security-)?(?P<rating>critical|high|medium|low)\]\([^)\s]{0,200}\) ?"
            r"(?:!\[security\]\([^)\s]{0,200}\) ?)?)+",
            "![high](high-priority.svg)",
        ),
    ),
    Bot(
        "greptile",
        ("greptile-apps", "greptile"),
        pattern(r"(?:<h\d>|#+ )Greptile (?:Summary|Overview)", "<h3>Greptile Summary</h3>"),
        pattern(
            r"\*\*(?P<kind>logic|syntax|style):\*\*"
            r'|(?:<a href="#">)?<img alt="(?P<rating>P\d)"[^>]{0,300}>(?:</a>)?',
            "**logic:** the lock leaks",
        ),
    ),
)
LOGINS = {login: bot.name for bot in BOTS for login in bot.logins}
# Some endpoints give these without "[bot]".
_AUTOMATA = {"github-actions", "github-advanced-security", "codecov", "vercel", "netlify"}
_AUTOMATA |= {"dependabot", "renovate", "sonarqubecloud", "sourcery-ai", "cubic-dev-ai", "sentry"}

# CodeRabbit's Minor is the third of four grades, above its nits.
RATINGS = {"minor": Severity.MEDIUM, "style": Severity.LOW}
COUNT = pattern(
    r"(?:(?P<actionable>Actionable comments posted): |and generated |and found |reviewed, )"
    r"(?P<count>\d{1,4}|no)(?:\*\*| (?:new )?(?:comment|potential issue|issue|bug))",
    "Copilot reviewed 2 out of 2 changed files in this pull request and generated no comments.",
)
CLEAN = pattern(
    r"No actionable comments were generated|Didn't find any major issues",
    "Codex Review: Didn't find any major issues.",
)
# Codex shows eyes while it reviews, and gives a thumbs-up if it finds nothing.
THUMBS_UP = pattern(
    r'codex-connector\[bot\](?:"(?:(?!"content"|\}\s*,\s*\{|\}\n\{).){0,1500}"content")?'
    r'[ \t:="]{1,4}\+1\b|(?:^|"content": ?")\+1[ \t:",]{1,4}(?:\w{1,9}": ?")?chatgpt-codex',
    "chatgpt-codex-connector[bot]:+1",
    re.S | re.M,
)
FAILED = pattern(
    r"## Rate limit exceeded|(?:Copilot|Claude) encountered an error"
    r"|reached your Codex usage limits|reached your daily quota limit",
    "> ## Rate limit exceeded",
)
AGENTS_SIGNATURE = pattern(r"Generated with \[?Claude Code", "🤖 Generated with [Claude Code]")

_SECTION = r"<summary>\W{0,4}(?P<section>[A-Z][\w ]{1,30}) comments? \(\d+\)</summary>"
_FOLDED = pattern(
    rf"{_SECTION}|<summary>(?P<path>[^<\s]{{1,300}}) \(\d+\)</summary>"
    r"|^`(?P<line>\d{1,6})(?:-\d{1,6})?`: |<summary>\W{0,4}(?:Prompt for all|Review (?:info|det))",
    "<summary>🧹 Nitpick comments (2)</summary>",
    re.M,
)
_FOLDED_SECTIONS = {"Nitpick", "Outside diff range", "Critical", "Major", "Minor"}
_SUPPRESSED = pattern(
    r"(?:[Ss]uppressed comments?|Comments? suppressed[\w ]{0,30}) \(\d+\)(.*?)(?:</details>|\Z)",
    "<summary>Comments suppressed due to low confidence (1)</summary>",
    re.S,
)
_SUPPRESSED_PLACE = pattern(
    r"^\*\*([^*\n]{1,300}):(\d{1,6})\*\*\s+(?:[*-] )?", "**cart.py:12**\n* It leaks.", re.M
)
_QUOTED = pattern(r"^> ?", "> text", re.M)
_ASIDES = pattern(
    r"<details>.*?(?:</details>|\Z)|<!--.*?(?:-->|\Z)|```.*?(?:```|\Z)|\*\*\w+ Severity\*\*"
    r"|</?(?:details|blockquote|sub|sup|p|a|img|picture|source)\b[^>]{0,2000}>?",
    "<!-- DESCRIPTION START -->",
    re.S,
)


def reviewer_of(comment: Comment) -> str:
    """The name of a bot, or PEOPLE or OTHER."""
    author = (comment.author or "").lower()
    login = author.removesuffix("[bot]")
    if login in LOGINS:
        return LOGINS[login]
    if login and login == author and login not in _AUTOMATA:
        return PEOPLE
    signed = (bot for bot in BOTS if bot.summary.match(comment.body) or _tag(bot, comment.body))
    return next((bot.name for bot in signed), OTHER)


def tag_of(text: str, start: int = 0) -> re.Match[str] | None:
    """The badge or label with which a bot opens an inline comment."""
    return next(filter(None, (_tag(bot, text, start) for bot in BOTS)), None)


def opens_summary(text: str, start: int = 0) -> bool:
    return any(bot.summary.match(text, start) for bot in BOTS)


def prose_of(body: str) -> str:
    """What a comment says, without its tag, its code and what is folded away."""
    tag = tag_of(body)
    return _ASIDES.sub("", body[tag.end() :] if tag else body).strip()


def unfolded(summary: Comment) -> Iterator[Comment]:
    """The comments on the code that a bot puts inside its summary."""
    yield from _folded_by_coderabbit(summary)
    yield from _folded_by_copilot(summary)


def _folded_by_copilot(summary: Comment) -> Iterator[Comment]:
    """Those that it is less sure of, and leaves out of its count."""
    section = _SUPPRESSED.search(summary.body)
    parts = _SUPPRESSED_PLACE.split(section[1])[1:] if section else []
    for path, line, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield Comment(
            body=body.strip(),
            author="copilot",
            path=path,
            line=int(line),
            pull_request=summary.pull_request,
            is_inline=True,
            is_folded=True,
        )


def _folded_by_coderabbit(summary: Comment) -> Iterator[Comment]:
    """Nits, and those outside the diff."""
    text = _QUOTED.sub("", summary.body)
    marks = list(_FOLDED.finditer(text))
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    section = path = None
    for mark, end in zip(marks, ends, strict=False):
        if not (mark["path"] or mark["line"]):
            section = mark["section"]
        path = mark["path"] or path
        if mark["line"] and section in _FOLDED_SECTIONS:
            body = text[mark.end() : end].strip()
            yield Comment(
                body=f"_Nitpick_\n\n{body}" if section == "Nitpick" and not tag_of(body) else body,
                author="coderabbitai",
                path=path,
                line=int(mark["line"]),
                pull_request=summary.pull_request,
                is_inline=True,
                is_folded=True,
            )


def _tag(bot: Bot, text: str, start: int = 0) -> re.Match[str] | None:
    return bot.comment.match(text, start) if bot.comment else None
