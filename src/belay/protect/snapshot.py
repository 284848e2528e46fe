"""A commit of the whole working tree, kept under refs/belay/, and the script that brings it back."""

import os
import re
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

from belay.errors import BelayError
from belay.paths import write_private
from belay.protect import git, tree

MAX_FILE_BYTES = 50 << 20
MAX_UNTRACKED_BYTES = 1 << 30
SCRIPT = "restore.sh"
_IDENTITY = {
    "GIT_AUTHOR_NAME": "belay",
    "GIT_AUTHOR_EMAIL": "belay@localhost",
    "GIT_COMMITTER_NAME": "belay",
    "GIT_COMMITTER_EMAIL": "belay@localhost",
}
_RESTORE = """\
#!/bin/sh
# Brings the working tree back to where it was when the loop was armed.
# The index, the stash and the branches stay as they are: git works on an index of its own here.
set -eu
cd {place}
export GIT_INDEX_FILE={index} {identity}
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
git() {{ command git {options} "$@"; }}

git read-tree {ref}
git add --all -- . {spare_from_add}
git update-ref --create-reflog {ref}-undone "$(git commit-tree -p {ref} -m 'belay: undone work' "$(git write-tree)")"

git read-tree {ref}
git update-index -q --refresh || true
git diff-files --name-only --relative --ignore-submodules -z | git checkout-index --force -z --stdin
git clean -dfq {spare_from_clean}
echo 'Restored. What was undone is kept: git show' {ref}-undone
"""


def take(root: Path, *, folder: Path, name: str) -> str | None:
    """Commit the working tree beside the user's history, and return the ref. Without a repository, return None."""
    place = git.extent(root)
    (folder / SCRIPT).unlink(missing_ok=True)
    if git.top(root) is None or not _is_watched_by_git(root):
        return None
    ref = "refs/belay/" + re.sub(r"[^\w-]", "_", name)
    index = folder.absolute() / "index"
    try:
        _stage_everything(place, index)
        env = {"GIT_INDEX_FILE": str(index), **_IDENTITY}
        written = git.run(place, "write-tree", **env).strip()
        commit = git.run(place, "commit-tree", "--no-gpg-sign", "-m", f"belay: before {name}", written, **env)
        git.run(place, "update-ref", ref, commit.strip(), **env)
        left_out = git.ls_files(place, "--others", "--exclude-standard", "--directory", "--full-name", **env)
    except git.GitError as error:
        raise BelayError(f"cannot snapshot the working tree: {error}. Put that right, then arm again.") from error
    finally:
        index.unlink(missing_ok=True)
    write_private(folder / SCRIPT, _restore_script(place, index, ref, left_out))
    return ref


def discard(root: Path, ref: str) -> None:
    for name in (ref, f"{ref}-undone"):
        with suppress(git.GitError):  # the repository may be gone
            git.run(root, "update-ref", "-d", name)


def _is_watched_by_git(root: Path) -> bool:
    """Say whether git works here and sees any file: a repository further up may ignore this whole folder."""
    try:
        return bool(git.ls_files(root, "--cached", "--others", "--exclude-standard"))
    except git.GitError:
        return False


def _stage_everything(place: Path, index: Path) -> None:
    """Fill *index* from a copy of the user's, which spares git from reading the files that did not change."""
    theirs = place / git.run(place, "rev-parse", "--git-path", "index").rstrip("\n")
    with suppress(FileNotFoundError):
        shutil.copy2(theirs, index)

    def update(*options: str, paths: list[str]) -> None:
        if paths:
            stdin = "".join(f"{path}\0" for path in paths)
            git.run(place, "update-index", *options, "-z", "--stdin", stdin=stdin, GIT_INDEX_FILE=str(index))

    lines = git.ls_files(place, "-v", "--cached", "--modified", *tree.untracked_options(place))
    # Files that the user told git to overlook hold local edits, which a restore must not lose.
    overlooked = [line[2:] for line in lines if line[0] in "hSs" and os.path.lexists(place / line[2:])]
    update("--no-assume-unchanged", paths=overlooked)
    update("--no-skip-worktree", paths=overlooked)
    changed = [line[2:] for line in lines if line[0] in "CcM"]
    untracked = _affordable(place, [line[2:] for line in lines if line[0] == "?" and not line.endswith("/")])
    update("--add", "--remove", "--replace", paths=[*overlooked, *changed, *untracked])


def _affordable(place: Path, untracked: list[str]) -> list[str]:
    """Leave out the untracked files that are huge or unreadable, and refuse if the rest is too much."""
    sizes = {}
    for path in untracked:
        with suppress(OSError):
            size = os.lstat(place / path).st_size
            if size <= MAX_FILE_BYTES and os.access(place / path, os.R_OK):
                sizes[path] = size
    if sum(sizes.values()) > MAX_UNTRACKED_BYTES:
        raise BelayError(
            f"the untracked files in {place} come to more than 1 GB, too much to snapshot. "
            "List the bulky ones in .gitignore, then arm again."
        )
    return list(sizes)


def _restore_script(place: Path, index: Path, ref: str, left_out: list[str]) -> str:
    """Write the script so that it spares what existed at arming and is not in the snapshot."""
    return _RESTORE.format(
        place=shlex.quote(str(place)),
        index=shlex.quote(str(index)),
        identity=" ".join(map("=".join, _IDENTITY.items())),
        options=shlex.join([*git.NO_SIDE_EFFECTS, "-c", "commit.gpgSign=false"]),
        ref=shlex.quote(ref),
        spare_from_add=shlex.join(f":(top,literal,exclude){path}" for path in left_out),
        spare_from_clean=shlex.join("--exclude=/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path) for path in left_out),
    )
