"""A goal that keyoku keeps."""

from collections.abc import Mapping
from typing import NamedTuple


class Goal(NamedTuple):
    id: str
    slug: str
    objective: str = ""
    status: str = "unknown"
    autonomy: str = "autonomous"
    used_iterations: float | None = None
    max_iterations: float | None = None
    last_assessed_at: str | None = None
    converged_at: str | None = None
    cwd: str = ""
    constraints: tuple[str, ...] = ()
    criteria: Mapping[str, str] = {}  # id: description

    @property
    def runs_by_itself(self) -> bool:
        return self.status == "active" and self.autonomy == "autonomous"
