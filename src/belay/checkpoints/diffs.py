"""Changes as lines of text. An ignored or secret file shows only by its name."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from belay.checkpoints import git, kinds, layout
from belay.checkpoints.objects import Objects
from belay.checkpoints.records import Difference, FileStat, Line
from belay.checkpoints.writing import COMMITTER

_HUNK = r"@@ -\S+ \+(\d+)"


def patch(store: Objects, differences: Sequence[Difference]) -> bytes:
    """Return a unified diff, after a line for each file whose content is withheld."""
    withheld = [each for each in differences if not _is_shown(each)]
    names = "".join(f"{_one_line(each.path)}: {each.kind}; its content is not shown\n" for each in withheld)
    return names.encode() + _diff(store, differences, "--patch", "--find-renames")


def diffstat(store: Objects, differences: Sequence[Difference]) -> list[FileStat]:
    counts: dict[str, tuple[int | None, int | None]] = {}
    for line in git.fields(_diff(store, differences, "--numstat", "-z")):
        added, removed, name = line.split("\t", 2)
        if added != "-":
            counts[layout.unescape(name)] = (int(added), int(removed))
    return [FileStat(each.path, each.kind, each.ignored, *counts.get(each.path, (None, None))) for each in differences]


def added_lines(store: Objects, differences: Sequence[Difference]) -> dict[str, list[Line]]:
    """Return the new lines of each text file that has any."""
    found: dict[str, list[Line]] = {}
    output = _diff(store, [each for each in differences if each.new], "--patch", "--unified=0")
    for section in output.split(b"\ndiff --git "):
        header, _, body = section.partition(b"\n@@ ")
        if lines := _added_in(f"@@ {body.decode(errors='replace')}"):
            found[_new_name(header)] = lines
    return found


def _added_in(hunks: str) -> list[Line]:
    lines = []
    number = 0
    for line in hunks.split("\n"):
        if start := re.match(_HUNK, line):
            number = int(start[1])
        elif line.startswith("+"):
            lines.append(Line(number, line[1:].removesuffix("\r")))
            number += 1
    return lines


def _new_name(header: bytes) -> str:
    """Return the path in the `+++` line that ends *header*, undoing git's C-style quoting."""
    name = header.rpartition(b"\n+++ ")[2].removesuffix(b"\t")
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return layout.unescape(os.fsdecode(name).removeprefix("b/"))


def _is_shown(difference: Difference) -> bool:
    return not difference.ignored and not kinds.is_secret(difference.path)


def _one_line(path: str) -> str:
    return path if path.isprintable() else ascii(path)


def _diff(store: Objects, differences: Sequence[Difference], *options: str) -> bytes:
    """Run `git diff-tree` on two throwaway commits that hold only the files to show, at their own paths."""
    shown = [each for each in differences if _is_shown(each)]
    if not shown:
        return b""
    script = []
    for mark, files in enumerate(([each.old for each in shown], [each.new for each in shown]), start=1):
        script.append(b"commit refs/draft\nmark :%d\n%bdata 0\n\n" % (mark, COMMITTER))
        for difference, file in zip(shown, files, strict=True):
            if file:
                name = layout.quoted(layout.escape(difference.path))
                script.append(b"M %b %b %b\n" % (layout.git_mode(file.mode), file.blob.encode(), name))
        script.append(b"\nget-mark :%d\nreset refs/draft\n\n" % mark)
    with tempfile.TemporaryDirectory(prefix="belay-diff-") as scratch:
        borrower = store.git.with_env(GIT_OBJECT_DIRECTORY=scratch)
        Path(scratch, "info").mkdir()
        Path(scratch, "info", "alternates").write_bytes(os.fsencode(store.git_dir / "objects"))
        commits = borrower.run("fast-import", "--quiet", stdin=b"".join(script)).decode().split()
        return borrower.run("diff-tree", "-r", *options, *commits)
