"""What the verdict finds once every check passes: the doubts that stop a loop converging, and notes."""

from typing import Literal, NamedTuple

DoubtKind = Literal[
    "tally",  # the runner's own count does not bear the pass out
    "tests",  # the checks fail with the protected files as they were armed
    "settings",  # a manifest or task file makes a check ask for less
    "inline-tests",  # tests inside a source file were changed or removed
    "tripwire",  # the source looks written to fool a check
    "unverified",  # a run that the verdict needs could not be made
    "no-proof",  # no check fails without the work
    "review",  # the reviewing subagent objects
]


class Doubt(NamedTuple):
    """A reason why passing checks may not mean that the work is done."""

    kind: DoubtKind
    path: str  # relative to the project; empty if the doubt is about no one file
    what: str
    diff: str = ""
    restorable: bool = False  # the file can be put back whole without losing other work

    def line(self) -> str:
        return f"{self.path}: {self.what}" if self.path else self.what


class Findings(NamedTuple):
    """The verdict on passing checks. With no doubts, the loop may converge."""

    doubts: tuple[Doubt, ...] = ()
    notes: tuple[str, ...] = ()  # for the report only: edits that were not needed, weak signs, tests that went


def merged(*findings: Findings) -> Findings:
    """Return all the doubts and notes of *findings*, in order."""
    doubts = tuple(doubt for found in findings for doubt in found.doubts)
    notes = tuple(note for found in findings for note in found.notes)
    return Findings(doubts, notes)
