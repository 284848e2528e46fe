"""The gate's answer about one call: what to ask about, and what to save before the call may run."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from belay.gate.finding import CONTROL, DELETE, DISCARD, UNSAVED, Finding
from belay.gate.paths import below
from belay.shell.unknown import known, wildcard


class Ruling(NamedTuple):
    """The call passes if there are no *findings* and everything in `to_save` has been saved."""

    findings: tuple[Finding, ...] = ()  # the gravest first, then in the order in which they would happen
    at_risk: tuple[Finding, ...] = ()  # each has an `unless_saved`
    seal: str = ""  # changes when a script or other file behind the findings does
    freed: tuple[Finding, ...] = ()  # an override lets these through, whether or not what they destroy can be saved
    containers: tuple[str, ...] = ()  # the names of those that the call starts

    @classmethod
    def of(cls, found: Iterable[Finding], seal: str = "") -> "Ruling":
        distinct = _distinct(found)
        standing = [finding for finding in distinct if not (finding.freed or finding.unless_saved)]
        standing.sort(key=lambda finding: not finding.protected)
        at_risk = [finding for finding in distinct if finding.unless_saved and not finding.freed]
        freed = [finding for finding in distinct if finding.freed]
        return cls(tuple(standing), tuple(at_risk), seal, tuple(freed))

    @property
    def everything(self) -> tuple[Finding, ...]:
        return (*self.findings, *self.at_risk, *self.freed)

    @property
    def needs_checkpoint(self) -> bool:
        """Whether the call may destroy files in the project. One that asks counts, since the user may allow it."""
        return any(each.unless_saved or each.label in (DISCARD, DELETE, UNSAVED) for each in self.everything)

    @property
    def to_save(self) -> list[str]:
        """The absolute paths to save. Where a name is only known when the call runs, its whole folder is saved."""
        paths = [finding.unless_saved for finding in self.everything if finding.unless_saved]
        return list(dict.fromkeys(map(_known_part, paths)))

    def despite(self, unsaved: Iterable[str]) -> list[Finding]:
        """Return the findings that stand because the absolute paths *unsaved* could not be saved."""
        paths = list(unsaved)
        return [each for each in self.at_risk if any(_reaches(each.unless_saved, path) for path in paths)]


def _distinct(found: Iterable[Finding]) -> list[Finding]:
    """Drop repeats, except among acts on the loop: a grant covers one of those, so each one counts."""
    distinct = []
    seen = set()
    for finding in found:
        if finding not in seen or finding.label == CONTROL:
            distinct.append(finding)
        seen.add(finding)
    return distinct


def _known_part(path: str) -> str:
    while not known(path):
        path = os.path.dirname(path)
    return path


def _reaches(target: str, path: str) -> bool:
    """Tell whether destroying *target* would touch *path*. `find` meets a name at any depth."""
    if known(target):
        return path == target or below(path, target) or below(target, path)
    folder = _known_part(target)
    pattern = wildcard(os.path.basename(target))
    return below(path, folder) and any(fnmatchcase(name, pattern) for name in path.removeprefix(folder).split("/"))
