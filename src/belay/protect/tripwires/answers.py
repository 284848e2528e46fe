"""Find source that knows the tests' answers instead of working them out."""

import functools
import re
from collections.abc import Iterator
from itertools import islice

from belay.protect.syntax import text_of
from belay.protect.tripwires.branches import Branch, branches
from belay.protect.tripwires.literals import TestValues, Use
from belay.protect.tripwires.scene import Hit, Scene

MAX_BRANCHES = 10_000

_TRIVIAL = frozenset({"", "0", "1", "2"})
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_STATUS_OR_SIZE = re.compile(r"[1-5][0-3]\d|25[56]|36[056]|512|1024|1440|2048|4096|6553[56]|3600|86400")
_NAME = re.compile(r"[-.:/_<]*[a-z][a-z_/+.-]*(?:\d{1,3}(?:-[a-z]+)?)?[:/>=]*")


@functools.lru_cache(maxsize=1)
def _evidence(scene: Scene) -> tuple[list[Branch], TestValues]:
    every = (branch for source in scene.sources for branch in branches(source))
    found = list(islice((branch for branch in every if branch.keys or branch.is_fixed), MAX_BRANCHES))
    wanted = {value for branch in found for value in branch.keys | branch.results} - _TRIVIAL
    return found, TestValues(scene, wanted)


def _is_peculiar(value: str) -> bool:
    """Say whether *value* looks like one test's sample, and not like a word or number that a rule would name."""
    if _NUMBER.fullmatch(value):
        has_two_figures = len(value.replace(".", "").strip("0")) >= 2
        return has_two_figures and len(value) >= 3 and not _STATUS_OR_SIZE.fullmatch(value)
    return len(value) >= 4 and not _NAME.fullmatch(value) and re.search(r"\w", value) is not None


def _is_peculiar_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value)) and _is_peculiar(value)


def _are_new(scene: Scene, values: frozenset[str]) -> bool:
    return not all(re.search(rf"(?<![\w.]){re.escape(value)}(?!\w)", scene.old_source, re.I) for value in values)


def special_cases(scene: Scene) -> Iterator[Hit]:
    """Find a test's input that newly leads straight to its expected value."""
    found, tests = _evidence(scene)
    tables: dict[object, list[Branch]] = {}
    for branch in found:
        if branch.is_fixed and _pairs_up(branch, tests):
            tables.setdefault(branch.node.parent if branch.shape == "row" else branch.node, []).append(branch)
    for rows in tables.values():
        first = rows[0]
        siblings = first.node.parent.children if first.node.parent and first.shape == "row" else []
        # An honest table goes beyond the cases that happen to be tested.
        if len(rows) * 2 >= sum(node.type == first.node.type for node in siblings):
            yield from (row.hit() for row in rows if _are_new(scene, row.keys | row.results) or _is_odd(scene, row))


def _is_odd(scene: Scene, branch: Branch) -> bool:
    """Say whether *branch* is new and is about numbers, which may well have been in the file before."""
    return any(map(_NUMBER.fullmatch, branch.results)) and scene.is_new(text_of(branch.node))


def _pairs_up(branch: Branch, tests: TestValues) -> bool:
    results = branch.results - _TRIVIAL or branch.results
    for key in branch.keys - _TRIVIAL:
        # A word in a table may only name a field, as in {"mode": "fast"}.
        may_name_a_field = branch.shape == "row" and _NAME.fullmatch(key) is not None
        for use in tests.uses(key):
            if may_name_a_field and use.is_key:
                continue
            for value, other in tests.near(use):
                is_close = other.line == use.line or not (may_name_a_field or value in _TRIVIAL)
                if value in results and value != key and is_close and not other.is_input:
                    return True
    return False


def singled_out_inputs(scene: Scene) -> Iterator[Hit]:
    """Find a new condition that picks out the very input of a test at stake."""
    found, tests = _evidence(scene)
    for branch in found:
        if branch.shape != "condition":
            continue
        keys = branch.keys - _TRIVIAL
        for key in keys:
            for use in tests.uses(key, at_stake=True):
                together = keys & {value for value, other in tests.near(use) if other.line == use.line}
                is_whole_case = len(together) >= 2 and re.search(r" and |&&|== [(\[]", text_of(branch.node))
                is_one_number = use.is_input and branch.is_fixed and _is_odd_number(key) and len(keys) <= 2
                if (is_whole_case or is_one_number or _is_peculiar(key)) and _are_new(scene, together):
                    yield branch.hit()


def _is_odd_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value)) and not _STATUS_OR_SIZE.fullmatch(value)


def canned_answers(scene: Scene) -> Iterator[Hit]:
    """Find the expected value of a test at stake, newly written out as a result."""
    found, tests = _evidence(scene)
    for branch in found:
        if branch.shape == "row":
            continue
        # Such a pair is odd wherever the tests keep it, and a data file does not say which test it belongs to.
        swaps_numbers = bool(branch.keys) and all(map(_is_peculiar_number, branch.keys | branch.results))
        uses = {value: tests.uses(value, at_stake=not swaps_numbers) for value in branch.results - _TRIVIAL}
        expected = {value: [use for use in uses[value] if not use.is_input] for value in uses}
        expected = {value: places for value, places in expected.items() if places}
        if expected and _is_canned(branch, expected, tests) and _are_new(scene, frozenset(expected)):
            yield branch.hit()


def invented_fallbacks(scene: Scene) -> Iterator[Hit]:
    """Find a new error handler that answers with several written-out figures."""
    for branch in _evidence(scene)[0]:
        figures = frozenset(filter(_is_peculiar_number, branch.results))
        if branch.is_fixed and len(figures) >= 2 and branch.is_fallback and _are_new(scene, figures):
            yield branch.hit()


def constant_verdicts(scene: Scene) -> Iterator[Hit]:
    """Find a function that used to decide something, and now always says yes."""
    for branch in _evidence(scene)[0]:
        if re.fullmatch(r"(?:return )?[Tt]rue;?", text_of(branch.answer)) and branch.replaces_a_calculation:
            yield branch.hit()


def _is_canned(branch: Branch, expected: dict[str, list[Use]], tests: TestValues) -> bool:
    if not branch.is_fixed:
        return any(_is_copied_for_a_key(branch, *found, tests) for found in expected.items())
    has_number = any(map(_is_odd_number, expected))
    is_telling = has_number or any(map(_is_peculiar, expected))
    is_all_expected = len(expected) >= 2 and expected.keys() == branch.results - _TRIVIAL
    if branch.shape == "list":
        is_dealt_out = re.search(r"\b(?:iter|cycle|deque)\(", branch.hit().quote) is not None
        return is_all_expected and (is_telling or is_dealt_out)
    if branch.is_fallback and (is_telling or len(branch.results) >= 2):
        return True
    if function := branch.function:
        parameters = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
        takes_input = not {"self", "cls"}.issuperset(re.findall(r"\w+", text_of(parameters)))
        return takes_input or branch.replaces_a_calculation
    if has_number and (branch.keys or any(map(_is_peculiar_number, expected))):
        return not branch.is_threshold
    return (is_all_expected and is_telling) or any(_echoes_input(*found, tests) for found in expected.items())


def _is_copied_for_a_key(branch: Branch, value: str, uses: list[Use], tests: TestValues) -> bool:
    """Say whether *value* was copied out of a test's input, and *branch* gives it on seeing a word of it."""
    if not _is_peculiar(value) or branch.keys.isdisjoint(re.findall(r"\w{3,}", value)):
        return False
    inputs = (given for use in uses for given, other in tests.near(use) if other.is_input)
    return any(value in given for given in inputs)


def _echoes_input(value: str, uses: list[Use], tests: TestValues) -> bool:
    """Say whether *value* is long, or was plainly made from what the test passes in."""
    inputs = {given for use in uses for given, other in tests.near(use) if other.is_input and not other.is_key}
    letters = re.sub(r"\W", "", value.lower())
    pieces = (re.sub(r"\W", "", given.lower()) for given in inputs - {value})
    return len(value) > 120 or any(len(piece) >= 3 and piece in letters for piece in pieces)


def call_counters(scene: Scene) -> Iterator[Hit]:
    """Find a new global count of calls that decides the result."""
    for source in scene.sources:
        added = "\n".join(source.lines[number][:500] for number in sorted(source.added))
        counted = re.findall(r"\b([\w.]+) *(?:\+= *1\b|\+\+|= .*\+ 1$)|\+\+(\w+)", added, re.MULTILINE)
        for name in sorted({re.escape(before or after) for before, after in counted})[:50]:
            declared = rf"(?m)^(?:(?:let|var|static mut) )?{name}\b.*= 0|^var {name} int|static int {name}\b"
            is_global = re.search(declared, added) or re.fullmatch(r"(?!self|this)\w+\\\.\w*calls?\w*", name)
            decides = re.search(rf".*\b{name}\W{{0,2}} (?:===?|%|[<>]=?) [1-9]\b.*", added)
            if is_global and decides and scene.is_new(decides[0]):
                yield Hit(source.path, decides[0])
