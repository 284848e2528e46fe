"""Whatever two trees hold, restore gives back the first, and undoing the restore gives back the second."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from belay.checkpoints import Checkpoints
from projects import Project

NAMES = ["a", "b.log", "x.tmp", "sp ace ", "new\nline", '"q\\', "-rf", "*", ":(top)", "%", "%.git", "git~1", "日本"]
if sys.platform == "linux":  # macOS refuses names that are not UTF-8, and does not tell cases apart
    NAMES += ["A", ".GIT", ".gitmodules", os.fsdecode(b"caf\xe9")]

paths = st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map("/".join)
contents = st.sampled_from([b"", b"one\r\ntwo\n", b"$Id$\n", b"\0\xff"]) | st.binary(max_size=20)
entries = st.one_of(
    st.tuples(st.just("file"), contents, st.sampled_from([0o644, 0o600, 0o755, 0o444, 0o664, 0o4750])),
    st.tuples(st.just("link"), st.sampled_from(["a", "..", "nowhere", "../a/a"]), st.none()),
    st.tuples(st.just("folder"), st.none(), st.sampled_from([0o755, 0o700, 0o775])),
    st.tuples(st.just("nothing"), st.none(), st.none()),
)
edits = st.lists(st.tuples(paths, entries), max_size=12)
ignore_rules = st.lists(st.sampled_from(["*.tmp", "a/", "/-rf", "!b.log", "*.log", "日本"]), max_size=3).map("\n".join)


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def edit(project, changes, rules):
    project.write({".gitignore": rules})
    for name, (kind, content, mode) in changes:
        path = project.root
        for part in Path(name).parts:
            if path.is_symlink() or not path.is_dir():
                remove(path)
                path.mkdir()
            path /= part
        remove(path)
        if kind == "file":
            path.write_bytes(content)
        elif kind == "link":
            path.symlink_to(content)
        elif kind == "folder":
            path.mkdir()
        if mode:
            path.chmod(mode)


def go_back(checkpoints, checkpoint, names):
    """Restore every file by name, so ignored ones too, and return the checkpoint that undoes it."""
    restored = checkpoints.restore(checkpoint, names)
    assert restored.left == []
    return restored.before


@settings(max_examples=60)
@given(edits, ignore_rules, edits, ignore_rules, st.booleans())
def test_restore_and_its_undoing_give_back_the_same_bytes(tmp_path, start, rules, work, new_rules, in_git):
    scratch = Path(tempfile.mkdtemp(dir=tmp_path))
    project = Project(scratch / "project")
    project.write({".gitattributes": "* text=auto eol=crlf ident filter=strip\n"})
    if in_git:
        project.commit()
        project.git("config", "filter.strip.clean", "head -c 1")
    checkpoints = Checkpoints(scratch / "loop", project.root)
    edit(project, start, rules)
    armed, first = project.state(), checkpoints.begin()
    edit(project, work, new_rules)
    worked = project.state()

    undo = go_back(checkpoints, first.id, [*armed, *worked])
    assert project.state() == armed
    assert checkpoints.fingerprint() == first.fingerprint
    go_back(checkpoints, undo, [*armed, *worked])
    assert project.state() == worked

    left = [each.path.removesuffix("/") for each in checkpoints.restore(first.id).left]
    now = project.state()
    files_that_differ = {path for path, (_, content) in now.items() ^ armed.items() if content is not None}
    assert files_that_differ <= set(left)
