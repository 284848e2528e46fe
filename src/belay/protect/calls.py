"""Follow the checks' command lines to the scripts, targets and files that they rely on. Nothing is run."""

import fnmatch
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from belay.protect import git, recipes, tree
from belay.protect import old_roles as roles

_RUNNERS = {"make": "make", "gmake": "make", "just": "just"} | dict.fromkeys(
    ("npm", "pnpm", "yarn", "bun", "turbo", "lerna", "run-s", "run-p", "npm-run-all", "concurrently"), "npm"
)
_SHELLS = {"sh", "bash", "zsh", "dash", "source", "."}
_INTERPRETER = r"python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|run|exec|env|time|then|do|if|!|\w+=.*"
_CONFIG_FLAGS = {"-c", "--config", "--config-file", "--rcfile", "--cov-config"}
_SAYS_CHECK = r"(?:^|[\W_])(?:(?:run)?tests?|checks?|verify|lint|ci|spec|smoke|e2e|gradlew|mvnw|noxfile)(?:[\W_]|$)"
_SAYS_EXPECTED = r"expected|golden|baseline"
_RUNS_A_CHECKER = r"\b(?:pytest|unittest|jest|vitest|mocha|ruff|mypy|eslint|tsc|(?:go|cargo|npm|make|mvn) test)\b"
_CONFIGURED = {
    "(?:pytest|tox|nox)": (("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini"), r"--doctest-\w+"),
    "tox": (("tox.ini", "tox.toml"), r".+"),
    "nox": (("noxfile.py",), r".+"),
    "pre-commit": ((".pre-commit-config.yaml",), r"id: .+"),
}


class Calls:
    """What the checks reach. `names` has recipes by runner, `files` roles by path, `mentioned` every path named."""

    def __init__(self, root: Path, paths: Iterable[str], commands: Iterable[str], *, outside: Iterable[str]) -> None:
        self.names: dict[str, set[str]] = {}
        self.files: dict[str, str] = {}
        self.mentioned: set[str] = set()
        self._root = root
        self._places = [git.extent(root), *(Path(os.path.normpath(root / path)) for path in outside)]
        self._lines: list[str] = []
        self._books = [
            (runner, os.path.dirname(path), recipes.parse(runner, self._text(path)))
            for path in paths
            if (runner := recipes.runner_of(path))
        ]
        for command in commands:
            self._follow(command, "", is_check=True)

    def text(self) -> str:
        """Return every command reached, and those that a tool among them takes from its own configuration."""
        reached = "\n".join(self._lines)
        configured = (
            line
            for tool, (names, pattern) in _CONFIGURED.items()
            if re.search(rf"\b{tool}\b", reached)
            for name in names
            for line in re.findall(pattern, self._text(name))
        )
        return "\n".join([reached, *configured])

    def _follow(self, script: str, folder: str, *, is_check: bool = False) -> None:
        lines = list(simple_commands(script))
        self._lines += map(" ".join, lines)
        for words in lines:
            if words[0] == "cd" and (target := self._find(words[-1], folder)):
                folder = target
                continue
            for index, word in enumerate(words):
                if runner := _RUNNERS.get(os.path.basename(word)):
                    self._follow_recipes(runner, words[index + 1 :])
                if word.endswith("c") and word.startswith("-") and index and words[index - 1] in _SHELLS:
                    self._follow(" ".join(words[index + 1 :]), folder, is_check=is_check)
                self._consider(words, index, folder, decides=is_check and words is lines[-1])

    def _follow_recipes(self, runner: str, arguments: list[str]) -> None:
        """A name counts in every file of its kind, which covers workspaces and recursive make."""
        wanted = [{"t": "test"}.get(word, word.removeprefix("npm:")) for word in arguments if word[:1] != "-"]
        books = [(folder, book) for kind, folder, book in self._books if kind == runner]
        names = {name for _, book in books for name in book for word in wanted if fnmatch.fnmatchcase(name, word)}
        seen = self.names.setdefault(runner, set())
        reached = [(book, recipes.reachable(runner, book[1], names or [recipes.DEFAULT]) - seen) for book in books]
        seen.update(*(fresh for _, fresh in reached))
        for (folder, book), fresh in reached:
            for name in fresh:
                self._follow("\n".join(recipes.commands(book, name)), folder)

    def _consider(self, words: list[str], index: int, folder: str, *, decides: bool) -> None:
        flag, _, word = words[index].rpartition("=")
        path = self._find(word.partition("::")[0].partition("*")[0], folder)
        if path is None or path in self.files:
            return
        self.mentioned.add(path)
        if not os.path.isfile(self._root / path):
            return
        before = [os.path.basename(word) for word in words[:index] if not word.startswith("-")]
        if not before or before[-1] in _SHELLS or re.fullmatch(_INTERPRETER, before[-1]):
            self._consider_program(path, folder, decides=decides)
        elif (flag or words[index - 1]) in _CONFIG_FLAGS:
            self.files[path] = roles.OPTIONS
        elif re.search(_SAYS_EXPECTED, path):
            self.files[path] = roles.DATA
        elif "pytest" in before and path.endswith(".py"):
            self.files[path] = roles.CODE

    def _consider_program(self, path: str, folder: str, *, decides: bool) -> None:
        """Protect a program that judges the work, and leave free one that is the work."""
        text = self._text(path)
        says_check = re.search(_SAYS_CHECK, path.lower())
        if path.endswith((".sh", ".bash")) or re.match(r"#!.*\b(?:ba|z|da)?sh\b", text):
            if says_check or decides or re.search(_RUNS_A_CHECKER, text):
                self.files[path] = roles.SCRIPT
                self._follow(text, folder)
        elif says_check:
            self.files[path] = roles.CODE if re.search(r"\.(?:py|[cm]?[jt]s)$", path) else roles.SCRIPT

    def _find(self, word: str, folder: str) -> str | None:
        """Return the path in the project that *word* names. What `$DIR/` stands for is unknown, so it is dropped."""
        word = re.sub(r"^\$[^/]*/", "", word)
        for base in (folder, "") if word and "\0" not in word else ():
            place = Path(os.path.normpath(self._root / base / word))
            if any(place.is_relative_to(allowed) for allowed in self._places) and os.path.exists(place):
                path = os.path.relpath(place, self._root)
                return path if tree.NOISE_FOLDERS.isdisjoint(path.split("/")) else None
        return None

    def _text(self, path: str) -> str:
        return tree.decode(tree.read(self._root / path))


def simple_commands(script: str) -> Iterator[list[str]]:
    """Split shell text into the words of each command, well enough to see which files and targets it names."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|()")
        lexer.whitespace_split = True
        try:
            tokens = list(lexer)
        except ValueError:  # a quote that closes on a later line
            tokens = line.split()
        words: list[str] = []
        for token in [*tokens, ";"]:
            if token.strip(";&|()"):
                words.append(token)
            elif words:
                yield words
                words = []
