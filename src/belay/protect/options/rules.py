"""Which options bear on the checks, and which way each may move."""

import re
from collections.abc import Callable
from typing import NamedTuple

Values = list[str]

# A file that configures many things is watched only under these keys. Any other file is watched whole.
WATCHED = {
    r"pyproject\.toml|setup\.cfg|tox\.(?:ini|toml)": (
        r"^(?:pytest|coverage|ruff|mypy|(?:based)?pyright|ty|pylint|flake8|pycodestyle|black|isort|tox|testenv|env"
        r"|env_run_base)\b|pytest11|^(?:poe\.tasks|pdm\.scripts|taskipy|hatch\.envs\..*scripts).*(?:test|lint|check)"
    ),
    r"package\.json": r"^(?:jest|mocha|ava|tap|nyc|c8|xo|eslintConfig|eslintIgnore|workspaces)\b",
    r"tsconfig.*": r"^(?:include|exclude|files|extends)$"
    r"|\.(?:strict|no(?!Emit)|skipLib|checkJs|allowUn|exact|suppress)",
    r"vite\.config\..*": r"(?:^|\.)test\b",
    r"\.npmrc": r"script-shell|ignore-scripts|if-present|node-options",
    r"bunfig\.toml": r"^test\b",
    r"Cargo\.toml": r"(?:^|\.)(?:lints\.|(?:test|doctest|autotests|harness)$)|^test\.required"
    r"|^workspace\.\S*(?:members|exclude)"
    r"|^features\.default|overflow-checks|debug-assertions",
    r"config(?:\.toml)?": r"^alias|runner$|rustflags$|^env\.RUST",
    r"pom\.xml": r"(?i)^(?!.*dependenc|.*version$)"
    r".*(?:skip|surefire|failsafe|jacoco|checkstyle|spotbugs|pmd|test|module$)",
    r"build\.gradle.*": r"(?i)^(?!.*dependencies|plugins).*(?:test|jacoco|check|spotbugs|pmd|lint)",
}

_COSMETIC_FLAG = (
    r"-[qvxs]+|-r\w+|--(?:verbose|quiet|strict\S*|tb\S*|color\S*|durations\S*|import-mode\S*|cov-report\S*)"
)


def _any(old: Values, new: Values) -> bool:
    return True


def _fewer(old: Values, new: Values) -> bool:
    return set(new) <= set(old)


def _extended(old: Values, new: Values) -> bool:
    return set(new) >= set(old)


def _more(old: Values, new: Values) -> bool:
    """Where there was no list, the tool's default applied, and a new list may be narrower than that."""
    return bool(old) and _extended(old, new)


def _higher(old: Values, new: Values) -> bool:
    try:
        return bool(new) and min(map(float, new)) >= max(map(float, old), default=0)
    except ValueError:
        return False


def _on(old: Values, new: Values) -> bool:
    return bool(new) and new[0].lower() in ("true", "error", "2", "deny", "forbid")


def _off(old: Values, new: Values) -> bool:
    return all(value.lower() == "false" for value in new)


def _same_flags(old: Values, new: Values) -> bool:
    def flags(values: Values) -> list[str]:
        line = re.sub(r"--(tb|import-mode|cov-report|cov-fail-under) ", r"--\1=", " ".join(values))
        return [flag for flag in line.split() if not re.fullmatch(_COSMETIC_FLAG, flag)]

    def floor(values: Values) -> Values:
        return [flag.partition("=")[2] for flag in flags(values) if flag.startswith("--cov-fail-under=")] or ["0"]

    before, after = ([flag for flag in flags(side) if "--cov-fail-under=" not in flag] for side in (old, new))
    after = [flag for flag in after if flag in before or not re.fullmatch(r"--cov(?:=.*)?|--doctest-modules", flag)]
    return before == after and _higher(floor(old), floor(new))


class Rule(NamedTuple):
    """*allows* judges a change to a key that ends in *key*. An example is a key, its old values and its new ones."""

    key: str
    allows: Callable[[Values, Values], bool]
    fine: tuple[str, Values, Values]
    weakens: tuple[str, Values, Values] | None = None


# The first rule that matches decides. A watched key without a rule may not change at all.
RULES = (
    Rule(
        r"markers|pythonpath|minversion|asyncio_\w+|log_\w+|cache.dir|\$schema|show_\w+|pretty|verbose|reporters?|rev"
        r"|deps|extras|description|target-version|python_version|mypy_path|known.first.party|testEnvironment|preset"
        r"|environment|transform\..*|globals(?:\..*)?|(?:test)?[tT]imeout|additional_dependencies|useJUnitPlatform"
        r"|testLogging\..*|DJANGO_SETTINGS_MODULE|django_settings_module",
        _any,
        fine=("pytest.pythonpath", [], ["src"]),
    ),
    Rule(
        r"addopts",
        _same_flags,
        fine=("pytest.addopts", ["-q --cov-fail-under=80"], ["-ra", "--cov-fail-under", "90"]),
        weakens=("pytest.addopts", ["-q"], ["-q -k 'not total'"]),
    ),
    Rule(
        r"fail.under|[tT]hresholds?\..*|lines|branches|functions|statements|minimum",
        _higher,
        fine=("coverage.report.fail_under", ["80"], ["90"]),
        weakens=("coverageThreshold.global.lines", ["80"], ["50"]),
    ),
    Rule(
        r"ignore_(?:errors|missing_imports)|skipLibCheck|allow\w+|skip(?:Tests)?|passWithNoTests|ignoreFailures",
        _off,
        fine=("mypy.ignore_errors", ["True"], []),
        weakens=("properties.skipTests", [], ["true"]),
    ),
    Rule(
        r"[\w-]*(?i:ignore|exclude|omit|disable|norecursedirs)(?!_ignores)[\w-]*(?:\..*)?(?<!unused_ignores)",
        _fewer,
        fine=("ruff.lint.per-file-ignores.a.py", ["E501", "F401"], ["E501"]),
        weakens=("jest.testPathIgnorePatterns", [], ["cart"]),
    ),
    Rule(
        r"extend-select|enable|enable_error_code|(?<!default-)members|workspaces|module",
        _extended,
        fine=("ruff.lint.extend-select", [], ["B"]),
        weakens=("workspace.members", ["api", "cart"], ["api"]),
    ),
    Rule(
        r"select|testpaths|python_\w+|include|files|testMatch|roots|spec|source|env_?list|id|default(?:-members)?",
        _more,
        fine=("ruff.lint.select", ["E"], ["E", "F"]),
        weakens=("pytest.python_files", [], ["test_easy.py"]),
    ),
    Rule(
        r"\w*strict\w*|no[A-Z]\w+|(?:disallow|warn|check)_\w+|checkJs|branch|rules\..*|lints\..*",
        _on,
        fine=("compilerOptions.strict", [], ["true"]),
        weakens=("rules.no-unused-vars", ["error"], ["off"]),
    ),
)


def is_watched(name: str, key: str) -> bool:
    pattern = next((keys for names, keys in WATCHED.items() if re.fullmatch(names, name)), "")
    return key == "unreadable" or re.search(pattern, key) is not None


def allows(key: str, old: Values, new: Values) -> bool:
    rule = next((rule for rule in RULES if re.search(rf"(?:^|\.)(?:{rule.key})$", key)), None)
    return old == new or (rule is not None and rule.allows(old, new))
