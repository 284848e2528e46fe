"""A plan as lines of text."""

import os
from pathlib import Path

from belay.base.text import clean, plural
from belay.operations.install.entries import PROMPT_FOLDERS
from belay.operations.install.files import Action, Change
from belay.operations.install.plan import Plan
from belay.operations.install.receipt import Receipt

_DONE: dict[Action, str] = {"create": "Created", "edit": "Edited", "remove": "Removed"}


def lines(plan: Plan, *, dry_run: bool) -> list[str]:
    """Say what changes. In a dry run the lines of the diff follow each file, starting with @, + or -."""
    text = []
    prompts: dict[tuple[Path, Action], list[Path]] = {}
    for change in plan.changes:
        if change.kind == "file":
            prompts.setdefault((change.path.parent, change.action), []).append(change.path)
            continue
        text.append(_headline(change, dry_run=dry_run))
        text += change.diff if dry_run else _backup_line(plan, change)
    for (folder, action), files in prompts.items():
        count = plural(len(files), PROMPT_FOLDERS[folder.name])
        text.append(f"{_verb(action, dry_run=dry_run)} {count} in {short(folder)}")
        if dry_run:
            sign = "-" if action == "remove" else "+"
            text += [f"{sign} {path.name}" for path in files]
    return [clean(line) for line in [*text, *plan.notes]]


def outcome(plan: Plan, *, dry_run: bool) -> str:
    if not plan.changes:
        return "There is nothing to remove." if plan.undone else "belay is set up: nothing to change."
    if dry_run:
        return "This was a dry run: none of your files was changed."
    return "belay's entries are removed." if plan.undone else "belay is set up for new Claude Code sessions."


def short(path: Path | str) -> str:
    """Write a path with ~ for the home folder."""
    path = Path(path)
    if path.is_relative_to(Path.home()):
        path = "~" / path.relative_to(Path.home())
    return str(path)


def _headline(change: Change, *, dry_run: bool) -> str:
    line = f"{_verb(change.action, dry_run=dry_run)} {short(change.path)}"
    if change.kind == "link" and change.after:
        line += f" -> {short(os.fsdecode(change.after))}"
    return line


def _verb(action: Action, *, dry_run: bool) -> str:
    return f"Would {action}" if dry_run else _DONE[action]


def _backup_line(plan: Plan, change: Change) -> list[str]:
    backup = Receipt().backup(change.path)
    if plan.undone or backup is None:
        return []
    return [f"  the original is saved as {short(backup)}"]
