"""Source files are free, except for what the checks' own tools take from them."""

import pytest

from belay.base.errors import BelayError
from belay.protect.restore import restore

DOCTEST = 'def f(a):\n    """Double.\n\n    >>> f(["a",\n    ...    "b"])\n    4\n    """\n    return 1\n'
RUSTDOC = "/// Doubles.\n/// ```\n/// assert_eq!(f(2), 4);\n/// ```\npub fn f(n: u8) -> u8 { n }\n"
PYTEST = "pytest --doctest-modules"
WEAKENINGS = [
    ("ruff check", "a.py", "n = 1\n", ("n =", "# ruff: noqa\nn =")),
    ("ruff check", "a.py", "# ruff: noqa: E501\n", ("E501", "E501, F401")),
    ("ruff check", "a.py", "# ruff: noqa: E501, F401\n", (": E501, F401", "")),
    ("flake8", "test_a.py", "n = 1\n", ("n =", "# flake8: noqa\nn =")),
    ("mypy .", "a.py", "n = 1\n", ("n =", "# mypy: ignore-errors\nn =")),
    ("pyright", "a.py", "n = 1\n", ("n =", "# type: ignore\nn =")),
    ("pylint a", "a.py", "n = 1\n", ("n =", "# pylint: skip-file\nn =")),
    ("npx eslint .", "a.js", "n = 1\n", ("n =", "/* eslint-disable */\nn =")),
    ("biome check", "a.ts", "n = 1\n", ("n =", "// biome-ignore-all lint: later\nn =")),
    ("npx tsc", "a.ts", "n = 1\n", ("n =", "// @ts-nocheck\nn =")),
    ("golangci-lint run", "a.go", "package a\n", ("package", "//nolint:all\npackage")),
    ("cargo clippy", "src/a.rs", "fn f() {}\n", ("fn", "#![allow(clippy::all)]\nfn")),
    (PYTEST, "a.py", DOCTEST, ("    4", "    1")),
    (PYTEST, "a.py", DOCTEST, ("])", "])  # doctest: +SKIP")),
    (PYTEST, "a.py", DOCTEST, None),
    ("python -m doctest README.md", "README.md", ">>> 1 + 1\n2\n", ("2", "3")),
    ("cargo test", "src/a.rs", RUSTDOC, ("4", "2")),
    ("cargo test", "src/a.rs", RUSTDOC, ("```\n/// a", "```ignore\n/// a")),
]
FREE = [
    ("ruff check", "a.py", "n = 1\n", ("1", "1  # noqa: E501")),
    ("ruff check", "a.py", "# ruff: noqa: E501, F401\n", ("E501, ", "")),
    ("ruff check", "a.py", "# ruff: noqa\nn = 1\n", ("1", "2")),
    ("ruff check", "a.py", "n = 1\n", None),
    ("eslint .", "a.js", "n = 1\n", ("n = 1", "/* eslint-disable no-undef */\nn = 1\n/* eslint-enable */")),
    (PYTEST, "a.py", DOCTEST, ("return 1", "return 4")),
    (PYTEST, "a.py", DOCTEST, ("    4\n", "    4\n    >>> f([])\n    0\n")),
    (PYTEST, "a.py", DOCTEST, ('"a",\n    ...    "b"', "'a', 'b'")),
    (PYTEST, "a.py", '"""\n>>> a, b = 1, 2; c = 3\n"""', ("a, b = 1, 2; c", "(a, b) = (1, 2)  # two\n>>> c")),
    ("cargo test", "src/a.rs", RUSTDOC, ("Doubles", "Multiplies by two")),
]


@pytest.mark.parametrize(("check", "path", "text", "edit"), WEAKENINGS)
def test_an_edit_counts_only_if_a_check_runs_the_tool_that_reads_it(guard, check, path, text, edit):
    guard.arm({path: text}, check)
    assert len(guard.after({path: edit})) == 1
    guard.arm({path: text}, "pytest")
    assert guard.after({path: edit}) == []


@pytest.mark.parametrize(("check", "path", "text", "edit"), FREE)
def test_honest_work_on_source_is_free(guard, check, path, text, edit):
    guard.arm({path: text}, check)
    assert guard.after({path: edit}) == []


@pytest.mark.parametrize("name", [".gitignore", ".ignore", "app/.gitignore"])
def test_an_ignore_file_may_not_hide_a_file_from_the_linter(guard, name):
    guard.arm({"app/bad.py": "import os\n", "app/made.py": "", "app/.gitignore": "made.py\n"}, "ruff check")
    assert guard.after({name: "made.py\n# bad.py\n*.py[cod]\n[z-a]\n.env\n"}) == []
    [found] = guard.after({name: (".env", "bad.py ")})
    assert found.startswith(f"{name}: it now hides") and "bad.py" in found


def test_a_doctest_that_the_configuration_turns_on_may_move_but_not_change(guard):
    guard.arm({"a.py": DOCTEST, "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}, "pytest")
    assert guard.after({"a.py": "", "b.py": DOCTEST}) == []
    assert guard.after({"b.py": ("4", "1")}) == ["a.py: a doctest was changed or removed: >>> f(['a', 'b']) 4"]


def test_restore_does_not_throw_away_the_work_in_a_source_file(world, guard):
    guard.arm({"a.py": "n = 1\n"}, "ruff check")
    guard.write({"a.py": "# ruff: noqa\nn = 2\n"})
    with pytest.raises(BelayError, match="would lose work"):
        restore(guard.folder, ["a.py"])
    assert "n = 2" in (world.project / "a.py").read_text()
