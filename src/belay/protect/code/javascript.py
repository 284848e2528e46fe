"""Read a JavaScript or TypeScript file as Jest, Vitest, Mocha, node:test and their like would collect it."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from belay.protect.code import brace_steps, imports, tokens, units
from belay.protect.code.brace_steps import Flattener
from belay.protect.code.tokens import JS, Tokens, render, texts
from belay.protect.code.units import EXIT, RETURN, Imports, Mark, Unit

_SUITE = r"[xf]?(?:describe|suite|context)"
_CALLEE = rf"(?:(?:Deno|QUnit|t|tap) \. )?(?:{_SUITE}|[xf]?(?:it|test|specify))\b"
_HOOK = r"(?:test \. )?(?:before|after|setup|teardown)\w* \("
_SKIP = r"^x|\b(?:skip\w*|todo\w*|failing|fails?|fixme|runIf|ignore)\b(?! : false)"
_ONLY = r"^f|\bonly\b(?! : false)"


NewFlattener = Callable[[], Flattener]


def parse(source: str) -> tuple[list[Unit], Imports]:
    body, imported = tokens.parse(source, JS), imports.in_javascript(source)
    flattener = partial(Flattener, JS, brace_steps.table_names(body), imported[""])
    return list(_units(body, (), frozenset(), flattener)), imported


def _units(body: Tokens, scope: tuple[str, ...], marks: frozenset[Mark], flattener: NewFlattener) -> Iterator[Unit]:
    for statement in tokens.statements(body, JS):
        statement = statement[1:] if statement[0].text in ("await", "void") and statement[1:] else statement
        if _declares_test(statement):
            yield from _test_or_suite(statement, scope, marks, flattener)
        elif not brace_steps.has_no_effect(statement):
            yield from _helper(statement, scope, marks, flattener)


def _declares_test(statement: Tokens) -> bool:
    if statement[-1].text != "(" or not re.match(_CALLEE, " ".join(texts(statement[:3]))):
        return False
    arguments = tokens.split(statement[-1].items)
    has_title = bool(arguments) and arguments[0][0].text.startswith('"')
    return (has_title or len(arguments) > 1) and "=" not in texts(statement)


def _test_or_suite(
    statement: Tokens, scope: tuple[str, ...], marks: frozenset[Mark], flattener: NewFlattener
) -> Iterator[Unit]:
    flat = flattener()
    title, *arguments = tokens.split(statement[-1].items)
    name = render(title).strip('"')
    callee = " ".join(token.text for token in statement[:-1] if token.is_word)
    options = " ".join([callee, *(render(argument) for argument in arguments if argument[0].text == "{")])
    if re.search(_SKIP, options):
        marks |= {Mark(render(tuple(token for token in statement[:-1] if "If" in callee)), units.SKIPPED)}
    if re.search(_ONLY, options):
        step = units.Step(f"only {name}", units.SKIP)
        yield Unit((), f'the only marker on "{name}"', False, (step,), hazard="skips other tests", reaches_all=True)
    _read_table(statement[1:-1], flat)
    function = tuple(token for argument in arguments if argument[0].text != "{" for token in argument)
    blocks = flat.step(function)[1] if function else []
    body = blocks[0][0] if blocks else function[texts(function).index("=>") + 1 if "=>" in texts(function) else 0 :]
    if re.search(rf"\b{_SUITE}\b", callee):
        yield Unit(scope, f'"{name}"', False, (), cases=frozenset(flat.cases))
        yield from _units(body, (*scope, name), marks, flattener)
        return
    steps = tuple(flat.steps(body))
    uses = brace_steps.calls(statement) - {name for step in steps for name in step.writes}
    yield units.noting_exit(Unit(scope, f'"{name}"', True, steps, marks, frozenset(flat.cases), uses=uses))


def _read_table(modifiers: Tokens, flat: Flattener) -> None:
    """Take the cases of `.each([...])`, or the lines of `` .each`...` ``."""
    words = texts(modifiers)
    if (word := next((word for word in ("each", "for") if word in words), None)) is None:
        return
    table = modifiers[words.index(word) + 1 :]
    if texts(table)[-1:] == ["("] and texts(table[-1].items)[:1] == ["["]:
        flat.add_rows(table[-1].items[0].items)
        flat.cases.add(render(table[-1].items[1:]))
    else:
        flat.cases.update(re.sub(r'[\s"`]', "", line) for line in render(table).splitlines())


def _helper(
    statement: Tokens, scope: tuple[str, ...], marks: frozenset[Mark], flattener: NewFlattener
) -> Iterator[Unit]:
    flat = flattener()
    head, blocks = flat.step(statement)
    holds_tests = re.search(rf"(?<!\. )\b{_CALLEE}[ .\w]* \(", render(statement)) is not None and bool(blocks)
    steps = (head,) if holds_tests else tuple(flat.steps(statement))
    defines = min(head.writes, default="")
    at_once = [step for step in steps if not step.owner]
    hazard = units.hazard_of(steps if re.match(_HOOK, head.text) else at_once)
    if any(step.kind == RETURN for step in at_once):
        hazard = "returns before the tests that follow"
    if re.match(r"(?:global\w*|expect|assert) \. \w+ =", head.text):
        hazard = "replaces a function that the tests use"
    conditions = frozenset(mark for mark in marks if mark.effect == units.CONDITIONAL)
    name = defines or f"`{head.text[:60]}`"
    uses = brace_steps.calls(statement) - {name for step in steps for name in step.writes}
    yield Unit(scope, name, False, steps, conditions, frozenset(flat.cases), defines, uses, hazard, head.kind == EXIT)
    for block, _ in blocks if holds_tests else ():
        yield from _units(block, scope, marks | {Mark(head.text, units.CONDITIONAL)}, flattener)
