"""Follow a Python or JavaScript program into the project's own modules, as far as it calls into them."""

import os
import re
import sys
from collections.abc import Iterator

from belay.gate.programs.snippet import masked
from belay.shell.scope import Scope

MAX_MODULES = 6
MAX_TEXT = 40_000  # characters, of all modules together
IMPORTS_END = 10_000  # how far into a program its imports are looked for

_PYTHON_IMPORT = (
    r"(?m)(?:^|;)[ \t]*+(?:from ([\w.]++) import (\([^)]{0,2000}\)|[^\n;]*)|import ([\w.]++)(?: as (\w+))?)"
)
_SCRIPT_IMPORT = r"""(?x) \b(?:import|const|let|var) \s (?!type\s) ([\w\s,{}*:]{1,500}?)
    (?: \bfrom\s* | =\s*(?:require|await\ import)\( ) ["'] (\.\.?/[^"'\n]+) ["']"""
_SCRIPT_SUFFIXES = (".ts", ".js", ".mjs", ".cjs")
_SCRIPT_ENDINGS = ("", *_SCRIPT_SUFFIXES, "/index.ts", "/index.js")
# A function runs on over blank lines, deeper lines, and a line that closes its brackets.
_FUNCTION = r"""(?mx) ^(?P<indent>[ \t]*+) (?:export\ )? (?:default\ )? (?:async\ )?
    (?: (?:def|function) \ (?P<name>\w+)
      | (?:const\ |(?:module\.)?exports\.) (?P<value>\w+) \ =\ (?:async\ ?)? (?:function\b|\(|\w+\ =>)
      | (?<=[ \t]) (?!if|for|while|switch|catch) (?P<method>\w+) (?=\([^\n]{0,300}\{$) )
    .*+ (?: \n (?: (?P=indent) [ \t)}] .*+ | (?=\n) ) )*+"""
_MAIN = r"(?m)^if\W{1,3}(?:__name__ ==|require\.main|import\.meta).*+(?:\n(?:[ \t}].*+|(?=\n)))*+"


def called_code(code: str, scope: Scope, file: str) -> Iterator[tuple[str, str]]:
    """Yield the path of each module that *code* calls into, and its text without the functions that are not reached."""
    pending = [(code, file)]
    seen = {file}
    unread = MAX_TEXT
    while pending:
        importer, place = pending.pop(0)
        for path, called in _used_modules(importer, scope, place):
            if path in seen:
                continue
            if len(seen) > MAX_MODULES or unread <= 0:
                return
            seen.add(path)
            text = scope.site.head(path, unread) or ""
            unread -= len(text)
            reached = _reached(text, called)
            pending.append((reached, path))
            yield path, reached


def _used_modules(code: str, scope: Scope, file: str) -> Iterator[tuple[str, set[str]]]:
    """Yield each of the project's files that *code* imports and calls into, with every name that *code* calls."""
    folder = os.path.dirname(file) or scope.cwd
    called: set[str] | None = None
    head = code[:IMPORTS_END]
    imports = [] if file.endswith(_SCRIPT_SUFFIXES) else list(_python_imports(head, folder, scope))
    if not file.endswith(".py"):
        imports += _script_imports(head, folder)
    for candidates, names in imports:
        scope.site.allowance.step()
        path = next((path for path in candidates if scope.site.is_file(path)), "")
        if not path:
            continue
        if called is None:
            called = _called_in(masked(code))
        if not called.isdisjoint(names):
            yield path, called.union(names)


def _python_imports(code: str, folder: str, scope: Scope) -> Iterator[tuple[list[str], list[str]]]:
    for source, listed, module, alias in re.findall(_PYTHON_IMPORT, code)[:50]:
        dotted = source or module
        if dotted.partition(".")[0] in sys.stdlib_module_names:
            continue
        dots = len(dotted) - len(dotted.lstrip("."))
        roots = [folder + "/.." * (dots - 1)] if dots else dict.fromkeys([folder, scope.cwd, f"{scope.cwd}/src"])
        stems = [os.path.normpath(os.path.join(root, *dotted.lstrip(".").split("."))) for root in roots]
        names = re.findall(r"\w+", listed or alias or module)
        yield [stem + ending for stem in stems for ending in (".py", "/__init__.py")], names
        for package in filter(os.path.isdir, stems) if source else ():
            yield from (([f"{package}/{name}.py"], [name]) for name in names[:20])


def _script_imports(code: str, folder: str) -> Iterator[tuple[list[str], list[str]]]:
    for listed, relative in re.findall(_SCRIPT_IMPORT, code)[:50] if "./" in code else ():
        path = os.path.normpath(os.path.join(folder, relative))
        compiled_from = path.removesuffix(".js") + ".ts"
        yield [*(path + ending for ending in _SCRIPT_ENDINGS), compiled_from], re.findall(r"\w+", listed)


def _called_in(masked_code: str) -> set[str]:
    """Return the names that are called, and the names that those are reached through, as `db` in `db.wipe()`."""
    chains = re.findall(r"(?<![\w.])(?<!def )(?<!function )([\w.]++)\(", masked_code)
    return {name for chain in chains for name in chain.split(".")}


def _reached(code: str, called: set[str]) -> str:
    """Return *code* without its main block and the functions that neither *called* nor its top level leads to."""
    code = re.sub(_MAIN, "", code) if "\nif" in code else code
    blanked = masked(code)
    functions = list(re.finditer(_FUNCTION, blanked))
    names = called | _called_in(_without(blanked, functions))
    while found := [each for each in functions if (each["name"] or each["value"] or each["method"]) in names]:
        functions = [each for each in functions if each not in found]
        names = _called_in("\n".join(each[0] for each in found))
    return _without(code, functions)


def _without(code: str, parts: list[re.Match[str]]) -> str:
    starts = [0, *(part.end() for part in parts)]
    ends = [*(part.start() for part in parts), len(code)]
    return "".join(code[start:end] for start, end in zip(starts, ends, strict=True))
