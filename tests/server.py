"""belay's MCP server, started and spoken to as Claude Code does."""

import itertools
import json
import os
import signal

from world import ROOT, SESSION, wait_for


class Server:
    """This process plays the host, so the hooks that the world fires are relayed to it."""

    def __init__(self, world, session=SESSION, root=ROOT, **env):
        self.process = world.start(root / "bin/belay", "mcp", CLAUDE_CODE_SESSION_ID=session, **env)
        self.socket = world.belay_dir / "run" / f"{os.getpid()}.sock"
        self.meta = {"claudecode/toolUseId": "toolu_1"}
        self.ids = itertools.count(1)
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        self.request("initialize", **hello)
        self.send(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, *exc):
        self.process.kill()
        self.process.communicate()

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        self.send(id=next(self.ids), method=method, params=params)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def call(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments, _meta=self.meta)["result"]
        reply = json.loads(result["content"][0]["text"])
        assert result.get("isError", False) == (reply.get("ok") is False)
        return reply

    def freeze(self):
        wait_for(self.socket.exists)
        self.process.send_signal(signal.SIGSTOP)


def exits_0(command, description="it works"):
    probe = {"kind": "command", "run": command}
    return {"description": description, "probe": probe, "assert": {"path": "exitCode", "op": "eq", "value": 0}}
