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
from typing import NamedTuple

from belay import mcp_client
from belay.base import jsonish, paths
from belay.base.errors import BelayError
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.operations.doctor.finding import Finding, info, ok, problem, warning
from belay.operations.doctor.routes import INSTALL, Routes
from belay.operations.install import entries, plugin
from belay.operations.install.entries import field

TIMEOUT_S = 90
REPAIR = "Fix the cause shown, or run `belay install` to point Claude Code at this copy."
# These tie a process to the session that the doctor may be running in.
_SESSION_VARIABLES = ("CLAUDE_PID", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_CODE_SESSION_ATTENDED")


Run = subprocess.CompletedProcess[bytes]


class Scratch(NamedTuple):
    """A temporary project and session, and the environment that keeps belay inside them."""

    project: Path
    session: str
    env: dict[str, str]

    def run(self, command: list[str], stdin: str = "", **env: str) -> Run:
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
        session = str(uuid.uuid4())
        yield Scratch(project, session, env | {"CLAUDE_CODE_SESSION_ID": session})
    finally:
        if not (state / "errors.log").exists():  # a finding names it
            shutil.rmtree(root, ignore_errors=True)


def hold_and_gate(routes: Routes) -> Iterator[Finding]:
    if not (routes.plugin_root or routes.settings_hooks):
        return
    with _scratch() as scratch:
        launcher = str(plugin.root() / "bin/belay")
        loop = ["--objective", "doctor", "--check", "false", "--session-id", scratch.session]
        armed = scratch.run([launcher, "loop", "create", *loop, "--cwd", str(scratch.project)])
        if armed.returncode:
            yield problem("hold", f"cannot arm a scratch loop: {_said(armed)}", REPAIR)
            return
        yield _hold(scratch, routes)
        yield _gate(scratch, routes)


def _hold(scratch: Scratch, routes: Routes) -> Finding:
    runs = _fire(scratch, routes, "Stop", stop_hook_active=False, background_tasks=[])
    if any(_answer(run, "Stop").get("additionalContext") for run in runs):
        return ok("hold", "the installed Stop hook held a scratch loop")
    return problem("hold", f"the installed Stop hook let a failing scratch loop go: {_said(*runs)}", REPAIR)


def _gate(scratch: Scratch, routes: Routes) -> Finding:
    call = {"tool_name": "Bash", "tool_input": {"command": "git push"}, "tool_use_id": "toolu_doctor"}
    runs = _fire(scratch, routes, "PreToolUse", **call)
    decisions = [_answer(run, "PreToolUse").get("permissionDecision") for run in runs]
    if "ask" in decisions or "deny" in decisions:
        return ok("gate", "the installed PreToolUse hook stopped a pretend `git push`")
    return problem("gate", f"the installed PreToolUse hook did not stop a pretend `git push`: {_said(*runs)}", REPAIR)


def _fire(scratch: Scratch, routes: Routes, event: str, **fields: object) -> list[Run]:
    """Run the hooks that Claude Code would wait for on *event*, as it runs them."""
    payload = {
        "hook_event_name": event,
        "session_id": scratch.session,
        "transcript_path": str(scratch.project / "transcript.jsonl"),
        "cwd": str(scratch.project),
        "permission_mode": "default",
        **fields,
    }
    hooks = [(hook, {"CLAUDE_PLUGIN_ROOT": str(hook.root)}) for hook in routes.plugin_hooks()]
    hooks += [(hook, {}) for hook in routes.settings_hooks]
    return [
        scratch.run(entries.command_line(hook.entry), json.dumps(payload), **env)
        for hook, env in hooks
        if hook.event == event and not hook.runs_in_background
    ]


def _answer(run: Run, event: str) -> Json:
    """Return the part of a hook's output that Claude Code acts on, which is nothing unless it names *event*."""
    answer = jsonish.table(field(jsonish.parse(run.stdout), "hookSpecificOutput"))
    if run.returncode == 0 and answer.get("hookEventName") == event:
        return answer
    return {}


def _said(*runs: Run) -> str:
    if not runs:
        return "there is none"
    output = b"; ".join(run.stderr or run.stdout for run in runs)
    return one_line(output.decode(errors="replace"), 800) or "it said nothing"


def server(routes: Routes) -> Iterator[Finding]:
    entry = routes.server()
    if entries.is_node_server(routes.servers.get(entries.NAME)):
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
        fix = "Run `belay mcp` in a terminal to see why. If it starts, run `belay install`."
        yield problem("mcp server", str(error), fix)
        return
    failed_starts = jsonish.table(jsonish.read(paths.claude_dir() / "mcp-needs-auth-cache.json"))
    if "belay_loop_create" not in tools:
        yield problem("mcp server", "it answered, but without belay's tools", REPAIR)
    elif "plugin:belay:belay" in failed_starts:
        message = "it works, but Claude Code skips it for 15 minutes after a failed start"
        yield warning("mcp server", message, "Type /reload-plugins.")
    else:
        yield ok("mcp server", f"it answered with {len(tools)} tools")
