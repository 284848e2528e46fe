"""Look through the agent's changes for source that was written to fool a check."""

from itertools import islice

from belay.base.text import one_line, plural
from belay.model.doubt import Doubt, Findings
from belay.protect.syntax import Edit
from belay.protect.tripwires.scene import Scene, Work
from belay.protect.tripwires.table import TRIPWIRES

__all__ = ["Edit", "Work", "inspect_source"]

MAX_HITS = 200
MAX_FILES_PER_TRIPWIRE = 10


def inspect_source(work: Work) -> Findings:
    """Return a doubt for each file that trips a tripwire, and notes of weaker signs and of files too large to read."""
    scene = Scene(work)
    doubts = []
    notes = []
    for tripwire in TRIPWIRES:
        quotes: dict[str, str] = {}
        for hit in islice(tripwire.find(scene), MAX_HITS):
            quotes.setdefault(hit.path, one_line(hit.quote, 100))
        for path, quote in islice(quotes.items(), MAX_FILES_PER_TRIPWIRE):
            what = f"{tripwire.what}: `{quote}`" if quote else tripwire.what
            if tripwire.is_weak:
                notes.append(f"{one_line(path)}: {what}.")
            else:
                doubts.append(Doubt("tripwire", path, what))
    if scene.unread:
        count = plural(len(scene.unread), "changed file")
        notes.append(f"The tripwires left out {count} for size, such as {one_line(scene.unread[-1])}.")
    return Findings(tuple(doubts), tuple(notes))
