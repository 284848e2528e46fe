"""The test runners and linters that belay knows, and where each keeps its settings."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

JS = r"[cm]?[jt]sx?"
_NOTHING = "(?!)"


class Tool(NamedTuple):
    """A check uses the tool if *command* is found in what it runs.

    *files* matches the end of the path of a file that holds nothing but the tool's settings. *keys* matches the start
    of its keys in a manifest, which holds other things too.
    """

    kind: Literal["tests", "lint", "launcher"]
    command: str
    files: str = _NOTHING
    keys: str = _NOTHING


TOOLS = (
    Tool("tests", r"py\.?test", r"\.?pytest\.(?:ini|toml)", r"pytest\b|project\.entry-points\.pytest11"),
    Tool("tests", r"unittest|nose2|manage\.py test"),
    Tool("tests", r"coverage|--cov\S*", r"\.coveragerc(?:\.toml)?", r"coverage\b"),
    Tool("tests", r"jest|react-scripts test", rf"jest\.config\.(?:json|{JS})", r"jest\b"),
    Tool("tests", r"vitest", rf"vite(?:st)?\.(?:config|workspace)\.(?:json|{JS})"),
    Tool("tests", r"mocha", r"\.mocharc\.\w+", r"mocha\b"),
    Tool("tests", r"ava|tape?", rf"ava\.config\.{JS}|\.taprc", r"ava\b|tap\b"),
    Tool("tests", r"jasmine|karma", rf"karma\.conf\.{JS}|jasmine\.json"),
    Tool("tests", r"nyc|c8", r"\.(?:nyc|c8)rc(?:\.\w+)?", r"nyc\b|c8\b"),
    Tool("tests", r"playwright|cypress", rf"(?:playwright|cypress)\.config\.{JS}"),
    Tool("tests", r"node .*--test|deno test|go test|gotestsum|ctest|bats|prove|(?:mix|dotnet|swift|dart|flutter) test"),
    Tool("tests", r"bun test", r"bunfig\.toml"),
    Tool(
        "tests",
        r"cargo (?:\S+ )?(?:test|nextest)",
        r"\.cargo/config(?:\.toml)?|\.config/nextest\.toml",
        r"(?:lib|bin|test|package)\.(?:\S+\.)?(?:test|doctest|autotests|harness|required-features)$"
        r"|workspace\.(?:default-members|members|exclude)$|profile\.(?:dev|test)\.(?:overflow-checks|debug-assertions)",
    ),
    Tool(
        "tests",
        r"mvnw?",
        r"\.mvn/maven\.config|junit-platform\.properties",
        r"(?i:(?!.*dependenc|.*version$)(?:build|properties|profiles|modules)\."
        r".*(?:skip|surefire|failsafe|jacoco|checkstyle|spotbugs|pmd|test|module$))",
    ),
    Tool("tests", r"gradlew?", r"junit-platform\.properties", r"gradle\."),
    Tool("tests", r"rspec|rake|rails test", r"\.rspec|\.simplecov"),
    Tool("tests", r"phpunit|pest", r"phpunit\.xml(?:\.dist)?"),
    Tool("lint", r"ruff", r"\.?ruff\.toml", r"ruff\b"),
    Tool("lint", r"mypy", r"\.?mypy\.ini", r"mypy\b"),
    Tool("lint", r"(?:based)?pyright", r"pyrightconfig\.json", r"(?:based)?pyright\b"),
    Tool("lint", r"ty check", r"ty\.toml", r"ty\b"),
    Tool("lint", r"flake8|pycodestyle", r"\.flake8", r"flake8\b|pycodestyle\b"),
    Tool("lint", r"pylint", r"\.?pylintrc(?:\.toml)?", r"pylint\b"),
    Tool("lint", r"black|isort", r"\.isort\.cfg", r"black\b|isort\b"),
    Tool("lint", r"pre-commit", r"\.pre-commit-config\.yaml"),
    Tool("lint", r"(?:vue-)?tsc|--typecheck", r"[jt]sconfig[^/]*\.json"),
    Tool(
        "lint",
        r"eslint|xo|next lint",
        rf"eslint\.config\.{JS}|\.eslint(?:rc(?:\.\w+)?|ignore)|eslint-suppressions\.json",
        r"eslint(?:Config|Ignore)\b|xo\b",
    ),
    Tool("lint", r"biome|oxlint", r"biome\.jsonc?|\.oxlintrc\.json"),
    Tool("lint", r"prettier", rf"\.prettier(?:rc(?:\.\w+)?|ignore)|prettier\.config\.{JS}", r"prettier\b"),
    Tool("lint", r"go vet|gofmt|golangci-lint|staticcheck", r"\.golangci\.\w+|staticcheck\.conf"),
    Tool("lint", r"cargo (?:\S+ )?(?:clippy|fmt|check)", r"\.?(?:clippy|rustfmt)\.toml", r"(?:workspace\.)?lints\."),
    Tool("lint", r"rubocop", r"\.rubocop(?:_todo)?\.yml"),
    Tool("lint", r"phpstan|psalm", r"phpstan[^/]*\.neon(?:\.dist)?|psalm\.xml"),
    Tool("lint", r"shellcheck", r"\.shellcheckrc"),
    Tool("launcher", r"tox", keys=r"tox\b|testenv\b|env\b|env_run_base\b|env_list\b"),
    Tool("launcher", r"nox", r"noxfile\.py"),
    Tool("launcher", r"rake", r"Rakefile"),
    Tool(
        "launcher",
        r"poe|pdm|hatch|task",
        keys=r"(?:poe\.tasks|pdm\.scripts|taskipy|hatch\.envs\..*scripts).*(?:test|lint|check)",
    ),
    Tool("launcher", r"npm|pnpm|yarn", keys=r"workspaces\b|npmrc\.(?:script-shell|ignore-scripts|node-options)"),
)


def tools_in(commands: str) -> tuple[Tool, ...]:
    return tuple(tool for tool in TOOLS if re.search(rf"(?<![\w.-])(?:{tool.command})(?![\w/-]|\.py\b)", commands))


def settings_files(tools: Iterable[Tool]) -> re.Pattern[str]:
    """Return an expression that is found in the path of a settings file of any of *tools*."""
    return re.compile(rf"(?:^|/)(?:{'|'.join(tool.files for tool in tools) or _NOTHING})$")


def configures(path: str, tools: Iterable[Tool]) -> bool:
    return settings_files(tools).search(path) is not None
