"""Work out a project's test, lint and type commands from its files. None of them is run."""

import re
from collections.abc import Iterator
from pathlib import Path

from belay.protect import recipes, tree

TEST, LINT, TYPES = "test", "lint", "types"
_NAMES = {TEST: ("test", "tests"), LINT: ("lint",), TYPES: ("typecheck", "type-check", "check-types", "types", "mypy")}
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_PYTHON_TESTS = ("test_*.py", "test*/**/test_*.py", "test*/**/*_test.py", "*/tests/test_*.py", "src/**/test_*.py")

Found = Iterator[tuple[str, str]]


def commands(root: Path) -> list[str]:
    """A make or just target is the project's own word on how to run a kind of check, so it stands for that kind."""
    targets = dict(_targets(root))
    native = [found for language in (_python, _node, _compiled) for found in language(root)]
    return [
        command
        for kind in _NAMES
        for command in ([targets[kind]] if kind in targets else [line for found, line in native if found == kind])
    ]


def _text(root: Path, *names: str) -> str:
    return "\n".join(tree.decode(tree.read((root / name).resolve()) or b"") for name in names)


def _has(root: Path, *patterns: str) -> bool:
    return any(any(root.glob(pattern)) for pattern in patterns)


def _named(book: recipes.Recipes) -> Found:
    for kind, names in _NAMES.items():
        yield from [(kind, name) for name in names if name in book][:1]


def _targets(root: Path) -> Found:
    for runner, files in (("make", ("GNUmakefile", "Makefile")), ("just", ("justfile", "Justfile", ".justfile"))):
        yield from ((kind, f"{runner} {name}") for kind, name in _named(recipes.parse(runner, _text(root, *files))))


def _python(root: Path) -> Found:
    config = _text(root, "pyproject.toml", "setup.cfg", "tox.ini")
    venv = next((f"{name}/bin/" for name in (".venv", "venv") if _has(root, f"{name}/pyvenv.cfg")), "")
    prefix = "uv run " if _has(root, "uv.lock") else "poetry run " if _has(root, "poetry.lock") else venv

    def configures(tool: str) -> bool:
        section = re.search(rf"(?m)^\[(?:tool[.:])?{tool}\b", config)
        return bool(section) or _has(
            root, f"{tool}.ini", f"{tool}.toml", f".{tool}", f".{tool}.*", f"{tool}config.json"
        )

    if configures("pytest") or _has(root, *_PYTHON_TESTS):
        yield TEST, f"{prefix}pytest -q"
    if configures("ruff"):
        yield LINT, f"{prefix}ruff check"
    elif configures("flake8"):
        yield LINT, f"{prefix}flake8"
    if configures("mypy"):
        names_files = re.search(
            r"(?m)^(?:files|packages) *=", _text(root, "mypy.ini", ".mypy.ini") + _mypy_part(config)
        )
        yield TYPES, f"{prefix}mypy" + ("" if names_files else " .")
    elif configures("pyright"):
        yield TYPES, f"{prefix}pyright"


def _mypy_part(config: str) -> str:
    return "".join(re.findall(r"(?ms)^\[(?:tool\.)?mypy\](.*?)(?=^\[|\Z)", config))


def _node(root: Path) -> Found:
    manifest = _text(root, "package.json")
    scripts = recipes.parse("npm", manifest)
    declared = re.findall(r'"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)@', manifest)
    manager = next(iter([*declared, *(name for lock, name in _LOCKS.items() if _has(root, lock))]), "npm")
    found = {kind: name for kind, name in _named(scripts) if "no test specified" not in scripts[name][0]}
    for kind, name in found.items():
        # `bun test` is bun's own runner, not the script.
        yield kind, f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"
    if TYPES not in found and _has(root, "tsconfig.json") and '"typescript"' in manifest:
        run = {"npm": "npx --no-install", "pnpm": "pnpm exec"}.get(manager, f"{manager} run")
        yield TYPES, f"{run} tsc --noEmit"


def _compiled(root: Path) -> Found:
    if _has(root, "go.mod"):
        yield TEST, "go test ./..."
        yield LINT, "golangci-lint run" if _has(root, ".golangci.*") else "go vet ./..."
    if manifest := _text(root, "Cargo.toml"):
        scope = " --workspace" if "[workspace]" in manifest else ""
        yield TEST, f"cargo test{scope}"
        if "lints.clippy" in manifest or _has(root, "clippy.toml", ".clippy.toml"):
            yield LINT, f"cargo clippy{scope} -- -D warnings"
    if _has(root, "pom.xml"):
        yield TEST, f"{'./mvnw' if _has(root, 'mvnw') else 'mvn'} -B test"
    elif _has(root, "build.gradle*", "settings.gradle*"):
        yield TEST, f"{'./gradlew' if _has(root, 'gradlew') else 'gradle'} test"
