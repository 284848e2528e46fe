"""Call the parser, within a time limit, and make what can be made of text that it rejects."""

import re
import time
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from belay.gate.finding import LimitError
from belay.gate.shell.scope import Scope
from belay.gate.unknown import UNKNOWN

_MAX_SECONDS = 1
_CHUNK = 256
_BASH = Language(tree_sitter_bash.language())
_KEYWORDS = r"^(?:\s*(?:(?:if|then|elif|else|while|until|do)\s|[!{]|\w+=\S*))*+"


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


def pieces(code: str, scope: Scope) -> Iterator[list[str]]:
    """Cut *code* at every operator, with no regard for quotes, and return the words of each piece."""
    code = re.sub(r"\$\{(\w+)\}", lambda name: scope.get(name[1])[:500] or UNKNOWN, code)
    for piece in re.split(r"[;&|\n()]", code):
        words = re.sub(_KEYWORDS, "", re.sub(r"""['"]""", "", piece)).split()
        if words:
            yield [scope.get("HOME") + word[1:] if word.startswith("~") else word for word in words]
