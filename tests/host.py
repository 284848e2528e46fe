"""The real Claude Code, talking to a scripted model on loopback."""

import json
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from world import CLAUDE, ROOT, TOOLS, is_running

KEY = "scripted-model-key-00000000000000000000"
TMUX = shutil.which("tmux", path=f"{TOOLS}/tmux/bin:/usr/bin:/usr/local/bin:/opt/homebrew/bin")
PATIENCE_S = 120  # for anything that should happen at once, on a machine that is very busy

# Besides a list of blocks, a scripted reply may be an HTTP status, or this.
DROPPED = object()
API_ERROR = 400
_ERROR_TYPES = {400: "invalid_request", 401: "authentication", 429: "rate_limit", 529: "overloaded"}


def say(text):
    return [{"type": "text", "text": text}]


def call(name, /, **arguments):
    return [{"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:20]}", "name": name, "input": arguments}]


def bash(command, **more):
    return call("Bash", command=command, **more)


def quota(*, used, resets_in, window="five_hour"):
    """The headers that tell a subscription what share of a window, five_hour or seven_day, is *used*."""
    status = "rejected" if used >= 1 else "allowed"
    reset = int(time.time() + resets_in)
    short = {"five_hour": "5h", "seven_day": "7d"}[window]
    fields = {
        "status": status,
        "reset": reset,
        "representative-claim": window,
        f"{short}-status": status,
        f"{short}-reset": reset,
        f"{short}-utilization": used,
    }
    return {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in fields.items()}


class Model(ThreadingHTTPServer):
    """Answers the agent's turns from *script*: a list of replies, or a function of the request.

    An item of the list may be a function, which is called when its turn comes. `headers` go out with every reply.
    """

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Messages)
        self.script = script if callable(script) else list(script)
        self.turns = []
        self.headers = {}
        self.input_tokens = 10  # what each reply says of the context's size
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exc):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """The host hangs up on a reply that it no longer wants. Any other error is the script's."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def answer(self, request):
        if not request.get("tools"):
            return say("ok")
        self.turns.append(request)
        if callable(self.script):
            return self.script(request)
        reply = self.script.pop(0) if self.script else say("done")
        return reply() if callable(reply) else reply

    def heard(self, turn=-1):
        """What reached the model since its previous reply."""
        messages = self.turns[turn]["messages"]
        replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
        return json.dumps(messages[replies[-1] + 1 if replies else 0 :], ensure_ascii=False)


class _Messages(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path:
            return self.send("application/json", '{"input_tokens":1}')
        blocks = self.server.answer(request)
        if blocks is DROPPED:
            return None
        if isinstance(blocks, int):
            error = {"type": f"{_ERROR_TYPES.get(blocks, 'api')}_error", "message": "scripted"}
            return self.send("application/json", json.dumps({"type": "error", "error": error}), status=blocks)
        stop = "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn"
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "stop_reason": None,
            "usage": {"input_tokens": self.server.input_tokens, "output_tokens": 1},
        }
        if not request.get("stream"):
            return self.send("application/json", json.dumps(message | {"content": blocks, "stop_reason": stop}))
        events = _stream(message, blocks, stop)
        return self.send("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def send(self, kind, text, status=200):
        data = text.encode()
        self.send_response(status)
        for name, value in self.server.headers.items():
            self.send_header(name, value)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _stream(message, blocks, stop):
    yield {"type": "message_start", "message": message}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            start = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 5}}
    yield {"type": "message_stop"}


class Run:
    """One finished `claude -p`: what the model heard, and what the user was told."""

    def __init__(self, done, model, exit_code):
        assert done.returncode == exit_code, done.stdout + done.stderr
        self.model = model
        self.events = [json.loads(line) for line in done.stdout.splitlines()]
        self.session = self.events[-1]["session_id"]
        self.result = next(e for e in reversed(self.events) if e["type"] == "result").get("result", "")
        self.told = "\n".join(e["content"] for e in self.events if e.get("subtype") == "informational")


class Terminal:
    """The interactive Claude Code, in a tmux server of its own."""

    def __init__(self, world, model):
        self.world = world
        self.model = model
        self.sockets = tempfile.TemporaryDirectory(dir="/tmp")  # a socket's path has to be short

    def start(self, flags, env):
        # The outer shell keeps the pane, and so its last screen, after Claude Code has gone.
        command = ["sh", "-c", '"$@"; exec cat', "sh", CLAUDE, *flags]
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", "160", "-y", "70", *command, **env)
        self.until(self._input_box)
        self.until(self.sessions)

    def __enter__(self):
        return self

    def __exit__(self, *exc):
        """End the terminal, and the background sessions and their daemon, which would outlive it."""
        started = [session["pid"] for session in self.sessions()]
        if (self.world.claude_dir / "daemon").exists():
            self.world.run(CLAUDE, "daemon", "stop", "--any")
        self.tmux("kill-server")
        deadline = time.monotonic() + 10
        while any(map(is_running, started)) and time.monotonic() < deadline:
            time.sleep(0.1)
        for pid in filter(is_running, started):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.sockets.cleanup()

    def tmux(self, *args, **env):
        return self.world.run(TMUX, "-u", "-S", f"{self.sockets.name}/tmux", *args, **env).stdout

    def sessions(self):
        """The host's own record of each session that is running in the scratch home, oldest first."""
        records = []
        for path in (self.world.claude_dir / "sessions").glob("*.json"):
            with suppress(OSError, ValueError):
                records.append(json.loads(path.read_text()))
        return sorted(records, key=lambda record: record["startedAt"])

    @property
    def session(self):
        return self.until(self.sessions)[-1]["sessionId"]

    def screen(self):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-500")

    def until(self, condition, seconds=PATIENCE_S):
        """Wait for *condition* and return its value. A failure shows the screen."""
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, f"it never happened. The screen:\n{self.screen()}"
            time.sleep(0.2)
        return found

    def shows(self, text, seconds=PATIENCE_S):
        """Wait until *text* is on the screen, however its lines are broken."""
        self.until(lambda: _squeezed(text) in _squeezed(self.screen()), seconds)

    def until_idle(self):
        self.until(lambda: all(session.get("status") != "busy" for session in self.sessions()))

    def type(self, text):
        """Type a line and send it. Enter waits for the echo, or the host would take it as part of a paste."""
        self.tmux("send-keys", "-l", "--", text)
        self.until(lambda: _squeezed(text) in _squeezed(self._input_box()))
        self.press("Enter")

    def press(self, key):
        self.tmux("send-keys", key)

    def _input_box(self):
        """The text between the screen's last two rules."""
        return "".join(re.split(r"(?m)^──.*$", self.screen())[-2:-1])


def _squeezed(text):
    return "".join(text.split())


class Host(ExitStack):
    def __init__(self, world):
        super().__init__()
        self.world = world
        self.env = {
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": "http://127.0.0.1:9",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "IS_SANDBOX": "1",  # bypassPermissions is refused to root without it
        }

    def claude(self, *args, **options):
        return self.world.run(CLAUDE, *args, **self.env | options)

    def model(self, script):
        return self.enter_context(Model(script))

    def subscribe(self):
        """Only a subscription hears of its quota. The token is made up, and only the scripted model sees it."""
        self.env |= {
            "ANTHROPIC_API_KEY": None,
            "CLAUDE_CODE_OAUTH_TOKEN": "scripted-subscription-token",
            "CLAUDE_CODE_SUBSCRIPTION_TYPE": "max",
        }

    def terminal(self, script=(), *flags, plugin=ROOT, mode="bypassPermissions", **env):
        """Open an interactive session whose agent follows *script*. One API error ends a turn, with no retries."""
        assert TMUX, "tmux is not installed, and these tests drive Claude Code's terminal with it"
        terminal = Terminal(self.world, self.model(script))
        self._skip_first_run_dialogs()
        flags = [*flags, "--permission-mode", mode]
        flags += ["--plugin-dir", plugin] if plugin else []
        env = self.env | {"ANTHROPIC_BASE_URL": terminal.model.url, "CLAUDE_CODE_MAX_RETRIES": "0"} | env
        self.enter_context(terminal).start(flags, env)
        return terminal

    def _skip_first_run_dialogs(self):
        answers = {
            "settings.json": {"skipDangerousModePermissionPrompt": True},
            ".claude.json": {
                "hasCompletedOnboarding": True,
                "customApiKeyResponses": {"approved": [KEY[-20:]]},
                "projects": {str(self.world.project): {"hasTrustDialogAccepted": True}},
            },
        }
        for name, fields in answers.items():
            path = self.world.claude_dir / name
            present = json.loads(path.read_text()) if path.exists() else {}
            self.world.write(path, present | fields)

    def prompt(self, text, script=(), *flags, plugin=ROOT, mode="bypassPermissions", exit_code=0, **options):
        """Type *text*, or each of a list of prompts, into a headless session whose agent follows *script*."""
        model = self.model(script)
        flags = [*flags, "--permission-mode", mode, "--output-format", "stream-json", "--verbose"]
        flags += ["--plugin-dir", plugin] if plugin else []
        if not isinstance(text, str):
            messages = [{"type": "user", "message": {"role": "user", "content": prompt}} for prompt in text]
            options["stdin"] = "".join(f"{json.dumps(message)}\n" for message in messages)
            text = "--input-format=stream-json"
        return Run(self.claude("-p", text, *flags, ANTHROPIC_BASE_URL=model.url, **options), model, exit_code)
