"""What one run of one check came to."""

from typing import NamedTuple


class Result(NamedTuple):
    id: str
    description: str
    passed: bool
    outcome: str  # passed, failed, timeout or cannot-start
    detail: str  # one short line, such as "exited 1"
    excerpt: str  # the most useful lines of a failure's output; empty for a pass
    log: str | None  # the path of the full output
    duration_s: float
    signature: str  # equal for two runs that failed in the same way; empty for a pass
