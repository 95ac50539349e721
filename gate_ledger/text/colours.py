"""Takes a terminal's colour codes, and its other control sequences, off a command's output."""

import re

# What follows the escape character: a colour or a movement, a link or a title, a character set.
SEQUENCE = (
    r"\[[0-9:;<=>?]{0,60}[ -/]?[@-~]"
    r"|\][0-9]{1,4};[^\x07\x1b\n]{0,2000}?(?:\x07|\x1b\\|\\+u0007|\\+u001[bB]\\{2})"
    r"|[()][0AB]|[78=>]"
)
_ANSI = re.compile(rf"\x1b(?:{SEQUENCE})")


def plain(text: str) -> str:
    return _ANSI.sub("", text) if "\x1b" in text else text
