"""A plan as lines of text, and as JSON."""

import os
from pathlib import Path
from typing import Any

from belay.base.text import clean, plural
from belay.operations.install.files import Change
from belay.operations.install.plan import Plan
from belay.operations.install.receipt import Receipt

_DONE = {"create": "Created", "edit": "Edited", "remove": "Removed"}


def lines(plan: Plan, *, dry_run: bool) -> list[str]:
    """Say what changes. In a dry run the lines of the diff follow each file, starting with @, + or -."""
    text = []
    commands: dict[str, list[Change]] = {}
    for change in plan.changes:
        if change.kind == "file":
            commands.setdefault(change.action, []).append(change)
        else:
            target = f" -> {short(os.fsdecode(change.after))}" if change.kind == "link" and change.after else ""
            text.append(f"{_verb(change.action, dry_run)} {short(change.path)}{target}")
            text += change.diff if dry_run else _backup_line(plan, change)
    for action, changes in commands.items():
        folder = short(changes[0].path.parent)
        text.append(f"{_verb(action, dry_run)} {plural(len(changes), 'slash command')} in {folder}")
        if dry_run:
            text += [f"{'-' if action == 'remove' else '+'} {change.path.name}" for change in changes]
    return [clean(line) for line in [*text, *plan.notes]]


def outcome(plan: Plan, *, dry_run: bool) -> str:
    if not plan.changes:
        return "There is nothing to remove." if plan.undone else "belay is set up: nothing to change."
    if dry_run:
        return "This was a dry run: none of your files was changed."
    return "belay's entries are removed." if plan.undone else "belay is set up for new Claude Code sessions."


def as_json(plan: Plan, *, dry_run: bool) -> dict[str, Any]:
    changes = [
        {"path": str(change.path), "action": change.action} | ({"patch": change.patch} if change.kind == "json" else {})
        for change in plan.changes
    ]
    return {"ok": True, "dry_run": dry_run, "changes": changes, "notes": plan.notes}


def short(path: Path | str) -> str:
    """Write a path with ~ for the home folder."""
    path = Path(path)
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)


def _verb(action: str, dry_run: bool) -> str:
    return f"Would {action}" if dry_run else _DONE[action]


def _backup_line(plan: Plan, change: Change) -> list[str]:
    backup = None if plan.undone else Receipt().backup(change.path)
    return [f"  the original is saved as {short(backup)}"] if backup else []
