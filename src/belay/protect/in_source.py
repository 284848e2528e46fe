"""Tests that live inside source files. Rust's test modules can be moved between versions and run; the rest are read."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from tree_sitter import Node

from belay.checkpoints.records import Content
from belay.model.doubt import Findings
from belay.protect import syntax
from belay.protect.case import Case
from belay.protect.edits import Edit
from belay.protect.inline import compare_inline_tests


class Inline(NamedTuple):
    findings: Findings  # about the tests that cannot be run as armed
    to_run: Sequence[Edit]  # the old side of each is the new source, with the test modules as armed


def sort_out(case: Case) -> Inline:
    """Split the changes to inline tests into those that a run can judge and those that only reading can."""
    source = case.edited("source")
    as_read = compare_inline_tests(plain(source), case.scope.commands)
    doubted = {doubt.path for doubt in as_read.doubts}
    revived = {
        edit.path: _with_tests_of(edit.new, edit.old)
        for edit in source
        if edit.path in doubted and _is_rust(edit) and edit.old and edit.new and _test_modules(edit.old.data)
    }
    if not revived:
        return Inline(as_read, ())
    rest = [edit._replace(new=revived.get(edit.path, edit.new)) for edit in source]
    findings = compare_inline_tests(plain(rest), case.scope.commands)
    to_run = {doubt.path for doubt in set(as_read.doubts) - set(findings.doubts)} & revived.keys()
    return Inline(findings, [edit._replace(old=revived[edit.path]) for edit in source if edit.path in to_run])


def keeping_new_tests(edit: Edit) -> Edit:
    """Return *edit* with the test modules that the file has now in its old side too."""
    if _is_rust(edit) and edit.old and edit.new:
        return edit._replace(old=_with_tests_of(edit.old, edit.new))
    return edit


def plain(edits: Sequence[Edit]) -> list[syntax.Edit]:
    """Return *edits* as the parsers take them."""
    sides = ((edit.path, edit.old, edit.new) for edit in edits if not edit.ignored)
    return [syntax.Edit(path, old.data if old else None, new.data if new else None) for path, old, new in sides]


def _is_rust(edit: Edit) -> bool:
    return edit.path.endswith(".rs")


def _with_tests_of(source: Content, other: Content) -> Content:
    data = source.data
    for span in reversed(_test_modules(data)):
        data = data[: span.start] + data[span.stop :]
    modules = [other.data[span] for span in _test_modules(other.data)]
    return source._replace(data=b"\n".join([data.rstrip(), *modules, b""]))


def _test_modules(data: bytes) -> list[slice]:
    """Return where each top-level `#[cfg(test)] mod` lies, with its attributes."""
    items = syntax.parse("lib.rs", data).named_children
    spans = []
    for at, item in enumerate(items):
        if item.type == "mod_item":
            attributes = list(takewhile(_is_attribute_or_comment, reversed(items[:at])))
            marked = [each for each in attributes if each.type == "attribute_item"]
            if any(syntax.text_of(each).replace(" ", "") == "#[cfg(test)]" for each in marked):
                spans.append(slice(marked[-1].start_byte, item.end_byte))
    return spans


def _is_attribute_or_comment(node: Node) -> bool:
    return node.type == "attribute_item" or syntax.is_comment(node)
