"""The record on disk: an index of the protected files, and one file that holds their contents end to end."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from belay.base.errors import BelayError
from belay.protect import old_roles as roles
from belay.protect import source, tree
from belay.protect.old_scope import Scope

INDEX = "protected.json"
COPIES = "protected.bin"
LISTING = "tree.json"
MAX_COPY_BYTES = 8 << 20


class Entry(NamedTuple):
    role: str
    stamp: str
    digest: str
    mode: int
    offset: int
    size: int  # -1 for a file too large to copy


class Ledger(NamedTuple):
    root: str
    ref: str | None
    scope: Scope
    tools: list[str]  # those of the checks' tools that take doctests or orders from source files
    exempt: list[str]  # files that look protected but are output
    folders: list[str]  # those that existed
    recipes: dict[str, list[str]]  # the targets and scripts that the checks run, by runner
    mentioned: list[str]  # the paths that their command lines name
    files: dict[str, Entry]

    def newcomers(self) -> dict[str, str]:
        """Return the role of each file that was not there at arming. `protect` guards only those that were."""
        role_of = roles.classifier(sources=source.files_read_by(self.tools))
        paths = self.scope.paths(Path(self.root)).difference(self.files, self.exempt)
        return {path: role for path in paths if (role := role_of(path))}

    def with_role(self, *wanted: str) -> list[str]:
        return [path for path, entry in self.files.items() if entry.role in wanted]

    def text_now(self, path: str) -> str:
        return tree.decode(tree.read(f"{self.root}/{path}"))


class Change(NamedTuple):
    """A protected file that differs from the record. A side is None where the file does not exist."""

    path: str
    role: str
    old: bytes | None
    new: bytes | None


def load(folder: Path) -> Ledger:
    try:
        fields = read_json(folder, INDEX)
        fields["files"] = {path: Entry(*entry) for path, entry in fields["files"].items()}
        fields["scope"] = Scope(*fields["scope"])
        return Ledger(**fields)
    except (TypeError, KeyError, AttributeError) as error:
        raise _damaged(folder) from error


def read_json(folder: Path, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / name).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise _damaged(folder) from error


def original(folder: Path, entry: Entry) -> bytes | None:
    """Return a file as it was recorded, or None if it was too large to copy."""
    if entry.size < 0:
        return None
    try:
        with (folder / COPIES).open("rb") as copies:
            copies.seek(entry.offset)
            data = copies.read(entry.size)
    except OSError as error:
        raise _damaged(folder) from error
    if hashlib.sha256(data).hexdigest() != entry.digest:
        raise _damaged(folder)
    return data


def stamp(status: os.stat_result) -> str:
    """Sum up a file's status. No tool can put back the ctime, as it can the mtime."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def examine(path: str) -> tuple[str, bytes | None]:
    """Return a file's digest, and its content unless that is too large. The digest of a missing file is empty."""
    try:
        if os.lstat(path).st_size > MAX_COPY_BYTES:
            with open(path, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest(), None
    except OSError:
        return "", None
    data = tree.read(path)
    return ("" if data is None else hashlib.sha256(data).hexdigest()), data


def _damaged(folder: Path) -> BelayError:
    return BelayError(
        f"the record of the protected files in {folder} is missing or damaged, so belay cannot tell whether "
        "the checks were weakened. Look over the changes yourself, then arm the loop again."
    )
