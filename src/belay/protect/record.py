"""Record the protected files when a loop is armed."""

import json
import os
import shlex
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from belay.base.errors import BelayError
from belay.base.paths import write_private
from belay.protect import ledger, snapshot, source, tree
from belay.protect import old_roles as roles
from belay.protect import old_scope as scope
from belay.protect.calls import Calls
from belay.protect.ledger import Entry, Ledger

MAX_TOTAL_BYTES = 1 << 30
# A file written this close to arming could change again within one tick of a coarse clock, so it is always read.
_TOO_FRESH_S = 2


def take(
    root: Path,
    *,
    folder: Path,
    name: str,
    commands: Sequence[str],
    patterns: Sequence[str] = (),
    checks_began: float | None = None,
) -> None:
    """Record the protected files under *root* in *folder*, and snapshot the working tree if git is there.

    Data files written since *checks_began*, the time of the checks' first run, are taken to be their output.
    """
    root = root.resolve()
    watched = scope.survey(root, commands, patterns)
    paths = watched.paths(root)
    found = _roles(paths, roles.classifier(patterns))
    calls = Calls(root, found, commands, outside=watched.outside)
    tools = source.tools_in(calls.text())
    sources = _roles(paths - found.keys(), roles.classifier(sources=source.files_read_by(tools))) if tools else {}
    listing = tree.contents(root)
    exempt = {
        path
        for path, role in found.items()
        if role == roles.DATA and path not in calls.files and _is_output(root, path, listing, checks_began)
    }
    scripts = {path: role for path, role in calls.files.items() if role == roles.SCRIPT}
    ranked = sources | calls.files | found | scripts  # of two roles, the later one counts
    protected = {path: role for path, role in ranked.items() if path not in exempt}
    try:
        ref = snapshot.take(root, folder=folder, name=name)
        files = _copy(root, protected, folder / ledger.COPIES)
        record = Ledger(
            root=str(root),
            ref=ref,
            scope=watched,
            tools=tools,
            exempt=sorted(exempt),
            folders=_folders([*listing, *files]),
            recipes={runner: sorted(names) for runner, names in calls.names.items()},
            mentioned=sorted(calls.mentioned),
            files=files,
        )
        write_private(folder / ledger.LISTING, json.dumps(listing))
        write_private(folder / ledger.INDEX, json.dumps(record._asdict()))
    except OSError as error:
        raise BelayError(f"cannot record the protected files: {error}. Put that right, then arm again.") from error


def restore_command(folder: Path) -> str | None:
    """Return the shell command that brings the working tree back to the snapshot, if there is one."""
    script = folder.absolute() / snapshot.SCRIPT
    return shlex.join(["sh", str(script)]) if script.exists() else None


def discard(folder: Path) -> None:
    """Remove the record, and the snapshot from the repository."""
    with suppress(BelayError):
        record = ledger.load(folder)
        if record.ref:
            snapshot.discard(Path(record.root), record.ref)
    for name in (ledger.INDEX, ledger.COPIES, ledger.LISTING, snapshot.SCRIPT):
        (folder / name).unlink(missing_ok=True)


def _roles(paths: set[str], role_of: Callable[[str], str | None]) -> dict[str, str]:
    return {path: role for path in paths if (role := role_of(path))}


def _folders(paths: list[str]) -> list[str]:
    return sorted({str(above) for path in set(map(os.path.dirname, paths)) for above in (path, *Path(path).parents)})


def _is_output(root: Path, path: str, listing: dict[str, str], checks_began: float | None) -> bool:
    is_ignored = path not in listing and not path.startswith("../")  # without git, the listing ends at the root
    return is_ignored or (checks_began is not None and (root / path).lstat().st_mtime >= checks_began)


def _copy(root: Path, protected: dict[str, str], target: Path) -> dict[str, Entry]:
    files = {}
    with open(target, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as copies:
        for path, role in protected.items():
            status = os.lstat(root / path)
            digest, data = ledger.examine(f"{root}/{path}")
            if not digest:
                continue
            stamp = ledger.stamp(status) if status.st_ctime < time.time() - _TOO_FRESH_S else ""
            files[path] = Entry(role, stamp, digest, status.st_mode, copies.tell(), -1 if data is None else len(data))
            copies.write(data or b"")
            if copies.tell() > MAX_TOTAL_BYTES:
                raise BelayError(
                    f"the tests and fixtures in {root} come to more than 1 GB, too much to record. "
                    "Arm the loop in a subfolder, or list the bulky folders in .gitignore."
                )
    return files
