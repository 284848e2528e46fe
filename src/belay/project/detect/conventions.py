"""The checks that a folder's task files, manifests and configuration imply."""

import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from belay.base import jsonish
from belay.project.detect.files import has, json_table, text, toml_table
from belay.project.detect.reading import TASK_NAMES
from belay.tasks.listing import Task, tasks_in

_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_RUN_BINARY = {"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn run", "bun": "bun run"}
_PYTHON_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}


def named_tasks(folder: Path) -> Iterator[str]:
    """Yield the project's own tasks that are named as checks are."""
    tasks = tasks_in(folder)
    for names in TASK_NAMES.values():
        for name in names:
            yield from (_task_command(task, folder) for task in tasks if task.name == name)


def usual_commands(folder: Path) -> Iterator[str]:
    """Yield what is usually run in a folder with these manifests."""
    for language in _LANGUAGES:
        yield from language(folder)


def python_prefix(folder: Path) -> str:
    """Return what goes before a Python tool's name to run it in the project's environment."""
    if manager := _locked_by(folder, _PYTHON_MANAGERS):
        return f"{manager} run "
    for name in (".venv", "venv"):
        if has(folder, f"{name}/pyvenv.cfg"):
            return f"{name}/bin/"
    return ""


def _task_command(task: Task, folder: Path) -> str:
    if task.runner == "deno":
        return f"deno task {task.name}"
    if task.runner != "npm":
        return f"{task.runner} {task.name}"
    manager = package_manager(folder)
    # `bun test` is bun's own runner, not the script.
    command = f"{manager} test" if task.name == "test" and manager != "bun" else f"{manager} run {task.name}"
    if any("react-scripts test" in line for line in task.lines):
        return f"CI=true {command}"  # or else it watches
    return command


def package_manager(folder: Path) -> str:
    declared = jsonish.string(json_table(folder / "package.json").get("packageManager")).partition("@")[0]
    if declared in _RUN_BINARY:
        return declared
    return _locked_by(folder, _LOCK_FILES) or "npm"


def _locked_by(folder: Path, managers: dict[str, str]) -> str | None:
    """Return the manager whose lock file is in *folder*, or in the workspace around it."""
    for place in (folder, *folder.parents[:2]):
        for lock_file, manager in managers.items():
            if has(place, lock_file):
                return manager
        if has(place, ".git"):
            break
    return None


def _python(folder: Path) -> Iterator[str]:
    uses_pytest = _configures(folder, "pytest") or has(folder, "conftest.py")
    if has(folder, "manage.py") and not uses_pytest:
        prefix = python_prefix(folder)
        python = f"{prefix}python" if prefix else "python3"
        yield f"{python} manage.py test"
    elif uses_pytest or _has_python_tests(folder):
        yield f"{python_tool(folder, 'pytest')} -q"
    if _configures(folder, "ruff"):
        yield f"{python_tool(folder, 'ruff')} check{against_ruffs_fixes(folder)}"
    elif _configures(folder, "flake8"):
        yield python_tool(folder, "flake8")
    if _configures(folder, "mypy"):
        yield python_tool(folder, "mypy") + _mypy_target(folder)
    elif _configures(folder, "pyright"):
        yield python_tool(folder, "pyright")


def python_tool(folder: Path, tool: str) -> str:
    """Return the command that starts *tool* in the project's environment."""
    prefix = python_prefix(folder)
    if prefix == "uv run ":
        return f"uv run {_uv_option_for(folder, tool)}{tool}"
    return prefix + tool


def _uv_option_for(folder: Path, tool: str) -> str:
    """Return the option that has uv install *tool*, if the project lists it where uv does not look by default."""
    manifest = toml_table(folder / "pyproject.toml")
    groups = jsonish.table(manifest.get("dependency-groups"))
    extras = jsonish.table(jsonish.table(manifest.get("project")).get("optional-dependencies"))
    is_default = "default-groups" in text(folder / "pyproject.toml") or "include-group" in str(groups.get("dev"))
    if is_default or _lists(str(groups.get("dev")), tool):
        return ""
    for option, lists in (("--group", groups), ("--extra", extras)):
        for name, requirements in lists.items():
            if _lists(str(requirements), tool):
                return f"{option} {shlex.quote(name)} "
    return ""


def _lists(requirements: str, tool: str) -> bool:
    return bool(re.search(rf"""(?m)(?:^|["']){tool}(?:$|["'\[<>=~ ;])""", requirements))


def _has_python_tests(folder: Path) -> bool:
    """Tell whether there are tests for pytest. In a project of another language, deep ones are some library's."""
    if has(folder, "test_*.py", "test*/test_*.py", "test*/*_test.py"):
        return True
    is_python = has(folder, "pyproject.toml", "setup.py", "setup.cfg", "requirements*.txt")
    return is_python and has(folder, "test*/**/test_*.py", "*/tests/test_*.py", "src/**/test_*.py")


def _python_settings(folder: Path, *more: str) -> str:
    return "\n".join(text(folder / name) for name in ("pyproject.toml", "setup.cfg", "tox.ini", *more))


def _configures(folder: Path, tool: str) -> bool:
    """Tell whether the project has settings for *tool*, and has it in its environment."""
    if _is_left_to_pre_commit(folder, tool):
        return False
    if re.search(rf"(?m)^\[(?:tool[.:])?{tool}\b", _python_settings(folder)):
        return True
    return has(folder, f"{tool}.ini", f"{tool}.toml", f".{tool}", f".{tool}.*", f"{tool}config.json")


def _is_left_to_pre_commit(folder: Path, tool: str) -> bool:
    if tool == "pytest" or tool not in text(folder / ".pre-commit-config.yaml"):
        return False
    lists = [*folder.glob("*requirements*.txt"), *folder.glob("requirements/*.txt"), folder / "pyproject.toml"]
    return not any(_lists(text(path), tool) for path in lists)


def against_ruffs_fixes(folder: Path) -> str:
    """Return the option that keeps `ruff check` from rewriting files, if the project's settings have it do so."""
    settings = _python_settings(folder, "ruff.toml", ".ruff.toml")
    return " --no-fix" if re.search(r"(?m)^fix *= *true", settings) else ""


def _mypy_target(folder: Path) -> str:
    settings = _python_settings(folder, "mypy.ini", ".mypy.ini")
    sections = re.findall(r"(?ms)^\[(?:tool\.)?mypy\](.*?)(?=^\[|\Z)", settings)
    if any(re.search(r"(?m)^(?:files|packages) *=", section) for section in sections):
        return ""
    if has(folder, "src/*/__init__.py"):
        return " src"
    packages = [path.parent.name for path in folder.glob("*/__init__.py") if not path.parent.name.startswith("test")]
    return f" {shlex.quote(packages[0])}" if len(packages) == 1 else " ."


def _javascript(folder: Path) -> Iterator[str]:
    if has(folder, "deno.json", "deno.jsonc") and not has(folder, "package.json"):
        yield "deno test"
    package = json_table(folder / "package.json")
    libraries = jsonish.table(package.get("dependencies")) | jsonish.table(package.get("devDependencies"))
    manager = package_manager(folder)
    run = _RUN_BINARY[manager]
    is_workspace = "workspaces" in package or has(folder, "pnpm-workspace.yaml")
    if is_workspace and not has(folder, "vitest.*", "jest.config.*") and manager in ("npm", "pnpm"):
        yield "pnpm --recursive test" if manager == "pnpm" else "npm test --workspaces --if-present"
    if "vitest" in libraries:
        yield f"{run} vitest run"
    elif "jest" in libraries:
        yield f"{run} jest"
    elif "@angular/cli" in libraries:
        yield f"{run} ng test --watch=false"
    if "typescript" in libraries and has(folder, "tsconfig.json"):
        # With references the root file names no source, and a plain run would pass whatever the code is.
        has_references = '"references"' in text(folder / "tsconfig.json")
        compiler = "vue-tsc" if "vue-tsc" in libraries else "tsc"
        yield f"{run} {compiler} --build" if has_references else f"{run} {compiler} --noEmit"


def _go(folder: Path) -> Iterator[str]:
    modules = re.findall(r"(?m)^\s*(?:use\s+)?(\.(?:/[\w./-]*)?)\s*(?://.*)?$", text(folder / "go.work"))
    if not modules and has(folder, "go.mod"):
        modules = ["."]
    if modules:
        packages = " ".join(f"{module.rstrip('/')}/..." for module in modules)
        yield f"go test {packages}"
        yield "golangci-lint run" if has(folder, ".golangci.*") else f"go vet {packages}"


def _rust(folder: Path) -> Iterator[str]:
    if not has(folder, "Cargo.toml"):
        return
    manifest = folder / "Cargo.toml"
    scope = " --workspace" if "workspace" in toml_table(manifest) else ""
    yield f"cargo test{scope}"
    if "lints.clippy" in text(manifest) or has(folder, "clippy.toml", ".clippy.toml"):
        yield f"cargo clippy{scope} -- -D warnings"


def _ruby(folder: Path) -> Iterator[str]:
    if not has(folder, "Gemfile"):
        return
    if has(folder, ".rspec", "spec/spec_helper.rb"):
        yield "bundle exec rspec"
    elif has(folder, "bin/rails"):
        yield "bin/rails test"
    elif has(folder, "Rakefile") and has(folder, "test"):
        yield "bundle exec rake test"
    if has(folder, ".standard.yml"):
        yield "bundle exec standardrb"
    elif has(folder, ".rubocop.yml") and "rubocop" in text(folder / "Gemfile") + text(folder / "Gemfile.lock"):
        yield "bundle exec rubocop"


def _php(folder: Path) -> Iterator[str]:
    libraries = jsonish.table(json_table(folder / "composer.json").get("require-dev"))
    if "pestphp/pest" in libraries:
        yield "vendor/bin/pest"
    elif has(folder, "phpunit*.xml*"):
        yield "vendor/bin/phpunit"
    if has(folder, "phpstan*.neon*") and any("stan" in library for library in libraries):
        yield "vendor/bin/phpstan analyse --no-progress"


def _elixir(folder: Path) -> Iterator[str]:
    if has(folder, "mix.exs"):
        yield "mix test"


def _jvm(folder: Path) -> Iterator[str]:
    if has(folder, "pom.xml"):
        yield "./mvnw -B test" if has(folder, "mvnw") else "mvn -B test"
    elif has(folder, "build.gradle*", "settings.gradle*"):
        yield "./gradlew test" if has(folder, "gradlew") else "gradle test"
    elif has(folder, "build.sbt"):
        yield "sbt test"


def _dotnet(folder: Path) -> Iterator[str]:
    solutions = [path.name for path in folder.glob("*.sln*") if path.suffix in (".sln", ".slnx")]
    if solutions:
        yield f"dotnet test {shlex.quote(min(sorted(solutions), key=len))}"
    elif "Microsoft.NET.Test.Sdk" in "".join(map(text, folder.glob("*.?sproj"))):
        yield "dotnet test"


def _cmake(folder: Path) -> Iterator[str]:
    script = text(folder / "CMakeLists.txt")
    if not re.search(r"(?i)enable_testing|include *\( *CTest", script):
        return
    switches = re.findall(r"(?i:option) *\(\s*(\w*(?:BUILD|ENABLE)_TEST(?:S|ING)?|[A-Z0-9]+_TESTS?)\s", script)
    options = "".join(f" -D{switch}=ON" for switch in dict.fromkeys(switches))
    ctest = "ctest --test-dir build --output-on-failure --no-tests=error"
    yield f"cmake -S . -B build{options} && cmake --build build && {ctest}"


def _swift(folder: Path) -> Iterator[str]:
    if has(folder, "Package.swift") and has(folder, "Tests"):
        yield "swift test"


def _dart(folder: Path) -> Iterator[str]:
    if has(folder, "pubspec.yaml") and has(folder, "test"):
        yield "flutter test" if "sdk: flutter" in text(folder / "pubspec.yaml") else "dart test"


_LANGUAGES: tuple[Callable[[Path], Iterator[str]], ...] = (
    _python,
    _javascript,
    _go,
    _rust,
    _ruby,
    _php,
    _elixir,
    _jvm,
    _dotnet,
    _cmake,
    _swift,
    _dart,
)
