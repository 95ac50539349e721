"""Masks secrets and caps long text, once, on the way in."""

import re
import string
from typing import Any

from gate_ledger.logs.records import MAX_NESTING, TooDeepError

MASK = "[masked]"
MAX_TEXT = 60_000


def _token(prefix: str, rest: str) -> tuple[str, re.Pattern[str]]:
    # The look-behind follows the prefix, because `re` only searches fast for a leading literal.
    return prefix, re.compile(rf"{re.escape(prefix)}(?<![A-Za-z0-9].{{{len(prefix)}}}){rest}")


# Each pattern runs only on text that has its prefix, which is several times faster.
_TOKENS = [
    _token("sk-", r"(?=[\w-]{0,40}[0-9A-Z])[\w-]{20,}"),  # Anthropic, OpenAI
    _token("sk_", r"(?:live|test)_\w{16,}"),  # Stripe
    _token("rk_live_", r"\w{16,}"),
    _token("gh", r"[pousr]_\w{30,}"),  # GitHub
    _token("github_pat_", r"\w{20,}"),
    _token("glpat-", r"[\w-]{20,}"),  # GitLab
    _token("xox", r"[abeprs]-[\w-]{10,}"),  # Slack
    _token("hooks.slack.com/services/", r"[\w/]{20,}"),
    _token("AKIA", r"[0-9A-Z]{16}"),  # AWS
    _token("ASIA", r"[0-9A-Z]{16}"),
    _token("AIza", r"[\w-]{30,}"),  # Google
    _token("ya29.", r"[\w-]{20,}"),
    _token("npm_", r"[A-Za-z0-9]{36}"),
    _token("pypi-AgE", r"[\w-]{30,}"),
    _token("hf_", r"[A-Za-z0-9]{30,}"),  # Hugging Face
    _token("eyJ", r"(?<![_-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*"),  # JSON web token
    # A key that was cut off has no END line, so the body is matched by its alphabet.
    _token(
        "-----BEGIN ",
        r"[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,.\\→]|-(?!-))*+"
        r"(?:-----END [A-Z ]{0,40}-----)?",
    ),
]

_ASSIGNED = (
    r"""(?P<closed>\\?["'])?(?P<sign>[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8})"""
    r"""(?:\\?"(?P<double>[^"\n\\]{1,500})|'(?P<single>[^'\n]{1,500})"""
    r"""|(?P<bare>[^\s"'`,;&|(){}\[\]<>\\=][^\s"'`,;&|(){}\[\]<>\\]{0,500}+)(?![(\[]))"""
)
# These run on a lower-case copy of the text. The last group that matches is the secret.
_NAMED = [
    (word, re.compile(re.escape(word) + rest))
    for word, rest in [
        ("pass", "(?:word|wd|phrase|(?<=_pass))" + _ASSIGNED),
        ("_pwd", _ASSIGNED),
        ("secret", _ASSIGNED),
        ("token", _ASSIGNED),
        (
            "key",
            "(?:(?<=apikey)|(?<=api[_-]key)|(?<=(?:access|secret)key)"
            "|(?<=(?:access|secret)[_-]key)|(?<=private[_-]key))" + _ASSIGNED,
        ),
        ("--password ", r"""["']?([^\s"'$-][^\s"']{2,200})"""),
        ("bearer ", r"(?=[a-z._~+/=-]{0,60}\d)([\w.~+/=-]{16,})"),
        ("authorization: basic ", r"([\w+/=]{8,})"),
        ("://", r"""[^\s:/@"']{0,100}:([^\s/"']{1,200})@"""),
    ]
]
_SECRET_NAME = re.compile(
    r"(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)$", re.I
)
_CODE = re.compile(
    r"string|boolean|number|false|undefined|required|optional|password|secret"
    r"|[a-z_]{1,40}(?:\.[a-z_]{1,40}){1,5}"
)
_LOWER_ASCII = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


def mask(text: str) -> str:
    for prefix, pattern in _TOKENS:
        if prefix in text:
            text = pattern.sub(MASK, text)
    lower = text.lower()
    if len(lower) != len(text):  # a few letters, such as İ, grow when lowered
        lower = text.translate(_LOWER_ASCII)
    spans = sorted(
        match.span(match.lastindex or 0)
        for word, pattern in _NAMED
        if word in lower
        for match in pattern.finditer(lower)
        if _is_secret(match)
    )
    return _replace(text, spans) if spans else text


def _is_secret(match: re.Match[str]) -> bool:
    """Tells `DB_PASSWORD=hunter2` from `password: string` and `token = lexer.next`."""
    value = match[match.lastindex or 0]
    if value.startswith(("$", "<", "{", MASK)):
        return False
    if match.lastgroup != "bare":
        return True
    if match["closed"] or len(value) < 4 or _CODE.fullmatch(value):
        return False
    has_digit = any(map(str.isdigit, value))
    is_password = match[0].startswith("pass") and len(value) >= 6
    return match["sign"] == "=" or is_password or (has_digit and len(value) >= 6)


def _replace(text: str, spans: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in spans:
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def head_and_tail(text: str, limit: int) -> str:
    """Verdicts stand at the start or the end, so long text loses its middle."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half} characters left out …]\n{text[-half:]}"


def safe_text(text: str) -> str:
    return head_and_tail(mask(text), MAX_TEXT) if len(text) > 8 else text


def safe_value(value: Any, depth: int = 0) -> Any:
    """A JSON value with every string made safe. Raises TooDeepError."""
    if isinstance(value, str):
        return safe_text(value)
    if depth > MAX_NESTING:
        raise TooDeepError
    if isinstance(value, list):
        return [safe_value(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {
            key: MASK if type(item) is str and _names_secret(key) else safe_value(item, depth + 1)
            for key, item in value.items()
        }
    return value


def _names_secret(key: str) -> bool:
    return _SECRET_NAME.search(key[-20:]) is not None
