"""belay's own footing: its runtime, Claude Code's version, the belay folder and the terminal command."""

import os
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

from belay import __version__
from belay.base import config, paths
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.operations.doctor.finding import Finding, info, ok, problem, warning
from belay.operations.install import plugin
from belay.operations.install.summary import short
from belay.store import database

# A hold is a Stop hook's additionalContext, which continues the turn from this version on.
OLDEST_CLAUDE_CODE = (2, 1, 163)
LIBRARIES = (
    *("click", "jmespath", "jsonpatch", "mcp", "platformdirs"),
    *("regex", "rich", "sqlite3", "tomlkit", "tree_sitter", "tree_sitter_bash"),
)


def runtime() -> Iterator[Finding]:
    if os.environ.get("BELAY_PYTHON"):
        fix = f"Install {plugin.root() / 'requirements.txt'} for BELAY_PYTHON, or unset BELAY_PYTHON."
    elif plugin.is_wheel():
        fix = "Reinstall belay-claude."
    else:
        fix = f"Delete {short(paths.belay_dir() / 'runtime')}. The next start builds it again."
    try:
        for library in LIBRARIES:
            import_module(library)
    except ImportError as error:
        yield problem("runtime", f"a library does not load: {error}", fix)
    else:
        yield ok("runtime", f"belay {__version__} on Python {platform.python_version()}, in {short(sys.prefix)}")


def claude_code() -> Iterator[Finding]:
    oldest = ".".join(map(str, OLDEST_CLAUDE_CODE))
    try:
        output = subprocess.run(["claude", "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=20)
        version = re.search(r"\d+\.\d+\.\d+", output.stdout.decode(errors="replace"))
    except (OSError, subprocess.TimeoutExpired):
        version = None
    if version is None:
        yield warning("claude code", "`claude --version` gave no version", f"Make sure that you run {oldest} or newer.")
    elif tuple(map(int, version[0].split("."))) < OLDEST_CLAUDE_CODE:
        yield problem("claude code", f"{version[0]} ignores holds, which need {oldest}", "Run `claude update`.")
    else:
        yield ok("claude code", version[0])


def store() -> Iterator[Finding]:
    path = database.database_path()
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
    elif folder.stat().st_mode & 0o077:
        yield problem("permissions", f"other users can get into {short(folder)}", fix)
    elif loose := [path.name for path in folder.iterdir() if path.is_file() and path.stat().st_mode & 0o077]:
        yield warning("permissions", f"not private to you: {', '.join(sorted(loose))}", fix)
    else:
        yield ok("permissions", f"{short(folder)} is private")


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
    ours += [Path(sysconfig.get_path("scripts")) / "belay"] if plugin.is_wheel() else []
    if found is None:
        fix = "Run `belay install` or /belay-setup, and put the folder that it names on your PATH."
        yield info("command", "`belay` is not on PATH", fix)
    elif Path(found).resolve() in map(Path.resolve, ours):
        yield ok("command", f"`belay` is {short(found)}")
    else:
        fix = "Remove it (the Node belay: npm uninstall -g belay-harness), or put ours earlier on PATH."
        yield warning("command", f"another `belay` comes first on PATH: {short(found)}", fix)
