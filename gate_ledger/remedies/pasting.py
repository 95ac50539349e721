"""What of a log may stand in a change, which is pasted into a file that an agent obeys."""

import re

from gate_ledger.text.patterns import pattern

_IDENTIFIER = pattern(r"[\w@.][\w@./:+-]{0,79}$", "tests/test_cart.py")
_COMMAND = pattern(
    r"""[\w./~$][\w@ ./:=+,*%'"&$~-]{0,159}$""", "uv run --with pytest pytest", re.ASCII
)
_PRIVATE_OR_RISKY = pattern(
    r"/(?:Users|home|tmp|private|var)/|(?i:masked|redacted)|://|\b(?:sudo|rm|curl|wget|eval|chmod)\b"
    r"|--no-verify|--force\b|--admin\b|\"[^\"]* [^\"]* [^\"]*\"|'(?!\w+=)[^']* [^']* [^']*'"
    r"|(?i:dangerous|insecure|unsafe|unauthori|(?<![a-z])(?:ssl|tls)|sandbox|trust|break-system"
    r"|privileged|(?:verify|checking|sumdb)=)",
    "sudo make test",
)
_CACHE = pattern(r"=(?:/private)?/tmp/[\w.-]+(?= )", "GOCACHE=/tmp/go-build go test")


def identifier(text: str | None) -> str | None:
    """A name or a relative path, or None if the text is anything more."""
    return text if text and _IDENTIFIER.match(text) and "\n" not in text else None


def command(text: str | None) -> str | None:
    """A command that the agent ran, or None if it holds prose, a secret or this machine's paths."""
    is_plain = text and _COMMAND.match(text) and "\n" not in text
    return text if text and is_plain and not is_unsafe(text) else None


def is_unsafe(text: str) -> bool:
    return bool(_PRIVATE_OR_RISKY.search(_CACHE.sub("", text)))
