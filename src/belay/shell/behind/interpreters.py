"""Shells, other interpreters, and scripts that are run by their path."""

import os
import re
from collections.abc import Iterator

from belay.shell.command import Command
from belay.shell.steps import RUNS_DOWNLOAD, Blind, Program, Run, Step
from belay.shell.unknown import DOWNLOAD, PIPE, UNKNOWN, known

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
# For each interpreter: the flags that give it code, and its other flags that take a value.
_INTERPRETERS = {
    **dict.fromkeys(("python", "pypy"), ("-c", "-m -W -X")),
    **dict.fromkeys(("node", "nodejs", "tsx", "ts-node"), ("-e --eval -p --print", "-r --require --import --run")),
    "bun": ("-e --eval -p --print", ""),
    "ruby": ("-e", "-r -I"),
    "perl": ("-e -E", "-M -I"),
    "php": ("-r", "-d"),
}
_ONLY_PARSES = {"node": "-c --check", "ruby": "-c", "perl": "-c", "php": "-l"}
# Generated launchers, which are long and only set things up. The rules know `gradlew` and `mvnw` by name.
_GENERATED = ("configure", "config.status", "libtool", "gradlew", "mvnw", "activate", "nvm.sh", "conda.sh", "belay")
_INSTALLED = r"^/(?:usr/|s?bin/|opt/homebrew/|nix/)|/node_modules/|/\.?venv/"


def runs(command: Command) -> Iterator[Step]:
    program, name = command.program, command.argv[0]
    if name == "eval":
        yield Run(" ".join(command.args), via="eval", sourced=True)
    elif name == "trap":
        yield Run("".join(command.split().operands[:1]), via="trap", at_exit=True)
    elif name in ("source", ".") and command.args:
        yield from _shell_file(command, command.args[0], command.args[1:] or None, sourced=True)
    elif program in _SHELLS:
        yield from _shell(command)
    elif program in ("bun", "deno") and (args := command.after("run")):
        yield from _program_file(command, program, next((arg for arg in args if not arg.startswith("-")), ""))
    elif program in _INTERPRETERS:
        yield from _interpreter(command)
    elif name.startswith(DOWNLOAD):
        yield RUNS_DOWNLOAD
    elif command.argv == [UNKNOWN] and re.search(r"(?i)\$\(|\$\{?(?:cmd|command)\b", command.source):
        yield Blind("unknown", "runs a command that is only known when it runs")
    elif name == "-" or name.endswith(".py"):  # as `uv run` takes them
        yield from _program_file(command, "python", name)
    elif "/" in name:
        yield from _executable(command)


def _shell(command: Command) -> Iterator[Step]:
    argv = ["-" + arg[1:] if re.fullmatch(r"\+[a-zA-Z]+", arg) else arg for arg in command.argv]
    options = command._replace(argv=argv).split("-o -O --rcfile --init-file", stop=True)
    first, *rest = options.operands or ["-"]
    if options.has("-n --version --help"):
        return
    if options.has("-c"):
        yield Run(first, via=f"{command.program} -c", env={"0": rest[0]} if rest else {}, args=rest[1:])
    elif options.has("-s") or first in ("-", "/dev/stdin"):
        yield Run(command.stdin, via=command.program, args=options.operands if options.has("-s") else rest, stdin="")
    else:
        yield from _named(command, first, rest)
        yield from _shell_file(command, first, rest)


def _named(command: Command, script: str, args: list[str]) -> Iterator[Run]:
    """Let the rules see a script by its name: they know `manage.py`, `gradlew` and their like."""
    folder, name = os.path.split(script)
    if name == "__main__.py":
        folder, name = os.path.split(folder)
    if not script.startswith(PIPE) and name not in (*_SHELLS, *_INTERPRETERS):
        yield Run([f"{UNKNOWN}/{os.path.basename(folder)}/{name}", *args])


def _shell_file(command: Command, path: str, args: list[str] | None, *, sourced: bool = False) -> Iterator[Run]:
    if os.path.basename(path) in _GENERATED and not command.scope.wrote(path):
        return
    text = command.contents(path) or ""
    inline = path.startswith(PIPE) or path == "/dev/stdin"
    via = command.program if inline else command.source
    file = "" if inline else os.path.normpath(command.scope.path(path))
    yield Run(text, via, args=args, file=file, sourced=sourced)


def _executable(command: Command) -> Iterator[Step]:
    path = command.argv[0]
    if not known(path) or command.program in _GENERATED or re.search(_INSTALLED, command.scope.path(path)):
        return
    first = command.scope.first_line(path)
    if not first.startswith("#!") or not set(re.split(r"[/\s]", first)).isdisjoint(_SHELLS):
        yield from _shell_file(command, path, command.args)
    elif interpreter := re.search(r"python|node|tsx|bun|deno|ruby|perl|php|\buv\b", first):
        yield from _program_file(command, interpreter[0].replace("uv", "python"), path)


def _interpreter(command: Command) -> Iterator[Step]:
    gives_code, valued = _INTERPRETERS[command.program]
    options = command.split(f"{gives_code} {valued}", stop=True)
    if options.has("-m") and "-m" in valued.split():
        # Everything after the module's name is the module's own, flags too.
        module = options.values("-m")[0]
        at = next((at for at, arg in enumerate(command.args, 1) if arg == module or arg.endswith(f"m{module}")), 0)
        yield Run([f"{UNKNOWN}/{module}", *command.args[at:]] if at else [])
        yield from _own_module(command, module)
        return
    script, *args = options.operands or ["-"]
    if options.has(_ONLY_PARSES.get(command.program, "")):
        return
    if options.has("--run"):
        yield Run(["npm", "run", options.value("--run"), "--", *options.operands])
    elif options.has(gives_code):
        yield from _code(command.program, "\n".join(options.values(gives_code)))
    else:
        yield from _program_file(command, command.program, script)
        if script != "-" and command.program != "bun":
            yield from _named(command, script, args)


def _own_module(command: Command, module: str) -> Iterator[Step]:
    """Yield the file that `python -m` would run, if it is the project's."""
    stem = module.replace(".", "/")
    for word in (f"{stem}.py", f"{stem}/__main__.py", f"src/{stem}.py", f"src/{stem}/__main__.py"):
        yield from _program_file(command, "python", word)


def _program_file(command: Command, interpreter: str, word: str) -> Iterator[Step]:
    scope = command.scope
    path = os.path.normpath(scope.path(word))
    if word == "-" or word.startswith(PIPE) or scope.wrote(word):
        yield from _code(interpreter, command.contents(word) or "")
    elif scope.machine == "here" and scope.site.is_file(path) and not re.search(_INSTALLED, path):
        yield Program(interpreter, path=path)


def _code(interpreter: str, code: str) -> Iterator[Step]:
    if code.startswith(DOWNLOAD):
        yield RUNS_DOWNLOAD
    yield Program(interpreter, code)
