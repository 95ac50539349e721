"""Reads the syntax of Bash and its kin."""

import re

from gate_ledger.shell.words import Command

_UNQUOTED = re.compile(
    r"""(?P<plain_words>(?>(?:[\w./:=,@+*~-]++[ ])+))
    |(?P<space>[ \t\r]+|\\\n)
    |(?P<heredoc><<-?[ \t]{0,9}\\?['"]?(?P<delimiter>[\w.-]+)['"]?)
    |(?P<substitution>\$\((?!\()|[<>]\(|`)
    |(?P<redirection>(?:\d{1,2}|&)?(?:<<<|>>|[<>][&|]?))
    |(?P<operator>&&|\|\||\|&?|[;&\n])
    |(?P<open>\()|(?P<close>\))|(?P<quote>")
    |\$'(?P<dollar_quoted>(?>(?:[^'\\]|\\.)*))'?
    |'(?P<literal>[^']*)'?
    |\\(?P<escaped>.)
    |(?P<text>\$\(\([^\n]{0,200}?\)\)|[^\s'"`$\\;&|<>()]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(
    r"""(?P<substitution>\$\((?!\()|`)|(?P<quote>")|\\(?P<escaped>["`$\\])
    |(?P<text>[^"`$\\]+|.)""",
    re.VERBOSE | re.DOTALL,
)
_TO_A_FILE = {">", ">>", ">|", "1>", "1>>", "&>", "&>>"}
_SPELLINGS = {"\n": ";", "|&": "|"}


def parse(line: str) -> list[Command]:
    """The commands as they are written. One with no words may still carry an operator."""
    return _Parser(line).parse()


class _Level:
    """The command being read in the line itself, or in one pair of brackets."""

    def __init__(self, opener: str = "") -> None:
        self.opener = opener
        self.words: list[str] = []
        self.pieces: list[str] = []
        self.quoted = False
        self.redirection = ""  # the one whose target is being read
        self.outputs: list[str] = []
        self.has_heredoc = False

    def end_word(self) -> None:
        if self.pieces:
            if not self.redirection:
                self.words.append("".join(self.pieces))
            elif self.redirection in _TO_A_FILE:
                self.outputs.append("".join(self.pieces))
            self.pieces, self.redirection = [], ""


class _Parser:
    def __init__(self, line: str) -> None:
        self.line = line
        self.position = 0
        self.levels = [_Level()]
        self.heredocs: list[str] = []
        self.readers: list[int] = []  # the positions of the commands that read those
        self.commands: list[Command] = []

    def parse(self) -> list[Command]:
        while token := (_QUOTED if self.levels[-1].quoted else _UNQUOTED).match(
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
            case "plain_words":  # most of a line, and read at one go for speed
                first, *others = text.split()
                level.pieces.append(first)
                level.end_word()
                level.words += others
            case "text" if text[0] == "#" and not level.pieces:
                self._skip_to("\n")
            case "text" | "literal" | "escaped" as group:
                level.pieces.append(token[group])
            case "dollar_quoted":
                level.pieces.append(token["dollar_quoted"].replace("\\'", "'"))
            case "quote":
                level.quoted = not level.quoted
                level.pieces.append("")
            case "space":
                level.end_word()
            case "redirection":
                level.end_word()
                level.redirection = text
            case "heredoc":
                self.heredocs.append(token["delimiter"])
                level.has_heredoc = True
            case "operator":
                self._end_command(_SPELLINGS.get(text, text))
                if text == "\n":
                    self._read_heredocs()
            case "substitution" if text == level.opener == "`":
                self._close_level()
            case "open" if level.pieces:  # an array, or the name of a function
                self._skip_to(")")
            case "substitution" | "open":
                if text != "(":
                    level.pieces.append("$(...)")
                self.levels.append(_Level(text))
            case "close" if level.opener:
                self._close_level()
            case "close":  # ends a pattern of `case`, or what "open" skipped
                level.words, level.pieces = [], []

    def _skip_to(self, text: str) -> None:
        found = self.line.find(text, self.position)
        self.position = found if found >= 0 else len(self.line)

    def _read_heredocs(self) -> None:
        texts = [self._read_up_to(delimiter) for delimiter in self.heredocs]
        for reader, text in zip(self.readers, texts, strict=False):
            self.commands[reader] = self.commands[reader]._replace(stdin=text)
        self.heredocs, self.readers = [], []

    def _read_up_to(self, delimiter: str) -> str:
        first = self.position
        while self.position < len(self.line):
            start = self.position
            self._skip_to("\n")
            self.position += 1
            if self.line[start : self.position].strip() == delimiter:
                return self.line[first:start]
        return self.line[first:]

    def _close_level(self) -> None:
        # A subshell's last command takes the operator after the bracket. A substitution's
        # exit code is lost, as it is before a semicolon.
        self._end_command("" if self.levels[-1].opener == "(" else ";")
        self.levels.pop()

    def _end_command(self, operator: str) -> None:
        level = self.levels[-1]
        level.end_word()
        if level.has_heredoc:
            self.readers.append(len(self.commands))
        self.commands.append(Command(level.words, operator, len(self.levels) > 1, level.outputs))
        level.words, level.outputs, level.has_heredoc = [], [], False
