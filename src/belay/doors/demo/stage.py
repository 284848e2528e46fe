"""A throwaway project and home, and a stand-in for Claude Code that fires the real hooks."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from belay.base.errors import BelayError
from belay.base.jsonish import Json, table
from belay.operations.install import plugin

SESSION = "demo"


class Line(NamedTuple):
    speaker: str
    text: str


def perform(script: Callable[["Stage"], Iterator[Line]]) -> Iterator[Line]:
    with tempfile.TemporaryDirectory(prefix="belay-demo-") as folder:
        yield from script(Stage(Path(folder).resolve()))


def expect(happened: bool, otherwise: str, reply: object) -> None:
    """Each step of a script checks that belay really did what it should."""
    if not happened:
        raise BelayError(f"the demo failed: {otherwise}. The hook answered {reply}. Run `belay doctor`.")


class Stage:
    def __init__(self, folder: Path) -> None:
        self.project = folder / "cart"
        self.project.mkdir()
        self.mode = "default"  # Claude Code's permission mode
        self.env = {
            "HOME": str(folder),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            "BELAY_DIR": str(folder / "belay"),
            "BELAY_PYTHON": sys.executable,
            "CLAUDE_CODE_SESSION_ID": SESSION,
            "CLAUDE_PROJECT_DIR": str(self.project),
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def write(self, name: str, text: str) -> None:
        (self.project / name).write_text(text)

    def hook(self, event: str, **fields: object) -> Json:
        """Return the hook's reply, with its event-specific part flattened into it."""
        payload = {"session_id": SESSION, "cwd": str(self.project), "permission_mode": self.mode, **fields}
        reply = self._run("hooks/entry", event, stdin=json.dumps(payload))
        return reply | table(reply.get("hookSpecificOutput"))

    def arm(self, arguments: str) -> Iterator[Line]:
        yield Line("you", f"/belay-loop {arguments}")
        armed = self.hook("user-prompt-expansion", command_name="belay-loop", command_args=arguments)
        expect("additionalContext" in armed, "the loop was not armed", armed)
        yield Line("belay", armed["systemMessage"])

    def stop(self, words: str, *, expecting: str) -> Iterator[Line]:
        """Have the agent end its turn with *words*, and belay's answer contain *expecting*."""
        yield Line("agent", words)
        reply = self.hook("stop", last_assistant_message=words)
        expect(expecting in reply.get("systemMessage", ""), f"belay did not say {expecting!r}", reply)
        yield Line("belay", reply["systemMessage"])

    def report(self) -> Iterator[Line]:
        """Show the report, but for the way back: this project is about to be deleted."""
        yield Line("you", "/belay-report")
        shown = self.hook("user-prompt-expansion", command_name="belay-report", command_args="")
        body = shown["systemMessage"].partition("\n\nTo put every file back")[0]
        yield Line("belay", f"{shown['stopReason']}\n{body}")

    def status(self) -> Json:
        return self._run("bin/belay", "status", "--json")

    def _run(self, program: str, *arguments: str, stdin: str = "") -> Json:
        command = [str(plugin.root() / program), *arguments]
        done = subprocess.run(command, input=stdin, cwd=self.project, env=self.env, text=True, capture_output=True)
        if done.returncode:
            raise BelayError(f"the demo failed: {program} exited {done.returncode}: {done.stderr.strip()}")
        reply: Json = json.loads(done.stdout or "{}")
        return reply
