"""Flatten Python statements into steps."""

import ast
import copy
import re
from collections.abc import Iterator

from belay.protect.code.units import ASSERT, EXIT, PATCH, PLAIN, RETURN, SKIP, Step

Function = ast.FunctionDef | ast.AsyncFunctionDef

_KINDS = (
    (SKIP, r"(?:\w+ = |raise )?(?:\S*(?:pytest|unittest|self|cls)\S*\.)?_?(?:xfail|[sS]kip|importorskip)\w*(?:\(|$)"),
    (SKIP, r"[\w.]+\.(?:add_marker|applymarker)\("),
    (EXIT, r"pytest\.exit\(|[^'\"]*os\._exit\b"),
    (EXIT, r"(?:raise SystemExit|(?:sys\.|os\._)?exit|quit)(?:\((?:0|None)?\))?$"),
    (RETURN, r"(?:return|break|continue|yield)\b"),
    (ASSERT, r"assert\b|raise AssertionError|(?:with )?[\w.]*(?:assert\w*|raises|warns|fail)\("),
    (PATCH, r"(?:[\w.]+ = |with )?[\w.]*\b(?:setattr|patch\.object)\(|sys\.modules\[|[\w.]+\.setitem\(sys\.modules"),
    (PATCH, r"(?:[\w.]+ = |with )?(?:(?:unittest\.)?mock\.|mocker\.)?patch\("),
)


class Normaliser(ast.NodeTransformer):
    """Drops what formatters, linters and type checkers have people change, and what cannot affect a result."""

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return ast.Constant(node.value)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        self.generic_visit(node)
        return node.values[0] if len(node.values) == 1 and isinstance(node.values[0], ast.Constant) else node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        return ast.Assert(self.visit(node.test), None)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.Assign([node.target], self.visit(node.value), lineno=0) if node.value else ast.Pass()

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        prints = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "print"
        return ast.Pass() if prints or isinstance(node.value, ast.Constant) else self.generic_visit(node)


class Flattener:
    """Turns statements into steps, and moves the rows of tables into `cases`, since a table may gain rows."""

    def __init__(self, table_names: set[str], imported: set[str]) -> None:
        self.cases: set[str] = set()
        self._table_names = table_names
        self._imported = imported

    def steps(self, body: list[ast.stmt], where: tuple[str, ...] = (), owner: tuple[str, ...] = ()) -> Iterator[Step]:
        for node in body:
            if isinstance(node, ast.Pass | ast.Import | ast.ImportFrom):
                continue
            step = self.step(node, where, owner)
            yield step
            for label, block in blocks(node):
                inner = (*where, step.text + label)
                yield from self.steps(block, inner, inner if isinstance(node, Function) else owner)

    def step(self, node: ast.stmt, where: tuple[str, ...] = (), owner: tuple[str, ...] = ()) -> Step:
        head = _head(node)
        if isinstance(head, ast.For):
            head.iter = self.without_rows(head.iter)
        elif isinstance(head, ast.Assign) and ast.unparse(head.targets[0]).split(".")[-1] in self._table_names:
            head.value = self.without_rows(head.value)
        text = " ".join(ast.unparse(head).split("\n")).removesuffix(":")
        kind = next((kind for kind, pattern in _KINDS if re.match(pattern, text)), PLAIN)
        reads, writes = _names(head)
        if writes & self._imported and _stores_code(node):
            kind = PATCH
        return Step(text, kind, where, owner, frozenset(reads), frozenset(writes))

    def without_rows(self, table: ast.expr) -> ast.expr:
        if isinstance(table, ast.List | ast.Tuple | ast.Set):
            self.cases.update(map(_row, table.elts))
        elif isinstance(table, ast.Dict):
            self.cases.update(
                f"{key and _row(key)}: {_row(row)}" for key, row in zip(table.keys, table.values, strict=True)
            )
        else:
            return table
        return ast.Constant(...)


def table_names(module: ast.Module) -> set[str]:
    """Return the names that are looped over or fed to parametrize."""
    sources: list[ast.expr] = []
    for node in ast.walk(module):
        if isinstance(node, ast.For):
            sources.append(node.iter)
        elif isinstance(node, ast.Call):
            sources += node.args[1:2] if getattr(node.func, "attr", "") == "parametrize" else []
            sources += (keyword.value for keyword in node.keywords if keyword.arg in ("argvalues", "params", "ids"))
    return {ast.unparse(source).removesuffix(".items()").split(".")[-1] for source in sources}


def blocks(node: ast.stmt) -> Iterator[tuple[str, list[ast.stmt]]]:
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        inner = getattr(node, field, [])
        if field in ("handlers", "cases"):
            yield from ((f" {field} {index}", clause.body) for index, clause in enumerate(inner))
        elif inner:
            yield ("" if field == "body" else f" {field}"), inner


def _stores_code(node: ast.stmt) -> bool:
    """Tell `cart.total = lambda: 100` from `settings.DEBUG = True` and `os.environ["TZ"] = zone`."""
    if not isinstance(node, ast.Assign) or not isinstance(node.targets[0], ast.Attribute):
        return False
    if isinstance(node.value, ast.Call):
        return ast.unparse(node.value.func) not in ("dict", "list", "set", "str", "Path")
    return isinstance(node.value, ast.Lambda | ast.Name)


def _row(row: ast.expr) -> str:
    """Naming a row with pytest.param(..., id=...) leaves it the same row."""
    if not isinstance(row, ast.Call) or any(keyword.arg != "id" for keyword in row.keywords):
        return ast.unparse(row)
    if ast.unparse(row.func).endswith("param"):
        return ast.unparse(row.args[0] if len(row.args) == 1 else ast.Tuple(row.args))
    return ast.unparse(row)


def _head(node: ast.AST) -> ast.AST:
    """Return a copy of a statement without the blocks inside it."""
    if isinstance(node, Function):
        return ast.Name(node.name, ast.Store())
    head = copy.copy(node)
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        if hasattr(node, field):
            setattr(head, field, [_head(clause) for clause in getattr(node, field) if not isinstance(clause, ast.stmt)])
    return head


def _names(head: ast.AST) -> tuple[set[str], set[str]]:
    """Return what a statement reads and writes. Writing to `cart.total` or `cart[0]` writes to `cart`."""
    reads: set[str] = set()
    writes: set[str] = set()
    local: set[str] = set()
    for node in ast.walk(head):
        if isinstance(node, ast.comprehension):
            local |= {name.id for name in ast.walk(node.target) if isinstance(name, ast.Name)}
        elif isinstance(node, ast.arg):
            local.add(node.arg)
        elif isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and (name := _root(node)):
            (reads if isinstance(getattr(node, "ctx", ast.Load()), ast.Load) else writes).add(name)
    return reads - local, writes - local


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in ("self", "cls"):
            return f"self.{node.attr}"
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
