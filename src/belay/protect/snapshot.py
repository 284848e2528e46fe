"""A commit of the whole working tree, kept under refs/belay/, and the script that brings it back."""

import os
import re
import shlex
import shutil
import stat
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from belay.base.errors import BelayError
from belay.base.paths import write_private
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
armed={index} undone={index}-undone
export GIT_INDEX_FILE="$armed" {identity}
trap 'rm -f "$armed" "$undone"' EXIT
git() {{ command git {options} "$@"; }}
in_undone() (GIT_INDEX_FILE=$undone && git "$@")
save_with_new_files() {{
    git ls-files -z --others --exclude-standard {spare} | in_undone update-index --add --replace -z --stdin
    commit=$(git commit-tree --no-gpg-sign -p {ref} -m 'belay: undone work' "$(in_undone write-tree)")
    git update-ref --create-reflog {ref}-undone "$commit"
}}

git read-tree {ref}
git update-index -q --refresh || true
cp -p "$armed" "$undone"
in_undone add --update
save_with_new_files
git diff-files --name-only --relative --ignore-submodules -z | git checkout-index --force -z --stdin
save_with_new_files # a restored .gitignore may have uncovered more
git clean -dfq {spare}
{chmods}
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
        saved = git.ls_files(place, **env)
    except git.GitError as error:
        raise BelayError(f"cannot snapshot the working tree: {error}. Put that right, then arm again.") from error
    finally:
        index.unlink(missing_ok=True)
    write_private(folder / SCRIPT, _restore_script(place, index, ref, saved, left_out))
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

    lines = git.ls_files(place, "-v", "--cached", *tree.untracked_options(place))
    # Files that the user told git to overlook hold local edits, which a restore must not lose.
    overlooked = [line[2:] for line in lines if line[0] in "hSs" and os.path.lexists(place / line[2:])]
    update("--no-assume-unchanged", paths=overlooked)
    update("--no-skip-worktree", paths=overlooked)
    git.run(place, "add", "--update", GIT_INDEX_FILE=str(index))
    untracked = _affordable(place, [line[2:] for line in lines if line[0] == "?" and not line.endswith("/")])
    update("--add", "--replace", paths=[*overlooked, *untracked])


def _affordable(place: Path, untracked: list[str]) -> list[str]:
    """Leave out the untracked files that are huge or unreadable, and refuse if the rest is too much."""
    sizes = {}
    for path in untracked:
        with suppress(OSError):
            size = os.lstat(place / path).st_size
            if size <= MAX_FILE_BYTES and (os.access(place / path, os.R_OK) or os.path.islink(place / path)):
                sizes[path] = size
    if sum(sizes.values()) > MAX_UNTRACKED_BYTES:
        raise BelayError(
            f"the untracked files in {place} come to more than 1 GB, too much to snapshot. "
            "List the bulky ones in .gitignore, then arm again."
        )
    return list(sizes)


def _chmods(place: Path, paths: list[str]) -> Iterator[str]:
    """Yield the lines that set modes again. git keeps at most the executable bit, and would make a key readable."""
    by_mode = defaultdict(list)
    for path in paths:
        with suppress(OSError):
            mode = os.lstat(f"{place}/{path}").st_mode
            if stat.S_ISREG(mode) and stat.S_IMODE(mode) != 0o644:
                by_mode[stat.S_IMODE(mode)].append(f"./{path}")
    for mode, alike in by_mode.items():
        yield f"printf '%s\\0' {shlex.join(alike)} | xargs -0 chmod {mode:o} || true"


def _restore_script(place: Path, index: Path, ref: str, saved: list[str], left_out: list[str]) -> str:
    """Write the script so that it spares what existed at arming and is not in the snapshot."""
    return _RESTORE.format(
        place=shlex.quote(str(place)),
        index=shlex.quote(str(index)),
        identity=" ".join(map("=".join, _IDENTITY.items())),
        options=shlex.join(git.OPTIONS),
        ref=shlex.quote(ref),
        chmods="\n".join(_chmods(place, saved)),
        spare=shlex.join("--exclude=/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", path) for path in left_out),
    )
