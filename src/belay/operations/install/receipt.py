"""What install did, written down before it is done, so that uninstall can give back the same bytes."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from belay.base import jsonish, paths
from belay.operations.install.entries import field
from belay.operations.install.files import Change, missing_folders


def digest(content: bytes | None) -> str:
    return "absent" if content is None else hashlib.sha256(content).hexdigest()


class Receipt:
    """For each file, *versions* lists the digest of the original, then of each version that only belay has edited."""

    def __init__(self) -> None:
        self._path = paths.belay_dir() / "installed.json"
        saved = jsonish.read(self._path)
        self.versions: dict[str, list[str]] = field(saved, "versions") or {}
        self.folders: list[str] = field(saved, "folders") or []

    def files_in(self, folder: Path) -> list[Path]:
        return [path for path in map(Path, self.versions) if path.parent == folder]

    def untouched(self, path: Path, content: bytes | None) -> bool:
        """Tell whether nobody but belay has edited *path* since belay first did."""
        return digest(content) in self.versions.get(str(path), ())

    def created(self, path: Path) -> bool:
        return self.untouched(path, None)

    def backup(self, path: Path) -> Path | None:
        """Return the copy of *path* as it was before belay first edited it."""
        if str(path) not in self.versions:
            return None
        backup = _backup_path(path, self.versions[str(path)][0])
        return backup if backup.exists() else None

    def record(self, changes: Iterable[Change]) -> None:
        """Note what *changes* will write, and back up each JSON file the first time that belay edits it."""
        for change in changes:
            first_edit = str(change.path) not in self.versions
            if first_edit and change.kind == "json" and change.before is not None:
                keep_backup(change.path, change.before)
            versions = self.versions.setdefault(str(change.path), [digest(change.before)])
            holds_others_edits = change.kind == "json" and not self.untouched(change.path, change.before)
            if change.after is not None and not holds_others_edits:
                versions.append(digest(change.after))
        self._save()

    def record_folders(self, changes: Iterable[Change]) -> None:
        """Note the folders that *changes* will create."""
        if new := {str(folder) for change in changes for folder in missing_folders(change.destination)}:
            self.folders = sorted({*self.folders, *new})
            self._save()

    def forget(self, files: Iterable[Path]) -> None:
        """Drop *files*, and remove the folders that install created and that are now empty."""
        for path in files:
            self.versions.pop(str(path), None)
        for folder in sorted(self.folders, reverse=True):
            if os.path.isdir(folder) and not os.listdir(folder):
                os.rmdir(folder)
        self.folders = list(filter(os.path.isdir, self.folders))
        if self.versions:
            self._save()
        else:
            self._path.unlink(missing_ok=True)

    def _save(self) -> None:
        saved = {"versions": self.versions, "folders": self.folders}
        paths.write_private(self._path, json.dumps(saved, indent=2))


def keep_backup(path: Path, content: bytes) -> Path:
    """Save a private copy. Its name comes from its content, so no later run overwrites it."""
    backup = _backup_path(path, digest(content))
    if not backup.exists():
        paths.private_dir(backup.parent.name)
        paths.write_private(backup, os.fsdecode(content))
    return backup


def _backup_path(path: Path, version: str) -> Path:
    return paths.belay_dir() / "backups" / f"{path.name.lstrip('.')}.{version[:12]}"
