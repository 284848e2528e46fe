"""Fingerprints that tell whether what the user accepted is still what would run."""

import json
from collections.abc import Iterable

from belay.gate.finding import TOO_LARGE, UNSAVED, Finding
from belay.shell.command import Command
from belay.shell.scope import Scope

_MAX_HASHED = 16_000_000


def action_of(command: Command) -> str:
    """Identify *command* by its words, its folder and the file that it stands in, wherever the project lies."""
    scope = command.scope
    parts = [part.replace(scope.site.root, "") for part in (scope.cwd, scope.file, command.stdin, *command.argv)]
    # A file that the words name and that was read, such as the SQL to run, is part of the action.
    files = [path for word in command.argv[:20] if (path := scope.resolved(word)) in scope.site.files_read]
    return seal_of(parts, files)


def mark_of(finding: Finding, action: str, scope: Scope) -> str:
    """Identify what was found about an *action*."""
    if finding.label == UNSAVED:  # which files it meets changes from run to run
        return action
    too_long = list(scope.site.files_read)[-1:] if finding.label == TOO_LARGE else []
    return seal_of([action, finding.label, finding.why.replace(scope.site.root, "")], too_long)


def seal_of(texts: Iterable[str], files: Iterable[str]) -> str:
    """Return a digest of *texts* and of what is in *files*."""
    import hashlib  # it takes 2 ms to load, and most commands need no mark

    digest = hashlib.sha256(json.dumps(list(texts)).encode())
    for path in files:
        try:
            with open(path, "rb") as file:
                digest.update(hashlib.sha256(file.read(_MAX_HASHED)).digest())
        except OSError:
            digest.update(b"unreadable")
    return digest.hexdigest()[:32]
