"""Some linters skip what .gitignore and .ignore name, so a new line there can silence them."""

import re
from collections.abc import Iterator

from belay.protect import old_roles as roles
from belay.protect import source
from belay.protect.ledger import Ledger


def losses(edits: dict[str, tuple[str, str]], record: Ledger) -> Iterator[tuple[str, str]]:
    """Yield each edited ignore file that hides a file which the linter read at arming."""
    edited = list(filter(_is_ignore_file, edits))
    if not edited:
        return
    pattern = source.linted_unless_ignored(record.tools)
    linted = {path for path in record.files if re.fullmatch(pattern, path) and not _is_ignore_file(path)}
    for path in filter(_is_ignore_file, record.files):
        linted -= _hidden(path, edits[path][0] if path in edits else record.text_now(path), linted)
    for path in edited:
        if hidden := _hidden(path, edits[path][1], linted):
            yield path, f"it now hides {min(hidden)} from the linter"


def _is_ignore_file(path: str) -> bool:
    return re.fullmatch(source.IGNORE_FILE, path.rpartition("/")[2]) is not None


def _hidden(ignore_file: str, text: str, files: set[str]) -> set[str]:
    folder = ignore_file[: ignore_file.rfind("/") + 1]
    ignored, spared = (roles.globs(re.findall(rf"(?m)^{mark}([^#!\s](?:.*\S)?)", text)) for mark in ("", "!"))
    below = {file: file.removeprefix(folder) for file in files if file.startswith(folder)}
    return {file for file, name in below.items() if ignored.fullmatch(name) and not spared.fullmatch(name)}
