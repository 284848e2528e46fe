"""Turn a request into the loop that it asks for. Nothing is run or stored."""

import json
import os
import re
import time
from pathlib import Path

from belay.base.errors import BelayError, UsageError
from belay.base.text import one_line
from belay.checks.schema import command_criterion, parse_checks
from belay.engines.context import Context
from belay.engines.registry import engine_for, engine_of
from belay.model.caller import Caller
from belay.model.check import Author, Check
from belay.model.loop import Loop, Place
from belay.model.request import ArmRequest, with_settings
from belay.model.spec import Spec
from belay.operations.kinds_of_work import plan_or_metric
from belay.project import settings
from belay.project.root import project_root

MAX_BYTES = 64 * 1024
_ARMED_BY = {"user": "user", "agent": "model"}


class NoChecks(UsageError):
    def __init__(self) -> None:
        super().__init__('a loop needs a check. Add --check "COMMAND", or write belay.toml with `belay init`.')


def blueprint(context: Context, request: ArmRequest, session_id: str | None, earlier: Loop | None) -> Loop:
    """An *earlier* loop that is armed again supplies all that the request leaves out."""
    caller = context.caller
    if len(json.dumps(request, ensure_ascii=False).encode(errors="replace")) > MAX_BYTES:
        raise BelayError("the objective, checks and constraints are over 64 KB together. Move the detail to a file.")
    if earlier and engine_of(earlier).runs_checks:
        cwd = _folder(earlier.cwd)
    else:
        cwd = _folder(os.path.join(caller.cwd, os.path.expanduser(request.cwd or "")))
    project = settings.load(cwd)
    loop = earlier or Loop("", "", engine_for(request, context.config), _spec(request, caller, project))
    if project and project.criteria and not (earlier or request.commands or request.criteria):
        cwd = project.path.parent
    spec = with_settings(loop.spec, request.settings)._replace(
        checks=tuple(_with_timeout(check, request.timeout_s) for check in loop.spec.checks),
        constraints=tuple(dict.fromkeys([*loop.spec.constraints, *request.constraints])),
    )
    if project and not earlier:
        known_failures = tuple(dict.fromkeys([*project.known_failures, *spec.options.known_failures]))
        spec = spec._replace(options=spec.options._replace(known_failures=known_failures))
    if spec.metric:
        spec = spec._replace(metric=spec.metric._replace(check=_with_timeout(spec.metric.check, request.timeout_s)))
    place = Place(
        session_id=session_id,
        cwd=str(cwd),
        root=project_root(cwd, caller.project_dir),
        ask_patterns=project.ask_patterns if project else (),
        env_digest=project.env_digest if project else "",
    )
    armed_by = f"proposal:{request.proposal_id}" if request.proposal_id else _ARMED_BY[caller.actor]
    return loop._replace(spec=spec, place=place, armed_at=time.time(), armed_by=armed_by)


def _folder(name: str) -> Path:
    if not os.path.isdir(name):
        raise BelayError(f"there is no folder {one_line(name, 200)}. Nothing was armed.")
    folder = Path(name).resolve()
    if re.search("[\udc80-\udcff]", str(folder)):
        raise BelayError(f"the path {one_line(str(folder), 200)} is not UTF-8. Nothing was armed. Rename that folder.")
    return folder


def _spec(request: ArmRequest, caller: Caller, project: settings.Project | None) -> Spec:
    spec = plan_or_metric(request, caller)
    if not (request.objective.strip() or spec.objective):
        raise UsageError('a loop needs an objective, as in /belay-loop fix the cart --check "pytest -q".')
    checks = _checks(request, caller.actor, project)
    if not (checks or spec.plan or spec.metric):
        raise NoChecks
    return spec._replace(objective=request.objective if request.objective.strip() else spec.objective, checks=checks)


def _checks(request: ArmRequest, author: Author, project: settings.Project | None) -> tuple[Check, ...]:
    if request.criteria is not None and not isinstance(request.criteria, list):
        raise BelayError("criteria must be an array of {description, probe, assert}. Nothing was armed.")
    criteria = [*(request.criteria or ()), *map(command_criterion, request.commands)]
    if project and not criteria:
        criteria, author = project.criteria, "project"
    return tuple(check._replace(author=author) for check in parse_checks(criteria)) if criteria else ()


def _with_timeout(check: Check, timeout_s: float | None) -> Check:
    if timeout_s is None:
        return check
    return check._replace(probe=check.probe | {"timeoutMs": max(1, round(timeout_s * 1000))})
