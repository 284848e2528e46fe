"""Compare the project with the record taken at arming."""

import os
from pathlib import Path

from belay.base.text import cap_bytes, clean, one_line
from belay.model.doubt import Doubt
from belay.protect import ledger, tree
from belay.protect import old_roles as roles
from belay.protect.ledger import Change

MAX_DIFF_BYTES = 4000
MAX_DIFF_LINES = 5000


def weakenings(folder: Path) -> list[Doubt]:
    """Return every way in which the checks now ask for less than they did at arming."""
    record = ledger.load(folder)
    changes = _changes(folder, record)
    if not changes:
        return []
    from belay.protect.judge import judge  # the parsers are slow to import

    return [
        Doubt("tests", one_line(change.path, 300), one_line(what, 160), diff, restorable=_restorable(change, record))
        for change, findings in judge(changes, record)
        for diff in [_diff(change)]
        for what in findings
    ]


def changed_files(folder: Path) -> list[tuple[str, str]]:
    """List what was added, modified or deleted since arming, in the order of the paths."""
    before = ledger.read_json(folder, ledger.LISTING)
    now = tree.contents(Path(ledger.load(folder).root))
    return [
        ("added" if path not in before else "deleted" if path not in now else "modified", one_line(path, 300))
        for path in sorted(before.keys() | now.keys())
        if before.get(path) != now.get(path)
    ]


def _changes(folder: Path, record: ledger.Ledger) -> list[Change]:
    """Read only the files whose status moved. One too large to hold is represented by its digest."""
    changes = []
    for path, entry in record.files.items():
        place = f"{record.root}/{path}"
        if entry.stamp == _stamp(place):
            continue
        digest, data = ledger.examine(place)
        if digest != entry.digest:
            old = _or_digest(ledger.original(folder, entry), entry.digest)
            changes.append(Change(path, entry.role, old, _or_digest(data, digest)))
    for path, role in record.newcomers().items():
        digest, data = ledger.examine(f"{record.root}/{path}")
        if digest:
            changes.append(Change(path, role, None, _or_digest(data, digest)))
    return sorted(changes, key=lambda change: change.path)


def _restorable(change: Change, record: ledger.Ledger) -> bool:
    entry = record.files.get(change.path)
    has_copy = entry is None or entry.size >= 0
    return has_copy and (change.role != roles.SOURCE or change.new is None)


def _stamp(path: str) -> str | None:
    try:
        return ledger.stamp(os.lstat(path))
    except OSError:
        return None


def _or_digest(data: bytes | None, digest: str) -> bytes | None:
    return b"\0" + digest.encode() if data is None and digest else data


def _diff(change: Change) -> str:
    import difflib

    if b"\0" in (change.old or b"") + (change.new or b""):
        return f"{one_line(change.path, 300)} is binary or very large, so there is no diff."
    old, new = (tree.decode(side).splitlines() for side in (change.old, change.new))
    if max(len(old), len(new)) > MAX_DIFF_LINES:  # difflib is quadratic
        return f"{one_line(change.path, 300)} has more than {MAX_DIFF_LINES:,} lines, so there is no diff."
    source = "/dev/null" if change.old is None else f"a/{change.path}"
    target = "/dev/null" if change.new is None else f"b/{change.path}"
    return cap_bytes(clean("\n".join(difflib.unified_diff(old, new, source, target, lineterm=""))), MAX_DIFF_BYTES)
