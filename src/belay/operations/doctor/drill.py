"""Run what is installed against a scratch loop, to prove that it holds, gates and answers."""

import json
import os
import shutil
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from belay import mcp_client
from belay.base import jsonish, paths
from belay.base.errors import BelayError
from belay.base.text import one_line
from belay.operations.doctor.finding import Finding, info, ok, problem, warning
from belay.operations.doctor.routes import INSTALL, Routes
from belay.operations.install import entries, plugin
from belay.operations.install.entries import field

TIMEOUT_S = 90
REPAIR = "Fix the cause shown, or run `belay install` to point Claude Code at this copy."
# These tie a process to the session that the doctor may be running in.
_SESSION_VARIABLES = ("CLAUDE_PID", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")


class Scratch(NamedTuple):
    project: Path
    env: dict[str, str]

    def run(self, command: list[str], stdin: str = "", **env: str) -> subprocess.CompletedProcess[bytes]:
        """Run *command*. One that cannot start or takes too long counts as having failed."""
        try:
            return subprocess.run(
                command,
                input=stdin.encode(),
                capture_output=True,
                cwd=self.project,
                env=self.env | env,
                timeout=TIMEOUT_S,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return subprocess.CompletedProcess(command, 1, b"", str(error).encode(errors="replace"))


@contextmanager
def _scratch() -> Iterator[Scratch]:
    """Give belay empty folders of its own, and the user's real runtime."""
    root = Path(tempfile.mkdtemp(prefix="belay-")).resolve()
    project, state = root / "project", root / "state"
    try:
        project.mkdir()
        state.mkdir(0o700)
        if (paths.belay_dir() / "runtime").is_dir():
            (state / "runtime").symlink_to(paths.belay_dir() / "runtime")
        env = {name: value for name, value in os.environ.items() if name not in _SESSION_VARIABLES}
        env |= dict.fromkeys(("KEYOKU_HOME", "TOKENROOM_DIR", "XDG_CACHE_HOME"), str(root / "other"))
        env |= {"BELAY_DIR": str(state), "CLAUDE_PROJECT_DIR": str(project), "CLAUDE_CODE_ENTRYPOINT": "cli"}
        yield Scratch(project, env | {"CLAUDE_CODE_SESSION_ID": str(uuid.uuid4())})
    finally:
        if not (state / "errors.log").exists():  # a finding names it
            shutil.rmtree(root, ignore_errors=True)


def hold_and_gate(routes: Routes) -> Iterator[Finding]:
    if not (routes.plugin_root or routes.settings_hooks):
        return
    with _scratch() as scratch:
        flags = ["--objective", "doctor", "--check", "false", "--cwd", str(scratch.project)]
        flags += ["--session-id", scratch.env["CLAUDE_CODE_SESSION_ID"]]
        armed = scratch.run([str(plugin.root() / "bin/belay"), "loop", "create", *flags])
        if armed.returncode:
            yield problem("hold", f"cannot arm a scratch loop: {_said(armed)}", REPAIR)
            return
        answers, said = _fire(scratch, routes, "Stop", stop_hook_active=False, background_tasks=[])
        if any(field(answer, "additionalContext") for answer in answers):
            yield ok("hold", "the installed Stop hook held a scratch loop")
        else:
            yield problem("hold", f"the installed Stop hook let a failing scratch loop go: {said}", REPAIR)
        call = {"tool_name": "Bash", "tool_input": {"command": "git push"}, "tool_use_id": "toolu_doctor"}
        answers, said = _fire(scratch, routes, "PreToolUse", **call)
        if any(field(answer, "permissionDecision") in ("ask", "deny") for answer in answers):
            yield ok("gate", "the installed PreToolUse hook stopped a pretend `git push`")
        else:
            yield problem("gate", f"the installed PreToolUse hook did not stop a pretend `git push`: {said}", REPAIR)


def _fire(scratch: Scratch, routes: Routes, event: str, **fields: object) -> tuple[list[Any], str]:
    """Run each of belay's hooks for *event* as the host does. Return the answers that count, and what was said."""
    payload = {
        "hook_event_name": event,
        "session_id": scratch.env["CLAUDE_CODE_SESSION_ID"],
        "transcript_path": str(scratch.project / "transcript.jsonl"),
        "cwd": str(scratch.project),
        "permission_mode": "default",
        **fields,
    }
    hooks = [(hook, {"CLAUDE_PLUGIN_ROOT": str(hook.root)}) for hook in routes.plugin_hooks()]
    hooks += [(hook, {}) for hook in routes.settings_hooks]
    runs = [
        scratch.run(
            [hook.entry["command"], *map(str, jsonish.items(hook.entry.get("args")))], json.dumps(payload), **env
        )
        for hook, env in hooks
        if hook.event == event
    ]
    answers = [field(jsonish.parse(run.stdout), "hookSpecificOutput") for run in runs if run.returncode == 0]
    said = "; ".join(map(_said, runs)) or "there is none"
    return [answer for answer in answers if field(answer, "hookEventName") == event], said


def _said(run: subprocess.CompletedProcess[bytes]) -> str:
    return one_line((run.stderr or run.stdout).decode(errors="replace"), 800) or "it said nothing"


def server(routes: Routes) -> Iterator[Finding]:
    entry = routes.server()
    if entries.is_node_server(routes.wiring.servers.get(entries.NAME)):
        yield warning("mcp server", "the Node belay's server is registered", INSTALL)
    elif entry is None:
        yield info("mcp server", "not registered. Loops work without it, but Claude cannot arm one", INSTALL)
    if entry is None:
        return
    try:
        with _scratch() as scratch:
            command = mcp_client.Server(entry["command"], entry["args"], {})
            with mcp_client.connect(command, cwd=scratch.project, timeout_s=TIMEOUT_S, env=scratch.env) as connection:
                tools = connection.tools()
    except BelayError as error:
        yield problem(
            "mcp server", str(error), "Run `belay mcp` in a terminal to see why. If it starts, run `belay install`."
        )
        return
    if "belay_loop_create" not in tools:
        yield problem("mcp server", "it answered, but without belay's tools", REPAIR)
    elif "plugin:belay:belay" in jsonish.table(jsonish.read(paths.claude_dir() / "mcp-needs-auth-cache.json")):
        message = "it works, but Claude Code skips it for 15 minutes after a failed start"
        yield warning("mcp server", message, "Type /reload-plugins.")
    else:
        yield ok("mcp server", f"it answered with {len(tools)} tools")
