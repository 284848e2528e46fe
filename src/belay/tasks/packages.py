"""Scripts in package.json, composer.json and deno.json."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from belay.shell.command import Command
from belay.shell.limits import LimitError
from belay.shell.scope import Scope
from belay.shell.steps import Run

MAX_WORKSPACES = 500
_FOLDER = "--prefix -C --dir --cwd"
_FILTER = "--workspace --filter -F --scope"
_RUN = ("run", "run-script", "rum", "task")
_NPM_SHORTHANDS = {"t": "test", "tst": "test", "test": "test", "start": "start", "stop": "stop", "restart": "restart"}
# Bun and Deno allow comments and trailing commas. The group is a string, which stays.
_NOT_JSON = r"""(?s)("(?:[^"\\]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)|,(?=(?:\s|//[^\n]*+)*+[}\]])"""
_INSTALL = ("install", "i", "ci")
# Bun runs these itself, even if a script has the same name.
_BUN_COMMANDS = "test build init create pm link unlink update upgrade outdated patch audit info why repl"


def runs(command: Command) -> Iterator[Run]:
    program = command.program
    if program == "concurrently":
        for code in command.split("-n --names -c --prefix-colors -p -s").operands:
            yield Run(re.sub(r"^(npm|yarn|pnpm):", r"\1 run ", code), program)
    elif program in ("run-s", "run-p", "npm-run-all", "npm-run-all2"):
        yield from (Run(f"npm run {task}") for task in command.split().operands)
    elif program != "deno" or command.args[:1] == ["task"]:
        yield from _manager(command)


def defined(scope: Scope, path: str) -> dict[str, list[str]]:
    """Return the lines of each script in the manifest at *path*."""
    manifest = _load(scope, path)
    scripts = manifest.get("scripts") or manifest.get("tasks")
    if not isinstance(scripts, dict):
        return {}
    return {name: _lines(script) for name, script in scripts.items()}


def _lines(script: object) -> list[str]:
    """Composer takes a list of lines, and Deno an object with a command."""
    if isinstance(script, dict):
        script = script.get("command")
    lines = script if isinstance(script, list) else [script]
    return [line for line in lines if isinstance(line, str)]


def _manager(command: Command) -> Iterator[Run]:
    program, scope = command.program, command.scope
    filters = f"{_FILTER} -w" if program == "npm" else _FILTER
    options = command.split(f"{_FOLDER} {filters} --loglevel --concurrency")
    words, wanted = options.operands or ["install"], options.values(filters)
    everywhere = options.has("-r --recursive --workspaces") or "-ws" in command.args or program in ("turbo", "lerna")
    if program == "yarn" and words[0] in ("workspace", "workspaces") and len(words) > 2:
        everywhere, wanted, words = True, words[1:2] if words[0] == "workspace" else [], words[2:]
        if words[0] in ("publish", "npm", "exec"):
            yield Run(["yarn", *command.args[command.args.index(words[0]) :]])
    names = _script_names(command, words)
    if not names:
        return
    file = {"composer": "composer.json", "deno": "deno.json"}.get(program, "package.json")
    manifest = scope.nearest(file, options.value(_FOLDER))
    if program == "deno":
        manifest = manifest or scope.nearest("deno.jsonc") or scope.nearest("package.json")
    manifests = _workspaces(scope, manifest, wanted) if manifest and (wanted or everywhere) else [manifest]
    args = command.args[command.args.index(names[0]) + 1 :] if names[0] in command.args else []
    args = [arg for arg in args if arg != "--"] if program != "npm" or "--" in args else []
    found = [run for path in manifests for name in names for run in _scripts(command, path, name, args)]
    yield from found
    if not found and program in ("yarn", "pnpm", "bun") and names[0] not in ("install", "exec", "dlx", "x"):
        yield Run([f"node_modules/.bin/{names[0]}", *args])  # with no such script, they run a package's program


def _script_names(command: Command, words: list[str]) -> list[str]:
    verb, *rest = words
    if command.program == "turbo":
        return rest if verb in _RUN else words
    if verb in _RUN:
        return rest[:1]
    if command.program == "bun" and verb in _BUN_COMMANDS.split():
        return []
    if verb in (*_INSTALL, "version") and command.has("--ignore-scripts"):
        return []
    if verb in _INSTALL and not rest:
        return ["install", "prepare"]
    if verb == "version" and rest:
        return [verb]
    if command.program == "npm":
        return [_NPM_SHORTHANDS[verb]] if verb in _NPM_SHORTHANDS else []
    return [] if verb in ("publish", "add", "remove", *_INSTALL) else [_NPM_SHORTHANDS.get(verb, verb)]


def _scripts(command: Command, path: str, name: str, args: list[str]) -> Iterator[Run]:
    scripts = defined(command.scope, path)
    wanted = [key for key in scripts if fnmatchcase(key, name)] if "*" in name[:200] else [name]
    for each in wanted:
        for key in (f"pre{each}", each, f"post{each}"):
            for line in scripts.get(key, []):
                code = re.sub(r"^@(?=php |composer )", "", line)
                code = re.sub(r"^@", "composer run ", code)
                if key == each and args:
                    code += f" {shlex.join(args)}"
                yield Run(code, f"{command.program} run {key}", os.path.dirname(path), args=[], file=path, task=key)


def _workspaces(scope: Scope, root: str, wanted: list[str]) -> list[str]:
    """Return the manifests of the *wanted* packages. If none has such a name or folder, return all of them."""
    folder, listed = os.path.dirname(root), _load(scope, root).get("workspaces")
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    patterns = [pattern for pattern in listed if isinstance(pattern, str)] if isinstance(listed, list) else []
    patterns += re.findall(r"""(?m)^[ \t]*+- *+["']?([^\s"'!]+)""", scope.read(f"{folder}/pnpm-workspace.yaml") or "")
    matches = (
        os.path.normpath(path)
        for pattern in patterns
        for depth in dict.fromkeys([pattern.replace("**", "*"), pattern.replace("**", "*/*")])
        for path in sorted(scope.site.matching(f"{folder}/{depth}/package.json"))
        if "node_modules" not in path.removeprefix(folder)
    )
    paths = list(islice(matches, MAX_WORKSPACES + 1))
    if len(paths) > MAX_WORKSPACES:
        raise LimitError(f"the project has more than {MAX_WORKSPACES} packages")
    folders = {os.path.normpath(os.path.join(folder, name, "package.json")) for name in wanted}
    return [path for path in paths if path in folders or _load(scope, path).get("name") in wanted] or paths


def _load(scope: Scope, path: str) -> dict[str, Any]:
    text = scope.read(path) or "{}"
    manifest = _parsed(text) or _parsed(re.sub(_NOT_JSON, r"\1", text))
    return manifest if isinstance(manifest, dict) else {}


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return None
