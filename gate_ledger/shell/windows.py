"""Reads the syntax of PowerShell and cmd, and gives their commands the names of Unix's."""

import re
from itertools import pairwise

from gate_ledger.shell.words import Command, Shell

_POWERSHELL = re.compile(
    r"""(?P<space>[ \t\r]+|`\r?\n|<\#.*?(?:\#>|\Z))
    |@(?P<mark>['"])[ \t\r]*\n(?P<here>.*?)(?:\n(?P=mark)@|\Z)
    |(?P<redirection>[\d*]?>>?(?:&\d)?)
    |(?P<operator>&&|\|\||[|;&\n])
    |(?P<open>[$@]?\(|@?\{)|(?P<close>[)}])|(?P<quote>")
    |'(?P<literal>(?>(?:[^']|'')*))'?
    |`(?P<escaped>.)
    |(?P<text>\$\{[\w:]{1,100}\}|=|[^\s'"`$@;&|>(){}=]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_POWERSHELL_QUOTED = re.compile(
    r'(?P<open>\$\()|(?:`|"(?="))(?P<escaped>.)|(?P<quote>")|(?P<text>[^"`$]+|.)', re.DOTALL
)
_CMD = re.compile(
    r"""(?P<space>[ \t\r]+|\^\r?\n)|(?P<redirection>\d?>>?(?:&\d)?|<)
    |(?P<operator>&&|\|\||[|&\n])|(?P<open>\()|(?P<close>\))
    |"(?P<literal>[^"]*)"?|\^(?P<escaped>.)|(?P<text>[^\s"^&|<>()]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = {
    "if",
    "elseif",
    "else",
    "foreach",
    "while",
    "do",
    "until",
    "switch",
    "try",
    "catch",
    "finally",
    "function",
    "param",
}
_UNIX_NAMES = {
    **dict.fromkeys(("select-string", "sls", "findstr"), "grep"),
    **dict.fromkeys(("set-location", "sl", "chdir", "push-location", "pop-location"), "cd"),
    **dict.fromkeys(("write-output", "write-host"), "echo"),
    **dict.fromkeys(("get-content", "gc", "type", "out-string", "out-host"), "cat"),
    **dict.fromkeys(("get-childitem", "gci", "dir"), "ls"),
    **dict.fromkeys(("remove-item", "ri", "rm", "del", "erase", "rd", "rmdir"), "rm"),
    **dict.fromkeys(("select-object", "select"), "select-object"),
    **dict.fromkeys(("copy-item", "copy"), "cp"),
    **dict.fromkeys(("move-item", "move"), "mv"),
    "tee-object": "tee",
    "sort-object": "sort",
    "start-sleep": "sleep",
}
_REMOVAL_OPTIONS = ("-erroraction", "-ea", "-exclude", "-include", "-filter")


def parse(line: str, shell: Shell) -> list[Command]:
    """The commands as they are written. One with no words may still carry an operator."""
    return _Parser(line, shell).parse()


class _Level:
    """The statement being read in the line itself, or in one pair of brackets."""

    def __init__(self, opener: str = "") -> None:
        self.opener = opener
        self.quoted = False
        self.start_statement()

    def start_statement(self) -> None:
        self.words: list[str] = []
        self.pieces: list[str] = []
        self.redirecting = False
        self.is_called = False  # by `&`, after which even a quoted word is a program
        self.is_value = False  # starts with a string or a variable, and so runs nothing

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.pieces)

    def add(self, piece: str, *, is_value: bool) -> None:
        if self.is_empty:
            self.is_value = is_value and not self.is_called
        self.pieces.append(piece)

    def end_word(self) -> None:
        if self.pieces:
            if not self.redirecting:
                self.words.append("".join(self.pieces))
            self.pieces, self.redirecting = [], False


class _Parser:
    def __init__(self, line: str, shell: Shell) -> None:
        self.line = line
        self.is_cmd = shell is Shell.CMD
        self.position = 0
        self.levels = [_Level()]
        self.commands: list[Command] = []

    def parse(self) -> list[Command]:
        unquoted = _CMD if self.is_cmd else _POWERSHELL
        while token := (_POWERSHELL_QUOTED if self.levels[-1].quoted else unquoted).match(
            self.line, self.position
        ):
            self.position = token.end()
            self._read(token)
        while len(self.levels) > 1:
            self._close_level()
        self._end_command("")
        return self.commands

    def _read(self, token: re.Match[str]) -> None:
        level, text = self.levels[-1], token[0]
        match token.lastgroup:
            case "text" if text[0] == "#" and not level.pieces:
                end = self.line.find("\n", self.position)
                self.position = end if end >= 0 else len(self.line)
            case "text" if text == "=" and level.is_value and not level.quoted:
                level.start_statement()  # what is assigned may be a command's output
            case "text":
                level.add(text, is_value=text[0] in "$@[" or text.isdigit() or level.opener == "@{")
            case "literal" | "here" | "escaped" as group:
                level.add(token[group].replace("'" * 2, "'"), is_value=not self.is_cmd)
            case "quote":
                level.quoted = not level.quoted
                level.add("", is_value=True)
            case "space":
                level.end_word()
            case "redirection":
                level.end_word()
                level.redirecting = "&" not in text
            case "operator" if text == "&" and level.is_empty:
                level.is_called = True
            case "operator":
                is_sequence = text == "\n" or (text == "&" and self.is_cmd)
                self._end_command(";" if is_sequence else text)
            case "open":
                if text == "{":
                    self._end_command(";")
                else:
                    level.add("$(...)", is_value=True)
                self.levels.append(_Level(text))
            case "close" if level.opener:
                self._close_level()

    def _close_level(self) -> None:
        self._end_command(";")
        self.levels.pop()

    def _end_command(self, operator: str) -> None:
        level = self.levels[-1]
        level.end_word()
        argv = [] if level.is_value else _as_unix(level.words)
        self.commands.append(Command(argv, operator, len(self.levels) > 1))
        level.start_statement()


def _as_unix(words: list[str]) -> list[str]:
    """The command in the words that the rules know: `tail -n 5` for `Select-Object -Last 5`."""
    if words[:1] == ["."]:
        words = words[1:]
    if not words or words[0].lower().removesuffix("$(...)") in _KEYWORDS:
        return []
    name, arguments = words[0], words[1:]
    program = _UNIX_NAMES.get(name.lower(), name if "." in name else name.lower())
    if program == "rm":
        return ["rm", *_removal(arguments)]
    if program == "echo":
        return ["echo", *(word.replace("$LASTEXITCODE", "$?") for word in arguments)]
    if program in ("select-object", "cat"):
        for option, count in pairwise(map(str.lower, arguments)):
            if option in ("-last", "-tail", "-first", "-head"):
                return ["tail" if option in ("-last", "-tail") else "head", "-n", count]
    return [program, *arguments]


def _removal(arguments: list[str]) -> list[str]:
    """The arguments of `Remove-Item` or `rmdir`, as `rm` would take them."""
    words = []
    for before, word in pairwise(["", *arguments]):
        option = word.lower()
        if option in ("/s", "-rf", "-fr") or (
            option.startswith("-r") and "-recurse:$true".startswith(option)
        ):
            words.append("-r")
        elif option == "-whatif":
            words.append("--dry-run")
        elif (
            option not in ("/q", "/f")
            and not word.startswith("-")
            and before.lower() not in _REMOVAL_OPTIONS
        ):
            words += filter(None, word.replace("\\", "/").split(","))
    return words
