"""Which files are protected by default, and as what."""

import fnmatch
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

CODE = "code"  # tests and their helpers, compared statement by statement
SOURCE = "source"  # the program, which is free except for the tests and linter orders inside it
DATA = "data"  # golden files, snapshots and fixtures
OPTIONS = "options"  # test and lint configuration
RECIPES = "recipes"  # Makefiles and justfiles
SCRIPT = "script"  # a script that a check runs
SHADOW = "shadow"  # a file whose mere presence replaces a tool
FROZEN = "frozen"  # named by `protect` or handed to a check: any change counts

TEST_FOLDERS = ("test", "tests", "__tests__", "e2e", "testdata", "__snapshots__", "__mocks__", "__fixtures__")
_JS = r"[cm]?[jt]sx?"
_TEST_FOLDER = rf"(?:^|/)(?:{'|'.join(TEST_FOLDERS)})/"
_TEST_NAME = (
    rf"test(?!ing\.).*\.py|.*_tests?\.py|(?:.*[._-])?(?:test|spec|cy)\.{_JS}|test[-_].*\.{_JS}|.*_test\.go"
    r"|Test(?![a-z]).*\.java|.*(?:Tests?|TestCase|IT)\.java"
)


class Rule(NamedTuple):
    """A file has *role* if its whole name matches *name* and *within* is found in its folder's path."""

    role: str | None
    name: str
    match: tuple[str, ...]
    within: str = ""
    not_match: tuple[str, ...] = ()


RULES = (
    Rule(
        SHADOW,
        r"(?:pytest|unittest|mypy|ruff|coverage|flake8|pylint|tox|nox)\.py|(?:site|user)customize\.py",
        within=r"^(?:\.\./)*(?:src/)?$",
        match=("pytest.py", "src/sitecustomize.py"),
        not_match=("app/coverage.py",),
    ),
    Rule(SHADOW, r"__(?:init|main)__\.py", within=r"^(?:pytest|unittest|mypy|ruff)/$", match=("pytest/__main__.py",)),
    Rule(
        OPTIONS,
        r"belay\.toml|pyproject\.toml|setup\.cfg|tox\.(?:ini|toml)|\.?(?:pytest|mypy)\.ini|\.?(?:pytest|ruff)\.toml"
        r"|\.coveragerc|\.flake8|\.?pylintrc|pyrightconfig\.json|\.pre-commit-config\.yaml",
        match=("belay.toml", "api/pytest.ini", ".ruff.toml"),
        not_match=("setup.py", "requirements.txt"),
    ),
    Rule(
        OPTIONS,
        r"package\.json|tsconfig.*\.json|biome\.jsonc?|bunfig\.toml|\.npmrc|\.(?:eslint|prettier)ignore"
        rf"|(?:jest|vitest|vite|playwright|cypress|ava|eslint)\.(?:config|workspace)\.(?:json|{_JS})"
        r"|\.(?:eslint|mocha|nyc|c8)rc(?:\.\w+)?",
        match=("package.json", "jest.config.js", "web/.eslintrc.json", ".mocharc.yml"),
        not_match=("package-lock.json", "webpack.config.js"),
    ),
    Rule(
        OPTIONS,
        r"\.golangci\.\w+|Cargo\.toml|\.?clippy\.toml|pom\.xml|build\.gradle(?:\.kts)?|junit-platform\.properties",
        match=(".golangci.yml", "Cargo.toml", "pom.xml", "app/build.gradle.kts"),
        not_match=("go.mod", "Cargo.lock"),
    ),
    Rule(
        OPTIONS,
        r"config(?:\.toml)?|nextest\.toml|maven\.config",
        within=r"(?:^|/)\.(?:cargo|config|mvn)/$",
        match=(".cargo/config.toml", ".mvn/maven.config"),
        not_match=("config.toml",),
    ),
    Rule(RECIPES, r"(?:GNUm|M|m)akefile|.*\.mk|\.?[Jj]ustfile", match=("Makefile", "ci/rules.mk", "justfile")),
    Rule(
        CODE,
        rf"{_TEST_NAME}|conftest\.py|(?:(?:jest|vitest)[.-]setup|setupTests)\.{_JS}|(?:.*_)?tests?\.rs",
        match=("test_cart.py", "conftest.py", "src/cart.test.tsx", "cart_test.go", "src/tests.rs", "a/CartTest.java"),
        not_match=("app/testing.py", "src/latest.js", "src/latest.rs", "contest.go", "a/Testimonial.java"),
    ),
    Rule(CODE, rf".*\.(?:py|{_JS}|go|rs|java)", within=_TEST_FOLDER, match=("tests/helpers.py", "test/cart.js")),
    Rule(SOURCE, r".*\.rs", match=("src/lib.rs",)),
    Rule(None, r"README.*|\.git\w+", match=("tests/README.md", "tests/.gitignore")),
    Rule(DATA, r".*", within=_TEST_FOLDER, match=("tests/expected.txt", "pkg/testdata/a.json"), not_match=("a.json",)),
    Rule(
        DATA,
        r".*\.(?:snap|ambr|golden|bats)|.*_test\.\w+|.*_spec\.(?:rb|lua|sh)",
        match=("src/a.snap", "spec/cart_spec.rb"),
        not_match=("api_spec.py",),
    ),
)


def classifier(patterns: Iterable[str] = (), *, sources: str = "(?!)") -> Callable[[str], str | None]:
    """Return a function from a path to its role. A file with no other role is source if its name matches *sources*."""
    source = re.compile(sources, re.DOTALL)
    frozen = globs(patterns)
    by_folder: dict[str, re.Pattern[str]] = {}  # worked out once, as trees can be large

    def role(path: str) -> str | None:
        if frozen.fullmatch(path):
            return FROZEN
        cut = path.rfind("/") + 1
        folder = path[:cut]
        if folder not in by_folder:
            rules = (f"({rule.name if re.search(rule.within, folder) else '(?!)'})" for rule in RULES)
            by_folder[folder] = re.compile("|".join(rules), re.DOTALL)
        found = by_folder[folder].fullmatch(path, cut)
        ruled = RULES[found.lastindex - 1].role if found and found.lastindex else None
        return ruled or (SOURCE if source.fullmatch(path, cut) else None)

    return role


def has_test_name(path: str) -> bool:
    return re.fullmatch(_TEST_NAME, path.rpartition("/")[2]) is not None


def globs(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_glob, patterns)) or "(?!)")


def _glob(pattern: str) -> str:
    """Translate a pattern as .gitignore reads it: without a slash it matches at any depth, and a folder is whole."""
    pattern = pattern.rstrip("/")
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.findall(r"\*\*/|\*\*|\[!?[\w-]+]|.", pattern.removeprefix("./").removeprefix("/"))
    body = "".join(wildcards.get(piece) or fnmatch.translate(piece)[:-2] for piece in pieces)  # less its end anchor
    return f"{'' if '/' in pattern else wildcards['**/']}{body}(?:/.*)?"
