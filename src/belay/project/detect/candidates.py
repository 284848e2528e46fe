"""Every command that might be one of a project's checks, written so that it runs from the project's root."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from belay.project.detect import ci, conventions, reading, tools
from belay.project.detect.files import has
from belay.project.detect.reading import Reading

MAX_CI_COMMANDS = 400

# Where a candidate comes from: CI's files, a make or just target, a package's script, or the language's custom.
Origin = Literal["ci", "target", "script", "custom"]

_MANIFESTS = (
    *("package.json", "pyproject.toml", "manage.py", "go.mod", "Cargo.toml", "Gemfile", "composer.json"),
    *("mix.exs", "pom.xml", "build.gradle*", "*.sln*", "pubspec.yaml"),
)
_GROUPING_FOLDERS = ("apps", "packages", "services", "libs")
# Folders whose manifests belong to something other than the product.
_SIDE_FOLDER = (
    r"[._].*|docs?|website|site|www|examples?|samples?|demos?|playground|templates?"
    r"|tests?|e2e|bench\w*|fuzz|scripts|tools|support|contrib|vendor|third.?party|node_modules"
)
_PYTHON_PROGRAMS = {"python", "python3", "coverage", *tools.programs_of("python")}
# A project runs these through its package manager. Run bare, they are a copy that CI has installed for itself.
_LIBRARY_PROGRAMS = (tools.programs_of("js") | tools.programs_of("ruby")) - {"node", "bun", "deno", "rake"}
_BUILD_SCRIPT = r"(npm run|pnpm( run)?|yarn( run)?|bun run) build"


class Candidate(NamedTuple):
    command: str
    folder: str  # where it runs, relative to the project; empty for the root
    origin: Origin
    source: str  # for the user: the CI file, or else nothing
    reading: Reading
    build: str = ""  # a command that CI runs first, and that it may depend on


def find(root: Path) -> list[Candidate]:
    """Return the commands that the project uses, or probably would use, as checks."""
    found = list(_from_ci(root))
    for folder in ["", *_subprojects(root)]:
        for code in conventions.named_tasks(root / folder):
            origin: Origin = "target" if code.startswith(("make ", "just ")) else "script"
            found.append(_candidate(root, folder, code, origin))
        for code in conventions.usual_commands(root / folder):
            found.append(_candidate(root, folder, code, "custom"))
    return [candidate for candidate in found if candidate.reading.is_check]


def _candidate(root: Path, folder: str, code: str, origin: Origin) -> Candidate:
    return Candidate(_in_folder(folder, code), folder, origin, "", reading.read(code, root / folder))


def _in_folder(folder: str, code: str) -> str:
    return f"cd {shlex.quote(folder)} && {code}" if folder else code


def split_folder(command: str) -> tuple[str, str]:
    """Return the folder that *command* first changes to, if it does, and the rest of it."""
    found = re.fullmatch(r"cd (?:'([^']*)'|([\w./-]+)) && (.*)", command, re.DOTALL)
    if not found:
        return "", command
    return found[1] or found[2] or "", found[3]


def _subprojects(root: Path) -> list[str]:
    """Return the folders, such as backend and apps/web, that have a manifest of their own."""
    folders = list(root.glob("*/"))
    for group in _GROUPING_FOLDERS:
        folders += root.glob(f"{group}/*/")
    return [
        str(folder.relative_to(root))
        for folder in sorted(folders)
        if folder.name.isprintable()
        and not re.fullmatch(_SIDE_FOLDER, folder.name.lower())
        and has(folder, *_MANIFESTS)
    ]


def _from_ci(root: Path) -> Iterator[Candidate]:
    seen: set[tuple[str, str]] = set()
    for job in ci.jobs(root):
        builds: dict[str, str] = {}
        for step in job.steps:
            if re.fullmatch(_BUILD_SCRIPT, step.code):
                builds[step.folder] = _in_folder(step.folder, step.code)
            elif (step.folder, step.code) not in seen and len(seen) < MAX_CI_COMMANDS:
                seen.add((step.folder, step.code))
                candidate = _from_step(root, step)
                yield candidate._replace(source=job.file, build=builds.get(step.folder, ""))


def _from_step(root: Path, step: ci.Step) -> Candidate:
    inside = not step.folder.startswith(("..", "/", "~")) and (root / step.folder).is_dir()
    if inside and "$" not in step.code:
        candidate = _candidate(root, step.folder, _for_this_machine(step, root), "ci")
        objection = _objection_outside_ci(step, root)
    else:
        code = step.code.replace(ci.TEMPLATE, "…")
        candidate = _candidate(root, "", code, "ci")
        objection = "it uses values or folders that only CI has"
    if objection and candidate.reading.roles:
        return candidate._replace(reading=candidate.reading._replace(objection=objection))
    return candidate


def _objection_outside_ci(step: ci.Step, root: Path) -> str:
    program = step.code.partition(" ")[0]
    if program == "ctest":
        return "it needs CI's build folder"
    if program.endswith(".ps1") or program in ("pwsh", "powershell"):
        return "it needs PowerShell"
    if program in _LIBRARY_PROGRAMS:
        return "it needs a program that CI installs for itself"
    if program in ("pnpm", "yarn") and program != conventions.package_manager(root / step.folder):
        return "the project has another package manager"
    if any(re.fullmatch(_SIDE_FOLDER, part) for part in Path(step.folder).parts):
        return "it checks a side project"
    return ""


def _for_this_machine(step: ci.Step, root: Path) -> str:
    """Rewrite a step so that it does not count on what CI did before it."""
    code = step.code
    program, space, arguments = code.partition(" ")
    if program in _PYTHON_PROGRAMS:  # CI installs these globally
        started = conventions.python_tool(root / step.folder, program)
        code = ("python3" if started == "python" else started) + space + arguments
    elif program == "dotnet":
        code = re.sub(r" --no-(build|restore)\b", "", code)
    if "ruff check" in code:
        code += conventions.against_ruffs_fixes(root / step.folder)
    assignments = [f"{name}={shlex.quote(value)}" for name, value in step.env.items()]
    return " ".join([*assignments, code])
