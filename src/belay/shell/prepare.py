"""Respell a script, with the same meaning, so that it avoids what tree-sitter-bash misreads.

| It misreads                                      | So this becomes                             |
|--------------------------------------------------|---------------------------------------------|
| a heredoc's body, and what follows its opener    | a redirect from a numbered body, kept apart |
| two backtick substitutions side by side          | `$(...)`                                    |
| `$a/$b.txt`, as two words                        | `${a}/${b}.txt`                             |
| a backslash that starts or ends a line           | quotes, or nothing                          |
| the line after `a | b | c` or `a=1 b=2`, as more | a line that ends in `;`                     |
| `time` before a loop or a block                  | nothing                                     |
| `[ ... ]`, `!(a|b)`, `$((...))` and `for a do`   | a command, a wildcard, a name, `for a; do`  |
"""

import re
from typing import NamedTuple

from belay.shell.limits import LimitError
from belay.shell.unknown import NAME

HEREDOC = "\ue003"
MAX_CODE = 200_000

_ANYWHERE = r"\\.|`(?:[^`\\]|\\.)*+`|\$\(\((?:[^()$`]|\$(?!\()|\([^()$`]*+\))*+\)\)|\$\(|\$(?:[A-Za-z_]\w*|\d)|\$\$"
_IN_QUOTES = re.compile(rf'(?sa){_ANYWHERE}|"')
_IN_CODE = re.compile(
    rf"""(?sa){_ANYWHERE}|'[^']*+'|\$'(?:[^'\\]|\\.)*+'|\(\((?:[^()$`]|\$(?!\())*+\)\)|(?<![^\s;&|(])\#[^\n]*|<<<"""
    r"""|\d?<<-?[ \t]*(?:[^\s;&|<>()'"]|'[^'\n]*'|"[^"\n]*")+|(?<![^\s;&|(])\[(?=\s)|(?<=[\s/])[!@+]\([^\s()$`]*\)"""
    r"""|\|\|?|["()\n]|(?<=\S)[ \t]++(?=\w++=)|\bfor \w++(?= do\s)"""
    r"""|(?<![^\s;&|(])time (?=[{(]|(?:for|while|until|if) )"""
)
# By a token's first character: a comment, `time`, a test, and the extended wildcards.
_RESPELLED = {"#": "", "t": "", "[": "'['", "!": "*?", "@": "*?", "+": "*?"}
_OPEN_ENDED = r"(?:[&;({]|(?<!\S)(?:do|then|else|in))\Z"


class Heredoc(NamedTuple):
    body: str
    expands: bool


def prepare(text: str, heredocs: list[Heredoc]) -> str:
    """Return the respelled script. Its heredocs are added to *heredocs*, and referred to by index."""
    return _Respeller(text, heredocs).script()


def substitution_at(text: str, start: int, heredocs: list[Heredoc]) -> tuple[str, int]:
    """Respell only the substitution that starts at *start*, and say where it ends."""
    respeller = _Respeller(text, heredocs, start)
    return respeller.script(one=True), respeller.at


class _Respeller:
    def __init__(self, text: str, heredocs: list[Heredoc], start: int = 0) -> None:
        self.text, self.heredocs, self.at = text, heredocs, start
        self.out: list[str] = []
        self.open: list[tuple[str, bool]] = []  # each unclosed quote or bracket, and `runs_on` outside it
        self.waiting: list[tuple[int, str, bool]] = []  # heredocs whose bodies start on the next line
        self.runs_on = False  # the parser may take the next line for more of this one
        self.line = 0  # where in `out` this line starts

    def script(self, *, one: bool = False) -> str:
        size = 0
        while True:
            quoted = bool(self.open) and self.open[-1][0] == '"'
            match = (_IN_QUOTES if quoted else _IN_CODE).search(self.text, self.at)
            size += (match.start() + 1 if match else len(self.text)) - self.at
            if size > MAX_CODE:
                raise LimitError(f"it has more than {MAX_CODE:,} characters of code")
            if not match:
                rest, self.at = self.text[self.at :], len(self.text)
                return "".join(self.out) + rest
            self.out.append(self.text[self.at : match.start()])
            self.at = match.end()
            self.out.append(self._word(match[0], quoted) if match[0][0] in "\\`$" else self._syntax(match[0]))
            if one and not self.open:
                return "".join(self.out)

    def _word(self, token: str, quoted: bool) -> str:
        if token == "$(":
            return self._syntax(token)
        if token[0] == "\\":
            return "" if token[1] == "\n" else token if quoted else '"\'"' if token[1] == "'" else f"'{token[1]}'"
        if token[0] == "`":
            inner = prepare(re.sub(r"\\([`$\\])", r"\1", token[1:-1]), self.heredocs)
            return f"$( {inner})" if inner.strip() else ""
        if token.startswith(("$((", "$$")):
            return NAME
        return token if token[1] == "'" else f"${{{token[1:]}}}"

    def _syntax(self, token: str) -> str:
        if token == "\n":
            return self._line_end()
        if token == ")" or (token == '"' and self.open and self.open[-1][0] == '"'):
            self.runs_on = self.open.pop()[1] if self.open else False
        elif token in ('"', "(", "$("):
            self.open.append(("=(" if self.text.endswith("=(", 0, self.at) else token, self.runs_on))
            self.runs_on = False
        elif token == "|" or token.isspace():
            self.runs_on = not self.open or self.open[-1][0] != "=("
        elif token.startswith("for"):
            return f"{token};"
        elif token[0] != "'" and token != "<<<" and token.lstrip("0123456789").startswith("<<"):
            return self._heredoc(token.partition("<<")[2])
        return _RESPELLED.get(token[0], token)

    def _heredoc(self, opener: str) -> str:
        word = opener.removeprefix("-").strip()
        delimiter = re.sub(r"""['"\\]""", "", word)
        self.waiting.append((len(self.heredocs), delimiter, opener.startswith("-")))
        self.heredocs.append(Heredoc("", expands=word == delimiter))
        return f" <{HEREDOC}{len(self.heredocs) - 1}"

    def _line_end(self) -> str:
        for index, delimiter, tabs in self.waiting:
            end, after = self._closing_line(delimiter, tabs)
            self.heredocs[index] = self.heredocs[index]._replace(body=self.text[self.at : end])
            self.at = after
        self.waiting.clear()
        line, self.line = "".join(self.out[self.line :]).rstrip()[-10:], len(self.out) + 1
        if not self.runs_on or not line or line.endswith(("|", "&&")):
            return "\n"
        self.runs_on = False
        return "\n" if re.search(_OPEN_ENDED, line) else ";\n"

    def _closing_line(self, delimiter: str, tabs: bool) -> tuple[int, int]:
        indent = r"\t*" if tabs else ""
        ending = r"(?:\n|\Z|(?=\)))" if self.open else r"(?:\n|\Z)"
        match = re.compile(rf"\n{indent}{re.escape(delimiter)}{ending}").search(self.text, self.at - 1)
        return (match.start() + 1, match.end()) if match else (len(self.text), len(self.text))
