"""The kind of file system that a folder is on."""

import re
import subprocess
from pathlib import Path

_NETWORK_KINDS = {
    "nfs",
    "nfs4",
    "cifs",
    "smb3",
    "smbfs",
    "afpfs",
    "afs",
    "ceph",
    "lustre",
    "gpfs",
    "sshfs",
    "glusterfs",
}
_LINUX_ROW = r"(?m)^\S+ (?P<place>\S+) (?:fuse\.)?(?P<kind>\S+) "
_MACOS_ROW = r"(?m)^.*? on (?P<place>/.*) \((?P<kind>\w+)"


def network_kind(folder: Path) -> str | None:
    """Return the name of the network file system that holds *folder*, such as nfs, or None if it is local."""
    folder = folder.resolve()
    # Of two mounts in one place, the later hides the earlier.
    kinds = {place: kind for place, kind in _mounts() if folder.is_relative_to(place)}
    if not kinds:
        return None
    kind = kinds[max(kinds, key=len)]
    return kind if kind in _NETWORK_KINDS else None


def _mounts() -> list[tuple[str, str]]:
    if table := _linux_table():
        return [(_unescaped(place), kind) for place, kind in re.findall(_LINUX_ROW, table)]
    return re.findall(_MACOS_ROW, _macos_table())


def _linux_table() -> str:
    try:
        return Path("/proc/self/mounts").read_text("utf-8", "surrogateescape")
    except OSError:
        return ""


def _macos_table() -> str:
    try:
        return subprocess.check_output(["/sbin/mount"], encoding="utf-8", errors="surrogateescape", timeout=5)
    except (OSError, subprocess.SubprocessError):
        return ""


def _unescaped(place: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), place)
