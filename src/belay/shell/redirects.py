"""Work out where a command's input comes from and where its output goes."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from belay.shell.command import Command
from belay.shell.outputs import printed
from belay.shell.prepare import HEREDOC, Heredoc, substitution_at
from belay.shell.unknown import UNKNOWN
from belay.shell.words import Words, joined, text_of

_MAX_VARIABLES = 2000


class Redirects(NamedTuple):
    stdin: str
    stdout: str  # the file that takes the output, if any
    appends: bool
    targets: list[tuple[str, str]]  # every file that is opened for writing, after `>` or `>>`
    words: list[str]  # the command's own arguments, which the parser hangs on the redirect before them


def read_redirects(
    nodes: Sequence[Node], words: Words, stdin: str, heredocs: list[Heredoc], run: Callable[[str], str]
) -> Redirects:
    """*run* reads the code of a substitution in a heredoc, and returns what it would print."""
    stdout, appends, targets, extra = "", False, [], []
    for node in nodes:
        sign = next((child.type for child in node.children if not child.is_named), "")
        given = words.fields(child for child in node.named_children if child.type != "file_descriptor")
        target, *rest = ["-", *given] if sign.endswith("&-") else given or [""]
        extra += rest
        if sign == "<<<":
            stdin = target + "\n"
        elif sign == "<":
            index = re.fullmatch(rf"{HEREDOC}([0-9]{{1,6}})", target)
            if index and int(index[1]) < len(heredocs):
                stdin = _body(heredocs[int(index[1])], words, heredocs, run)
            else:
                stdin = printed(Command([], words.scope, "", stdin), target)
        elif ">" in sign and not (sign.startswith(">&") and (target.isdecimal() or target == "-")):
            if target != "/dev/null":
                targets.append((">>" if sign.endswith(">>") else ">", target))
            if not text_of(node).startswith("2"):
                stdout, appends = target, sign.endswith(">>")
    return Redirects(stdin, stdout, appends, targets, extra)


def _body(heredoc: Heredoc, words: Words, heredocs: list[Heredoc], run: Callable[[str], str]) -> str:
    text = heredoc.body
    if not heredoc.expands:
        return text
    pieces, at = [], 0
    for start in re.finditer(r"\\.|\$\(|`", text) if "$(" in text or "`" in text else ():
        if start.start() >= at and not start[0].startswith("\\"):
            code, end = substitution_at(text, start.start(), heredocs)
            pieces += [_with_variables(text[at : start.start()], words), run(f'echo "{code}"').rstrip("\n")]
            at = end
    return joined([*pieces, _with_variables(text[at:], words)])


def _with_variables(text: str, words: Words) -> str:
    """Past the limit, variables stay as they are written, and are expanded if the text is run."""

    def value(match: re.Match[str]) -> str:
        return match[1] or " ".join(words.variable(match[2] or match[3]) or [UNKNOWN])[:4096]

    if "$" not in text and "\\" not in text:
        return text
    return re.sub(r"\\([$`\\])|\$(\w+)|\$\{(\w+)\}", value, text, count=_MAX_VARIABLES)
