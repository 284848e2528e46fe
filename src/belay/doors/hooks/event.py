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
        return self.env.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk")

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
            may_prompt=not (self.headless or self.text("permission_mode") in _NEVER_PROMPT),
        )


def read_event(name: str, payload: bytes, env: Mapping[str, str], attempt: str) -> Event:
    return Event(name, payload, jsonish.table(jsonish.parse(payload)), env, attempt)


class Reply(NamedTuple):
    message: str = ""  # to the user
    context: str = ""  # to the model; at a stop it is the hold
    decision: str = ""  # ask or deny, and never allow, which would skip the user's own prompts
    reason: str = ""
    halt: str = ""  # ends the turn, under this headline

    def plus(self, other: "Reply") -> "Reply":
        """Deny wins over ask, and ask over a mere warning."""
        strictest = max(self, other, key=lambda reply: ("", "ask", "deny").index(reply.decision))
        return strictest._replace(
            message="\n".join(filter(None, (self.message, other.message))),
            context="\n".join(filter(None, (self.context, other.context))),
        )

    def render(self, event_name: str) -> str:
        specific = {
            "additionalContext": self.context,
            "permissionDecision": self.decision,
            "permissionDecisionReason": self.reason,
        }
        output: jsonish.Json = {"continue": False, "stopReason": self.halt} if self.halt else {}
        if self.message:
            output["systemMessage"] = self.message
        if given := {key: value for key, value in specific.items() if value}:
            output["hookSpecificOutput"] = {"hookEventName": event_name.title().replace("-", "")} | given
        return json.dumps(output) if output else ""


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
