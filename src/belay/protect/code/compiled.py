"""Read Go, Rust and Java, where a test is a function picked out by its name or an attribute."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from belay.protect.code import brace_steps, tokens, units
from belay.protect.code.brace_steps import Flattener
from belay.protect.code.tokens import GO, JAVA, RUST, Token, Tokens, render, texts
from belay.protect.code.units import Mark, Step, Unit


class Dialect(NamedTuple):
    """Patterns over a function's name, and over attributes as `render` spells them."""

    test_name: str = "(?!)"
    test: str = "(?!)"
    cases: str = "(?!)"
    runs_unasked: str = "(?!)"
    marks: tuple[tuple[str, str], ...] = ()


_EXPECTS_FAILURE = "now passes by failing"
_DIALECTS = {
    GO: Dialect(test_name=r"(?!TestMain$)(?:Test|Example|Fuzz|Benchmark)(?![a-z])", runs_unasked="init$|Setup"),
    RUST: Dialect(
        test=r"(?:\w+ : : )*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b",
        cases=r"(?:test_)?case\b",
        marks=(
            (r"ignore|cfg_attr", units.SKIPPED),
            (r"should_panic", _EXPECTS_FAILURE),
            (r"cfg \((?!test\))", units.CONDITIONAL),
        ),
    ),
    JAVA: Dialect(
        test_name=r"test",
        test=r"(?:Parameterized|Repeated)?Test(?:Factory)?\b|Nested",
        cases=r"\w+Source\b",
        runs_unasked=r"Before|setUp$",
        marks=(
            (r"Disabled|Ignore|Enabled|Test .*enabled", units.SKIPPED),
            (r"Test .*expected", _EXPECTS_FAILURE),
            (r"Tag|Category", "gained a tag that can deselect it"),
            (r"(?:private|abstract|static)$", units.UNCOLLECTED),
        ),
    ),
}


def parse(source: str, language: str, *, all_test_code: bool) -> list[Unit]:
    """Unless *all_test_code*, only what a test attribute covers is read: the rest is the program."""
    body = tokens.parse(source, language)
    tags = re.findall(r"(?m)^// ?(?:go:build|\+build) (.*)", source)
    marks = frozenset(Mark(tag, "gained a build tag") for tag in tags[:1])
    return list(_Reader(language, brace_steps.table_names(body)).units(body, (), marks, all_test_code))


class _Reader:
    def __init__(self, language: str, tables: set[str]) -> None:
        self._language = language
        self._dialect = _DIALECTS[language]
        self._tables = tables

    def units(self, body: Tokens, scope: tuple[str, ...], marks: frozenset[Mark], is_test_code: bool) -> Iterator[Unit]:
        for statement in tokens.statements(body, self._language):
            while texts(statement[:3]) == ["#", "!", "["]:  # applies to everything beside it
                marks |= self._marks([statement[2].items])
                statement = statement[3:]
            attributes, rest = _attributes(statement)
            if not rest or brace_steps.has_no_effect(rest):
                continue
            spelled = " ".join(map(render, attributes))
            covered = is_test_code or re.search(r"\btest\b", spelled) is not None or texts(rest) == ["mod", "tests"]
            own_marks = marks | self._marks(attributes)
            words = texts(rest)
            keyword = next((word for word in words[:-1] if word in ("mod", "class", "impl")), None)
            if keyword and words[-1] == "{" and "=" not in words and "fn" not in words:
                inner = (*scope, words[words.index(keyword) + 1])
                yield from self._class_header(attributes, rest, inner)
                yield from self.units(rest[-1].items, inner, own_marks, covered)
            elif covered:
                yield self._unit(attributes, rest, scope, own_marks)

    def _marks(self, attributes: list[Tokens]) -> frozenset[Mark]:
        return frozenset(
            Mark(text, effect)
            for text in map(render, attributes)
            for pattern, effect in self._dialect.marks
            if re.match(pattern, text)
        )

    def _class_header(self, attributes: list[Tokens], header: Tokens, scope: tuple[str, ...]) -> Iterator[Unit]:
        """A Java class can get its tests from what it extends, and is run as its annotations say."""
        words = texts(header)
        needed = [text for text in map(render, attributes) if re.match(r"Nested|RunWith", text)]
        needed += words[words.index("extends") + 1 : -1][:1] if "extends" in words else []
        yield Unit(scope, scope[-1], False, tuple(map(Step, needed)))

    def _unit(self, attributes: list[Tokens], rest: Tokens, scope: tuple[str, ...], marks: frozenset[Mark]) -> Unit:
        flat = Flattener(self._language, self._tables)
        spelled = [render(attribute) for attribute in attributes]
        for attribute, text in zip(attributes, spelled, strict=True):
            if re.match(self._dialect.cases, text):
                table = next((token for token in tokens.flat(attribute) if token.text == "{"), None)
                flat.add_rows(table.items) if table and self._language == JAVA else flat.cases.add(text)
        needed = [text for text in spelled if re.match(f"{self._dialect.test}|should_panic|Before|After", text)]
        name = _function_name(rest)
        body = tuple(flat.steps(rest[-1].items if name else rest))
        is_test = bool(name) and (
            bool(re.match(self._dialect.test_name, name)) or any(re.match(self._dialect.test, text) for text in spelled)
        )
        defines = name or min(brace_steps.assignment(rest)[0], default="")
        hazard = ""
        if any(re.match(self._dialect.runs_unasked, text) for text in (name, *spelled)):
            hazard = units.hazard_of(body)
        if name == "TestMain" and not re.search(r"^(?!.*Exit \(0\)).*\. Run \(\)", render(rest)):
            hazard = "can pass without the tests passing"
        if not is_test:
            marks = frozenset(mark for mark in marks if mark.effect == units.CONDITIONAL)
        steps = (*(Step(text) for text in needed if not re.match(self._dialect.cases, text)), *body)
        uses = brace_steps.calls(rest[-1:]) - {name for step in body for name in step.writes}
        shown = defines or f"`{' '.join(texts(rest)[:3])}`"
        is_local = self._language != GO  # Go allows no second definition, and its methods share names freely
        defines = defines if is_local and not is_test else ""
        unit = Unit(scope, shown, is_test, steps, marks, frozenset(flat.cases), defines, uses, hazard)
        return units.noting_exit(unit._replace(reaches_all=name == "TestMain"))


def _attributes(statement: Tokens) -> tuple[list[Tokens], Tokens]:
    """Split `#[...]`, `@Name(...)` and Java's modifiers from the declaration that follows."""
    attributes: list[Tokens] = []
    while statement:
        words = texts(statement)
        if words[:2] == ["#", "["]:
            attribute, length = statement[1].items, 2
        elif words[0] == "@":
            name = 1
            while words[name + 1 : name + 2] == ["."]:
                name += 2
            length = name + 1 + (words[name + 1 : name + 2] == ["("])
            attribute = statement[name:length]
        elif words[0] in ("public", "protected", "private", "abstract", "static", "final"):
            attribute, length = (Token(words[0]),), 1
        else:
            break
        attributes.append(attribute)
        statement = statement[length:]
    return attributes, statement


def _function_name(declaration: Tokens) -> str:
    words = texts(declaration)
    if words[-1] != "{" or "(" not in words or "=" in words or words[0] in ("type", "struct"):
        return ""
    if "fn" in words:
        return words[words.index("fn") + 1]
    if words[0] == "func":
        return words[2] if words[1] == "(" else words[1]
    return words[words.index("(") - 1]
