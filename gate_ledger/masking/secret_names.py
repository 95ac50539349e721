"""Secrets that are known by the name that they are given, told apart from ordinary code."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from gate_ledger.records.stamps import UUID
from gate_ledger.text.patterns import compile_lazily

MASK = "[masked]"


class Hint(IntEnum):
    """How strongly a name says that its value is secret."""

    NONE = 0  # max_tokens, PASSWORD_FILE
    WEAK = 1  # app_key, salt: only a value that looks random is masked
    SECRET = 2  # client_secret, GITHUB_TOKEN_RO
    PASSWORD = 3  # db_password: people choose these, so a plain word is masked too


# Every name with a hint holds one of these.
OPENINGS = (
    *("pass", "pwd", "_pw", "secret", "token", "key", "credential", "creds", "auth"),
    *("salt", "pepper", "cookie", "_pat", "psk", "jwt", "mnemonic"),
)
_HINTS = {
    Hint.PASSWORD: r"pass(?:word|wd|phrase|code)|(?<=[a-z]_)(?:pwd|pw)|mnemonic"
    r"|(?:db|sql|pg|redis|smtp|mail|ftp|ssh|admin|root|user|auth|store|key)_?pass",
    Hint.SECRET: r"secret(?:_key_base|_string)?|token|(?<![a-z])(?:pwd|psk)"
    r"|(?:api|access|secret|private|master|encryption"
    r"|signing|license|account|auth|subscription|shared)_?key",
    Hint.WEAK: r"key|secrets|passwords|api_keys|credentials?|creds|auth|authorization"
    r"|salt|pepper|cookie|jwt|(?<![a-z])(?:pass|pat)",
}
_HINTED = [(hint, compile_lazily(rf"(.*)(?:{words})\d*(_.*)?")) for hint, words in _HINTS.items()]
# Words before and after the hint that make it the name of something else.
_OTHER_KIND = compile_lazily(r"(?:^|_)(?:max|min|num|has|is|use|no|show|page|eos|bos|pad|unk)_$")
_OTHER_KEY = compile_lazily(
    r"(?:^|_)(?:cache|sort|primary|foreign|partition|public|pub|publishable|idempotency|row|object"
    r"|storage|s3|map|group|query|dedupe?)_$"
)
_ABOUT = compile_lazily(
    r"_(?:file|path|dir|ur[li]|name|id|type|kind|len|length|count|limit|size|ttl|expir[a-z]+|field"
    r"|label|header|prefix|env|var|ref|arn|stdin|endpoint|pattern|regex|re|error|policy|budget"
    r"|usage|mode|required|enabled|timeout|format|version|at|placeholder|message|algorithm)s?(?:_|$)"
)
_VARIANT = compile_lazily(
    r"(?:_(?:\d+|v\d|ro|rw|prod|dev|test|staging|live|old|new|value|data|b64|base64|primary|secondary|input))*"
)
_WORD_BREAK = compile_lazily(r"(?<=[a-z0-9])(?=[A-Z])|[-. ]")


@lru_cache(maxsize=4096)
def hint_of(name: str) -> Hint:
    words = _WORD_BREAK.sub("_", name[-80:]).lower().strip("_")
    for hint, pattern in _HINTED:
        if match := pattern.fullmatch(words):
            before, after = match[1], match[2] or ""
            other_kind = _OTHER_KEY if hint is Hint.WEAK else _OTHER_KIND
            if other_kind.search(before) or _ABOUT.search(after):
                return Hint.NONE
            if _VARIANT.fullmatch(after):
                return hint
            return Hint.WEAK if hint > Hint.WEAK or name.isupper() else Hint.NONE
    return Hint.NONE


class Link(NamedTuple):
    """What joins a name to its value."""

    pattern: str
    example: str  # § stands for the secret


_QUOTE = r"""(?:\\{0,7}["'`]|&quot;)"""
_GAP = r"(?>(?:\s|\\{1,2}[rn]|\d{1,6}(?:\t|\\t|→|\\u2192)){0,40})"  # Read numbers a file's lines
_TYPE = (
    r"(?:\??: ?&?(?:'static )?[\w.\[\]<>?]{1,30}(?: \| \w{1,9})?| (?:string|As String)|\[\d{0,4}\])"
)
LINKS = {
    "pair": Link(
        rf"{_QUOTE}?(?:,| \{{)?{_GAP}"
        rf"(?:{_QUOTE}?[Tt]ype{_QUOTE}? {{0,9}}[:=] ?{_QUOTE}?\w{{1,20}}{_QUOTE}?,?{_GAP})?"
        rf"{_QUOTE}?(?:[Vv]alue|default|content){_QUOTE}? ?[:=] ?",
        "- name: DB_PASSWORD\n  value: §",
    ),
    "typed": Link(rf"{_TYPE} ?= ?(?=\w?{_QUOTE})", 'password: str = "§"'),
    "fallback": Link(
        rf"{_QUOTE}?[\])]? (?:\|\||\?\?|or) (?!`)(?={_QUOTE})|:-", 'env.JWT_SECRET || "§"'
    ),
    "block": Link(rf": [|>][\d+-]{{0,2}}(?:\r?\n|(?:\\r)?\\n){_GAP}", "password: |\n  §"),
    "sign": Link(
        rf"{_QUOTE}?\]?\*{{0,2}}[ \t]{{0,40}}+"
        r"(?::=|=>|<-|\?=|\|\|=|=(?![=~])|:(?!:)|：|%3D)"
        rf"(?:\*\* )?[ \t]{{0,40}}+(?:\[(?={_QUOTE})|\{{(?={_QUOTE}[^\s:]{{1,200}}\}}))?",
        "config['password'] = '§'",
    ),
    "element": Link(
        r"""(?:</key>\s{0,20}<string|["'])?>(?:<!\[CDATA\[)?(?=[^<\n]{1,200}+</)""",
        "<password>§</password>",
    ),
    "argument": Link(rf"{_QUOTE},{_GAP}(?={_QUOTE})", "define('DB_PASSWORD', '§')"),
    "call": Link(rf"{_QUOTE}?\)?(?:\.fill|\.type)?\((?={_QUOTE})", 'setPassword("§")'),
    "prose": Link(
        rf"{_QUOTE}?\*{{0,2}}(?: (?:is|was|to):? | for \S{{1,40}}(?::| is) "
        rf"| {{1,40}}\| {{1,8}}|:(?:\r?\n|\\n){_GAP})",
        "the password is §",
    ),
    "space": Link(rf"{_QUOTE}?[ \t]{{1,20}}", "vercel --token §"),
}
_BARE = r"""[^\s"'`,;&|(){}\[\]<>\\]"""
_VALUE = (
    rf"(?:(?:[bfru@]|\w{{0,6}}(?:Str|String|String::from)\()?(?P<quote>\x22{{3}}|\x27{{3}}|{_QUOTE})"
    r"(?P<quoted>(?![\s,;)])(?>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,4000}))(?P=quote)"
    # In a .env file, a value that ends its line may hold any punctuation.
    r"""|(?<=[A-Z0-9]=)(?P<line>(?![(\[{=])[^\s"'`\\]{4,200}+)(?<![,;)}\]])(?=\r?\n|\\n|$)"""
    rf"|{_QUOTE}?(?P<bare>\[masked\]|(?![=-])(?>{_BARE}{{1,200}}))(?![(\[]))"
)
_ANY_LINK = "|".join(f"(?P<{kind}>{link.pattern})" for kind, link in LINKS.items())
_NAMED_VALUE = compile_lazily(rf"(?P<tail>[\w-]{{0,40}}+)(?:{_ANY_LINK}){_VALUE}".encode())
_NAME_BACKWARDS = compile_lazily(rb"(?i: (?:ipa|ssecca|terces|etavirp|esnecil)\b)?[\w.-]*")
_REST_OF_VALUE = compile_lazily(f"{_BARE}*".encode())
_REST_OF_LINE = compile_lazily(rb"""[^\s"'`\\]{0,100}+(?<![,;)}\]])(?=\r?\n|$)""")
_BLOCK = compile_lazily(  # of YAML: all the lines that are indented as far as its first
    rb".{3,6}\n(?P<indent> {2,40}+)(?P<lines>[^\r\n]+(?:\r?\n(?P=indent)[^\r\n]+)*)"
)
_STARTS_LINE = compile_lazily(rb"(?:^|[\n\t]|\xe2\x86\x92|: | - )[ +-]*(?:export )?\Z")
_ENDS_LINE = compile_lazily(rb"""[ \t]{0,20}(?:[\r\n#"'`]|\\n|$)""")

_PLACEHOLDER = compile_lazily(
    r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+\d?|[a-z]+(?:[A-Z][a-z]+)+|\d|env:\w+)(?:[\s/:.,;&|)].*)?"
    r"|\$[{(].*"
    r"|#?\{[^\"]*\}|\{\{.*|<.*>|%\w+%|%[sdvq]|\+.*\+|[\W_xX]+|\[masked\]|(?:~|\.\.?)/.*|/[a-z]+(?:/[\w./-]*)?"
    r"|https?://[\w./-]*|[\w-]{0,12}(?:\*{3,}|\.{3}|…)|(?i:\W?redacted\W?)",
    re.S,
)
_SETTERS = (b"(", b"ENV ", b"#define ", b"setx ", b"setenv ", b"set -x ", b"set -gx ")
_LABEL = compile_lazily(r"(?i:password)|^(?=[A-Z]).*(?i:token|secret|key)")
_KEYWORD = compile_lazily(
    r"str(?:ing)?|bool(?:ean)?|number|int|bytes|text|any|true|false|none|nil|null|undefined|yes|no"
    r"|required|optional|password|token|value|write|read|inherit|await|async|new|self|this"
    r"|return|hashed|passed|failed|skipped|\d{4}-\d\d-\d\dT[\d:.]+Z?",
    re.I,
)
_ATTRIBUTE = compile_lazily(
    r"[*!@$]?[a-z_]\w{0,30}(?:[?!]?(?:\.|::)[a-z_]{1,40}\d{0,2}){1,5}[!?:.]?", re.I
)
_IDENTIFIER = compile_lazily(
    r"[*!@:]?(?:[a-z]*(?:_[a-z]+)+|[a-z]*(?:[A-Z]{1,4}[a-z]{2,})+|[A-Z]*(?:_[A-Z]+)+)\d?[?!:.]?"
)
_RUN = compile_lazily(r"[A-Za-z0-9+/]{12,}")
_CHANGE = compile_lazily(r"[A-Za-z]\d|\d[A-Za-z]")
_DIGEST = compile_lazily(r"[0-9a-f]{32}")
_UUID = compile_lazily(UUID, re.I)


def is_placeholder(value: str) -> bool:
    """Whether this only stands for a secret, as `$TOKEN`, `<password>` and `****` do."""
    return bool(_PLACEHOLDER.fullmatch(value))


def is_secret(name: str, value: str) -> bool:
    """Whether a string that is given this name is a secret."""
    hint = hint_of(name)
    if hint is Hint.NONE or not value or is_placeholder(value):
        return False
    if hint is Hint.WEAK:
        return _is_weakly_named_secret(name, value)
    if " " in value:  # a passphrase, unless it is a label such as "Enter your password"
        return not _LABEL.search(value)
    return hint is Hint.PASSWORD or len(value) >= 4


def _is_weakly_named_secret(name: str, value: str) -> bool:
    if " " in value or (name.lower().endswith("cookie") and "=" in value.rstrip("=")):
        return False  # a cookie header has a form of its own
    if _UUID.search(value):  # mostly the id of a record or a session
        return name.isupper() and name.endswith("_KEY")
    if name.lower() == "pass" or (name.isupper() and name.endswith("_PASS")):
        return _is_chosen(value)
    if name.isupper() and name.endswith("_KEY") and len(value) >= 16 and _is_chosen(value):
        return True
    if name.lower() == "key" and _DIGEST.search(value):  # as in a build cache
        return False
    return is_random(value)


def is_random(value: str) -> bool:
    runs = [run for run in _RUN.findall(value[:200]) if run.count("/") < 3]
    return len(value) >= 16 and any(len(_CHANGE.findall(run)) >= 3 for run in runs)


def _is_chosen(value: str) -> bool:
    """Whether this has the letters and digits of a password such as `hunter2`."""
    return len(value) >= 6 and bool(_CHANGE.search(value)) and " " not in value


def name_at(data: bytes, start: int, end: int) -> tuple[int, str]:
    """The start and the text of the name that ends with this stretch."""
    head = _NAME_BACKWARDS.match(data[max(0, start - 60) : start][::-1])
    name_start = start - (head.end() if head else 0)
    if data[name_start - 1 : name_start] == b"\\":  # the letter of an escape such as \n
        name_start += 1
    return name_start, data[name_start:end].decode()


def named_secret(data: bytes, start: int, end: int) -> tuple[int, int] | None:
    """The span of the secret, if the opening between `start` and `end` is in the name of one."""
    match = _NAMED_VALUE.match(data, end)
    if not match:
        return None
    name_start, name = name_at(data, start, match.end("tail"))
    if hint_of(name) is Hint.NONE:
        return None
    group = match.lastgroup or 0
    before = data[max(0, name_start - 40) : name_start]
    if not _holds_secret(match, name, match[group].decode(errors="replace"), before):
        return None
    if match["block"] and (block := _BLOCK.match(data, match.end("tail"))):
        return block.span("lines")
    if group != "bare":
        return match.span(group)
    # On a line of its own, as in a .env file, a value may hold any punctuation.
    rest = (
        _STARTS_LINE.search(before)
        and not match["element"]
        and _REST_OF_LINE.match(data, match.end())
    )
    rest = rest or _REST_OF_VALUE.match(data, match.end())
    return match.start(group), (rest or match).end()


def _holds_secret(match: re.Match[bytes], name: str, value: str, before: bytes) -> bool:
    if match["block"] and value == MASK:  # an earlier release masked only its first word
        return hint_of(name) >= Hint.SECRET
    if not is_secret(name, value):
        return False
    if name.lower() == "pass" and name != "pass" and match["sign"] != b"=":
        return False  # a test runner's verdict, before the name of a test
    if value.istitle() and value.lower() in name.lower():  # a label: "password": "Password"
        return False
    if not match["quoted"] and (len(value) < 4 or _KEYWORD.fullmatch(value)):
        return False
    if match["fallback"] and not name.isupper():  # if kind == "token" or "word" in kinds
        return _is_chosen(value)
    if match["space"] or match["prose"] or match["call"] or match["argument"]:
        return _is_loosely_linked_secret(match, name, value, before)
    if match["quoted"] or match["element"] or match["block"] or match["fallback"]:
        return not before.rstrip(b"\"'").endswith(b"? ")  # ok ? "password" : "text"
    return _is_literal(match, name, value)


def _is_loosely_linked_secret(match: re.Match[bytes], name: str, value: str, before: bytes) -> bool:
    """Such links also join ordinary words and the items of lists, so they need more proof."""
    if match["bare"] and _ATTRIBUTE.fullmatch(value):
        return False
    if name.startswith("--") and not match["prose"]:
        is_word = re.fullmatch(r"-.*|[A-Z_]+|[a-z]{1,8}\W?", value)
        return not is_word or (hint_of(name) is Hint.PASSWORD and bool(match["quoted"]))
    is_setting = name.isupper() and before.rstrip(b"\\\"'").endswith(_SETTERS)
    if is_setting or (name.lower() == "password" and match["space"] and match["quote"] == b"'"):
        return not value.isupper() and " " not in value
    if match["space"] and before.endswith((b"configure set ", b"config set ")):
        return True
    if hint_of(name) is Hint.PASSWORD:
        return _is_chosen(value) and not _is_name_of_cipher(value)
    return hint_of(name) is Hint.SECRET and is_random(value)


def _is_name_of_cipher(value: str) -> bool:
    return value.lower().startswith(("argon2", "sha", "pbkdf2", "base64", "md5", "aes"))


def _is_literal(match: re.Match[bytes], name: str, value: str) -> bool:
    """Tells a bare `DB_PASSWORD=hunter` from `password: Secret` and `token = lexer.next`."""
    hint, link = hint_of(name), match["sign"] or match["pair"] or b""
    if _ATTRIBUTE.fullmatch(value) and not is_random(value):
        return False
    if value.isdigit():
        return hint is Hint.PASSWORD or len(value) >= 12
    following = match.string[match.end() : match.end() + 1]
    is_argument = following in (b",", b")", b"}")
    if _IDENTIFIER.fullmatch(value):
        in_environment = name.isupper() and not value.isupper()
        return (in_environment or not hint_of(value)) and link == b"=" and not is_argument
    if link == b"=" and not is_argument:
        return value.lower() not in name.lower()
    if _is_chosen(value) or is_random(value):
        return True
    is_setting = hint is Hint.PASSWORD or name.isupper() or "-" in value or len(value) >= 16
    return is_setting and bool(_ENDS_LINE.match(match.string, match.end()))
