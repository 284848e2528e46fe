"""What has changed in a project since a task began."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from belay.base.text import cap_bytes, clean, one_line
from belay.checkpoints import Checkpoints, kinds
from belay.checkpoints.records import Change, Checkpoint, Content, lineage
from belay.model.doubt import Doubt, DoubtKind
from belay.protect import roles
from belay.protect.tools import TOOLS, configures

MAX_DIFF_BYTES = 4000
MAX_DIFF_LINES = 5000
_MAX_TEXT_BYTES = 1 << 20


class Edit(NamedTuple):
    """A file that differs from the checkpoint. A side is None where the file does not exist."""

    path: str
    old: Content | None
    new: Content | None
    ignored: bool = False

    @property
    def old_text(self) -> str:
        return text_of(self.old)

    @property
    def new_text(self) -> str:
        return text_of(self.new)

    @property
    def verb(self) -> str:
        if self.old is None:
            return "added"
        return "changed" if self.new else "deleted"

    @property
    def is_only_line_ends(self) -> bool:
        if not (self.old and self.new):
            return False
        return self.old.data.replace(b"\r\n", b"\n") == self.new.data.replace(b"\r\n", b"\n")

    def doubt(self, kind: DoubtKind, what: str, *, restorable: bool) -> Doubt:
        return Doubt(kind, one_line(self.path, 300), one_line(what, 400), self.diff(), restorable)

    def diff(self) -> str:
        import difflib

        if self.ignored or kinds.is_secret(self.path) or self.path.endswith(".npmrc"):
            return ""
        old, new = self.old_text.splitlines(), self.new_text.splitlines()
        if "\0" in self.old_text + self.new_text or max(len(old), len(new)) > MAX_DIFF_LINES:  # difflib is quadratic
            return f"{one_line(self.path, 300)} is binary or very long, so there is no diff."
        source = f"a/{self.path}" if self.old else "/dev/null"
        target = f"b/{self.path}" if self.new else "/dev/null"
        lines = difflib.unified_diff(old, new, source, target, lineterm="")
        return cap_bytes(clean("\n".join(lines)), MAX_DIFF_BYTES)


def text_of(content: Content | None) -> str:
    return content.data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n") if content else ""


def edits_between(checkpoints: Checkpoints, start: str, now: str) -> list[Edit]:
    """Return the files that differ, in the order of their paths. Ignored files count only if they can steer a run."""
    changes = [change for change in checkpoints.changes(start, now) if _counts(change)]
    paths = [change.path for change in changes]
    old, new = checkpoints.read_many(start, paths), checkpoints.read_many(now, paths)
    edits = [Edit(change.path, old.get(change.path), new.get(change.path), change.ignored) for change in changes]
    edits += _out_of_sight(checkpoints, checkpoints.get(start), checkpoints.get(now))
    return sorted(edits, key=lambda edit: edit.path)


def armed_texts(root: Path, edits: list[Edit]) -> dict[str, str | None]:
    """Return what stands in for the edited files when a command is followed through the project as it was."""
    return {
        os.path.normpath(root / edit.path): edit.old_text if edit.old else None
        for edit in edits
        if edit.old is None or (len(edit.old.data) <= _MAX_TEXT_BYTES and not stat.S_ISLNK(edit.old.mode))
    }


def _counts(change: Change) -> bool:
    """An ignored file is a check's output or the user's data, unless a runner or a tool would load it."""
    if not change.ignored:
        return True
    return roles.role_by_path(change.path) in ("test", "hook", "tasks") or configures(change.path, TOOLS)


def _out_of_sight(checkpoints: Checkpoints, start: Checkpoint, now: Checkpoint) -> Iterator[Edit]:
    """Compare the tests that checkpoints have stopped holding, as they do once a folder is marked as a cache."""
    if (now.left_out, now.rebuildable) == (start.left_out, start.rebuildable):
        return
    unseen = now.unseen()
    lost = [path for path in checkpoints.files(start.id) if not unseen.isdisjoint(lineage(path))]
    protected = [path for path in lost if roles.role_by_path(path) != "source"]
    for path, old in checkpoints.read_many(start.id, protected).items():
        place = checkpoints.root / path
        new = Content(place.read_bytes(), old.mode) if place.is_file() and os.access(place, os.R_OK) else None
        if new != old:
            yield Edit(path, old, new)
