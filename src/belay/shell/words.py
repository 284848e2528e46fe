"""Expand words as a shell would, as far as that can be known without running anything."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from tree_sitter import Node

from belay.shell.limits import LimitError
from belay.shell.parsing import parse
from belay.shell.scope import Scope
from belay.shell.unknown import NAME, PIPE, UNKNOWN, known

MAX_TEXT = 4_000_000
MAX_BRACES = 64
_BREAK = "\ue005"  # where an expansion splits a word
_OPEN, _COMMA, _CLOSE = "\ue006", "\ue007", "\ue008"  # unquoted `{`, `,` and `}`
_BRACES = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_PLAIN = str.maketrans(_OPEN + _COMMA + _CLOSE + _BREAK, "{,} ")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def bounded(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise LimitError(f"it is longer than {MAX_TEXT:,} characters")
    return text


def joined(pieces: Iterable[str]) -> str:
    """Join *pieces*, stopping at the limit rather than after it: `a=$a$a$a` grows fast."""
    text = ""
    for piece in pieces:
        text += piece
        bounded(text)
    return text


def unescape(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t").replace("\\0", "\n").replace("\\'", "'")


class Words:
    """*capture* reads the commands inside a substitution and returns what they would print."""

    def __init__(self, scope: Scope, capture: Callable[[Node, Scope], str]) -> None:
        self.scope, self.capture = scope, capture
        self._used: dict[str, None] = {}
        self._guessed = False

    @property
    def doubtful(self) -> bool:
        """Whether a value came from a branch that may not have run, or is a guess."""
        scope = self.scope
        return self._guessed or any(
            scope.args_doubted if name.isdecimal() or name in "@*#" else name in scope.doubted for name in self._used
        )

    def alternatives(self) -> list[tuple[str, list[str]]]:
        """Return the other values that the variables used so far may have."""
        return [(name, value) for name in self._used for value in self.scope.otherwise.get(name, ())]

    def fields(self, nodes: Iterable[Node]) -> list[str]:
        """Expand, split and multiply by braces. Nodes with no space between them are one word."""
        words: list[str] = []
        end = -1
        for node in nodes:
            piece = self._word(node)
            words.append(words.pop() + piece if node.start_byte == end else piece)
            end = node.end_byte
        fields: list[str] = []
        for word in words:
            for each in _multiplied(word):
                fields += filter(None, each.split(_BREAK)) if _BREAK in each else [each]
        return fields

    def value(self, node: Node) -> str:
        """Expand to one string, as on the right of an assignment."""
        return self._word(node, quoted=True).translate(_PLAIN).strip(" ")

    def variable(self, name: str) -> list[str] | None:
        self._used[name] = None
        return self.scope.lookup(name)

    def _word(self, node: Node, quoted: bool = False) -> str:
        piece = self._piece(node, quoted)
        if piece.startswith("~") and text_of(node).startswith("~"):
            user = re.split("[/:]", piece[1:], maxsplit=1)[0]
            home = {"": self.scope.get("HOME"), "+": self.scope.cwd}.get(user, f"/home/{user}")
            return home + piece[1 + len(user) :]
        return piece

    def _piece(self, node: Node, quoted: bool) -> str:
        match node.type:
            case "word" | "regex" | "extglob_pattern" if b"$(" in (node.text or b""):
                return self._pattern(node)
            case "word":
                return text_of(node).translate(_BRACES)
            case "raw_string":
                return text_of(node)[1:-1]
            case "ansi_c_string":
                return unescape(text_of(node)[2:-1])
            case "string":
                return self._string(node)
            case "concatenation" | "command_name" | "translated_string":
                return joined(self._piece(child, quoted) for child in node.children)
            case "simple_expansion" | "expansion":
                return _fields(self._expansion(node), quoted)
            case "command_substitution":
                return _fields([self.capture(node, self.scope).rstrip("\n")], quoted)
            case "process_substitution":
                return PIPE + self.capture(node, self.scope)
            case "brace_expression":
                return NAME
            case _ if node.child_count:
                self.capture(node, self.scope)
                return UNKNOWN
        return text_of(node)

    def _pattern(self, node: Node) -> str:
        """The parser takes a pattern for plain text, although the shell runs the substitutions in it."""
        text = text_of(node)
        self.capture(parse(text[text.index("$(") + 1 :]), self.scope)
        return UNKNOWN

    def _string(self, node: Node) -> str:
        # The text between expansions is taken from the source, because the parser drops some white space.
        source, at, pieces = node.text or b"", 1, []
        for child in node.named_children:
            if child.type != "string_content":
                start = child.start_byte - node.start_byte
                start = max(source.find(b"$", start), start)
                pieces += [_unquoted(source[at:start]), self._piece(child, quoted=True)]
                at = child.end_byte - node.start_byte
        return joined([*pieces, _unquoted(source[at:-1])])

    def _expansion(self, node: Node) -> list[str]:
        form = re.match(r"(?s)\s*\$\{?(\w+|[@*#](?!\w))(?:\[([^]]*)\])?(:?[-=?+]|##?|%%?|\}?\Z)?", text_of(node))
        operands = [child for child in node.named_children if child.type != "subscript"]
        operand = joined(self._word(child, True) for child in operands if not child.type.endswith("variable_name"))
        if not form or form[3] is None:
            return [UNKNOWN]
        name, index, operator = form.groups()
        values = self.variable(name)
        # The shell's environment may be richer than ours, so `${TOKEN:-}` is not sure to be empty.
        self._guessed |= values is None and (not operand or operator.endswith("+") or name.isdecimal())
        if values and name not in "@*" and index not in ("@", "*"):
            values = values[:1] if index in (None, "0") else values[-1:]
        if operator.endswith(("-", "=")) and not any(values or []):
            if operator.endswith("="):
                self.scope.variables[name] = [operand]
            return [operand]
        if operator.endswith("+"):
            return [operand if any(values or []) else ""]
        if values is None:
            return ["/tmp" if name == "TMPDIR" else UNKNOWN]
        return [_trimmed(value, operator, operand) for value in values] if operator[:1] in ("#", "%") else values


def _unquoted(source: bytes) -> str:
    text = source.decode(errors="replace")
    return re.sub(r'\\([$`"\\])', r"\1", text) if "\\" in text else text


def _fields(values: list[str], quoted: bool) -> str:
    if quoted:
        return _BREAK.join(values) if values else _BREAK
    return _BREAK.join(" ".join(values).split())


def _trimmed(value: str, operator: str, pattern: str) -> str:
    """Apply `${value#pattern}` and its three relatives."""
    if not known(pattern) or len(value) > 500:
        return UNKNOWN
    cuts = range(len(value) + 1)
    for cut in cuts if operator in ("#", "%%") else reversed(cuts):
        if fnmatchcase(value[:cut] if operator[0] == "#" else value[cut:], pattern):
            return value[cut:] if operator[0] == "#" else value[:cut]
    return value


def _multiplied(word: str) -> list[str]:
    """Turn `a{b,c}` into `ab` and `ac`."""
    if _OPEN not in word and _COMMA not in word and _CLOSE not in word:
        return [word]
    done, waiting = [], [word]
    while waiting:
        word = waiting.pop()
        group = re.search(f"{_OPEN}([^{_OPEN}{_CLOSE}{_COMMA}]*+{_COMMA}[^{_OPEN}{_CLOSE}]*+){_CLOSE}", word)
        if not group:
            done.append(word.replace(_OPEN, "{").replace(_COMMA, ",").replace(_CLOSE, "}"))
        elif len(done) + len(waiting) + group[1].count(_COMMA) >= MAX_BRACES:
            waiting.append(word[: group.start()] + UNKNOWN + word[group.end() :].translate(_PLAIN))
        else:
            waiting += [word[: group.start()] + each + word[group.end() :] for each in group[1].split(_COMMA)[::-1]]
    return done
