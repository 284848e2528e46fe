"""What Claude Code sends to a hook, and what a hook can say back."""

import json
import os
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from belay.base import jsonish
from belay.model.caller import Caller

_NEVER_PROMPT = ("bypassPermissions", "auto", "dontAsk")
_MAX_MESSAGE = 10_000
_PROGRAMS = ("sdk", "claude-code-github-action")
_ROUTINE = "remote_trigger"


class Event(NamedTuple):
    name: str  # in kebab case
    payload: bytes
    fields: jsonish.Json
    env: Mapping[str, str]  # the hook's own, which the server does not share
    attempt: str  # stays the same when the relay falls back, so that nothing counts twice
    abandoned: Callable[[], bool] = lambda: False

    def text(self, field: str) -> str:
        return jsonish.string(self.fields.get(field)).encode(errors="replace").decode()

    @property
    def session_id(self) -> str:
        return self.text("session_id") or self.env.get("CLAUDE_CODE_SESSION_ID", "")

    @property
    def headless(self) -> bool:
        """True if a program runs this session, as under `claude -p`."""
        return self.env.get("CLAUDE_CODE_ENTRYPOINT", "").startswith(_PROGRAMS)

    @property
    def interactive(self) -> bool:
        """True if the host stays when a turn is over, so that it can be woken. hooks/entry has the same test."""
        return self.env.get("CLAUDE_CODE_ENTRYPOINT") == "cli" or self.env.get("CLAUDE_CODE_SESSION_ATTENDED") == "1"

    @property
    def may_prompt(self) -> bool:
        if self.headless or self.env.get("CLAUDE_CODE_ENTRYPOINT") == _ROUTINE:
            return False
        return self.env.get("CLAUDE_CODE_SESSION_ATTENDED") != "0" and self.text("permission_mode") not in _NEVER_PROMPT

    @property
    def transcript(self) -> str:
        return self.text("transcript_path").replace("\0", "")

    @property
    def host_pid(self) -> int | None:
        pid = self.env.get("CLAUDE_PID", "")
        return int(pid) if pid.isdecimal() and 0 < int(pid[:11]) < 2**31 else None

    def caller(self) -> Caller:
        """The user of this session: a hook acts for the agent only through the gate, which needs no actor."""
        project_dir = self.env.get("CLAUDE_PROJECT_DIR", "")
        cwd = self.text("cwd").replace("\0", "") or project_dir or self.env.get("PWD", "/")
        return Caller(
            "user",
            self.session_id or None,
            os.path.realpath(cwd),
            project_dir and os.path.realpath(project_dir),
            may_prompt=self.may_prompt,
        )


def read_event(name: str, payload: bytes, env: Mapping[str, str], attempt: str) -> Event:
    return Event(name, payload, jsonish.table(jsonish.parse(payload)), env, attempt)


class Reply(NamedTuple):
    message: str = ""  # to the user
    context: str = ""  # to the model; at a stop it is the hold
    decision: str = ""  # ask or deny. Allow skips the user's own prompts, so it is for belay's own calls only
    reason: str = ""
    halt: str = ""  # ends the turn, under this headline
    tool_input: jsonish.Json | None = None  # replaces the call's own, and leaves its permissions as they are
    alert: str = ""  # an escape sequence for the terminal

    def plus(self, other: "Reply") -> "Reply":
        """Deny wins over ask, and ask over a mere warning."""
        strictest = max(self, other, key=lambda reply: ("", "allow", "ask", "deny").index(reply.decision))
        return strictest._replace(
            message="\n".join(filter(None, (self.message, other.message))),
            context="\n".join(filter(None, (self.context, other.context))),
            tool_input=self.tool_input or other.tool_input,
            alert=self.alert or other.alert,
        )

    def render(self, event_name: str) -> str:
        if event_name == "config-change":
            return json.dumps({"decision": "block", "reason": self.reason}) if self.decision else ""
        output: jsonish.Json = {"continue": False, "stopReason": self.halt} if self.halt else {}
        if self.message:
            output["systemMessage"] = self.message
        if self.alert:
            output["terminalSequence"] = self.alert
        if given := {key: value for key, value in self._specific(event_name).items() if value}:
            output["hookSpecificOutput"] = {"hookEventName": event_name.title().replace("-", "")} | given
        return json.dumps(output) if output else ""

    def _specific(self, event_name: str) -> jsonish.Json:
        if event_name == "permission-request":
            return {"decision": self.decision and {"behavior": self.decision, "message": self.reason}}
        return {
            "additionalContext": self.context,
            "permissionDecision": self.decision,
            "permissionDecisionReason": self.reason,
            "updatedInput": self.tool_input,
        }


def shown(text: str) -> Reply:
    """Answer a slash command with no model call. The model later sees the first line, and never the rest."""
    headline, _, body = text.partition("\n")
    body = _within_the_hosts_limit(body)
    # The host trims the first line of the body, which would put it out of line with the rest.
    return Reply(re.sub("(?m)^  ", "", body) if body.startswith("  ") else body, halt=headline)


def _within_the_hosts_limit(text: str) -> str:
    """The host would cut a longer message in silence. It counts in UTF-16 units."""
    units = text.encode("utf-16-le", errors="replace")
    if len(units) <= 2 * _MAX_MESSAGE:
        return text
    kept = units[: 2 * (_MAX_MESSAGE - 200)].decode("utf-16-le", errors="ignore").rpartition("\n")[0]
    return f"{kept}\n\nThis is cut at Claude Code's limit. The same belay command in a terminal shows all of it."
