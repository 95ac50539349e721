"""Masks secrets and caps long text, once, on the way in."""

import re
from typing import Any

from gate_ledger.logs import phrases
from gate_ledger.logs.records import MAX_NESTING, TooDeepError

MASK = "[masked]"
MAX_TEXT = 60_000

# Each key holds the openings of a form, and its value the pattern of what follows.
# A token is masked whole, and must start a word.
_TOKENS = {
    ("sk-",): r"(?=[\w-]{0,40}[0-9A-Z])[\w-]{20,}",  # Anthropic, OpenAI
    ("sk_live_", "sk_test_", "rk_live_", "whsec_"): r"\w{16,}",  # Stripe
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"): r"\w{20,}",  # GitHub
    ("glpat-",): r"[\w-]{20,}",  # GitLab
    ("xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-"): r"[\w-]{10,}",  # Slack
    ("hooks.slack.com/services/",): r"[\w/]{20,}",
    ("AKIA", "ASIA"): r"[0-9A-Z]{16}",  # AWS
    ("AIza", "ya29."): r"[\w-]{20,}",  # Google
    ("npm_", "hf_"): r"[A-Za-z0-9]{30,}",  # npm, Hugging Face
    ("pypi-AgE",): r"[\w-]{30,}",
    ("eyJ",): r"(?<![_-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",  # JSON web token
    # A key that was cut off has no END line, so the body is matched by its alphabet.
    ("-----BEGIN ",): r"[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,.\\→]|-(?!-))*+"
    r"(?:-----END [A-Z ]{0,40}-----)?",
}
_ASSIGNED = (
    r"""(?P<closed>\\?["'])?(?P<sign>[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8})"""
    r"""(?:\\?"(?P<double>[^"\n\\]{1,500})|'(?P<single>[^'\n]{1,500})"""
    r"""|(?P<bare>[^\s"'`,;&|(){}\[\]<>\\=][^\s"'`,;&|(){}\[\]<>\\]{0,500}+)(?![(\[]))"""
)
_KEY_NAMES = [f"{a}{b}key" for a in ("api", "access", "secret", "private") for b in ("", "_", "-")]
_NAMES = ("password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", *_KEY_NAMES)
# After these, in any letter case, only the last group that matches is masked.
_CREDENTIALS = {
    (*_NAMES, "_password", "_passwd", "_passphrase", "secret_key_base"): _ASSIGNED,
    ("--password",): rf"""(?: ["']?([^\s"'$-][^\s"']{{2,200}})|{_ASSIGNED})""",
    ("bearer ",): r"(?=[A-Za-z._~+/=-]{0,60}\d)([\w.~+/=-]{16,})",
    ("authorization: basic ",): r"([\w+/=]{8,})",
    ("://",): r"""[^\s:/@"']{0,100}:([^\s/"']{1,200})@""",
}
_FORMS = [
    (opening.encode(), pattern, forms is _TOKENS)
    for forms in (_TOKENS, _CREDENTIALS)
    for openings, rest in forms.items()
    for pattern in [re.compile(rest.encode())]
    for opening in openings
]
# One pass finds every opening, which is several times faster than a pass for each pattern.
_find_openings = phrases.finder([form[0].lower() for form in _FORMS])
_CODE = re.compile(
    rb"string|boolean|number|true|false|none|null|undefined|required|optional|password"
    rb"|[a-z_]{1,40}(?:\.[a-z_]{1,40}){1,5}",
    re.I,
)
_DIGIT = re.compile(rb"\d")


def mask(text: str) -> str:
    data = text.encode(errors="replace")
    parts, position = [], 0
    for form, start, end in _find_openings(data.lower()):
        if start >= position and (span := _secret_at(data, form, start, end)):
            parts += [data[position : span[0]], MASK.encode()]
            position = span[1]
    return b"".join([*parts, data[position:]]).decode(errors="ignore") if parts else text


def _secret_at(data: bytes, form: int, start: int, end: int) -> tuple[int, int] | None:
    opening, pattern, is_token = _FORMS[form]
    # The letter of an escape such as \n, in JSON that is quoted as text, is no part of a word.
    in_word = data[start - 1 : start].isalnum() and data[start - 2 : start - 1] != b"\\"
    if is_token and (in_word or not data.startswith(opening, start)):
        return None
    match = pattern.match(data, end)
    if match and is_token:
        return start, match.end()
    return match.span(match.lastindex or 0) if match and _is_secret(match, opening) else None


def _is_secret(match: re.Match[bytes], name: bytes) -> bool:
    """Tells `DB_PASSWORD=hunter2` from `password: string` and `token = lexer.next`."""
    value = match[match.lastindex or 0]
    if value.startswith((b"$", b"<", b"{", MASK.encode())):
        return False
    if match.lastgroup != "bare":
        return True
    if match["closed"] or len(value) < 4 or _CODE.fullmatch(value):
        return False
    return match["sign"] == b"=" or (
        len(value) >= 6 and bool(b"passw" in name or _DIGIT.search(value))
    )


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
    if depth >= MAX_NESTING and isinstance(value, list | dict):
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
    return key.lower().endswith(_NAMES)
