"""Turn JavaScript, TypeScript, Go, Rust or Java into nested tokens that do not depend on the formatter."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pygments.lexers import get_lexer_by_name

JS, GO, RUST, JAVA = "typescript", "go", "rust", "java"

_KINDS = (
    ("Token.Comment.Preproc", "code"),  # Rust's attributes
    ("Token.Comment", "comment"),
    ("Token.Literal.String.Doc", "comment"),
    ("Token.Literal.String", "string"),
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_PIECE = r"\n|\d[\w.]*(?<!\.)(?:(?<=[eE])[-+]\d+)?|(?<![\w.)\]])\.\d+|[\w$]+|=>|->|:=|\+\+|--|\|\||[=!]==?|[-+*/<>]=|\S"
# After these words a bracket only groups, and a line break ends nothing.
_OPERATORS = frozenset("async await else extends in instanceof new of typeof yield const let var".split())  # noqa: SIM905
_CONTINUATIONS = frozenset({"else", "catch", "finally", "in", "instanceof", "as", "satisfies", "extends", "from"})
_BEFORE_BLOCK = frozenset("( => -> else try catch finally do loop unsafe async move static struct".split())  # noqa: SIM905
_HEADERS = frozenset("if for while func fn function mod class impl match switch select".split())  # noqa: SIM905


class Token(NamedTuple):
    """A word, a symbol, a string in double quotes, or an opening bracket with what it holds."""

    text: str
    starts_line: bool = False
    items: tuple["Token", ...] = ()

    @property
    def is_word(self) -> bool:
        return self.text[0].isalnum() or self.text[0] in "_$"


Tokens = tuple[Token, ...]


def parse(source: str, language: str) -> Tokens:
    stack: list[tuple[Token, list[Token]]] = [(Token("{"), [])]
    starts_line = False
    for text in _pieces(source, language):
        if text in _CLOSERS:
            stack.append((Token(text, starts_line), []))
        elif text == _CLOSERS[stack[-1][0].text] and len(stack) > 1:
            _close(stack, language)
        elif text != "\n":
            stack[-1][1].append(Token(text, starts_line))
        starts_line = text == "\n"
    while len(stack) > 1:
        _close(stack, language)
    return tuple(stack[0][1])


def render(tokens: Tokens) -> str:
    """Spell tokens without separators and without brackets that only group, which formatters add and drop."""
    words = []
    for at, token in enumerate(tokens):
        before = tokens[at - 1] if at else Token(",")
        is_call = before.text in _CLOSERS or (before.is_word and before.text not in {*_OPERATORS, "return"})
        if token.text == "(" and not token.items and "new" in texts(tokens[max(at - 4, 0) : at]):
            continue
        if token.text == "(" and token.items and not is_call:
            words.append(render(token.items))
        elif token.text in _CLOSERS:
            words.append(token.text + render(token.items) + _CLOSERS[token.text])
        elif texts(tokens[at + 1 : at + 2]) == [":"]:
            words.append(token.text.strip('"'))
        elif token.text not in ",;" and not (token.text == "|" and before.text in "=:,<"):
            words.append(token.text)
    return " ".join(words)


def texts(tokens: Tokens) -> list[str]:
    return [token.text for token in tokens]


def flat(tokens: Tokens) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from flat(token.items)


def split(tokens: Tokens, separator: str = ",") -> list[Tokens]:
    cuts = [-1, *(at for at, token in enumerate(tokens) if token.text == separator), len(tokens)]
    return [part for start, end in pairwise(cuts) if (part := tokens[start + 1 : end])]


def is_block(tokens: Tokens, at: int) -> bool:
    """Say whether the bracket at *at* holds statements rather than data."""
    before = tokens[at - 1] if at else Token(",")
    if tokens[at].text == "(":
        return at == 1 and before.text in ("var", "const")
    if tokens[at].text != "{" or before.text in ",=:?" or before.text == "interface":
        return False
    if before.text in _BEFORE_BLOCK:
        return True
    is_last = texts(tokens[at + 1 : at + 2]) not in (["{"], [";"]) or before.text == "{"
    return is_last and not _HEADERS.isdisjoint(texts(tokens[:at]))


def statements(tokens: Tokens, language: str) -> Iterator[Tokens]:
    start = 0
    for at, token in enumerate(tokens):
        if at > start and _ends_before(tokens[start : at + 2], at - start, language):
            yield tokens[start:at]
            start = at
        if at == start and token.text == ";":
            start += 1
    if tokens[start:]:
        yield tokens[start:]


def _ends_before(tokens: Tokens, at: int, language: str) -> bool:
    last, token = tokens[at - 1], tokens[at]
    if token.text == ";":
        in_header = language == GO and tokens[0].text in ("if", "for", "switch")
        return not in_header and texts(tokens[at + 1 :]) != ["else"]
    can_start = (token.is_word and token.text not in _CONTINUATIONS) or token.text[0] in '"#@'
    if last.text == "{" and can_start and is_block(tokens, at - 1):
        return True
    if not token.starts_line or language in (RUST, JAVA):
        return False
    can_end = (last.is_word and last.text not in _OPERATORS) or last.text[0] in '"([{!' or last.text in ("++", "--")
    if language == GO:
        return can_end
    closes_type = (last.text == ">" and "<" in texts(tokens[:at])) or tokens[at - 2].text == "as"
    awaits_body = last.text == "(" and tokens[at - 2].text in ("if", "for", "while")
    return can_start and (can_end or closes_type) and last.text[:2] != "!=" and not awaits_body


def _close(stack: list[tuple[Token, list[Token]]], language: str) -> None:
    opener, items = stack.pop()
    outer = stack[-1][1]
    ends_closure_head = bool(outer) and outer[-1].text in ("|", "||", "=>")
    if language == RUST and opener.text == "{" and ends_closure_head:
        # rustfmt adds and drops the braces around one expression. The arrow marks any others as a function's body.
        outer += [Token("=>"), opener._replace(items=tuple(items))] if ";" in texts(tuple(items)) else items
    elif language != JS or opener.text != "{" or texts(tuple(items)) != ['" "']:  # prettier's JSX space
        outer.append(opener._replace(items=tuple(items)))


def _pieces(source: str, language: str) -> Iterator[str]:
    for kind, text in _runs(source, language):
        if kind == "string":
            yield _string(text, language)
        elif kind == "code":
            yield from (_number(piece) for piece in re.findall(_PIECE, text))
        elif language == GO and (output := re.search(r"(?is)// *(?:unordered )?output:(.*)", text)):
            yield from ("\n", _string(" ".join(output[1].split()), language), "\n")  # an Example's assertion
        elif "\n" in text:
            yield "\n"


def _runs(source: str, language: str) -> Iterator[tuple[str, str]]:
    """Yield stretches of code, strings and comments: telling those apart is the lexer's part."""
    if language == JS:
        # The lexer knows no JSX, where it would take a closing tag for a regex and "don't" for an open string.
        source = re.sub(r"(?<=\w)\\?'(?=\w)", "\u2019", source)
        source = re.sub(r"(?<![/\\])</(?=[\w.]*>)", "<", source)
        source = re.sub(r"(?m)^(\s*)/>", r"\1>", re.sub(r"(?<=[\w\"'}])( ?)/>", r"\1>", source))
    current = "code"
    run: list[str] = []
    for token, text in get_lexer_by_name(language).get_tokens(source):
        kind = next((kind for prefix, kind in _KINDS if str(token).startswith(prefix)), "code")
        if kind != current and not (current == "comment" and text.isspace()):
            yield current, "".join(run)
            current, run = kind, []
        run.append(text)
    yield current, "".join(run)


def _string(text: str, language: str) -> str:
    if language == JS:
        text = re.sub(r"\\(['\"])|(\\.)", lambda found: found[1] or found[2], text)
        if regex := re.fullmatch(r"(/.*/)(\w+)", text):
            text = regex[1] + "".join(sorted(regex[2]))
    quoted = re.fullmatch(r"(?s)(['\"`])(.*)\1", text)
    return f'"{quoted[2] if quoted else text}"'


def _number(piece: str) -> str:
    if re.fullmatch(r"\d*\.\d+", piece):
        whole, fraction = piece.split(".")
        return f"{whole or 0}.{fraction}".rstrip("0").rstrip(".")
    return piece.lower().replace("e+", "e") if piece[0].isdigit() else piece
