"""Call the parser, within a time limit, and make what can be made of text that it rejects."""

import re
import time
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from belay.shell.limits import LimitError

_MAX_SECONDS = 1
_CHUNK = 256
_BASH = Language(tree_sitter_bash.language())
_KEYWORDS = r"(?:\s*+(?:(?:if|then|elif|else|while|until|do)\s|[!{]|\w++=\S*+))*+"
_QUOTED = r"""'[^']*+'|"(?:[^"$\\]|\\.|\$(?!\())*+\""""


def parse(code: str) -> Node:
    """Error recovery can take quadratic time, so the text is fed in chunks, which stop at a deadline."""
    data, deadline = code.encode(errors="replace") + b"\n", time.monotonic() + _MAX_SECONDS
    if len(data) <= 8 * _CHUNK:
        return Parser(_BASH).parse(data).root_node
    Parser(_BASH).parse(lambda at, _: data[at : at + _CHUNK] if time.monotonic() < deadline else b"")
    if time.monotonic() >= deadline:
        raise LimitError("it takes too long to parse")
    # A tree that was fed in chunks is slow to give its text, and this parse is now known to be quick.
    return Parser(_BASH).parse(data).root_node


def errors(node: Node) -> Iterator[Node]:
    if node.is_error:
        yield node
    elif node.has_error:
        for child in node.children:
            yield from errors(child)


def pieces(code: str) -> Iterator[str]:
    """Cut *code* at every operator, and drop the keywords. What is left can be read as simple commands."""
    for piece in re.findall(rf"""(?:{_QUOTED}|[^;&|\n()'"])++""", code):
        if words := re.sub(_KEYWORDS, "", piece, count=1).strip():
            yield words
