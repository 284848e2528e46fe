"""Decide which changes to protected files weaken the checks, by the role of each file."""

import os
from collections import defaultdict
from collections.abc import Iterator

from belay.protect import data, ignores, recipes, source, tree
from belay.protect import old_roles as roles
from belay.protect.code import suite
from belay.protect.code.units import File, Imports, Unit
from belay.protect.ledger import Change, Ledger


def judge(changes: list[Change], record: Ledger) -> list[tuple[Change, list[str]]]:
    """Return the changes that weaken a check, each with what it does."""
    findings: dict[str, list[str]] = defaultdict(list)
    added = {change.new for change in changes if change.old is None}
    code, edits = [], {}
    for change in changes:
        if change.role in (roles.CODE, roles.SOURCE):
            edits[change.path] = tree.decode(change.old), tree.decode(change.new)
        if change.role == roles.CODE or (change.role == roles.SOURCE and change.path.endswith(".rs")):
            try:
                code.append(File(change.path, *_parse(change, change.old), *_parse(change, change.new)))
            except (SyntaxError, ValueError, RecursionError):
                findings[change.path] += _unparsed(change)
        elif not (change.role == roles.DATA and change.new is None and change.old in added):  # it only moved
            findings[change.path] += filter(None, _losses(change, record))
    hidden = ignores.losses(edits, record)
    for path, what in (*suite.compare(code, record), *source.losses(edits, record.tools), *hidden):
        findings[path].append(what)
    return [(change, list(dict.fromkeys(findings[change.path]))) for change in changes if findings[change.path]]


def _parse(change: Change, content: bytes | None) -> tuple[list[Unit], Imports]:
    if content is None:
        return [], {}
    if content.startswith(b"\0"):
        raise ValueError("too large to parse")
    if change.path.endswith(".py"):
        from belay.protect.code import python

        return python.parse(content)
    from belay.protect.code import compiled, javascript, tokens

    text = tree.decode(content)
    language = {".go": tokens.GO, ".rs": tokens.RUST, ".java": tokens.JAVA}.get(os.path.splitext(change.path)[1])
    if language is None:
        return javascript.parse(text)
    if change.role == roles.SOURCE and "test" not in text:
        return [], {}
    return compiled.parse(text, language, all_test_code=change.role == roles.CODE), {}


def _unparsed(change: Change) -> list[str]:
    if change.old is None:
        return ["this new conftest.py could not be read"] if change.path.endswith("conftest.py") else []
    if change.role == roles.SOURCE:
        return []
    loss = data.line_loss(tree.decode(change.old), tree.decode(change.new))
    return [loss] if loss else []


def _losses(change: Change, record: Ledger) -> Iterator[str | None]:
    old, new = (None if side is None else tree.decode(side) for side in (change.old, change.new))
    if runner := recipes.runner_of(change.path):
        yield from _recipe_losses(change.path, runner, old, new, record)
    if change.role == roles.OPTIONS:
        from belay.protect.options import changes

        yield from changes.losses(change.path, old, new, record)
    elif change.role == roles.SHADOW and old is None:
        yield "this new file can stand in for the tool that a check runs"
    elif change.role in (roles.RECIPES, roles.SHADOW, roles.SOURCE) or change.old is None:
        return
    elif change.new is None:
        yield "the file was deleted"
    elif change.role == roles.DATA:
        yield data.data_loss(change.path, change.old, change.new)
    elif change.role == roles.SCRIPT:
        yield data.script_loss(old or "", new or "")
    elif change.old.replace(b"\r\n", b"\n") != change.new.replace(b"\r\n", b"\n"):
        yield "this protected file was changed"


def _recipe_losses(path: str, runner: str, old: str | None, new: str | None, record: Ledger) -> Iterator[str]:
    called = record.recipes.get(runner)
    if not called:
        return
    if old is None:
        beside = (other for other in record.files if os.path.dirname(other) == os.path.dirname(path))
        if not path.endswith(".mk") and any(recipes.runner_of(other) == runner for other in beside):
            yield f"this new file can take the place of the one that {runner} reads"
        return
    before, after = recipes.parse(runner, old), recipes.parse(runner, new or "")
    for name in called:
        if not recipes.keeps(runner, name, before.get(name, []), after.get(name, [])):
            verb = "removed" if name not in after else "changed" if name in before else "added"
            yield f"{name if name == recipes.DEFAULT else f'`{name}`'}, which a check runs through {runner}, was {verb}"
