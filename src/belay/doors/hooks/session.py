"""SessionStart, SessionEnd and UserPromptSubmit."""

import time

from belay.base.config import Config
from belay.doors.hooks import twins
from belay.doors.hooks.event import Event, Reply
from belay.loop import lifecycle
from belay.loop.cover import find_cover
from belay.model.loop import Loop
from belay.operations.install.plugin import follow_update
from belay.store import pruning, rounds
from belay.store.database import Store, open_store


def at_start(event: Event, config: Config) -> Reply:
    follow_update()
    caller, now = event.caller(), time.time()
    if not caller.session_id:
        return Reply()
    with open_store() as store:
        with store.transaction():
            if not twins.is_first(store, event):
                return Reply()
            pruning.prune(store, now=now)
            woken = lifecycle.enter(store, caller.session_id, cwd=caller.cwd, host_pid=event.host_pid, now=now)
        cover = find_cover(store, config, caller)
        if cover.loop and cover.gate:
            return _brief(store, cover.loop, woken=woken is not None)
        if event.text("source") == "compact":
            return Reply()
        from belay.operations.proposals.briefing import briefing

        lifecycle.park_crashed(store, caller.cwd, now=now)
        left = lifecycle.left_behind(store, caller.cwd, now=now)
        return Reply(_offer(left[0]) if left else "", context=briefing(store, config, caller, now=now))


def at_end(event: Event, config: Config) -> Reply:
    if event.session_id:
        with open_store() as store:
            lifecycle.leave(store, event.session_id, host_pid=event.host_pid, now=time.time())
    return Reply()


def at_prompt(event: Event, config: Config) -> Reply:
    with open_store() as store:
        lifecycle.prompt_arrived(store, event.session_id, event.text("prompt"))
    return Reply()


def _brief(store: Store, loop: Loop, *, woken: bool) -> Reply:
    from belay.loop import holds, notices

    opening = f"A loop is {loop.state} in this session."
    message = notices.about(loop, f"is {loop.state} again in this session.") if woken else ""
    return Reply(message, context=holds.brief(loop, rounds.last_results(store, loop.id), opening=opening))


def _offer(loop: Loop) -> str:
    return f"belay: the loop {loop.slug} was left unfinished here. /belay-resume takes it over; /belay-disarm drops it."
