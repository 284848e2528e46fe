"""A session starts, ends, gets a prompt or changes its working tree."""

import re
import time

from belay.base.config import Config
from belay.base.text import one_line
from belay.doors.hooks import twins, waker
from belay.doors.hooks.event import Event, Reply
from belay.engines.context import Context, Watcher
from belay.engines.registry import engine_of
from belay.model.loop import Loop
from belay.operations import following, lifecycle, waiting
from belay.operations.cover import find_cover
from belay.operations.install.plugin import follow_update
from belay.operations.opening import open_context
from belay.operations.proposals import scan
from belay.operations.unseen import unseen
from belay.store import hosts, pruning, sessions
from belay.views.briefing import briefing

_OWN_COMMAND = r"\s*/(belay:)?belay-"
_STARTS_AFRESH = rf"{_OWN_COMMAND}(loop|resume|disarm)\b"


def at_start(event: Event, config: Config) -> Reply:
    follow_update()
    if not event.session_id:
        return Reply()
    with open_context(config, event.caller(), Watcher(event.abandoned)) as context:
        store, now = context.store, time.time()
        with store.transaction():
            if not twins.is_first(store, event):
                return Reply()
            pruning.prune(store, now=now)
            is_new_host = bool(event.host_pid and not hosts.session_of(store, event.host_pid))
            woken = lifecycle.enter(store, event.session_id, cwd=context.caller.cwd, host_pid=event.host_pid, now=now)
        moved = _follow(context, event, is_new_host=is_new_host)
        cover = find_cover(context)
        if cover.loop and event.text("source") == "compact":
            lifecycle.note_compaction(store, cover.loop, now=now)
        if cover.loop and cover.gate:
            return _brief(context, cover.loop, arrived=bool(woken or moved))
        if cover.gate and cover.gate.is_live and event.text("source") == "fork":
            return Reply(_stays(cover.gate))
        return Reply() if event.text("source") == "compact" else _offers(context, now)


def at_end(event: Event, config: Config) -> Reply:
    if event.session_id:
        with open_context(config, event.caller()) as context:
            lifecycle.leave(context.store, event.session_id, host_pid=event.host_pid, now=time.time())
    return Reply()


def at_prompt(event: Event, config: Config) -> Reply:
    prompt = event.text("prompt")
    with open_context(config, event.caller(), Watcher(event.abandoned)) as context:
        following.settle(context, event.transcript, host_pid=event.host_pid, patient=False)
        cover, session = find_cover(context), sessions.get(context.store, event.session_id)
        if cover.loop and not re.match(_OWN_COMMAND, prompt):  # belay's own commands start no turn
            waiting.turn_began(context, cover.loop, answered=False)
        if not lifecycle.is_typed(prompt, session):
            return Reply()
        lifecycle.user_typed(context.store, session)
        if cover.loop and cover.loop.cause == "question" and not re.match(r"\s*/[\w:-]+(\s|$)", prompt):
            return _answered(context, cover.loop)
        was_gated = session.gated_by or session.follows
        if cover.gate and was_gated and not find_cover(context).gate and not re.match(_STARTS_AFRESH, prompt):
            from belay.views import notices

            return Reply(notices.gate_lifted(cover.gate))
    return Reply()


def after_worktree_tool(event: Event, config: Config) -> Reply:
    """PostToolUse, for the tools that enter and leave a worktree. A subagent's own worktree is not the loop's."""
    if event.text("agent_id"):
        return Reply()
    with open_context(config, event.caller()) as context:
        loop = following.changed_worktree(context)
    return Reply(f"belay: the checks of {loop.slug} now run in {one_line(loop.cwd, 300)}.") if loop else Reply()


def _follow(context: Context, event: Event, *, is_new_host: bool) -> Loop | None:
    """Return the loop that has come along with the conversation, if one has."""
    if event.host_pid and event.text("agent_type") and event.text("source") == "startup":
        following.joined_team(context, event.host_pid)
    if event.text("source") != "fork":
        return None
    loop = following.forked(context, event.transcript, host_pid=event.host_pid, is_new_host=is_new_host)
    if loop and loop.state == "active" and loop.wait and waker.is_live(event):
        waiting.begin(context, loop, loop.wait, note="")
    return loop


def _answered(context: Context, loop: Loop) -> Reply:
    from belay.views import briefs

    if not (resumed := lifecycle.take_answer(context, loop)):
        return Reply()
    evidence = engine_of(resumed).evidence(context, resumed)
    opening = "The user has answered your question, so the loop is active again."
    return Reply(f"belay: {resumed.slug} is active again.", context=briefs.brief(resumed, evidence, opening=opening))


def _brief(context: Context, loop: Loop, *, arrived: bool) -> Reply:
    from belay.views import briefs, parts, waits  # most sessions start with no loop

    message = parts.about(loop, f"is {loop.state} again in this session.") if arrived else ""
    presence = waits.presence(loop, attended=context.caller.attends(loop), now=time.time())
    opening = f"A loop is {loop.state} in this session."
    if not context.caller.attends(loop):  # this event does not say the permission mode, so the reverse is not known
        opening += f" {presence}"
    return Reply(message, context=briefs.brief(loop, engine_of(loop).evidence(context, loop), opening=opening))


def _stays(loop: Loop) -> str:
    return f"belay: {loop.slug} stays with its first session, and its gate is on here too. /belay-resume takes it over."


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
