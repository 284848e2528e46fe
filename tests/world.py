"""A scratch home and project, and the doors that a user has into belay."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "tests/samples"
CLAUDE = ROOT / ".tools/claude-code/node_modules/.bin/claude"
SESSION = "11111111-1111-4111-8111-111111111111"
OTHER_SESSION = "22222222-2222-4222-8222-222222222222"


class World:
    """Nothing of the caller's environment gets in."""

    def __init__(self, root):
        self.root = Path(root).resolve()
        self.home = self.root / "home dir"
        self.project = self.root / "project"
        self.belay_dir = self.home / ".belay"
        self.claude_dir = self.home / ".claude"
        for folder in (self.home, self.project, self.root / "tmp"):
            folder.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "BELAY_DIR": str(self.belay_dir),
            "CLAUDE_CONFIG_DIR": str(self.claude_dir),
            "BELAY_PYTHON": sys.executable,
            "TMPDIR": str(self.root / "tmp"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.com",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.com",
        }

    def start(self, *command, cwd=None, **env):
        """Start a process. An environment value of None unsets that variable."""
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=cwd or self.project,
            env={name: str(value) for name, value in (self.env | env).items() if value is not None},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, *command, stdin="", timeout=120, **options):
        with self.start(*command, **options) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def write(self, name, content):
        """Write a file, by default in the project. Anything but text and bytes is written as JSON."""
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def configure(self, **settings):
        self.write(self.belay_dir / "config.json", settings)

    def git(self, *args, **options):
        done = self.run("git", *args, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def belay(self, *args, **options):
        return self.run(ROOT / "bin/belay", *args, **options)

    def json(self, *args, **options):
        done = self.belay(*args, "--json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def payload(self, event, session=SESSION, **fields):
        return {
            "session_id": session,
            "transcript_path": str(self.claude_dir / f"{session}.jsonl"),
            "cwd": str(self.project),
            "prompt_id": str(uuid.uuid4()),
            "permission_mode": "default",
            "hook_event_name": event.title().replace("-", ""),
            **fields,
        }

    def hook_env(self, session=SESSION):
        return {
            "CLAUDE_CODE_SESSION_ID": session,
            "CLAUDE_CODE_ENTRYPOINT": "cli",
            "CLAUDE_PID": os.getpid(),
            "CLAUDE_PROJECT_DIR": self.project,
        }

    def hook(self, event, session=SESSION, env=None, **fields):
        """Fire a hook as Claude Code does, and return its reply: {} for silence."""
        payload = json.dumps(self.payload(event, session, **fields))
        done = self.run(ROOT / "hooks/entry", event, stdin=payload, **self.hook_env(session) | (env or {}))
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "{}")
