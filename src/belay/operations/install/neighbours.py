"""The rest of the stack, for `belay bundle`: run tokenroom's installer, and look at keyoku's registration."""

import os
import shutil
import subprocess
from pathlib import Path

from belay.base import jsonish
from belay.base.errors import BelayError, UsageError
from belay.base.text import one_line
from belay.operations.install import entries, plan, wiring
from belay.operations.install.document import Document
from belay.operations.install.receipt import keep_backup

INSTALLER_TIMEOUT_S = 120
NOT_FOUND_NOTE = "tokenroom: not found, and optional. To use it, install it first, then run `belay bundle` again."
NO_SERVER_NOTE = "tokenroom's MCP server is not registered, so there is no plan_resume tool: see `tokenroom doctor`."


def find_tokenroom(given: Path | None) -> list[str] | None:
    """Return the command that runs tokenroom, from a program, a script or a checkout."""
    found = given or os.environ.get("TOKENROOM_BIN") or shutil.which("tokenroom")
    if not found:
        return None
    path = Path(found).absolute()
    program = path / "bin/tokenroom.mjs" if path.is_dir() else path
    if program.is_file() and program.suffix == ".mjs":
        return ["node", str(program)]
    if program.is_file():
        return [str(program)]
    if given:
        raise UsageError(f"there is no tokenroom at {program}.\nNothing was changed. Correct --tokenroom.")
    return None


def install_tokenroom(command: list[str] | None, flags: list[str], *, dry_run: bool) -> list[str]:
    """Run tokenroom's installer if that is needed and safe, and say what happened."""
    settings = plan.read_document(plan.settings_path())
    # A second run would overwrite tokenroom's only copy of the user's status line.
    if wiring.Settings({settings.path: settings.data}).tokenroom_installed():
        return ["tokenroom: already installed."]
    if command is None:
        return [NOT_FOUND_NOTE]
    if hazard := _hazard(settings):
        return [f"tokenroom: not installed, because {hazard}, then run `belay bundle` again."]
    if dry_run:  # its own --dry-run creates folders
        return [f"tokenroom: would run {' '.join([*command, 'install', *flags])}"]
    backup = keep_backup(settings.path, settings.content) if settings.content else None
    _run([*command, "install", *flags])
    notes = ["tokenroom: installed."]
    if _users_status_line_is_gone(settings):
        notes.append(f"tokenroom has replaced your status line. Your earlier settings are saved as {backup}")
    if "tokenroom" not in wiring.read_servers(Path.cwd()) and "--no-mcp" not in flags:
        notes.append(NO_SERVER_NOTE)
    return notes


def _users_status_line_is_gone(before: Document) -> bool:
    line = before.get("statusLine")
    ours = entries.our_status_line(before.data)
    if not line or (ours and not ours.then):
        return False
    return bool(line != plan.read_document(before.path).get("statusLine"))


def _hazard(settings: Document) -> str | None:
    """Return why tokenroom's installer would damage *settings*, and what to do, if it would."""
    if settings.bom:
        return f"it cannot read a byte-order mark, and would empty {settings.path}. Save that as plain UTF-8"
    events = jsonish.table(settings.get("hooks"))
    if not all(isinstance(groups, list) for groups in events.values()):
        return f'it needs every event under "hooks" to be an array. Correct {settings.path}'
    return None


def _run(command: list[str]) -> None:
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=INSTALLER_TIMEOUT_S, check=True)
    except subprocess.CalledProcessError as error:
        output = one_line((error.stderr or error.stdout).decode(errors="replace"), 300)
        cause = f"it exited {error.returncode}: {output}"
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = str(error)
    else:
        return
    raise BelayError(f"tokenroom's installer failed: {cause}\nFix that, then run `belay bundle` again.")


def describe_keyoku() -> str:
    servers = wiring.read_servers(Path.cwd())
    version = wiring.keyoku_version(servers)
    if "keyoku" not in servers:
        return "keyoku: not registered, and optional. belay runs checks itself."
    if version is None:
        return "keyoku: registered, version unknown."
    supported = "" if wiring.keyoku_in_range(version) else " belay reads the goals of 2.7 up to 2.x only."
    return f"keyoku: registered, version {one_line(version, 40)}.{supported}"
