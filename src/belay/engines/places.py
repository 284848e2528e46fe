"""What the gate is told about a loop."""

from belay.base.config import Config
from belay.base.masking import safe
from belay.base.text import one_line
from belay.gate.finding import Finding, Place
from belay.model.loop import Loop


def place_for(loop: Loop, cwd: str, config: Config) -> Place:
    """Return the gate's view of a call made in *cwd*, with the project's patterns added to the user's."""
    patterns = config.ask_patterns + loop.place.ask_patterns
    overrides = config.allow_overrides + loop.options.allow
    return Place(loop.place.root, cwd, config._replace(ask_patterns=patterns, allow_overrides=overrides))


def describe(finding: Finding) -> str:
    """Return one sentence that is safe to store."""
    line = finding._replace(part=safe(finding.part), via=tuple(map(safe, finding.via))).line()
    return f"{line} [{one_line(finding.label, 40)}]."
