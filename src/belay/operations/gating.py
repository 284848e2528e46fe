"""What becomes of a call that the gate stops: the user is asked, or it is denied and queued."""

import json
import sqlite3
import time
from collections.abc import Mapping
from typing import Literal, NamedTuple

from belay.base.errors import BelayError
from belay.base.masking import safe
from belay.base.text import one_line
from belay.caps.decide import SPAWN_TOOLS
from belay.engines.backup import OnlyGit
from belay.engines.context import Context
from belay.engines.places import backup_of, describe_all, note_containers, place_for
from belay.gate.judge import Finding, Ruling, rule_on
from belay.gate.patterns import Patterns
from belay.model.loop import Loop
from belay.store import log, requests

_CARRY_ON = (
    "Do not retry it or look for another way to do it. Carry on with other work, and mention it when you finish."
)


class Call(NamedTuple):
    id: str
    tool: str
    input: Mapping[str, object]
    host_pid: int | None = None

    @property
    def action(self) -> str:
        """What an approval is for: the command alone, since the agent words its description afresh each time."""
        command = self.input.get("command")
        if self.tool in ("Bash", "Monitor", "PowerShell") and isinstance(command, str):
            return command
        return f"{self.tool} {json.dumps(self.input, sort_keys=True, ensure_ascii=False)}"


class Answer(NamedTuple):
    decision: Literal["ask", "deny"]
    reason: str
    notice: str = ""  # for the user, who does not see the reason for a denial


def answer(context: Context, loop: Loop, call: Call, *, drafting: bool) -> Answer | None:
    """None lets the call go on to Claude Code's own permissions."""
    if call.tool == "AskUserQuestion" and loop.options.unattended:
        advice = "belay: this loop is unattended, so nobody can answer. Make the safest choice, note it, and go on."
        return _logged(context, loop, call, "a question in an unattended loop", Answer("deny", advice))
    if not context.config.gate_enabled:
        return None
    place = place_for(loop, context.caller.cwd, context.config)
    place = place._replace(host_pid=call.host_pid)
    if drafting:
        place = place._replace(granted="create", backup=place.backup or OnlyGit())
    ruling = rule_on(call.tool, call.input, place)
    findings = [*ruling.findings, *_save(loop, ruling)]
    if ruling.containers and not findings:
        note_containers(loop, ruling.containers)
    if not (why := describe_all(findings) if findings else _thin_budget(context, call)):
        return None
    digest = _digest(context, call, ruling.seal)
    if requests.spend(context.store, digest, call.id, now=time.time()):
        _log(context, loop, call, "approved", why)
        return None
    if asks_the_user(context, loop):
        return _logged(context, loop, call, why, Answer("ask", f"belay: {why}"))
    return _logged(context, loop, call, why, _queue(context, loop, call, digest, why))


def _save(loop: Loop, ruling: Ruling) -> list[Finding]:
    """Save what the call would destroy in the project. Return a finding for whatever could not be saved."""
    backup = backup_of(loop)
    if not backup or not ruling.needs_checkpoint:
        return []
    checkpoints = backup.checkpoints
    try:
        left_out = checkpoints.save(ruling.to_save)
    except BelayError as error:
        cause = one_line(str(error), 80)
        return [finding._replace(why=f"destroys files that were not saved: {cause}") for finding in ruling.at_risk]
    return ruling.despite(str(checkpoints.root / each.path) for each in left_out)


def asks_the_user(context: Context, loop: Loop) -> bool:
    """True if the gate puts up a dialog for a call that it stops, and False if it queues the call."""
    if context.config.gate_mode != "auto":
        return context.config.gate_mode == "ask"
    return context.caller.attends(loop)


def _thin_budget(context: Context, call: Call) -> str | None:
    if call.tool not in SPAWN_TOOLS:
        return None
    from belay.operations.budget import read_budget

    config = context.config
    budget = read_budget(context.store, config, context.caller.session_id, now=time.time())
    if not budget.is_below(config.spawn_floor_pct, or_was=True) or Patterns(config).frees(call.tool):
        return None
    return f"the budget is below {config.spawn_floor_pct:g}%, so no new subagents: do the work inline, in small steps."


def _queue(context: Context, loop: Loop, call: Call, digest: str, why: str) -> Answer:
    action, cwd = safe(call.action, 2000), context.caller.cwd
    needs = f"belay: {why} It needs the user's approval"
    try:
        request = requests.add(
            context.store, digest, loop_id=loop.id, cwd=cwd, action=action, reason=why, now=time.time()
        )
    except sqlite3.Error as error:
        return Answer("deny", f"{needs}. {_CARRY_ON}", f"belay: cannot queue it: {error}")
    if request.state == "rejected":
        return Answer("deny", f"belay: {why} The user rejected this as request {request.id}. {_CARRY_ON}")
    notice = f"belay: not run: {why} /belay-approve {request.id} allows it once."
    return Answer("deny", f"{needs} and is queued as request {request.id}. {_CARRY_ON}", notice)


def _digest(context: Context, call: Call, seal: str) -> str:
    """Identify what an approval is for: the call, its folder and, by their *seal*, the files behind it."""
    import hashlib

    parts = [context.caller.cwd, call.action]
    if seal:
        parts.append(seal)
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _logged(context: Context, loop: Loop, call: Call, why: str, given: Answer) -> Answer:
    _log(context, loop, call, given.decision, why)
    return given


def _log(context: Context, loop: Loop, call: Call, outcome: str, why: str) -> None:
    session_id = context.caller.session_id
    log.record(
        context.store,
        "gate",
        outcome,
        why,
        session_id=session_id,
        loop_id=loop.id,
        excerpt=call.action,
        call_id=call.id,
    )
