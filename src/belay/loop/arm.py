"""Arm a loop, on whichever engine the request calls for."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from belay.budget import cost
from belay.checks.schema import command_criterion, parse_checks
from belay.config import Config
from belay.errors import BelayError, UsageError
from belay.gate.policy import describe
from belay.jsonish import Json
from belay.loop import arm_embedded, arm_keyoku, lookup
from belay.loop.measure import Watcher, gated
from belay.loop.model import Caller, Loop
from belay.loop.request import ArmRequest
from belay.loop.status import status
from belay.project import settings
from belay.store import log, proposals, sessions
from belay.store.database import Store
from belay.text import one_line

MAX_BYTES = 64 * 1024
STILL_PROMPTS = (
    "Claude Code's own permission mode can still prompt, and the loop would wait there. "
    "Before you leave, switch to auto, dontAsk or bypassPermissions."
)


class NoChecks(UsageError):
    def __init__(self) -> None:
        super().__init__('a loop needs a check. Add --check "COMMAND", or write belay.toml with `belay init`.')


class Armed(NamedTuple):
    loop: Loop
    reply: Json


def arm(store: Store, config: Config, caller: Caller, request: ArmRequest, watcher: Watcher) -> Armed:
    """Arm a loop, or raise a BelayError that names the step that failed and the steps that were done."""
    steps: list[Json] = []
    with _step("scope", steps):
        request = _with_draft(store, config, caller, request)
        session_id = _session(caller, request)
    with _step("create", steps):
        earlier = lookup.by_name(store, request.goal) if request.goal else None
        loop = _draft(config, caller, request, session_id, earlier)
        _refuse_unsound(store, config, loop)
    with _step("arm", steps):
        if loop.engine == "keyoku":
            loop, warnings = arm_keyoku.arm(store, config, caller, loop, request, steps)
        else:
            loop, warnings = arm_embedded.arm(store, config, caller, loop, earlier, watcher, steps)
    steps.append({"step": "arm", "ok": True})
    if earlier and (request.commands or request.criteria):
        warnings.append(f"{loop.slug} keeps its own checks. To change them, arm a new loop.")
    if loop.unattended and caller.may_prompt:
        warnings.append(STILL_PROMPTS)
    with store.transaction():
        if request.proposal_id:
            proposals.set_status(store, request.proposal_id, "armed", now=time.time())
        if caller.session_id:
            sessions.update(store, caller.session_id, draft={})
    log.record(
        store,
        "loop",
        "arm",
        f"armed by {loop.armed_by}",
        session_id=session_id,
        loop_id=loop.id,
        excerpt=loop.objective,
    )
    now = status(store, config, Caller(caller.actor, session_id, loop.cwd), shown=loop)
    verify = (
        "belay runs the checks at every stop" if loop.engine == "embedded" else "run keyoku's goal_assess to verify"
    )
    reply = {"ok": True, "goal": now["goal"], "steps": steps, "status": now, "warnings": [*warnings, *now["warnings"]]}
    return Armed(
        loop, reply | {"next": f"Work on the objective; {verify}. You are held until they pass or a bound is hit."}
    )


def keep_draft(store: Store, session_id: str, request: ArmRequest) -> None:
    """Keep the user's flags while Claude drafts the checks, so that they do not depend on it passing them on."""
    given = {name: value for name, value in request._asdict().items() if value != ArmRequest._field_defaults[name]}
    sessions.update(store, session_id, draft=given | {"at": time.time()})


@contextmanager
def _step(name: str, steps: list[Json]) -> Iterator[None]:
    try:
        yield
    except BelayError as error:
        error.details = {"step": name, "steps": steps} | error.details
        raise


def _with_draft(store: Store, config: Config, caller: Caller, request: ArmRequest) -> ArmRequest:
    if request.allow_test_edits:
        lookup.require_consent(store, config, caller, "allow test edits", "/belay-loop with --allow-test-edits")
    draft = dict(sessions.get(store, caller.session_id or "").draft)
    if caller.actor == "user" or time.time() - draft.pop("at", 0) > 3600:
        return request
    draft["constraints"] = [*draft.get("constraints", ()), *request.constraints]
    return request._replace(**draft)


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


def _draft(config: Config, caller: Caller, request: ArmRequest, session_id: str | None, earlier: Loop | None) -> Loop:
    """The loop as requested. An earlier one supplies what the request leaves out."""
    if len(json.dumps(request, ensure_ascii=False).encode(errors="replace")) > MAX_BYTES:
        raise BelayError("the objective, checks and constraints are over 64 KB together. Move the detail to a file.")
    embedded = earlier is not None and earlier.engine == "embedded"
    cwd = Path(
        earlier.cwd if earlier and embedded else Path(caller.cwd, os.path.expanduser(request.cwd or ""))
    ).resolve()
    if not cwd.is_dir():
        raise BelayError(f"the folder {cwd} does not exist. Nothing was armed.")
    project = settings.load(cwd)
    loop = earlier or _defined(config, request, project)
    if project and not (earlier or request.commands or request.criteria):
        cwd = project.path.parent
    default_holds = config.max_continuations if loop.engine == "embedded" else 0
    iterations = request.max_iterations if loop.engine == "embedded" else None
    now = time.time()
    return loop._replace(
        constraints=tuple(dict.fromkeys([*loop.constraints, *request.constraints])),
        session_id=session_id,
        cwd=str(cwd),
        root=str(_project_root(cwd)),
        armed_at=now,
        armed_by=f"proposal:{request.proposal_id}" if request.proposal_id else caller.actor.replace("agent", "model"),
        unattended=request.unattended or (embedded and loop.unattended),
        protected=not request.allow_test_edits,
        ask_patterns=project.ask_patterns if project else (),
        max_holds=request.max_holds or iterations or loop.max_holds or default_holds,
        max_time_s=request.max_time_s or loop.max_time_s,
        max_cost=request.max_cost or loop.max_cost,
    ).enter("active", now=now)


def _defined(config: Config, request: ArmRequest, project: settings.Project | None) -> Loop:
    if not (request.objective or "").strip():
        raise UsageError('a loop needs an objective, as in /belay-loop fix the cart --check "pytest -q".')
    if request.criteria is not None and not isinstance(request.criteria, list):
        raise BelayError("criteria must be an array of {description, probe, assert}. Nothing was armed.")
    criteria = [*(request.criteria or ()), *map(command_criterion, request.commands)]
    if not (criteria := criteria or (project.criteria if project else [])):
        raise NoChecks
    checks = parse_checks(criteria)
    if request.timeout_s:
        timeout = {"timeoutMs": max(1, round(request.timeout_s * 1000))}
        checks = [check._replace(probe=check.probe | timeout) for check in checks]
    for_keyoku = config.engine == "keyoku" and request.criteria and not request.commands
    return Loop("", "", "keyoku" if for_keyoku else "embedded", request.objective or "", checks=tuple(checks))


def _refuse_unsound(store: Store, config: Config, loop: Loop) -> None:
    for check in loop.checks:
        if finding := gated(check, loop, config):
            raise BelayError(
                f"the check `{one_line(check.description, 80)}` is one that the gate stops: {describe(finding)} "
                "Checks run outside Claude Code's permissions, so nothing was armed. Use a check that only looks."
            )
    if loop.engine == "keyoku" and (loop.max_time_s or loop.max_cost):
        raise UsageError("--max-time and --max-cost bound embedded loops only. Use --max-iterations for a keyoku goal.")
    if loop.max_cost and not cost.is_reported(store, loop.session_id, now=loop.armed_at):
        raise BelayError(
            "nothing reports this session's cost, so --max-cost could not be kept and nothing was armed. "
            "Add belay's status line with /belay-setup (it does not run under `claude -p`), or use --max-time."
        )


def _project_root(cwd: Path) -> Path:
    """The repository around *cwd*. A home folder that is itself a repository is no project."""
    home = Path.home().resolve()
    inside = (folder for folder in (cwd, *cwd.parents) if not home.is_relative_to(folder))
    return next((folder for folder in inside if (folder / ".git").exists()), cwd)
