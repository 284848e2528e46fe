"""Keep Claude Code's dialogs from waiting for ever."""

import re
import time

from belay.base.masking import safe
from belay.engines.context import Context
from belay.model.loop import Loop
from belay.model.records import Happening
from belay.operations import gating
from belay.operations.gating import Answer, Call
from belay.store import journal

_OWN_TOOL = r"mcp__(plugin_belay_)?belay__belay_(status|loop_pause|loop_assess|assess)"
_PLAIN_WORD = r"""(?:[\w=.,:/@+-]|'[^']*'|"[^"$`\\]*")++"""
_OWN_COMMAND = rf"belay (status|assess|loop pause|loop assess)( {_PLAIN_WORD})*+"

_GO_ON = "Do not retry it. Carry on without it, or if you cannot, call belay_loop_pause with a `question`."


def is_belays_own(call: Call) -> bool:
    """True for a call that does nothing but show, assess or pause a loop, which has to work in every mode."""
    if call.tool != "Bash":
        return re.fullmatch(_OWN_TOOL, call.tool) is not None
    return not call.input.get("dangerouslyDisableSandbox") and re.fullmatch(_OWN_COMMAND, call.action) is not None


def refuse_plan_mode(context: Context, loop: Loop) -> Answer:
    """Only the user can end plan mode, so with nobody there it must not begin."""
    _note(context, loop, "plan mode")
    return Answer("deny", "belay: nobody is there to approve a plan. Plan in your own words, and go on with the work.")


def turn_back(context: Context, loop: Loop, call: Call) -> Answer:
    """Return the denial for a dialog that nobody answers. One that was the gate's goes in the queue."""
    if call.tool == "ExitPlanMode":
        _note(context, loop, "a plan that needs your approval")
        return Answer("deny", "belay: nobody is there to approve the plan. State it and stop; the loop will pause.")
    deferring = context._replace(config=context.config._replace(gate_mode="defer"))
    if gating.asks_the_user(context, loop) and (queued := gating.answer(deferring, loop, call, drafting=False)):
        return queued
    if call.tool == "AskUserQuestion":
        _note(context, loop, f"a question: {call.action}")
        return Answer("deny", "belay: nobody is there to answer. Make the safest choice, note it, and go on.")
    _note(context, loop, f"Claude Code's permission dialog for {call.action}")
    return Answer("deny", f"belay: this needs the user's permission, and nobody is there to give it. {_GO_ON}")


def _note(context: Context, loop: Loop, what: str) -> None:
    journal.add(context.store, loop.id, Happening(time.time(), "turned-back", note=safe(what)))
