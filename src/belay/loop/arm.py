"""Arm a loop, on whichever engine the request calls for."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from belay.base.config import Config
from belay.base.errors import BelayError, UsageError
from belay.base.jsonish import Json
from belay.base.text import one_line
from belay.budget import cost
from belay.loop import arm_embedded, arm_keyoku, drafts, lookup
from belay.loop.blueprint import blueprint
from belay.loop.measure import Watcher, gated
from belay.loop.request import ArmRequest
from belay.loop.status import status
from belay.model.loop import Caller, Loop
from belay.operations.gating import describe
from belay.store import log, proposals, sessions
from belay.store.database import Store

STILL_PROMPTS = (
    "Claude Code's own permission mode can still prompt, and the loop would wait there. "
    "Before you leave, switch to auto, dontAsk or bypassPermissions."
)
_NEXT = {
    "embedded": "Work on the objective. belay runs the checks at every stop, and holds you until they pass.",
    "keyoku": "Run keyoku's goal_assess, then work on what is unmet. belay holds you until the goal converges.",
}


def arm(store: Store, config: Config, caller: Caller, request: ArmRequest, watcher: Watcher) -> Json:
    """Arm a loop, or raise a BelayError that names the step that failed and the steps that were done."""
    steps: list[Json] = []
    with _step("scope", steps):
        request = _permitted(store, config, caller, request)
        session_id = _session(caller, request)
    with _step("create", steps):
        earlier = lookup.by_name(store, request.goal) if request.goal else None
        loop = blueprint(config, caller, request, session_id, earlier)
        _refuse_unsound(store, config, loop)
    with _step("arm", steps):
        if loop.engine == "keyoku":
            loop, warnings = arm_keyoku.arm(store, config, caller, loop, request, steps)
        else:
            loop, warnings = arm_embedded.arm(store, config, caller, loop, earlier, watcher, steps)
    steps.append({"step": "arm", "ok": True})
    _record(store, caller, loop)
    now = status(store, config, Caller(caller.actor, session_id, loop.cwd), shown=loop)
    warnings += [*_surprises(caller, request, loop), *now["warnings"]]
    return {
        "ok": True,
        "goal": now["goal"],
        "steps": steps,
        "status": now,
        "warnings": warnings,
        "next": _NEXT[loop.engine],
    }


@contextmanager
def _step(name: str, steps: list[Json]) -> Iterator[None]:
    try:
        yield
    except BelayError as error:
        error.details = {"step": name, "steps": steps} | error.details
        raise


def _permitted(store: Store, config: Config, caller: Caller, request: ArmRequest) -> ArmRequest:
    if caller.actor == "user":
        return request
    if draft := sessions.get(store, caller.session_id or "").draft:
        return drafts.completed(draft, request)
    if caller.session_id and request.session_id not in (None, "", caller.session_id):
        raise BelayError("that is not this session's id, so nothing was armed. Leave it out: belay fills it in.")
    if request.allow_test_edits:
        lookup.require_consent(store, config, caller, "allow test edits", "/belay-loop with --allow-test-edits")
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


def _refuse_unsound(store: Store, config: Config, loop: Loop) -> None:
    for check in loop.checks:
        if finding := gated(check, loop, config):
            raise BelayError(
                f"the check `{log.safe(check.description, 80)}` is one that the gate stops: {describe(finding)} "
                "Checks run outside Claude Code's permissions, so nothing was armed. Use a check that only looks."
            )
    if loop.engine == "keyoku" and (loop.max_time_s or loop.max_cost):
        raise UsageError("--max-time and --max-cost bound embedded loops only. Use --max-iterations for a keyoku goal.")
    if loop.max_cost and not cost.is_reported(store, loop.session_id, now=loop.armed_at):
        raise BelayError(
            "nothing reports this session's cost, so --max-cost could not be kept and nothing was armed. "
            "Add belay's status line with /belay-setup (it does not run under `claude -p`), or use --max-time."
        )


def _record(store: Store, caller: Caller, loop: Loop) -> None:
    with store.transaction():
        if loop.proposal_id:
            proposals.set_status(store, loop.proposal_id, "armed", now=time.time())
        if caller.session_id:
            sessions.update(store, caller.session_id, draft={})
    reason = f"armed by {loop.armed_by}"
    log.record(store, "loop", "arm", reason, session_id=loop.session_id, loop_id=loop.id, excerpt=loop.objective)


def _surprises(caller: Caller, request: ArmRequest, loop: Loop) -> Iterator[str]:
    if request.goal and (request.commands or request.criteria):
        yield f"{loop.slug} keeps its own checks. To change them, arm a new loop."
    if loop.checks and caller.project_dir not in ("", loop.cwd) and not request.cwd:
        yield f"The checks run in {loop.cwd}, which is not where this session started. --cwd chooses another folder."
    if loop.unattended and caller.may_prompt:
        yield STILL_PROMPTS
