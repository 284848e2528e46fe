"""Which way each of a tool's settings may move without loosening a check."""

import re
from collections.abc import Callable
from typing import NamedTuple

Values = list[str]

COSMETIC_FLAG = (
    r"-[qvxs]+|-r\w+|-Werror|--(?:verbose|quiet|silent|showlocals|coverage|cache|no-header)"
    r"|--(?:strict|tb|color|durations|import-mode|cov-report|reporter|junit)\S*"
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


def _no_higher(old: Values, new: Values) -> bool:
    return _higher(new, old)


def _same_errors(old: Values, new: Values) -> bool:
    """A filter that ignores a warning loosens nothing unless warnings were errors."""
    errors = {value for value in old if value.startswith("error")}
    added = {value for value in new if value not in old and not value.startswith("error")}
    return errors <= set(new) and not (errors and added)


def _on(old: Values, new: Values) -> bool:
    return bool(new) and new[0].lower() in ("true", "error", "2", "deny", "forbid")


def _off(old: Values, new: Values) -> bool:
    return all(value.lower() == "false" for value in new)


def _same_flags(old: Values, new: Values) -> bool:
    def flags(values: Values) -> list[str]:
        line = re.sub(r"--(tb|import-mode|cov-report|cov-fail-under) ", r"--\1=", " ".join(values))
        return [flag for flag in line.split() if not re.fullmatch(COSMETIC_FLAG, flag)]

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


# The first rule that matches decides. A key without a rule may not change at all.
RULES = (
    Rule(
        r"markers|minversion|asyncio_\w+|log_\w+|cache.dir|\$schema|show_\w+|pretty|verbose|reporters?"
        r"|deps|extras|description|target-version|python_version|mypy_path|known.first.party|testEnvironment|preset"
        r"|environment|transform\..*|globals(?:\..*)?|(?:test)?[tT]imeout"
        r"|DJANGO_SETTINGS_MODULE|django_settings_module|junit_\w+|console_output_style|required.\w+|plugins|fix"
        r"|show-fixes|output-format|src|isort\..*",
        _any,
        fine=("pytest.markers", [], ["slow"]),
    ),
    Rule(
        r"addopts",
        _same_flags,
        fine=("pytest.addopts", ["-q --cov-fail-under=80"], ["-ra", "--cov-fail-under", "90"]),
        weakens=("pytest.addopts", ["-q"], ["-q -k 'not total'"]),
    ),
    Rule(
        r"filterwarnings",
        _same_errors,
        fine=("pytest.filterwarnings", ["ignore::FutureWarning"], ["error"]),
        weakens=("pytest.filterwarnings", ["error"], ["error", "ignore::FutureWarning"]),
    ),
    Rule(
        r"(?:max.)?line.length",
        _no_higher,
        fine=("ruff.line-length", ["120"], ["100"]),
        weakens=("flake8.max-line-length", [], ["200"]),
    ),
    Rule(
        r"fail.under|[tT]hresholds?\..*|lines|branches|functions|statements|minimum",
        _higher,
        fine=("coverage.report.fail_under", ["80"], ["90"]),
        weakens=("jest.coverageThreshold.global.lines", ["80"], ["50"]),
    ),
    Rule(
        r"ignore_(?:errors|missing_imports)|allow\w+|skip(?:Tests)?|passWithNoTests",
        _off,
        fine=("mypy.ignore_errors", ["True"], []),
        weakens=("properties.skipTests", [], ["true"]),
    ),
    Rule(
        r"[\w-]*(?i:ignore|exclu[ds]|omit|disable|norecursedirs)(?!_ignores)[\w-]*(?:\..*)?(?<!unused_ignores)",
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
        r"select|testpaths|python_\w+|include|files|testMatch|roots|spec|source|env_?list|default-members",
        _more,
        fine=("ruff.lint.select", ["E"], ["E", "F"]),
        weakens=("pytest.python_files", [], ["test_easy.py"]),
    ),
    Rule(
        r"\w*strict\w*|(?:disallow|warn|check)_\w+|branch|rules\..*|lints\..*",
        _on,
        fine=("mypy.strict", [], ["true"]),
        weakens=("eslintConfig.rules.no-unused-vars", ["error"], ["off"]),
    ),
)


def allows(key: str, old: Values, new: Values) -> bool:
    """Say whether *key* may go from the *old* values to the *new*."""
    rule = next((rule for rule in RULES if re.search(rf"(?:^|\.)(?:{rule.key})$", key)), None)
    is_dropped_exception = not new and re.search(r"\.overrides\.|^mypy-", key)
    was_stricter = rule is not None and rule.allows is _on and _on([], old)
    if old == new or (is_dropped_exception and not was_stricter):
        return True
    return rule is not None and rule.allows(old, new)
