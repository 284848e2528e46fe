"""Where a session's loop stands, from the last results. Nothing is run, and nothing is changed."""

import os
import time
from pathlib import Path

from belay.base.config import Config
from belay.engines.context import Context
from belay.engines.registry import ENGINES, engine_of
from belay.model.caller import Caller
from belay.model.decide import decide_stop
from belay.model.evidence import Moment, Ruling
from belay.model.loop import Loop
from belay.model.replies.status import CapsUsed, Status
from belay.operations import counting, lifecycle, lookup
from belay.operations.budget import read_budget
from belay.operations.cover import find_cover
from belay.operations.install.wiring import read_settings, stack
from belay.operations.proposals import scan
from belay.operations.unseen import unseen
from belay.store import markers, requests, sessions


def status(
    context: Context, *, goal: str | None = None, session_id: str | None = None, cwd: str | None = None
) -> Status:
    """Describe the loop that is named, or else the caller's, with the verdict that a stop would get."""
    caller = context.caller
    if session_id or cwd:
        folder = os.path.realpath(os.path.join(caller.cwd, cwd or ""))
        context = context._replace(caller=Caller(caller.actor, session_id or caller.session_id, folder))
    if not goal:
        return status_of(context, lookup.to_show(context))
    loop = lookup.by_name(context, goal)
    context = context.seen_from(session_id or loop.session_id or caller.session_id)
    found, gate = status_of(context, loop), find_cover(context).gate
    return found._replace(gate_on=found.gate_on and gate is not None and gate.id == loop.id)


def status_of(context: Context, loop: Loop | None) -> Status:
    store, config, now = context.store, context.config, time.time()
    session_id = context.caller.session_id or _session_to_look_from(loop)
    context = context.seen_from(session_id)
    cover = find_cover(context)
    if cover.loop and (loop is None or loop.id == cover.loop.id):
        loop = cover.loop
    is_gated = cover.gate is not None and _hooks_run(context)
    if loop and engine_of(loop).runs_checks:
        loop = lifecycle.as_it_stands(store, loop)
        is_gated = is_gated and not (loop.state == "parked" and cover.loop and cover.loop.id == loop.id)
        is_gated = is_gated and markers.armed(session_id or "", context.caller.folders)
    moment = Moment(now, read_budget(store, config, session_id, now=now))
    return Status(
        ruling=_foreseen(context, loop, moment) if loop else None,
        absence=cover.absence,
        session_id=session_id,
        gate_on=config.gate_enabled and is_gated,
        requests_waiting=len(requests.waiting(store, loop.id)) if loop else 0,
        budget=moment.budget,
        caps=_caps(context, apply=config.caps_scope == "always" or is_gated, now=now),
        left_behind=_left_behind(context, loop, now),
        unseen=None if loop else unseen(context, now=now),
        proposals_open=scan.count_open(context, now=now),
        stack=stack(Path(context.caller.cwd)),
        config=config,
        warnings=config_warnings(config),
    )


def config_warnings(config: Config) -> tuple[str, ...]:
    if not (config.ask_patterns or config.allow_overrides):
        return config.warnings
    from belay.gate.judge import pattern_warnings  # most users have no patterns to compile

    return (*config.warnings, *pattern_warnings(config))


def _hooks_run(context: Context) -> bool:
    """The database may say that the gate is on when no hook would get as far as asking it."""
    caller = context.caller
    are_disabled = read_settings(Path(caller.project_dir or caller.cwd)).value("disableAllHooks") is True
    return not are_disabled or sessions.get(context.store, caller.session_id or "").hooks_kept


def _session_to_look_from(loop: Loop | None) -> str | None:
    if loop:
        return loop.session_id
    return next(filter(None, (engine.pinned_session() for engine in ENGINES.values())), None)


def _foreseen(context: Context, loop: Loop, moment: Moment) -> Ruling:
    evidence = engine_of(loop).evidence(context, loop)
    return Ruling(decide_stop(loop, evidence, moment, context.config), loop, evidence, moment)


def _caps(context: Context, *, apply: bool, now: float) -> CapsUsed:
    if not context.caller.session_id:
        return CapsUsed(apply, subagents=None, searches=None)
    tally = counting.current(context.store, context.caller.session_id, now=now)
    return CapsUsed(apply, subagents=tally.live, searches=tally.searches)


def _left_behind(context: Context, shown: Loop | None, now: float) -> tuple[str, ...]:
    if shown and shown.is_live:
        return ()
    parked = lifecycle.left_behind(context.store, context.caller.cwd, now=now)
    return tuple(loop.slug for loop in parked if shown is None or loop.id != shown.id)
