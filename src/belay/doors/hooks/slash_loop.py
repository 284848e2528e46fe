"""/belay-loop and /belay-resume, the two commands that set the agent to work."""

import time
from collections.abc import Mapping, Sequence

from belay.base.errors import BelayError
from belay.doors import bindings
from belay.doors.hooks.event import Event, Reply, shown
from belay.engines.context import Context
from belay.engines.registry import engine_of
from belay.model.commands import Command
from belay.model.loop import Loop
from belay.model.parameters import bind
from belay.model.replies.changes import Resumed
from belay.model.request import with_settings
from belay.model.spec import Spec
from belay.operations import drafts, lifecycle
from belay.operations.arm import STILL_PROMPTS
from belay.operations.blueprint import NoChecks
from belay.operations.cover import find_cover
from belay.views import arming, briefs, waits


def start_work(command: Command, given: Mapping[str, Sequence[str]], context: Context, event: Event) -> Reply:
    """Tell the user, and start the agent's turn if the loop holds this session."""
    if command.name == "create" and event.text("command_args").strip() in ("--help", "-h", "help"):
        return shown(arming.usage())
    if event.session_id:  # SessionStart may have come before the runtime was ready
        lifecycle.enter(
            context.store, event.session_id, cwd=context.caller.cwd, host_pid=event.host_pid, now=time.time()
        )
    try:
        answer = bindings.run(command, given, context)
    except NoChecks:
        return _draft(command, given, context)
    loop = find_cover(context).loop
    if not loop or loop.id != answer.reply.loop.id:
        return shown(answer.text())
    opening = briefs.resumed(answer.reply.hint) if isinstance(answer.reply, Resumed) else briefs.ARMED
    opening += f" {waits.presence(loop, attended=context.caller.attends(loop), now=time.time())}"
    evidence = engine_of(loop).evidence(context, loop)
    return Reply(answer.text(), context=briefs.brief(loop, evidence, opening=opening))


def _draft(command: Command, given: Mapping[str, Sequence[str]], context: Context) -> Reply:
    caller = context.caller
    if not caller.session_id:
        raise BelayError("no session is known, so nothing was armed. Use `belay loop create`.")
    settings = bind(command.parameters, given)
    drafts.begin(context.store, caller.session_id, settings)
    message = "belay: no loop is armed yet. Claude will draft the checks first."
    if "--unattended" in given and caller.may_prompt:
        message += f"\nWarning: {STILL_PROMPTS}"
    unarmed = Loop("", "", spec=with_settings(Spec(), settings))  # its clock stands at 0
    presence = waits.presence(unarmed, attended=caller.attends(unarmed), now=0)
    return Reply(message, context=f"{briefs.DRAFTING}\n{presence}")
