"""A throwaway project and home, and a stand-in for Claude Code that fires the real hooks."""

import json
import os
import subprocess
import sys
from pathlib import Path

from belay.base.errors import BelayError
from belay.base.jsonish import Json, table
from belay.operations.install import plugin

SESSION = "demo"


class Stage:
    def __init__(self, folder: Path) -> None:
        self.project = folder / "cart"
        self.project.mkdir()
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
        payload = {"session_id": SESSION, "cwd": str(self.project), "permission_mode": "default", **fields}
        reply = self._run("hooks/entry", event, stdin=json.dumps(payload))
        return reply | table(reply.get("hookSpecificOutput"))

    def status(self) -> Json:
        return self._run("bin/belay", "status", "--json")

    def _run(self, program: str, *arguments: str, stdin: str = "") -> Json:
        command = [str(plugin.root() / program), *arguments]
        done = subprocess.run(command, input=stdin, cwd=self.project, env=self.env, text=True, capture_output=True)
        if done.returncode:
            raise BelayError(f"the demo failed: {program} exited {done.returncode}: {done.stderr.strip()}")
        reply: Json = json.loads(done.stdout or "{}")
        return reply
