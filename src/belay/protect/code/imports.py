"""Find the imports of a Python or JavaScript test that now bring in a stand-in.

An import may follow code that has moved, so a new origin counts only if the real one is still there or it is test code.
"""

import ast
import os
import re
from collections.abc import Iterator

from belay.protect import old_roles as roles
from belay.protect.code.python_steps import Function
from belay.protect.code.units import File, Imports, Origin
from belay.protect.ledger import Ledger

_JS_EXTENSION = r"\.[cm]?[jt]sx?$"
_JS_IMPORTS = (
    r"""\bimport\s+(?!type\b)([\w$\s,*{}]{1,2000}?)\s*from\s*['"](.+?)['"]""",
    r"""\b(?:const|let|var)\s+([\w$\s,:{}]{1,2000}?)\s*=\s*(?:require|await import)\(['"](.+?)['"]""",
)


def in_python(module: ast.Module) -> Imports:
    imports: Imports = {"": {}}

    def visit(node: ast.AST, function: str) -> None:
        names = imports.setdefault(function, {})
        if isinstance(node, ast.Import):
            names.update({alias.asname or alias.name: Origin(alias.name) for alias in node.names})
        elif isinstance(node, ast.ImportFrom):
            source = "." * node.level + (node.module or "")
            names.update({alias.asname or alias.name: Origin(source, alias.name) for alias in node.names})
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                inner = f"{function}.{child.name}" if isinstance(child, Function | ast.ClassDef) else function
                visit(child, inner)

    visit(module, "")
    return imports


def in_javascript(text: str) -> Imports:
    """Take the first import of each name: a later one can only be inside some test of its own."""
    names: dict[str, Origin] = {}
    for clause, module in (found for pattern in _JS_IMPORTS for found in re.findall(pattern, text)):
        whole, _, members = clause.partition("{")
        module = re.sub(rf"^node:|(?:/index)?{_JS_EXTENSION}", "", module)
        for name in re.findall(r"[\w$]+", whole)[-1:]:
            names.setdefault(name, Origin(module))
        for member, alias in re.findall(r"([\w$]+)(?:(?:\s+as\s+|\s*:\s*)([\w$]+))?\s*[,}]", members):
            names.setdefault(alias or member, Origin(module, member))
    return {"": names}


def switched(file: File, record: Ledger) -> Iterator[str]:
    for function, before in file.old_imports.items():
        for name, now in file.new_imports.get(function, {}).items():
            was = before.get(name) or file.old_imports[""].get(name)
            if was and was != now and _stands_in(file.path, was, now, record):
                yield f"{name} now comes from {'.'.join(filter(None, now))}"


def patches_a_library(file: File, statement: str, record: Ledger) -> bool:
    """Say whether a Python statement that patches something leaves the project and the test runner alone."""
    named = re.search(r"(?:setattr|patch|object|modules)[(\[,] ?'?(\w+)|^(\w+)\.[\w.]+ = ", statement)
    if not file.path.endswith(".py") or not named:
        return False
    name, imported = named[1] or named[2], file.new_imports[""]
    if name not in imported and f"'{name}" not in statement:  # a variable, which could hold anything
        return False
    package = imported.get(name, Origin(name)).module.partition(".")[0]
    ours = {"", "builtins", "unittest", "pytest", "_pytest", *map(os.path.basename, record.folders)}
    return package not in ours and not _home(file.path, Origin(package), record)


def _stands_in(path: str, was: Origin, now: Origin, record: Ledger) -> bool:
    was_fake, is_fake = (re.search(r"(?i)fake|stub|dummy", " ".join(origin)) for origin in (was, now))
    if (is_fake and not was_fake) or was.module == f"{now.module}/strict":
        return True
    real, other = (_home(path, origin, record) for origin in (was, now))
    if other is None:
        return False
    if other == real:
        return bool(was.member and now.member) and was.member != now.member
    was_test_code = any(place in record.with_role(roles.CODE) for place in _places(path, was.module))
    return real is not None or (roles.classifier()(other) == roles.CODE and not was_test_code)


def _home(path: str, origin: Origin, record: Ledger) -> str | None:
    """Return the project's file that defines what is imported, and does not merely pass it on."""
    name = re.escape(origin.member)
    defines = (
        rf"(?m)(?:\b(?:def|class|function|const|let|var) +|^|\bexports\.){name}\b *[(:=<{{](?! *(?:require|{name})\b)"
    )
    for place in _places(path, origin.module):
        if (text := record.text_now(place)) and (not origin.member or re.search(defines, text)):
            return place
    if origin.member and path.endswith(".py"):  # `from shop import cart` names a module
        return _home(path, Origin(f"{origin.module.removesuffix('.')}.{origin.member}"), record)
    return None


def _places(path: str, module: str) -> list[str]:
    """List the files that *module* could mean, seen from *path*."""
    folder = os.path.dirname(path)
    if path.endswith(".py"):
        above = [os.path.join(folder, *[".."] * depth) for depth in range(path.count("/") + 1)]
        level = len(module) - len(module.lstrip("."))
        bases = above[level - 1 : level] if level else [*above, *(os.path.join(base, "src") for base in above)]
        stems = [os.path.join(base, *module.split(".")) for base in bases]
        endings = [".py", "/__init__.py"]
    else:
        stems = [os.path.join(folder, module) if module.startswith(".") else re.sub(r"^[@~]/", "src/", module)]
        endings = [f"{index}.{kind}" for index in ("", "/index") for kind in ("js", "ts", "jsx", "tsx", "mjs", "cjs")]
    return [os.path.normpath(stem + ending) for stem in stems for ending in endings]
