"""The commands that a project's continuous integration runs."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from tree_sitter import Node

from belay.base import jsonish
from belay.base.jsonish import Json
from belay.project.detect import files
from belay.shell import parsing
from belay.shell.limits import LimitError

# A template of the CI service, such as ${{ matrix.python }}, becomes this before the shell code is parsed.
TEMPLATE = "${CI_TEMPLATE}"

_WORKFLOWS = (".github/workflows/*.y*ml", ".forgejo/workflows/*.y*ml", ".gitea/workflows/*.y*ml")
_PIPELINES = (".gitlab-ci.yml", ".circleci/config.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml")
_CHANGE_EVENTS = {"push", "pull_request", "merge_group", "workflow_call"}
_OTHER_PURPOSE = r"release|publish|deploy|\bdocs?\b|bench|nightly|fuzz|windows|autofix|miri"
# The variables that say how to run a project's code anywhere. Others name CI's own services and secrets.
_PORTABLE_VARIABLES = ("DJANGO_SETTINGS_MODULE", "PYTHONPATH", "NODE_ENV", "RAILS_ENV", "MIX_ENV")


class Step(NamedTuple):
    """One simple command of a job. *folder* is relative to the project, and empty for its root."""

    code: str
    folder: str
    env: dict[str, str]


class Job(NamedTuple):
    file: str
    steps: list[Step]


def jobs(root: Path) -> Iterator[Job]:
    """Yield the jobs that check a change, as opposed to those that release it."""
    for path in _workflow_files(root):
        for steps in _workflow_jobs(path):
            yield Job(str(path.relative_to(root)), steps)
    for name in _PIPELINES:
        for steps in _pipeline_jobs(_load(root / name), seen=set()):
            yield Job(name, steps)


def broken_files(root: Path) -> list[Path]:
    """Return CI's files that have some text, but no YAML mapping."""
    paths = [*_workflow_files(root), *(root / name for name in _PIPELINES)]
    return [path for path in paths if re.search(r"(?m)^[^#\s]", files.text(path)) and not _load(path)]


def _workflow_files(root: Path) -> list[Path]:
    return [path for pattern in _WORKFLOWS for path in sorted(root.glob(pattern))]


def _load(path: Path) -> Json:
    try:
        # Every scalar stays a string, so that the key `on` does not become True.
        return jsonish.table(yaml.load(files.text(path), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return {}


def _workflow_jobs(path: Path) -> Iterator[list[Step]]:
    workflow = _load(path)
    events = workflow.get("on", [])
    if isinstance(events, str):
        events = [events]
    if not any(event in events for event in _CHANGE_EVENTS) or _has_other_purpose(path.stem):
        return
    for name, job in jsonish.table(workflow.get("jobs")).items():
        job = jsonish.table(job)
        if not _has_other_purpose(name) and not jsonish.string(job.get("runs-on")).startswith("windows"):
            yield _workflow_steps(workflow, job)


def _has_other_purpose(name: str) -> bool:
    words = name.lower().replace("_", "-")
    return bool(re.search(_OTHER_PURPOSE, words)) and not re.search(r"\btest\b.*\b(release|publish|deploy)", words)


def _workflow_steps(workflow: Json, job: Json) -> list[Step]:
    default_folder = _default_folder(job) or _default_folder(workflow)
    shared_env = _portable_env(workflow) | _portable_env(job)
    steps: list[Step] = []
    for step in map(jsonish.table, jsonish.items(job.get("steps"))):
        if step.get("continue-on-error") != "true":
            folder = jsonish.string(step.get("working-directory")) or default_folder
            steps += _steps_in(jsonish.string(step.get("run")), folder, shared_env | _portable_env(step))
    return steps


def _default_folder(level: Json) -> str:
    run = jsonish.table(level.get("defaults")).get("run")
    return jsonish.string(jsonish.table(run).get("working-directory"))


def _portable_env(level: Json) -> dict[str, str]:
    env = jsonish.table(level.get("env"))
    values = {name: jsonish.string(env.get(name)) for name in _PORTABLE_VARIABLES}
    return {name: value for name, value in values.items() if value and "$" not in value}


def _pipeline_jobs(node: object, *, seen: set[int]) -> Iterator[list[Step]]:
    """Find the jobs of the other services, which all keep shell code under `script` or `steps`."""
    if id(node) in seen:  # an alias, which could otherwise multiply the work without end
        return
    seen.add(id(node))
    table = jsonish.table(node)
    entries = table.get("script") or table.get("steps") or []
    if isinstance(entries, str):
        entries = [entries]
    if code := "\n".join(map(_entry_code, jsonish.items(entries))).strip():
        yield _steps_in(code, "", {})
        return
    children = [child for name, child in table.items() if not _has_other_purpose(str(name))]
    for child in [*children, *jsonish.items(node)]:
        yield from _pipeline_jobs(child, seen=seen)


def _entry_code(entry: object) -> str:
    step = jsonish.table(entry)
    run = step.get("run")
    for code in (entry, run, jsonish.table(run).get("command"), step.get("script"), step.get("bash")):
        if isinstance(code, str):
            return code
    return ""


def _steps_in(code: str, folder: str, env: dict[str, str]) -> list[Step]:
    """Cut shell code into simple commands, following `cd`."""
    code = re.sub(r"\$\{\{[^}]*\}\}", TEMPLATE, code.replace("\r\n", "\n"))
    try:
        commands = list(_unconditional_commands(parsing.parse(code)))
    except (LimitError, RecursionError):
        return []
    steps = []
    for command in commands:
        if target := re.fullmatch(r"(?:cd|pushd) +(\S+)", command):
            folder = posixpath.join(folder, target[1])
        else:
            relative = posixpath.normpath(folder)
            steps.append(Step(command, "" if relative == "." else relative, env))
    return steps


def _unconditional_commands(node: Node) -> Iterator[str]:
    """Yield the commands whose failure fails the job, without their redirections and pipes."""
    if node.type == "command" and node.text:
        yield re.sub(r"\s*\\\n\s*", " ", node.text.decode(errors="replace"))
    elif node.type in ("redirected_statement", "pipeline"):
        yield from _unconditional_commands(node.children[0])
    elif node.type in ("program", "list") and all(child.type != "||" for child in node.children):
        for child in node.children:
            yield from _unconditional_commands(child)
