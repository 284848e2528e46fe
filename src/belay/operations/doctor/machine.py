"""belay's own footing: its runtime, Claude Code's version, the belay folder and the terminal command."""

import os
import pkgutil
import platform
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import belay
from belay.base import config, paths
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.operations.doctor.finding import Finding, info, ok, problem, warning
from belay.operations.install import plugin
from belay.operations.install.summary import short
from belay.store import database

# Earlier versions drop all but the first line of a slash command's answer. scripts/setup reads this line.
OLDEST_CLAUDE_CODE = "2.1.354"
# This package is loaded by the project's own test runner, and imports what that has.
_RUNS_IN_THE_PROJECT = "belay.checks.inside"


def runtime() -> Iterator[Finding]:
    """Import all of belay, and so the libraries that it needs."""
    try:
        for module in pkgutil.walk_packages(belay.__path__, "belay."):
            if not module.name.startswith(_RUNS_IN_THE_PROJECT):
                import_module(module.name)
    except ImportError as error:
        yield problem("runtime", f"a library does not load: {error}", _runtime_fix())
    else:
        yield ok("runtime", f"belay {belay.__version__} on Python {platform.python_version()}, in {short(sys.prefix)}")


def _runtime_fix() -> str:
    if os.environ.get("BELAY_PYTHON"):
        return f"Install {plugin.root() / 'requirements.txt'} for BELAY_PYTHON, or unset BELAY_PYTHON."
    if plugin.is_wheel():
        return "Reinstall belay-claude."
    return f"Delete {short(paths.belay_dir() / 'runtime')}. The next start builds it again."


def claude_code() -> Iterator[Finding]:
    version = _claude_version()
    if version is None:
        fix = f"Make sure that you run {OLDEST_CLAUDE_CODE} or newer."
        yield warning("claude code", "`claude --version` gave no version", fix)
    elif _numbers(version) < _numbers(OLDEST_CLAUDE_CODE):
        message = f"{version} is too old: belay needs {OLDEST_CLAUDE_CODE} or newer"
        yield problem("claude code", message, "Run `claude update`.")
    else:
        yield ok("claude code", version)


def _claude_version() -> str | None:
    try:
        done = subprocess.run(["claude", "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = re.search(rb"\d+\.\d+\.\d+", done.stdout)
    return version[0].decode() if version else None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def store() -> Iterator[Finding]:
    path = database.database_path()
    if fault := database.network_fault():
        yield problem("store", fault, database.TO_A_LOCAL_DISK)
        return
    if not path.exists():
        yield ok("store", "no loop has been armed yet")
        return
    try:
        with database.open_store() as connection:
            verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0]
        if verdict != "ok":
            raise database.DamagedStore(one_line(verdict))
    except BelayError as error:
        cause, _, fix = str(error).partition(". ")
        yield problem("store", cause, fix)
    else:
        yield ok("store", f"{short(path)} is sound")


def permissions() -> Iterator[Finding]:
    folder = paths.belay_dir()
    if not folder.exists():
        return
    fix = f"Run: chmod -R u+rw,go= {shlex.quote(str(folder))}"
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        yield problem("permissions", f"you cannot write to {short(folder)}", fix)
    elif _is_open_to_others(folder):
        yield problem("permissions", f"other users can get into {short(folder)}", fix)
    elif loose := [path.name for path in folder.iterdir() if path.is_file() and _is_open_to_others(path)]:
        yield warning("permissions", f"not private to you: {', '.join(sorted(loose))}", fix)
    else:
        yield ok("permissions", f"{short(folder)} is private")


def _is_open_to_others(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o077)


def settings() -> Iterator[Finding]:
    from belay.gate.judge import pattern_warnings  # it needs libraries that the runtime check may find missing

    loaded = config.load()
    path = short(config.config_path())
    warnings = [*loaded.warnings, *pattern_warnings(loaded)]
    if not loaded.gate_enabled:
        yield warning("config", "the gate is turned off", f"Remove gate_enabled from {path} to turn it on.")
    for text in warnings:
        yield warning("config", text, f"Edit {path}.")
    if loaded.gate_enabled and not warnings:
        yield ok("config", f"{path} is valid" if config.config_path().exists() else "the defaults")


def command() -> Iterator[Finding]:
    found = shutil.which("belay")
    ours = [plugin.root() / "bin/belay", plugin.stable_link() / "bin/belay"]
    if plugin.is_wheel():
        ours.append(Path(sysconfig.get_path("scripts")) / "belay")
    if found is None:
        fix = "Run `belay install` or /belay-setup, and put the folder that it names on your PATH."
        yield info("command", "`belay` is not on PATH", fix)
    elif Path(found).resolve() in map(Path.resolve, ours):
        yield ok("command", f"`belay` is {short(found)}")
    else:
        fix = "Remove it (the Node belay: npm uninstall -g belay-harness), or put ours earlier on PATH."
        yield warning("command", f"another `belay` comes first on PATH: {short(found)}", fix)
