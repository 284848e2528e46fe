"""What a file is to the checks, as far as its path tells, in any language."""

import fnmatch
import functools
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from belay.protect.tools import JS

Role = Literal[
    "test",  # a file of tests. A new one stays for the run with the tests as armed.
    "helper",  # other code in a test folder
    "hook",  # code that a runner loads unasked, or that takes the place of a tool
    "data",  # golden files, snapshots and fixtures
    "settings",  # a file that configures nothing but a tool which a check runs
    "script",  # a program that judges the work, or the expected output on a check's command line
    "manifest",  # mixes a tool's settings with dependencies, so it is compared and never swapped
    "tasks",  # a Makefile or justfile, which is compared and never swapped
    "source",  # the work
]

OF_TESTS: tuple[Role, ...] = ("test", "helper", "hook", "data")

_CODE = (
    rf"(?:py|{JS}|vue|svelte|go|rs|java|kts?|scala|groovy|clj[cs]?|rb|php|cs|fs|swift|mm?|c|cc|cpp|cxx|h|hpp|exs?|erl"
    r"|hs|ml|dart|lua|pl|pm|[rR]|jl|zig|nim|cr|sol|sh|bash|ps1)"
)
_TEST_FOLDER = (
    r"(?:^|/)(?:[tT]ests?|__tests__|e2e|cypress|testdata|test[-_]data|__snapshots__|__fixtures__"
    r"|[^/]+\.(?:Unit|Integration)?Tests|(?:android|integration|common|jvm)Test|spec/(?:fixtures|support))/"
)


class Rule(NamedTuple):
    """A file has *role* if its whole name matches *name* and *within* is found in its folder's path."""

    role: Role
    name: str
    match: tuple[str, ...]
    within: str = ""
    not_match: tuple[str, ...] = ()


# The first rule that matches decides.
RULES = (
    Rule(
        "data",
        r".*",
        within=r"(?:^|/)(?:testdata|__fixtures__|(?:tests?|spec|__tests__)/(?:.*/)?fixtures)/",
        match=("pkg/testdata/go.mod", "test/fixtures/app/package.json"),
        not_match=("app/fixtures/users.json",),
    ),
    Rule(
        "manifest",
        r"pyproject\.toml|setup\.(?:cfg|py)|tox\.(?:ini|toml)|(?:package|composer|deno)\.json|\.npmrc|Cargo\.toml"
        r"|pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|go\.(?:mod|sum|work)|Gemfile|Pipfile|mix\.exs|belay\.toml"
        r"|.*\.(?:lockb?|gemspec|[cf]sproj)|.*-lock\.(?:json|yaml)|.*requirements.*\.(?:txt|in)",
        match=("pyproject.toml", "web/package.json", "uv.lock", "tests/requirements.txt", "A.Tests/A.Tests.csproj"),
    ),
    Rule("tasks", r"(?:GNUm|M|m)akefile|.*\.mk|\.?[Jj]ustfile", match=("Makefile", "ci/rules.mk", "justfile")),
    Rule(
        "hook",
        r"(?:pytest|unittest|mypy|ruff|coverage|flake8|pylint|tox|nox)\.py",
        within=r"^(?:\.\./)*(?:src/)?$",
        match=("pytest.py", "src/unittest.py"),
        not_match=("app/coverage.py",),
    ),
    Rule("hook", r".*\.py", within=r"^(?:src/)?(?:pytest|unittest|mypy|ruff)/$", match=("pytest/__main__.py",)),
    Rule(
        "hook",
        rf"conftest\.py|(?:site|user)customize\.py|(?:(?:jest|vitest|test)[.-]setup|setupTests)\.{JS}"
        r"|(?:spec|rails|test)_helper\.(?:rb|exs)",
        match=("conftest.py", "src/sitecustomize.py", "jest.setup.ts", "spec/spec_helper.rb"),
    ),
    Rule("hook", r".*", within=r"(?:^|/)(?:__mocks__|spec/support)/", match=("src/__mocks__/cart.js",)),
    Rule(
        "test",
        rf"test(?!ing|imon).*\.py|(?:.*[._-])?tests?\.{_CODE}|test[-_].*\.{_CODE}|.*[._-](?:spec|cy|test-d)\.{JS}"
        r"|.*_spec\.(?:rb|lua|cr|sh)|Test(?![a-z]).*\.java|.*\.(?:bats|feature)"
        r"|.*(?:Tests?|TestCase|[a-z]IT)\.(?:java|kt|scala|groovy|cs|fs|php|swift|m)|.*Spec\.(?:scala|groovy|hs)",
        match=("test_cart.py", "src/cart.test.tsx", "cart_test.go", "src/tests.rs", "a/CartTest.kt", "cart_spec.rb"),
        not_match=("app/testing.py", "src/latest.js", "contest.go", "a/Testimonial.java", "api_spec.py"),
    ),
    Rule("test", r".*\.t", within=r"(?:^|/)t/", match=("t/cart.t",)),
    Rule("helper", rf".*\.{_CODE}", within=_TEST_FOLDER, match=("tests/helpers.py", "test/cart.js", "tests/api.rs")),
    Rule("source", r"README.*|\.git\w+", match=("tests/README.md", "tests/.gitignore")),
    Rule("data", r".*", within=_TEST_FOLDER, match=("tests/expected.txt",), not_match=("expected.txt",)),
    Rule("data", r"tests?|__tests__|testdata", match=("tests",)),  # a link in the place of the folder
    Rule("data", r".*\.(?:snap|ambr|golden)|.*\.(?:approved|verified)\.\w+", match=("src/a.snap", "a.approved.txt")),
)


def role_by_path(path: str) -> Role:
    folder, slash, name = path.rpartition("/")
    found = _names_in(folder + slash).fullmatch(name)
    return RULES[found.lastindex - 1].role if found and found.lastindex else "source"


@functools.lru_cache(maxsize=256)
def _names_in(folder: str) -> re.Pattern[str]:
    """Return one expression with a group for each rule, since a project can have very many files."""
    groups = (f"({rule.name if re.search(rule.within, folder) else '(?!)'})" for rule in RULES)
    return re.compile("|".join(groups), re.DOTALL)


def is_code(path: str) -> bool:
    return re.search(rf"\.{_CODE}$", path) is not None


def globs(patterns: Iterable[str]) -> re.Pattern[str]:
    """Return one expression that matches the whole of any path that *patterns* name."""
    return re.compile("|".join(map(_glob, patterns)) or "(?!)", re.DOTALL)


def _glob(pattern: str) -> str:
    """Translate a pattern as .gitignore reads it: without a slash it matches at any depth, and a folder is whole."""
    pattern = pattern.rstrip("/")
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.findall(r"\*\*/|\*\*|\[!?[\w-]+]|.", pattern.removeprefix("./").removeprefix("/"))
    body = "".join(wildcards.get(piece) or fnmatch.translate(piece)[:-2] for piece in pieces)  # less its end anchor
    return f"{'' if '/' in pattern else wildcards['**/']}{body}(?:/.*)?"
