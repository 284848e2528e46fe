"""SessionStart, SessionEnd and UserPromptSubmit."""

import time

from belay.base.config import Config
from belay.doors.hooks import twins
from belay.doors.hooks.event import Event, Reply
from belay.engines.context import Context
from belay.engines.registry import engine_of
from belay.model.loop import Loop
from belay.operations import lifecycle
from belay.operations.cover import find_cover
from belay.operations.install.plugin import follow_update
from belay.operations.opening import open_context
from belay.operations.proposals import scan
from belay.operations.unseen import unseen
from belay.store import pruning
from belay.views.briefing import briefing


def at_start(event: Event, config: Config) -> Reply:
    follow_update()
    if not event.session_id:
        return Reply()
    with open_context(config, event.caller()) as context:
        store, now = context.store, time.time()
        with store.transaction():
            if not twins.is_first(store, event):
                return Reply()
            pruning.prune(store, now=now)
            woken = lifecycle.enter(store, event.session_id, cwd=context.caller.cwd, host_pid=event.host_pid, now=now)
        cover = find_cover(context)
        if cover.loop and cover.gate:
            return _brief(context, cover.loop, woken=woken is not None)
        return Reply() if event.text("source") == "compact" else _offers(context, now)


def at_end(event: Event, config: Config) -> Reply:
    if event.session_id:
        with open_context(config, event.caller()) as context:
            lifecycle.leave(context.store, event.session_id, host_pid=event.host_pid, now=time.time())
    return Reply()


def at_prompt(event: Event, config: Config) -> Reply:
    with open_context(config, event.caller()) as context:
        lifecycle.prompt_arrived(context.store, event.session_id, event.text("prompt"))
    return Reply()


def _brief(context: Context, loop: Loop, *, woken: bool) -> Reply:
    from belay.views import briefs, parts  # most sessions start with no loop

    message = parts.about(loop, f"is {loop.state} again in this session.") if woken else ""
    evidence = engine_of(loop).evidence(context, loop)
    return Reply(message, context=briefs.brief(loop, evidence, opening=f"A loop is {loop.state} in this session."))


def _offers(context: Context, now: float) -> Reply:
    lifecycle.park_crashed(context.store, context.caller.cwd, now=now)
    text, shown = briefing(scan.most_pressing(context, now=now))
    scan.note_surfaced(context, shown, now=now)
    left = lifecycle.left_behind(context.store, context.caller.cwd, now=now)
    if found := unseen(context, now=now):
        from belay.views import status  # most sessions start with nothing waiting

        return Reply(f"belay: {status.unseen(found)}", context=text)
    return Reply(_offer(left[0]) if left else "", context=text)


def _offer(loop: Loop) -> str:
    return f"belay: the loop {loop.slug} was left unfinished here. /belay-resume takes it over; /belay-disarm drops it."
