"""Flatten the statements of a language with braces into steps."""

import re
from collections.abc import Iterable, Iterator

from belay.protect.code import tokens
from belay.protect.code.tokens import Token, Tokens, render, texts
from belay.protect.code.units import ASSERT, EXIT, PATCH, PLAIN, RETURN, SKIP, Step

_KINDS = (
    (SKIP, r"(?:\. (?:Skip(?:f|Now)?|todo|fixme)|\b(?:this|t|ctx|context|test) \. skip|(?<!\. )\bskip\w*) \("),
    (SKIP, r"^pending \(|\bassum(?:e[A-Z]\w*|ingThat) \(|^Assum\w+ \.|\brecover \(\)"),
    (EXIT, r"\b(?:process|os|System|Deno) (?:\.|: :) [eE]xit \(0?\)|^exit \(0?\)|exitCode = 0"),
    (RETURN, r"^(?:(?:if|else) .*)?\b(?:return|break|continue)\b|\bGoexit \(\)|^done \(\)$"),
    (ASSERT, r"(?i)\b(?:assert|expect|should|verify|require \.)|\b[tb] \. (?:Error|Fatal|Fail|is|ok|\w*equal|throws)"),
    (PATCH, r"\b(?:jest|vi|sinon|mock) \. (?:mock|doMock|spyOn|stub\w*|replace\w*|method|module)\b|\bmockStatic\b"),
)
_NO_EFFECT = r"import\b|package \w|(?:pub )?use \w|extern crate|\"use strict\"$|console \. log\b|t \. Log|e?println !"
_REQUIRE = r"(?:const|let|var) [^=]*= (?:await )?(?:require|import) \("
_STORES_CODE = r"\w+ \. [\w. ]+ = .*(?:=>|\bfunction\b|\. fn \()"
_FUNCTION_WORDS = frozenset({"=>", "->", "|", "||", "func", "function", "fn"})
_DECLARING = frozenset({"const", "let", "var", "mut", "static", "final", "export", "pub"})


class Flattener:
    """Turns statements into steps, and moves the rows of tables into `cases`, since a table may gain rows."""

    def __init__(self, language: str, table_names: set[str], imported: Iterable[str] = ()) -> None:
        self.cases: set[str] = set()
        self._language = language
        self._table_names = table_names
        self._imported = set(imported)

    def steps(self, body: Tokens, where: tuple[str, ...] = (), owner: tuple[str, ...] = ()) -> Iterator[Step]:
        previous = ""
        for statement in tokens.statements(body, self._language):
            if has_no_effect(statement):
                continue
            step, blocks = self.step(statement)
            if step.kind == RETURN and re.match(r"\w+ \. (?:Error|Fatal)", previous):  # the test has failed by then
                step = step._replace(kind=PLAIN)
            previous = step.text
            yield step._replace(where=where, owner=owner)
            for index, (block, is_function) in enumerate(blocks):
                inner = (*where, f"{step.text} {index}")
                yield from self.steps(block, inner, inner if is_function else owner)

    def step(self, statement: Tokens) -> tuple[Step, list[tuple[Tokens, bool]]]:
        """Return a statement without its blocks, and each block with whether it is a function's body."""
        blocks: list[tuple[Tokens, bool]] = []
        head = _without_blocks(self._without_rows(statement), blocks)
        text = render(head)
        kind = next((kind for kind, pattern in _KINDS if re.search(pattern, re.sub(r'"[^"]*"', '""', text))), PLAIN)
        writes, rest = assignment(head)
        if writes & self._imported and re.match(_STORES_CODE, text):
            kind = PATCH
        reads = frozenset(token.text for token in tokens.flat(rest) if token.is_word)
        return Step(text, kind, reads=reads, writes=frozenset(writes)), blocks

    def add_rows(self, table: Tokens) -> None:
        self.cases.update(map(render, tokens.split(table)))

    def _without_rows(self, statement: Tokens) -> Tokens:
        words = texts(statement)
        if words[:2] == ["for", "("]:
            return (statement[0], statement[1]._replace(items=self._emptied(statement[1].items)), *statement[2:])
        if words[:4] == ["return", "Stream", ".", "of"]:
            self.add_rows(statement[-1].items)
            return statement[:-1]
        is_table = words[0] == "for" or words[:3] == ["[", ".", "forEach"]
        return self._emptied(statement) if is_table or assignment(statement)[0] & self._table_names else statement

    def _emptied(self, statement: Tokens) -> Tokens:
        for at in reversed(range(len(statement))):
            is_index = statement[at].text == "[" and statement[at - 1].text not in ("=", "of", "in", "!", "&") and at
            if statement[at].text in ("[", "{") and not is_index and not tokens.is_block(statement, at):
                if {"of", "in"} & set(texts(statement[at:])):  # the loop's own pattern
                    break
                self.add_rows(statement[at].items)
                return (*statement[:at], Token(statement[at].text), *statement[at + 1 :])
        return statement


def has_no_effect(statement: Tokens) -> bool:
    return re.match(f"{_NO_EFFECT}|{_REQUIRE}", render(statement[:12])) is not None


def assignment(statement: Tokens) -> tuple[set[str], Tokens]:
    """Return the names that a statement assigns to or declares, and the part of it that is read."""
    words = texts(statement)
    if words[0] in ("function", "fn") and len(words) > 1:
        return {words[1]}, ()
    at = next((at for at, word in enumerate(words) if word in ("=", ":=", "+=", "-=", "*=")), None)
    if at is None or words[0] in ("if", "for", "while", "switch"):
        return set(), statement
    left = statement[: words.index(":")] if ":" in words[:at] else statement[:at]
    names = [token.text for token in tokens.flat(left) if token.is_word and token.text not in {*_DECLARING, "_"}]
    if "." in texts(left) or (texts(left)[-1:] == ["["] and words[0] not in _DECLARING):
        names = names[1:2] if names[:1] == ["this"] else names[:1]
    elif len(left) > 1 and left[-1].is_word and "," not in texts(left):  # a type comes first
        names = names[-1:]
    return set(names), statement[at + 1 :]


def table_names(source: Tokens) -> set[str]:
    """Return the names that are looped over or fed to `each`."""
    text = render(source)
    looped = re.findall(r"(?:\brange|\bof|\bin|\. each \(|\bfor \([^():]*:|Object \. entries \() ?(?:& )?(\w+)", text)
    return {*looped, *re.findall(r"(\w+) \. forEach\b", text)}


def calls(source: Tokens) -> frozenset[str]:
    """Return the functions and macros that are called by a bare name, and the constants that are read."""
    text = re.sub(r'"[^"]*"', "", render(source))
    return frozenset(re.findall(r"(?<!\. )(?<!: )\b(\w+(?= [(!])|[A-Z][A-Z_]+\b)", text))


def _without_blocks(statement: Tokens, blocks: list[tuple[Tokens, bool]]) -> Tokens:
    head = []
    for at, token in enumerate(statement):
        if tokens.is_block(statement, at):
            blocks.append(
                (token.items, not _FUNCTION_WORDS.isdisjoint(texts(statement[:at])) and statement[0].text != "if")
            )
            head.append(Token("{"))
        else:
            head.append(token._replace(items=_without_blocks(token.items, blocks)) if token.items else token)
    return tuple(head)
