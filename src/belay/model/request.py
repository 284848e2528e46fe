"""A request to arm a loop."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from belay.model.spec import Bounds, Options, Spec


class ArmRequest(NamedTuple):
    goal: str | None = None
    objective: str = ""
    commands: tuple[str, ...] = ()
    criteria: Any = None
    constraints: tuple[str, ...] = ()
    plan: str | None = None
    minimize: str | None = None
    maximize: str | None = None
    target: float | None = None
    timeout_s: float | None = None
    max_iterations: int | None = None
    confirm_autonomous: bool = False
    scope: Literal["session", "global"] = "session"
    session_id: str | None = None
    cwd: str | None = None
    proposal_id: str | None = None
    settings: Mapping[str, Any] = {}  # the bounds and options that were given


def from_arguments(arguments: Mapping[str, Any]) -> ArmRequest:
    fields = {name: value for name, value in arguments.items() if name in ArmRequest._fields}
    settings = {name: value for name, value in arguments.items() if name not in fields}
    return ArmRequest(**fields, settings=settings)


def with_settings(spec: Spec, settings: Mapping[str, Any]) -> Spec:
    """Return *spec* with these bounds and options. A list adds to the one that it has."""
    bounds = {name: value for name, value in settings.items() if name in Bounds._fields}
    options = {name: value for name, value in settings.items() if name in Options._fields}
    for name, value in options.items():
        if isinstance(value, tuple | list):
            options[name] = tuple(dict.fromkeys([*getattr(spec.options, name), *value]))
    return spec._replace(bounds=spec.bounds._replace(**bounds), options=spec.options._replace(**options))
