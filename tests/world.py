"""A scratch home and project, and the doors that a user has into belay."""

import json
import os
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "tests/samples"
TOOLS = Path(sys.prefix).parent  # scripts/setup puts the other tools beside this virtual environment
ON_OLDEST_HOST = os.environ.get("BELAY_TEST_HOST") == "oldest"
CLAUDE = TOOLS / ("claude-code-oldest" if ON_OLDEST_HOST else "claude-code") / "node_modules/.bin/claude"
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

    def stop(self, session=SESSION, **fields):
        return Reply(self.hook("stop", session, **fields))

    def tool(self, name, /, session=SESSION, env=None, fields=None, **tool_input):
        call = {"tool_name": name, "tool_input": tool_input, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        return Reply(self.hook("pre-tool-use", session, env, **call | (fields or {})))

    def bash(self, command, session=SESSION, env=None, **fields):
        """Show the gate a command. It is never run."""
        return self.tool("Bash", session, env, fields, command=command)

    def type(self, text, session=SESSION, **fields):
        """Type a prompt or a slash command."""
        reply = self.hook("user-prompt-submit", session, prompt=text)
        if text.startswith("/"):
            name, _, arguments = text[1:].partition(" ")
            reply = self.hook("user-prompt-expansion", session, command_name=name, command_args=arguments, **fields)
        return Reply(reply)

    def arm(self, *flags, check="test -e done", session=SESSION, objective="finish the work", **options):
        """Arm a loop from the terminal. By default its check passes once the project has a file named done."""
        scope = ["--session-id", session] if session else ["--scope", "global"]
        reply = self.json("loop", "create", "--objective", objective, "--check", check, *scope, *flags, **options)
        assert reply["ok"], reply
        return reply

    def status(self, session=SESSION):
        return self.json("status", "--session-id", session)

    def state(self, session=SESSION):
        return self.status(session)["goal"]["status"]

    def work(self):
        """Change a file, as an agent that is getting somewhere does."""
        self.write("notes.txt", uuid.uuid4().hex)

    def sql(self, statement, *values):
        """Reach into the store, to move a recorded time into the past or to look at what was stored."""
        with closing(sqlite3.connect(self.belay_dir / "belay.db", timeout=30)) as db, db:
            return db.execute(statement, values).fetchall()

    def alter_loops(self, field, value):
        """Set a field of every stored loop, such as counts.clock_from, as the passing of time would."""
        self.sql("UPDATE loops SET record = json_set(record, ?, ?)", f"$.{field}", value)


class Reply:
    """A hook's reply, by who gets to see each part."""

    def __init__(self, raw):
        specific = raw.get("hookSpecificOutput", {})
        self.raw = raw
        self.silent = not raw
        self.context = specific.get("additionalContext", "")
        self.decision = specific.get("permissionDecision")
        self.reason = specific.get("permissionDecisionReason", "")
        self.halted = raw.get("continue") is False
        self.told = "\n".join(filter(None, (raw.get("stopReason"), raw.get("systemMessage"))))

    def __repr__(self):
        return json.dumps(self.raw, ensure_ascii=False)


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")
