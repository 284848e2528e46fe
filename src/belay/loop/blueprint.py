"""Turn a request into the loop that it asks for. Nothing is run or stored."""

import json
import os
import time
from pathlib import Path

from belay.base.config import Config
from belay.base.errors import BelayError, UsageError
from belay.base.text import one_line
from belay.checks.schema import command_criterion, parse_checks
from belay.loop.request import ArmRequest
from belay.model.loop import Caller, Loop
from belay.project import settings
from belay.project.root import project_root

MAX_BYTES = 64 * 1024
_ARMED_BY = {"user": "user", "agent": "model"}


class NoChecks(UsageError):
    def __init__(self) -> None:
        super().__init__('a loop needs a check. Add --check "COMMAND", or write belay.toml with `belay init`.')


def blueprint(
    config: Config, caller: Caller, request: ArmRequest, session_id: str | None, earlier: Loop | None
) -> Loop:
    """An *earlier* loop that is armed again supplies what the request leaves out."""
    if len(json.dumps(request, ensure_ascii=False).encode(errors="replace")) > MAX_BYTES:
        raise BelayError("the objective, checks and constraints are over 64 KB together. Move the detail to a file.")
    again = earlier if earlier and earlier.engine == "embedded" else None
    cwd = _folder(again.cwd if again else os.path.join(caller.cwd, os.path.expanduser(request.cwd or "")))
    project = settings.load(cwd)
    loop = earlier or _new(config, request, project)
    if project and not (earlier or request.commands or request.criteria):
        cwd = project.path.parent
    timeout = {"timeoutMs": max(1, round(request.timeout_s * 1000))} if request.timeout_s else {}
    max_holds = request.max_holds
    if loop.engine == "embedded":  # a keyoku goal has iterations of its own, and follows the config as it changes
        max_holds = max_holds or request.max_iterations or loop.max_holds or config.max_continuations
    now = time.time()
    return loop.enter("active", now=now)._replace(
        checks=tuple(check._replace(probe=check.probe | timeout) for check in loop.checks),
        constraints=tuple(dict.fromkeys([*loop.constraints, *request.constraints])),
        session_id=session_id,
        cwd=str(cwd),
        root=project_root(cwd, caller.project_dir),
        armed_at=now,
        armed_by=f"proposal:{request.proposal_id}" if request.proposal_id else _ARMED_BY[caller.actor],
        unattended=request.unattended or bool(again and again.unattended),
        protected=not request.allow_test_edits,
        ask_patterns=project.ask_patterns if project else (),
        max_holds=max_holds or 0,
        max_time_s=request.max_time_s or loop.max_time_s,
        max_cost=request.max_cost or loop.max_cost,
    )


def _folder(name: str) -> Path:
    if not os.path.isdir(name):
        raise BelayError(f"there is no folder {one_line(name, 200)}. Nothing was armed.")
    return Path(name).resolve()


def _new(config: Config, request: ArmRequest, project: settings.Project | None) -> Loop:
    if not (request.objective or "").strip():
        raise UsageError('a loop needs an objective, as in /belay-loop fix the cart --check "pytest -q".')
    if request.criteria is not None and not isinstance(request.criteria, list):
        raise BelayError("criteria must be an array of {description, probe, assert}. Nothing was armed.")
    criteria = [*(request.criteria or ()), *map(command_criterion, request.commands)]
    if not (criteria := criteria or (project.criteria if project else [])):
        raise NoChecks
    for_keyoku = config.engine == "keyoku" and request.criteria and not request.commands
    checks = tuple(parse_checks(criteria))
    return Loop("", "", "keyoku" if for_keyoku else "embedded", request.objective or "", checks=checks)
