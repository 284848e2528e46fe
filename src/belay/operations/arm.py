"""Arm a loop, on whichever engine the request calls for."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from belay.base.errors import BelayError, UsageError
from belay.base.text import one_line
from belay.engines import seats
from belay.engines.context import Context
from belay.engines.protocol import Arming
from belay.engines.registry import engine_of
from belay.model.caller import Caller
from belay.model.loop import Loop
from belay.model.replies.changes import Armed, ArmingStep, StepName
from belay.model.request import ArmRequest, from_arguments
from belay.operations import cost, drafts, lookup
from belay.operations.blueprint import blueprint
from belay.operations.install.wiring import has_hook
from belay.operations.status import status_of
from belay.store import log, loops, proposals, sessions
from belay.store import steps as stored_steps

STILL_PROMPTS = (
    "Claude Code's own permission mode prompts, and with nobody there every such call is turned back. "
    "Before you leave, switch to auto, dontAsk or bypassPermissions."
)


def arm(context: Context, **arguments: Any) -> Armed:
    """Arm a loop, or raise a BelayError that names the step that failed and the steps that were done."""
    steps: list[ArmingStep] = []
    with _step("scope", steps):
        _require_a_fixed_folder()
        request = _permitted(context, from_arguments(arguments))
        session_id = _session(context.caller, request)
    with _step("create", steps):
        earlier = lookup.by_name(context, request.goal) if request.goal else None
        loop = blueprint(context, request, session_id, earlier)
    with _step("arm", steps):
        loop, warnings = _seat(context, Arming(loop, request, earlier, steps))
    steps.append(ArmingStep("arm"))
    _record(context, loop)
    status = status_of(context._replace(caller=Caller(context.caller.actor, session_id, loop.cwd)), loop)
    warnings += [*_surprises(context.caller, request, loop), *status.warnings]
    return Armed(loop, status, tuple(steps), tuple(warnings), tuple(stored_steps.of_loop(context.store, loop.id)))


@contextmanager
def _step(name: StepName, steps: list[ArmingStep]) -> Iterator[None]:
    try:
        yield
    except BelayError as error:
        error.details = {"step": name, "steps": steps} | error.details
        raise


def _require_a_fixed_folder() -> None:
    """Hooks run in the agent's current folder, so its first `cd` would hide a relative one, and the gate with it."""
    named = os.environ.get("BELAY_DIR")
    if named and not os.path.isabs(named):
        raise BelayError(
            f"BELAY_DIR is '{one_line(named, 80)}', which is not an absolute path, so nothing was armed. "
            "Write it out in full, with no ~, then start Claude Code again."
        )


def _permitted(context: Context, request: ArmRequest) -> ArmRequest:
    caller = context.caller
    if caller.actor == "user":
        return request
    if draft := sessions.get(context.store, caller.session_id or "").draft:
        return drafts.completed(from_arguments(draft), request)
    if caller.session_id and request.session_id not in (None, "", caller.session_id):
        raise BelayError("that is not this session's id, so nothing was armed. Leave it out: belay fills it in.")
    return request


def _session(caller: Caller, request: ArmRequest) -> str | None:
    if request.scope == "global":
        if request.session_id:
            raise BelayError("a global loop holds every session under its folder, so it takes no session id.")
        return None
    session_id = request.session_id or caller.session_id
    if not session_id:
        raise BelayError(
            "no session is known, so nothing was armed. Use /belay-loop inside Claude Code, name one with "
            "--session-id (session_id), or hold every session under this folder with --scope global."
        )
    if not re.fullmatch(r"[\w.:-]{1,128}", session_id, re.ASCII):
        raise UsageError(f"'{one_line(session_id, 60)}' is not a session id. /status in Claude Code shows it.")
    return session_id


def _seat(context: Context, arming: Arming) -> tuple[Loop, list[str]]:
    loop, _, earlier, _ = arming
    if occupant := seats.occupant(context.store, loop):
        lookup.consent(context, f"replace the loop {occupant.slug}", "/belay-loop")
    role = context.caller.role_for(earlier or loop)
    with context.store.transaction():
        stored = loops.get(context.store, loop.id)
        if stored and stored.allows("adopt", role):
            # Taking up a parked loop refills nothing and keeps its checks, so a scheduled session may do it.
            adopted = stored.in_session(loop.session_id)._replace(armed_by=loop.armed_by)
            return seats.seat(context, adopted, "adopt", role)[0], []
    engine = engine_of(loop)
    if earlier and engine.runs_checks:
        lookup.consent(context, f"arm {earlier.slug} again", f"/belay-loop --goal {earlier.slug}")
    if loop.bounds.max_cost and engine.runs_checks:
        cost.require_a_source(context.store, loop.session_id)
    return engine.arm(context, arming)


def _record(context: Context, loop: Loop) -> None:
    store = context.store
    with store.transaction():
        if loop.proposal_id:
            proposals.set_status(store, loop.proposal_id, "armed", now=time.time())
        if context.caller.session_id:
            sessions.update(store, context.caller.session_id, draft={})
    reason, objective = f"armed by {loop.armed_by}", loop.spec.objective
    log.record(store, "loop", "arm", reason, session_id=loop.session_id, loop_id=loop.id, excerpt=objective)


def _surprises(caller: Caller, request: ArmRequest, loop: Loop) -> Iterator[str]:
    if request.goal and (request.commands or request.criteria or request.plan or request.minimize or request.maximize):
        yield f"{loop.slug} keeps its own checks. To change them, use /belay-amend or arm a new loop."
    if loop.checks and caller.project_dir not in ("", loop.cwd) and not request.cwd:
        yield f"The checks run in {loop.cwd}, which is not where this session started. --cwd chooses another folder."
    started_in = Path(caller.project_dir or caller.cwd)
    if has_hook("stop", started_in) and not has_hook("wake", started_in):
        yield "belay's hooks are out of date, so an outage or a dialog would stop the work. Run `belay install` again."
    if loop.bounds.max_cost is not None and cost.is_shared(loop.cwd):
        yield "tokenroom keeps one session's cost at a time, so another can hide this one's. /belay-setup fixes that."
    if loop.options.unattended and caller.actor == "user" and caller.may_prompt:
        yield STILL_PROMPTS
