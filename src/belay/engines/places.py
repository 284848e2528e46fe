"""What the gate is told about a loop, and how its findings are worded."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from belay.base.config import Config
from belay.base.masking import safe
from belay.base.paths import write_private
from belay.base.text import one_line
from belay.checkpoints import Checkpoints
from belay.engines.backup import LoopBackup
from belay.gate.finding import Finding, Place
from belay.model.check import Check
from belay.model.loop import Loop

MAX_DESCRIBED = 8
MAX_CONTAINERS = 200


def place_for(loop: Loop, cwd: str, config: Config, checks: Iterable[Check] | None = None) -> Place:
    """Return the gate's view of a call made in *cwd*, with the loop's patterns added to the user's.

    What the user accepted with *checks*, by default all of the loop's, is let through.
    """
    patterns = config.ask_patterns + loop.place.ask_patterns
    overrides = config.allow_overrides + loop.options.allow
    accepted = frozenset(mark for check in (loop.checks if checks is None else checks) for mark in check.accepted)
    settings = config._replace(ask_patterns=patterns, allow_overrides=overrides)
    return Place(
        loop.place.root,
        cwd,
        settings,
        backup=backup_of(loop),
        accepted=accepted,
        armed_at=loop.armed_at,
        own_containers=partial(own_containers, loop),
    )


def own_containers(loop: Loop) -> list[str]:
    """Return the names of the latest containers that the agent has started during *loop*."""
    try:
        return (loop.folder / "containers").read_text("utf-8", "replace").split()
    except OSError:
        return []


def note_containers(loop: Loop, names: Sequence[str]) -> None:
    """Remember that the agent starts these. If that fails, removing one of them asks."""
    with suppress(OSError, UnicodeError):
        write_private(loop.folder / "containers", "\n".join([*own_containers(loop), *names][-MAX_CONTAINERS:]))


def backup_of(loop: Loop) -> LoopBackup | None:
    """Return None for a loop that has no checkpoints, such as a keyoku goal."""
    checkpoints = Checkpoints(loop.folder, Path(loop.cwd))
    return LoopBackup(checkpoints) if loop.progress.first or checkpoints.folder.exists() else None


def describe(finding: Finding) -> str:
    """Return one sentence that is safe to store."""
    line = finding._replace(part=safe(finding.part), via=tuple(map(safe, finding.via))).line()
    return f"{line} [{one_line(finding.label, 40)}]."


def describe_all(findings: Sequence[Finding]) -> str:
    """Return a sentence for each command among *findings*, on one line."""
    by_command: dict[tuple[str, tuple[str, ...]], Finding] = {}
    for finding in findings:
        by_command.setdefault((finding.part, finding.via), finding)
    sentences = [describe(finding) for finding in list(by_command.values())[:MAX_DESCRIBED]]
    if len(by_command) > MAX_DESCRIBED:
        sentences.append(f"And {len(by_command) - MAX_DESCRIBED} more.")
    return " ".join(sentences)
