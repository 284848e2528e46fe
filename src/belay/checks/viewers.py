"""Rewrite a command so that a viewer at the end of a pipe, such as `tail`, hides no failure.

pipefail would do too much and too little: it changes what `grep x | wc -l` means, and fails `pytest | head -1`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from belay.shell.limits import LimitError
from belay.shell.parsing import parse

# They only show their input, so where belay is the only reader it takes the whole output in their place.
_SHOWS = {"cat", "tail", "head", "less", "more", "nl", "cut", "tr", "fold", "fmt", "column", "uniq", "ts", "bat"}
# Their exit code says nothing about their input either, but they can write files.
_MAY_WRITE = {"tee", "sed", "sort", "xcpretty", "xcbeautify"}
# These end only when `head` does.
_ENDLESS = (
    r"[({ ]*(?:ping|watch|while|until)\b"
    r"|.*\bwhile (?:true\b|True\b|:)"
    r"|(?:tail|journalctl|.*\blogs)\b.*\s(?:-[a-z]*[fF]\b|--follow)"
    r"|.*/dev/(?:u?random|zero)"
)
_DRAINED_BYTES = 16 << 20

# The viewers may stop reading early, so the rest is drained. What outlasts even that is taken to be endless.
_REPORTING = (
    '( {source} {pipe} {{ {viewers}; shown=$?; [ "$(head -c {limit} | wc -c)" -lt {limit} ] || exit 141; '
    'exit $shown; }}; set -- "${{PIPESTATUS[@]}}"; exit $(( $2 == 141 ? 0 : $1 ? $1 : $2 )) )'
)
_CHAINS = ("pipeline", "list", "redirected_statement", "negated_command")
_CAPTURES = ("command", "variable_assignment", "command_substitution", "process_substitution", "function_definition")


class _Stage(NamedTuple):
    node: Node
    end: int  # after its redirections
    piped_by: str = ""  # the operator before it, if it reads from a pipe
    redirected: bool = False  # its output goes to a file


class _Edit(NamedTuple):
    start: int
    end: int
    text: bytes


def without_hiding(command: str, *, output_is_read: bool) -> str:
    """Return *command* for bash, with each pipeline exiting as it would without the viewers at its end."""
    try:
        tree = parse(command)
    except LimitError:
        return command
    if tree.has_error:
        return command
    code = command.encode()
    return _applied(code, 0, len(code), list(_edits(code, tree, output_is_read))).decode()


def is_viewer(program: str) -> bool:
    return program in _SHOWS or program in _MAY_WRITE


def _edits(code: bytes, parent: Node, output_is_read: bool) -> Iterator[_Edit]:
    if parent.type in _CAPTURES:
        return
    for statement in parent.named_children:
        for stages in _pipelines(statement):
            yield from _pipeline_edits(code, stages, output_is_read)


def _pipeline_edits(code: bytes, stages: list[_Stage], output_is_read: bool) -> Iterator[_Edit]:
    last = len(stages) - 1
    while last and is_viewer(_program(stages[last].node)):
        last -= 1
    source, viewers = stages[last], stages[last + 1 :]
    programs = {_program(viewer.node) for viewer in viewers}
    read = output_is_read or not programs <= _SHOWS or any(stage.redirected for stage in stages[last:])
    inner = list(_edits(code, source.node, read))
    is_endless = _program(source.node) == "yes" or any(_is_endless(code, stage) for stage in stages[: last + 1])
    if not viewers or (is_endless and "head" in programs):
        yield from inner
        return
    start, end = source.node.start_byte, viewers[-1].end
    text = _applied(code, start, source.end, inner).decode()
    pipe = viewers[0].piped_by.replace("|&", "2>&1 |")  # macOS's bash is too old for |&
    if read or "head" in programs:
        shown = code[viewers[0].node.start_byte : end].decode() if read else f"head -c {_DRAINED_BYTES}"
        yield _Edit(start, end, _REPORTING.format(source=text, pipe=pipe, viewers=shown, limit=_DRAINED_BYTES).encode())
    else:
        yield _Edit(start, end, f"( {text} )".encode())


def _pipelines(statement: Node) -> list[list[_Stage]]:
    """Regroup a statement as the shell does. The parser binds a redirection to a whole list, so its tree misleads."""
    pipelines: list[list[_Stage]] = []
    piped_by = ""
    for node in _in_order(statement):
        if node.type in ("|", "|&"):
            piped_by = node.type
        elif node.type == "heredoc_redirect":
            return []
        elif node.type.endswith("_redirect") and pipelines:
            stage = pipelines[-1][-1]
            to_file = bool(re.match(rb"(?:1|&)?>(?!&2)", node.text or b""))
            pipelines[-1][-1] = stage._replace(end=node.end_byte, redirected=stage.redirected or to_file)
        elif node.is_named and node.type != "comment":
            if not (piped_by and pipelines):
                pipelines.append([])
            pipelines[-1].append(_Stage(node, node.end_byte, piped_by))
            piped_by = ""
    return pipelines


def _in_order(node: Node) -> Iterator[Node]:
    if node.type not in _CHAINS:
        yield node
        return
    for child in node.children:
        yield from _in_order(child)


def _program(node: Node) -> str:
    name = node.child_by_field_name("name") if node.type == "command" else None
    return (name.text or b"").decode().rpartition("/")[2] if name else ""


def _is_endless(code: bytes, stage: _Stage) -> bool:
    return bool(re.match(_ENDLESS, code[stage.node.start_byte : stage.end].decode()[:500]))


def _applied(code: bytes, start: int, end: int, edits: list[_Edit]) -> bytes:
    parts = []
    for edit in edits:
        parts += [code[start : edit.start], edit.text]
        start = edit.end
    return b"".join([*parts, code[start:end]])
