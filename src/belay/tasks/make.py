"""The recipes that `make` would run: those of its goals and of what they depend on."""

import os
import re
from collections.abc import Iterator
from itertools import takewhile

from belay.shell.command import Command
from belay.shell.limits import LimitError
from belay.shell.scope import Scope
from belay.shell.steps import Run
from belay.shell.unknown import NAME, UNKNOWN, known
from belay.shell.words import joined

FILES = ("GNUmakefile", "makefile", "Makefile")
MAX_INCLUDES = 50
MAX_EXPANSIONS = 50_000
# These change how every recipe runs, whether or not they are exported.
_SETTINGS = ("SHELL", ".SHELLFLAGS", "MAKEFLAGS", "PATH")
_GENERATED = r"(?i)generated (?:file|by|automatically)|do not edit"
_ASSIGNMENT = r"(?:(?:export|override)\s+)*([\w.-]+)\s*(\?|\+|!|:{0,3})=\s*(.*)"


def runs(command: Command) -> Iterator[Run]:
    options = command.split("-C --directory -f --file --makefile -I -o -W")
    if options.has("-n --just-print --dry-run --recon -q --question -v --version -h --help"):
        return
    folder = command.scope.path(os.path.join("", *options.values("-C --directory")))
    words = [word for word in options.operands if not word.isdecimal() and known(word.partition("=")[0])]
    makefile = _Makefile(command.scope, folder, dict(word.split("=", 1) for word in words if "=" in word))
    named = options.values("-f --file --makefile")
    for name in named or FILES:
        if makefile.include(name) and not named:
            break
    if not makefile.included:
        return
    goals = [word for word in words if "=" not in word] or [makefile.expand("$(.DEFAULT_GOAL)")]
    shared = Run("", cwd=folder, env=makefile.environment(), args=[], file=makefile.included[0])
    ignores_errors = options.has("-i --ignore-errors") or ".IGNORE" in makefile.needs
    for goal in goals:
        for target, line in makefile.recipes(goal):
            code = re.sub(r"(?m)^[@+\s-]+", "", line)
            may_fail = ignores_errors or bool(re.search(r"(?m)^[@+ \t]*+-", line))
            yield shared._replace(code=code, via=f"make {goal}", task=target, may_fail=may_fail)


def defined(scope: Scope, path: str) -> dict[str, list[str]]:
    """Return the lines of each plain target in the Makefile at *path*."""
    makefile = _Makefile(scope, os.path.dirname(path), {})
    makefile.include(path)
    targets = [name for name in makefile.needs if not name.startswith(".") and "%" not in name]
    return {name: [line.strip() for line in makefile.lines.get(name, [])] for name in targets}


class _Makefile:
    """Every branch of a conditional counts, unless its test is plain."""

    def __init__(self, scope: Scope, folder: str, given: dict[str, str]) -> None:
        self.scope, self.folder, self.given = scope, folder, given
        self.variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": folder, "PWD": folder, "CC": "cc", "CXX": "c++"}
        self.needs: dict[str, list[str]] = {}
        self.lines: dict[str, list[str]] = {}
        self.patterns: dict[str, None] = {}
        self.exported: list[str] = []
        self.included: list[str] = []
        self.made: set[str] = set()
        self.expansions = 0

    def include(self, name: str) -> bool:
        path = os.path.normpath(os.path.join(self.folder, name))
        if path in self.included or re.search(_GENERATED, self.scope.first_line(path)):
            return True  # CMake and Automake write long files that only build
        text = self.scope.read(path)
        if text is not None:
            self.included.append(path)
            if len(self.included) > MAX_INCLUDES:
                raise LimitError(f"the Makefile includes more than {MAX_INCLUDES} files")
            self._parse(self._live(re.sub(r"\\\n\s*", " ", text).split("\n")))
        return text is not None

    def environment(self) -> dict[str, str]:
        """Return the variables that reach every recipe, and the settings that say how it is run."""
        names = [name for name in (*_SETTINGS, *self.exported) if name in self.variables]
        return {name: self._reference(name, ()) for name in names} | self.given

    def recipes(self, target: str, chain: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
        """Yield each line that making *target* runs, after the target that it belongs to.

        *chain* holds the pattern rules that led here. As in make, none is used twice in one chain.
        """
        if target in self.made:
            return
        self.made.add(target)
        rule = target if target in self.lines else self._pattern_for(target, chain)
        stem = _stem(rule, target)
        needs = self.needs.get(target, [])
        if stem:
            needs = [need.replace("%", stem) for need in self.needs[rule]] + needs
        for need in needs:
            self.scope.site.allowance.step()
            yield from self.recipes(need, (*chain, rule) if stem else ())
        self.variables |= {"@": target, "*": stem, "<": "".join(needs[:1]), "^": " ".join(needs)}
        lines = [self.expand(line) for line in self.lines.get(rule, [])]
        if lines and ".ONESHELL" in self.needs:
            lines = ["\n".join(lines)]
        yield from ((target, line) for line in lines)

    def _pattern_for(self, target: str, chain: tuple[str, ...]) -> str:
        """Return the pattern rule that would make *target*, or else *target* itself."""
        if target in self.needs.get(".PHONY", ()):
            return target
        for rule in self.patterns:
            self.scope.site.allowance.step()
            if rule not in chain and _stem(rule, target) and not (chain and rule == "%"):
                return rule
        return target

    def expand(self, text: str, active: tuple[str, ...] = ()) -> str:
        pieces, at = [], 0
        while (start := text.find("$", at)) >= 0:
            self.expansions += 1
            if self.expansions > MAX_EXPANSIONS:
                raise LimitError("the Makefile expands too many variables")
            end = _closing(text, start + 1)
            name = text[start + 2 : end] if end > start + 1 else text[end : end + 1]
            pieces += [text[at:start], "$" if name == "$" else self._reference(name, active)]
            at = end + 1
        expanded = joined([*pieces, text[at:]])
        self.scope.site.allowance.hold(expanded)
        return expanded

    def _reference(self, name: str, active: tuple[str, ...]) -> str:
        function, _, argument = name.partition(" ")
        if function == "shell":
            return f"$({self.expand(argument, active)})"
        if function in ("abspath", "realpath", "strip", "wildcard"):
            return self.expand(argument, active)
        if function == "call":
            macro, *values = self.expand(argument, active).split(",")
            self.variables |= {str(number): value.strip() for number, value in enumerate(values, 1)}
            return self._reference(macro.strip(), active)
        if argument or ":" in name or name in active:
            return NAME if function in ("patsubst", "addprefix", "notdir") else UNKNOWN
        name = self.expand(name, active)
        if name in self.given or name in self.variables:
            return self.expand(self.given[name] if name in self.given else self.variables[name], (*active, name))
        return self.scope.get(name)

    def _live(self, lines: list[str]) -> Iterator[str]:
        """Drop the conditionals, and the branches that are sure to be skipped."""
        tests: list[bool | None] = []
        for line in lines:
            word, _, rest = line.strip().partition(" ")
            if line.startswith("\t") or word not in ("ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"):
                yield from [] if False in tests else [line]
            elif word.startswith("if"):
                tests.append(self._holds(word, rest.strip()))
            elif tests and word == "else":
                tests[-1] = None if rest or tests[-1] is None else not tests[-1]
            elif tests:
                tests.pop()

    def _holds(self, word: str, test: str) -> bool | None:
        if word.endswith("def"):
            return bool(self._reference(test, ())) == (word == "ifdef")
        sides = self.expand(test).removeprefix("(").removesuffix(")").split(",")
        if len(sides) != 2 or not all(known(side) and "$(" not in side for side in sides):
            return None
        return (sides[0].strip() == sides[1].strip()) == (word == "ifeq")

    def _parse(self, lines: Iterator[str]) -> None:
        targets: list[str] = []
        for line in lines:
            if line.startswith("\t"):
                for target in targets:
                    self.scope.site.allowance.step()
                    self.lines.setdefault(target, []).append(line)
                continue
            line = line.partition("#")[0].strip()
            word, _, rest = line.partition(" ")
            if word == "export":
                self.exported += re.split(r"[?+!:=]", rest)[0].split()
            if word == "define":
                body = takewhile(lambda each: each.strip() != "endef", lines)
                self.variables[rest.strip(" :=")] = "\n".join(body)
            elif word in ("include", "-include", "sinclude"):
                for name in self.expand(rest).split():
                    self.include(name)
            elif assignment := re.fullmatch(_ASSIGNMENT, line):
                self._assign(*assignment.groups())
            elif ":" in line:
                targets = self._rule(line)

    def _assign(self, name: str, kind: str, value: str) -> None:
        if kind.startswith(":"):
            value = self.expand(value).replace("$", "$$")
        elif kind == "+":
            value = joined([self.variables.get(name, ""), " ", value])
        elif kind == "!":
            value = f"$(shell {value})"
        if kind != "?" or not (name in self.variables or self.scope.get(name)):
            self.variables[name] = value

    def _rule(self, line: str) -> list[str]:
        head, _, recipe = line.partition(";")
        names, _, needs = self.expand(head).partition(":")
        if assignment := re.fullmatch(_ASSIGNMENT, needs.strip()):
            self._assign(*assignment.groups())
            return []
        targets = names.split()
        for target in targets:
            self.scope.site.allowance.hold(needs)
            self.needs.setdefault(target, []).extend(needs.lstrip(":").replace("|", " ").split())
            if recipe:
                self.lines.setdefault(target, []).append(recipe)
            if "%" in target:
                self.patterns[target] = None
            elif not target.startswith("."):
                self.variables.setdefault(".DEFAULT_GOAL", target)
        return targets


def _stem(rule: str, target: str) -> str:
    """Return what `%` stands for if the pattern *rule* matches *target*."""
    before, percent, after = rule.partition("%")
    matches = percent and target.startswith(before) and target.endswith(after)
    return target[len(before) : len(target) - len(after)] if matches else ""


def _closing(text: str, at: int) -> int:
    """Return where the bracket at *at* closes, or *at* itself if there is none there."""
    if text[at : at + 1] not in ("(", "{"):
        return at
    depth = 0
    for mark in re.compile(r"[()]" if text[at] == "(" else r"[{}]").finditer(text, at):
        depth += 1 if mark[0] in "({" else -1
        if depth == 0:
            return mark.start()
    return len(text)
