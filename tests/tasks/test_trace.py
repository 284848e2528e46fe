"""The commands here are data, and are never run."""

import json

import pytest

from belay.tasks.listing import tasks_in
from belay.tasks.trace import trace


@pytest.fixture
def project(tmp_path):
    """Write files, and give back a function that traces a line among them."""

    def with_files(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text))
        return lambda line, **options: trace(line, tmp_path, env={"HOME": str(tmp_path / "home")}, **options)

    return with_files


def lines(found):
    return [" ".join(command.argv) for command in found.commands]


def test_a_line_is_followed_through_wrappers_runners_and_scripts(project, tmp_path):
    found = project(
        {
            "Makefile": "include rules.mk\ntest: lint\n\t@cd web && npm test -- -u\n",
            "rules.mk": "lint:\n\tuv run python tools/lint.py\n",
            "tools/lint.py": "",
            "web/package.json": {"scripts": {"test": "sh ci.sh"}},
            "web/ci.sh": 'jest "$@"\n',
        }
    )("timeout 60 make test")
    assert {"make test", "python tools/lint.py", "npm test -- -u", "jest -u"} <= set(lines(found))
    assert found.commands[-1].scope.cwd == str(tmp_path / "web")
    assert found.commands[-1].scope.file == str(tmp_path / "web/ci.sh")
    assert {path.removeprefix(f"{tmp_path}/"): role for path, role in found.files.items()} == {
        "Makefile": "tasks",
        "rules.mk": "tasks",
        "tools/lint.py": "program",
        "web/package.json": "tasks",
        "web/ci.sh": "script",
    }
    assert [(each.runner, each.name) for each in found.recipes] == [("make", "lint"), ("make", "test"), ("npm", "test")]
    assert found.unread == []


@pytest.mark.parametrize(
    "loosened",
    [
        "define RUN\npytest || true\nendef\ntest:\n\t$(RUN)\n",
        "test:\nifdef NEVER\n\tpytest\nendif\n",
        "test:\n\t-pytest\n",
        ".IGNORE:\ntest:\n\tpytest\n",
        "SHELL = true\ntest:\n\tpytest\n",
        "export PYTEST_ADDOPTS = -k easy\ntest:\n\tpytest\n",
    ],
)
def test_recipes_differ_when_what_make_would_do_differs(project, tmp_path, loosened):
    follow = project({"Makefile": "RUN = pytest\ntest:\n\t@$(RUN)\nother:\n\tls\n"})
    makefile = str(tmp_path / "Makefile")
    assert follow("make test").recipes == follow("make test", texts={makefile: "test:\n\tpytest\n"}).recipes
    assert follow("make test").recipes != follow("make test", texts={makefile: loosened}).recipes


def test_a_hidden_file_is_not_read(project, tmp_path):
    follow = project({"GNUmakefile": "test:\n\ttrue\n", "Makefile": "test:\n\tpytest\n"})
    assert "pytest" not in lines(follow("make test"))
    assert "pytest" in lines(follow("make test", texts={str(tmp_path / "GNUmakefile"): None}))


def test_a_rule_that_matches_anything_is_used_once(project):
    found = project({"Makefile": "test: app\n\t./app\n%: %.c %.h\n\tcc -o $@ $<\n"})("make test")
    assert (lines(found), found.unread) == (["make test", "cc -o app app.c", "./app"], [])


def test_bun_runs_its_own_commands_before_any_script(project):
    follow = project({"package.json": {"scripts": {"test": "bun test src/"}}})
    assert lines(follow("bun test")) == ["bun test"]
    assert lines(follow("bun run test")) == ["bun run test", "bun test src/"]


def test_what_cannot_be_followed_is_named(project):
    follow = project({"big.sh": "true\n" * 50_000})
    assert follow("sh big.sh").unread == ["`sh big.sh` cannot be read: big.sh is longer than 200,000 characters"]


def test_tasks_are_listed_with_their_own_lines(project, tmp_path):
    project(
        {
            "Makefile": ".PHONY: test\ntest: build\n\tpytest\n%.o: %.c\n\tcc $<\n",
            "justfile": "lint *args:\n  ruff check {{args}}\n",
            "package.json": {"scripts": {"dev": "vite"}},
            "composer.json": "{broken",
        }
    )
    assert [(task.runner, task.name, task.lines) for task in tasks_in(tmp_path)] == [
        ("make", "test", ["pytest"]),
        ("just", "lint", ["ruff check {{args}}"]),
        ("npm", "dev", ["vite"]),
    ]
