"""Secrets that only their file gives away, as when an edit of `.env` holds nothing but a value."""

from gate_ledger.masking.secret_names import MASK, Hint, hint_of, is_placeholder, is_random
from gate_ledger.text.patterns import compile_lazily

PATH_FIELDS = ("file_path", "path", "filePath")
TEXT_FIELDS = ("old_string", "new_string", "content", "oldText", "newText", "old_str", "new_str")

_ENV_FILE = compile_lazily(r"(?i)\.env(?:rc|[._-][\w.-]+)?|[\w.-]+\.env|\.dev\.vars|\.secrets")
_PLAIN_FILE = compile_lazily(r"\.?([\w-]+)(?:\.txt)?")
# A comment, a value under its name (which the ordinary rules judge), a name, or a plain setting.
_SAYS_WHAT_IT_IS = compile_lazily(
    r"#.*|(?:export +)?(?:[A-Z_][A-Z0-9_]* *=.*|[\w.-]+ *=[^=].*|[a-z_.]+=)|[A-Z]+(?:_[A-Z0-9]+)+"
    r"|(?:use|layout|source\w*|dotenv\w*|PATH_add|eval|if|unset)(?: .*)?|else|fi"
    r"""|["']?(?:[\d.:]{1,5}|(?:\d+\.){3}\d+|\w+://[\w.-]+(?::\d+)?[\w./-]*|localhost(?::\d+)?"""
    r"|(?i:true|false|yes|no|on|off|debug|info|warn|warning|error"
    r"""|local|dev|development|test|staging|prod|production))["']?"""
)
_SETTING = compile_lazily(
    r"""(?:export +)?\w++(?<!_ID)(?<!_SHA) *= *["']?([\w+/=.-]+)["']?(?: +#.*)?"""
)
_PATCHED_FILE = compile_lazily(r"\*\*\* (?:Add|Update) File: (.+)")


def holds_secrets(path: str) -> bool:
    name = path.strip().replace("\\", "/").rpartition("/")[2][-100:]
    plain = _PLAIN_FILE.fullmatch(name)
    return bool(_ENV_FILE.fullmatch(name) or (plain and hint_of(plain[1]) >= Hint.SECRET))


def without_bare_values(text: str) -> str:
    """The text of such a file, with each line masked that holds a value and not its name."""
    return text if text.startswith("#!") else "\n".join(map(_masked_if_bare, text.split("\n")))


def patch_without_bare_values(patch: str) -> str:
    """The same for each such file in a patch of Codex's."""
    lines, is_secret_file = patch.split("\n"), False
    for number, line in enumerate(lines):
        if file := _PATCHED_FILE.match(line):
            is_secret_file = holds_secrets(file[1])
        elif line.startswith("*** End Patch"):
            is_secret_file = False
        elif is_secret_file and line.startswith(("+", "-", " ")):
            lines[number] = line[0] + _masked_if_bare(line[1:])
    return "\n".join(lines)


def _masked_if_bare(line: str) -> str:
    value = line.strip()
    if (setting := _SETTING.fullmatch(value)) and is_random(setting[1]):  # whatever its name
        return line.replace(setting[1], MASK)
    if len(value) < 4 or _SAYS_WHAT_IT_IS.fullmatch(value) or is_placeholder(value.strip("\"'")):
        return line
    return line.replace(value, MASK)
