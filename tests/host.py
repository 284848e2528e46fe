"""The real Claude Code, talking to a scripted model on loopback."""

import json
import threading
import uuid
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from world import CLAUDE, ROOT

KEY = "scripted-model-key-00000000000000000000"
API_ERROR = object()


def say(text):
    return [{"type": "text", "text": text}]


def call(name, /, **arguments):
    return [{"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:20]}", "name": name, "input": arguments}]


def bash(command, **more):
    return call("Bash", command=command, **more)


class Model(ThreadingHTTPServer):
    """Answers the agent's turns from *script*: a list of replies, or a function of the request."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Messages)
        self.script = script if callable(script) else list(script)
        self.turns = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exc):
        self.shutdown()
        self.server_close()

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
        if blocks is API_ERROR:
            return self.send_error(400)
        stop = "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn"
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [],
            "stop_reason": None,
            "usage": {"input_tokens": 10, "output_tokens": 1},
        }
        if not request.get("stream"):
            return self.send("application/json", json.dumps(message | {"content": blocks, "stop_reason": stop}))
        events = _stream(message, blocks, stop)
        return self.send("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def send(self, kind, text):
        data = text.encode()
        self.send_response(200)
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
