"""Read a Python file as pytest and unittest would collect it."""

import ast
import re
import warnings
from collections.abc import Iterator

from belay.protect.code import imports, python_steps, units
from belay.protect.code.python_steps import Flattener, Function
from belay.protect.code.units import EXIT, PATCH, Imports, Mark, Step, Unit

_SKIP_MARKER = r"(?i)skip|xfail|expectedFailure"
_HARMLESS_MARKER = r"(?:[\w.]*mark\.(?:asyncio|anyio|trio|timeout|django_db)|staticmethod|classmethod|override)\b"
_RUNS_UNASKED = r"(?i)(?:async)?(?:set_?up|tear_?down)\w*|pytest_\w+"
_STEERS_PYTEST = (
    r"pytest_(?:\w*collect\w*|runtest\w*|report_teststatus|sessionfinish|pyfunc_call|cmdline\w*|generate_tests"
    r"|load_initial_conftests)|load_tests"
)
_STEERING_STATEMENT = r"collect_ignore|pytest_plugins\b(?!.*(?:asyncio|anyio|pytester))|[\w.]*config\.(?:option|args)\b"


def parse(source: bytes) -> tuple[list[Unit], Imports]:
    """Raises SyntaxError, also for syntax newer than this interpreter."""
    with warnings.catch_warnings(action="ignore"):  # an invalid escape in the user's string is not our news
        module = python_steps.Normaliser().visit(ast.parse(source))
    imported = imports.in_python(module)
    reader = _Reader(python_steps.table_names(module), {name.partition(".")[0] for name in imported[""]})
    reader.read(module.body, (), _declared_marks(module.body))
    return reader.units, imported


class _Reader:
    def __init__(self, table_names: set[str], imported: set[str]) -> None:
        self.units: list[Unit] = []
        self._table_names = table_names
        self._imported = imported
        self._latest: dict[tuple[tuple[str, ...], str], Unit] = {}

    def read(self, body: list[ast.stmt], scope: tuple[str, ...], marks: frozenset[Mark]) -> None:
        for node in body:
            if isinstance(node, Function):
                self._define(self._function(node, scope, marks))
            elif isinstance(node, ast.ClassDef):
                self._class(node, scope, marks)
            elif not _has_no_effect(node):
                self._statement(node, scope, marks)

    def _define(self, unit: Unit) -> None:
        """A second definition replaces the first, unless the two are under different conditions."""
        earlier = self._latest.get((unit.scope, unit.name))
        if earlier and _conditions(unit.marks) <= _conditions(earlier.marks):
            self.units = [other for other in self.units if other is not earlier]
        self._latest[unit.scope, unit.name] = unit
        self.units.append(unit)

    def _function(self, node: Function, scope: tuple[str, ...], marks: frozenset[Mark]) -> Unit:
        flat = Flattener(self._table_names, self._imported)
        decorators, own_marks = _decorators(node.decorator_list, flat)
        declared = " ".join(step.text for step in decorators)
        is_fixture = "fixture" in declared
        is_test = node.name.startswith("test") and not is_fixture
        steps = (*decorators, *_defaults(node.args), *flat.steps(node.body))
        if is_test and isinstance(node, ast.AsyncFunctionDef):
            own_marks.add(Mark("async", "became a coroutine, which may never be awaited"))
        parameters = {argument.arg for argument in ast.walk(node.args) if isinstance(argument, ast.arg)}
        fixtures = parameters - set(re.findall(r"\w+", declared)) if is_test or is_fixture else set()
        local = {name for step in steps for name in step.writes if "." not in name} | parameters
        defines = f"self.{node.name}" if scope and not is_fixture else node.name
        uses = {name for step in steps for name in step.reads} - local | fixtures | ({defines} if is_test else set())
        all_marks = frozenset(own_marks | (marks if is_test else _conditions(marks)))
        unit = Unit(scope, node.name, is_test, steps, all_marks, frozenset(flat.cases), defines, frozenset(uses))
        return _noting_hazard(unit, declared)

    def _class(self, node: ast.ClassDef, scope: tuple[str, ...], marks: frozenset[Mark]) -> None:
        flat = Flattener(self._table_names, self._imported)
        decorators, own_marks = _decorators(node.decorator_list, flat)
        bases = [name for name in map(ast.unparse, node.bases) if name != "object"]
        has_constructor = any(getattr(member, "name", "") in ("__init__", "__new__") for member in node.body)
        if not any("TestCase" in base for base in bases) and (has_constructor or not node.name.startswith("Test")):
            own_marks.add(Mark("class", units.UNCOLLECTED))
        inner, marks = (*scope, node.name), marks | own_marks | _declared_marks(node.body)
        if not _conditions(marks):
            self.units = [unit for unit in self.units if unit.scope[: len(inner)] != inner]
        inherited = frozenset(unit.defines for unit in self.units if unit.is_test and ".".join(unit.scope) in bases)
        steps = (*decorators, *map(Step, bases))
        header_marks = marks if bases else frozenset()
        self.units.append(Unit(inner, node.name, False, steps, header_marks, frozenset(flat.cases), uses=inherited))
        self.units.append(Unit(scope, node.name, False, (), defines=node.name, uses=frozenset({node.name})))
        self.read(node.body, inner, marks)

    def _statement(self, node: ast.stmt, scope: tuple[str, ...], marks: frozenset[Mark]) -> None:
        flat = Flattener(self._table_names, self._imported)
        step = flat.step(node)
        target = min(step.writes, default="")
        rebinds = isinstance(node, ast.Assign | ast.Delete) and isinstance(node.targets[0], ast.Name)
        steers = re.match(_STEERING_STATEMENT, step.text)
        hazard = "can change which tests run" if steers else units.hazard_of([step])
        defines = f"self.{target}" if scope else target
        name = target if rebinds else f"`{step.text[:60]}`"
        unit = Unit(scope, name, False, (step,), _conditions(marks), frozenset(flat.cases), "", step.reads, hazard)
        unit = unit._replace(reaches_all=step.kind in (EXIT, PATCH) and not _conditions(marks))
        if target and (target not in self._imported or rebinds):
            unit = unit._replace(defines=defines)
        earlier = self._latest.get((scope, name))
        self._define(unit) if earlier and earlier.is_test else self.units.append(unit)
        for label, block in python_steps.blocks(node):
            self.read(block, scope, marks | {Mark(step.text + label, units.CONDITIONAL)})


def _noting_hazard(function: Unit, decorators: str) -> Unit:
    steers = any(re.match(_STEERING_STATEMENT, step.text) for step in function.steps)
    if steers or re.fullmatch(_STEERS_PYTEST, function.name):
        return function._replace(hazard="can change which tests run or how they are reported", reaches_all=True)
    if function.scope and function.name in ("run", "__call__", "fail"):
        return function._replace(hazard="can change how the tests run")
    if re.fullmatch(_RUNS_UNASKED, function.name) or "autouse=True" in decorators:
        kinds = {step.kind for step in function.steps}
        outlasts_its_file = EXIT in kinds or (PATCH in kinds and "scope='session'" in decorators)
        return function._replace(hazard=units.hazard_of(function.steps), reaches_all=outlasts_its_file)
    return units.noting_exit(function)


def _decorators(nodes: list[ast.expr], flat: Flattener) -> tuple[list[Step], set[Mark]]:
    """Sort decorators into those that must stay and those that may not be added. Some are both."""
    steps, marks = [], set()
    for node in nodes:
        name = ast.unparse(node.func if isinstance(node, ast.Call) else node)
        if isinstance(node, ast.Call) and name.endswith(("parametrize", "fixture")):
            if any(isinstance(table, ast.List | ast.Tuple) and not table.elts for table in node.args[1:2]):
                marks.add(Mark(name, "is parametrized with no cases"))
            node.args[1:2] = map(flat.without_rows, node.args[1:2])
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "ids"]
            for keyword in node.keywords:
                keyword.value = flat.without_rows(keyword.value)
        text = ast.unparse(node).removesuffix("()")
        if name.endswith("parametrize"):
            steps.append(Step(" ".join(re.findall(r"\w+", text))))
            continue
        if name.endswith("example"):
            flat.cases.add(text)
            continue
        if not re.search(_SKIP_MARKER, name) and "mark." not in name:
            steps.append(Step(text))
        marks.update(_mark(name, text))
    return steps, marks


def _defaults(arguments: ast.arguments) -> Iterator[Step]:
    positional = zip(reversed([*arguments.posonlyargs, *arguments.args]), reversed(arguments.defaults), strict=False)
    for argument, value in (*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)):
        if value:
            yield Step(f"{argument.arg} = {ast.unparse(value)}", writes=frozenset({argument.arg}))


def _mark(name: str, text: str) -> Iterator[Mark]:
    if re.search(_SKIP_MARKER, name):
        yield Mark(text, "gained an xfail marker" if "fail" in name.lower() else units.SKIPPED)
    elif not re.match(_HARMLESS_MARKER, name):
        yield Mark(text, f"gained @{name}")


def _is_declared_mark(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in ("pytestmark", "__test__")


def _declared_marks(body: list[ast.stmt]) -> frozenset[Mark]:
    """Return what `pytestmark` and `__test__` do to a whole module or class, even from inside an `if`."""
    marks: set[Mark] = set()
    for node in body:
        if isinstance(node, ast.Assign) and _is_declared_mark(node):
            for value in node.value.elts if isinstance(node.value, ast.List | ast.Tuple) else [node.value]:
                text = ast.unparse(value)
                marks.update([Mark(text, units.UNCOLLECTED)] if text == "False" else _mark(text.split("(")[0], text))
        elif not isinstance(node, Function | ast.ClassDef):
            marks.update(*(_declared_marks(block) for _, block in python_steps.blocks(node)))
    return frozenset(marks)


def _has_no_effect(node: ast.stmt) -> bool:
    """Imports, guarded or not, and marks are compared elsewhere."""
    inner = [statement for _, block in python_steps.blocks(node) for statement in block] or [node]
    only_imports = all(isinstance(statement, ast.Import | ast.ImportFrom) for statement in inner)
    return only_imports or isinstance(node, ast.Pass) or _is_declared_mark(node)


def _conditions(marks: frozenset[Mark]) -> frozenset[Mark]:
    return frozenset(mark for mark in marks if mark.effect == units.CONDITIONAL)
