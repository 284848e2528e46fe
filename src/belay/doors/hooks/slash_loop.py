"""/belay-loop and /belay-resume, the two commands that set the agent to work."""

from belay.base.config import Config
from belay.base.errors import BelayError
from belay.doors.hooks import slash_arguments
from belay.doors.hooks.event import Event, Reply, shown
from belay.loop import drafts, holds
from belay.loop.arm import STILL_PROMPTS, arm
from belay.loop.blueprint import NoChecks
from belay.loop.cover import find_cover
from belay.loop.measure import Watcher
from belay.loop.request import FLAGS, from_flags
from belay.model.loop import Caller
from belay.operations.gating import NOBODY_ANSWERS
from belay.store import rounds
from belay.store.database import Store
from belay.views.changes import armed_text


def start_loop(store: Store, config: Config, event: Event) -> Reply:
    caller = event.caller()._replace(may_prompt=not (event.headless or event.text("permission_mode") in NOBODY_ANSWERS))
    text, given = slash_arguments.split(event.text("command_args"), {flag.name: bool(flag.value) for flag in FLAGS})
    if text in ("--help", "-h", "help"):
        flags = [f"  {flag.name} {flag.value or ''}".rstrip() for flag in FLAGS if flag.name != "--objective"]
        return shown("\n".join(["belay: /belay-loop OBJECTIVE, then any of", *flags]))
    request = from_flags({"--objective": [text] if text else []} | given)
    try:
        reply = arm(store, config, caller, request, Watcher())
    except NoChecks as error:
        if not caller.session_id:
            raise BelayError("no session is known, so nothing was armed. Use `belay loop create`.") from error
        drafts.begin(store, caller.session_id, request)
        warning = f"\nWarning: {STILL_PROMPTS}" if request.unattended and caller.may_prompt else ""
        return Reply(
            f"belay: no loop is armed yet. Claude will draft the checks first.{warning}", context=drafts.INSTRUCTIONS
        )
    return back_to_work(store, config, caller, reply["goal"]["id"], armed_text(reply))


def back_to_work(store: Store, config: Config, caller: Caller, loop_id: str, message: str) -> Reply:
    """Tell the user, and start the agent's turn if the loop holds this session."""
    loop = find_cover(store, config, caller).loop
    if not loop or loop.id != loop_id:
        return shown(message)
    opening = "The user has armed a loop. Work on its objective now."
    return Reply(message, context=holds.brief(loop, rounds.last_results(store, loop.id), opening=opening))
