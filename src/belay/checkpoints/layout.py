"""Where a project's files go in a git tree.

git keeps neither a full mode nor an empty folder, so the top of the tree has one shelf for each mode, such as
`project-100644` or `ignored-100600`, and a folder is an empty file called `%` on a shelf such as `project-40755`.
"""

import os
import re
import stat

from belay.checkpoints.records import File

EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_FOLDER_MARK = "%"
# git refuses these names, so they get a % in front, and so does any name that already starts with one.
_REFUSED = r"(?i)(^|/)(?=%|(?:\.\.|\.git|\.gitmodules)(?:/|\Z))"


def shelf(file: File) -> str:
    return f"{'ignored' if file.ignored else 'project'}-{file.mode:o}"


def escape(path: str) -> str:
    """Return the name under which git can store *path*."""
    escaped = re.sub(_REFUSED, r"\1%", path)
    return escaped + _FOLDER_MARK if path.endswith("/") else escaped


def unescape(name: str) -> str:
    return name.replace("/%", "/").removeprefix("%")


def place(path: str, file: File) -> str:
    return f"{shelf(file)}/{escape(path)}"


def parse(stored_at: str, blob: str) -> tuple[str, File]:
    """Return the path and the file that a place in the tree stands for."""
    shelf_name, _, name = stored_at.partition("/")
    group, _, mode = shelf_name.partition("-")
    return unescape(name), File(int(mode, 8), blob, group == "ignored")


def git_mode(mode: int) -> bytes:
    if stat.S_ISLNK(mode):
        return b"120000"
    return b"100755" if mode & stat.S_IXUSR else b"100644"


def quoted(name: str) -> bytes:
    """Write *name* as `git fast-import` reads a path."""
    return b'"%b"' % os.fsencode(name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n"))
