"""Read the flags that make a loop a plan or a metric."""

import os

from belay.base.errors import UsageError
from belay.checks.schema import command_criterion, parse_checks
from belay.model.caller import Caller
from belay.model.request import ArmRequest
from belay.model.spec import Bounds, Metric, Plan, Spec

PLAN_TIME_S = 12 * 3600


def plan_or_metric(request: ArmRequest, caller: Caller) -> Spec:
    """Return a specification with only the plan or the metric that *request* names, and a default objective."""
    given = [flag for flag in ("plan", "minimize", "maximize") if getattr(request, flag) is not None]
    if len(given) > 1:
        raise UsageError(
            f"--{given[0]} and --{given[1]} cannot share a loop. Nothing was armed. Arm one, then the other."
        )
    if request.minimize is not None or request.maximize is not None:
        metric = _metric(request, caller)
        return Spec(f"{metric.direction} {metric.check.description}", metric=metric)
    if request.target is not None:
        raise UsageError("--target needs a metric. Add --minimize COMMAND or --maximize COMMAND.")
    if request.plan is None:
        return Spec()
    # In Claude Code, people name a file as @FILE.
    path = os.path.join(caller.cwd, os.path.expanduser(request.plan))
    if request.plan.startswith("@") and not os.path.exists(path):
        path = os.path.join(caller.cwd, request.plan[1:])
    plan = Plan(os.path.normpath(path), size=0)
    return Spec(f"work through {os.path.basename(plan.path)}", plan=plan, bounds=Bounds(max_time_s=PLAN_TIME_S))


def _metric(request: ArmRequest, caller: Caller) -> Metric:
    command = request.minimize or request.maximize or ""
    if not command.strip():
        raise UsageError('a metric needs a command, as in --minimize "python bench.py".')
    (check,) = parse_checks([command_criterion(command)])
    check = check._replace(id="metric", author=caller.actor)
    return Metric(check, "minimize" if request.minimize else "maximize", request.target)
