"""What becomes of a call that the gate stops: the user is asked, or it is denied and queued."""

import json
import os
import re
import sqlite3
import time
from collections.abc import Mapping
from typing import Literal, NamedTuple

from belay.base.config import Config
from belay.base.text import one_line
from belay.caps.decide import SPAWN_TOOLS
from belay.gate.judge import Finding, Place, judge_call
from belay.gate.patterns import Patterns
from belay.model.loop import Loop
from belay.store import log, requests
from belay.store.database import Store

NOBODY_ANSWERS = ("bypassPermissions", "auto", "dontAsk")
_CARRY_ON = (
    "Do not retry it or look for another way to do it. Carry on with other work, and mention it when you finish."
)


class Call(NamedTuple):
    id: str
    session_id: str
    tool: str
    input: Mapping[str, object]
    cwd: str
    permission_mode: str
    headless: bool

    @property
    def action(self) -> str:
        """What an approval is for: the command alone, since the agent words its description afresh each time."""
        command = self.input.get("command")
        if self.tool in ("Bash", "Monitor") and isinstance(command, str):
            return command
        return f"{self.tool} {json.dumps(self.input, sort_keys=True, ensure_ascii=False)}"


class Answer(NamedTuple):
    decision: Literal["ask", "deny"]
    reason: str
    notice: str = ""  # for the user, who does not see the reason for a denial


def place_for(loop: Loop, cwd: str, config: Config) -> Place:
    overrides = config.allow_overrides + _undoing(loop, cwd)
    tightened = config.ask_patterns + loop.ask_patterns
    return Place(loop.root, cwd, config._replace(ask_patterns=tightened, allow_overrides=overrides))


def _undoing(loop: Loop, cwd: str) -> tuple[str, ...]:
    """An override for taking back, with git, exactly the files that a hold has named as weakened."""
    files = [os.path.join(loop.cwd, change.path) for change in loop.weakened if change.restorable]
    if not files:
        return ()
    names = "|".join(re.escape(name) for file in files for name in (file, os.path.relpath(file, cwd)))
    source = r"HEAD[~^\d]*|[0-9a-f]{7,40}"
    options = rf"--|--staged|--worktree|-s|--source|(?:--source=)?(?:{source})"
    return (rf"^git (?:checkout|restore)(?: (?:{options}))*(?: (?:\./)?(?:{names}))+$",)


def describe(finding: Finding) -> str:
    """One sentence that is safe to store. Masking comes first: a secret that has been cut short is not recognised."""
    line = finding._replace(part=log.safe(finding.part), via=tuple(map(log.safe, finding.via))).line()
    return f"{line} [{one_line(finding.label, 40)}]."


def answer(store: Store, config: Config, loop: Loop, call: Call, *, drafting: bool) -> Answer | None:
    """None lets the call go on to Claude Code's own permissions."""
    if call.tool == "AskUserQuestion" and loop.unattended:
        advice = "belay: this loop is unattended, so nobody can answer. Make the safest choice, note it, and go on."
        return _logged(store, loop, call, "a question in an unattended loop", Answer("deny", advice))
    if not config.gate_enabled:
        return None
    tool, tool_input = _less_arming(call) if drafting else (call.tool, call.input)
    finding = judge_call(tool, tool_input, place_for(loop, call.cwd, config))
    if not (why := describe(finding) if finding else _thin_budget(store, config, call)):
        return None
    digest = _digest(call)
    if requests.spend(store, digest, call.id, now=time.time()):
        _log(store, loop, call, "approved", why)
        return None
    if _someone_is_there(config, loop, call):
        return _logged(store, loop, call, why, Answer("ask", f"belay: {why}"))
    return _logged(store, loop, call, why, _queue(store, loop, call, digest, why))


def _less_arming(call: Call) -> tuple[str, Mapping[str, object]]:
    """The user has asked Claude to create a loop, so only the rest of a call is in question."""
    if call.tool.endswith("belay__belay_loop_create"):
        return call.tool.replace("loop_create", "status"), {}
    if call.tool == "Bash":
        return call.tool, {"command": call.action.replace("belay loop create", "belay status", 1)}
    return call.tool, call.input


def _someone_is_there(config: Config, loop: Loop, call: Call) -> bool:
    if config.gate_mode != "auto":
        return config.gate_mode == "ask"
    return not (loop.unattended or call.headless or call.permission_mode in NOBODY_ANSWERS)


def _thin_budget(store: Store, config: Config, call: Call) -> str | None:
    if call.tool not in SPAWN_TOOLS:
        return None
    from belay.budget.sources import read_budget

    budget = read_budget(store, config, call.session_id, now=time.time())
    if not budget.is_below(config.spawn_floor_pct, or_was=True) or Patterns(config).frees(call.tool):
        return None
    return f"the budget is below {config.spawn_floor_pct:g}%, so no new subagents: do the work inline, in small steps."


def _queue(store: Store, loop: Loop, call: Call, digest: str, why: str) -> Answer:
    action = log.safe(call.action, 2000)
    try:
        number = requests.add(store, digest, loop_id=loop.id, cwd=call.cwd, action=action, reason=why, now=time.time())
    except sqlite3.Error as error:
        return Answer(
            "deny", f"belay: {why} It needs the user's approval. {_CARRY_ON}", f"belay: cannot queue it: {error}"
        )
    return Answer(
        "deny",
        f"belay: {why} It needs the user's approval and is queued as request {number}. {_CARRY_ON}",
        f"belay: not run: {why} /belay-approve {number} allows it once.",
    )


def _digest(call: Call) -> str:
    import hashlib

    return hashlib.sha256(json.dumps([call.cwd, call.action]).encode()).hexdigest()


def _logged(store: Store, loop: Loop, call: Call, why: str, given: Answer) -> Answer:
    _log(store, loop, call, given.decision, why)
    return given


def _log(store: Store, loop: Loop, call: Call, outcome: str, why: str) -> None:
    log.record(
        store, "gate", outcome, why, session_id=call.session_id, loop_id=loop.id, excerpt=call.action, call_id=call.id
    )
