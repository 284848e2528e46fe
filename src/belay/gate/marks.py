"""Fingerprints that tell whether what the user accepted is still what would run."""

import hashlib
import json
from collections.abc import Iterable

from belay.gate.finding import TOO_LARGE, UNSAVED, Finding
from belay.shell.command import Command

_MAX_HASHED = 16_000_000


def mark_of(finding: Finding, command: Command) -> str:
    """Identify one action by its words, its folder and the file that it stands in, wherever the project lies."""
    scope = command.scope
    why = "" if finding.label == UNSAVED else finding.why  # which files it meets changes from run to run
    parts = [finding.label, why, scope.cwd, scope.file, command.stdin, *command.argv]
    parts = [part.replace(scope.site.root, "") for part in parts]
    # A file that the words name is part of the action: the SQL that is run, or the script that was too long to read.
    files = [path for word in command.argv[:20] if (path := scope.resolved(word)) in scope.site.files_read]
    if finding.label == TOO_LARGE:
        files += list(scope.site.files_read)[-1:]
    return seal_of(parts, files)


def seal_of(texts: Iterable[str], files: Iterable[str]) -> str:
    """Return a digest of *texts* and of what is in *files*."""
    digest = hashlib.sha256(json.dumps(list(texts)).encode())
    for path in files:
        try:
            with open(path, "rb") as file:
                digest.update(hashlib.sha256(file.read(_MAX_HASHED)).digest())
        except OSError:
            digest.update(b"unreadable")
    return digest.hexdigest()[:32]
