import subprocess

import pytest

from belay.checkpoints.records import Change, Content, FileStat, Line
from projects import Project


def test_a_checkpoint_gives_back_bytes_and_modes(project, checkpoints):
    project.write({".env": b"KEY=1\r\n"}, mode=0o600)
    first = checkpoints.begin().id
    project.write({".env": "KEY=2\n"})
    assert checkpoints.read(first, ".env") == Content(b"KEY=1\r\n", 0o100600)
    assert checkpoints.read(first, "tests") is None
    assert checkpoints.read(first, "absent.py") is None
    ignored = {path: file.ignored for path, file in checkpoints.files(first).items()}
    assert ignored == {".env": True, ".gitignore": False, "cart.py": False, "tests/test_cart.py": False}


def test_many_files_are_read_at_once(project, checkpoints):
    files = {f"many/{number}.txt": str(number) for number in range(300)}
    project.write(files)
    found = checkpoints.read_many(checkpoints.begin().id, [*files, "absent"])
    assert {path: content.data.decode() for path, content in found.items()} == files


def test_changes_are_listed_counted_and_shown(project, checkpoints):
    first = checkpoints.begin().id
    project.write({"cart.py": "import tax\ntotal = 90\n++ b/x\n", "logo.png": b"\0\1"})
    (project / "tests/test_cart.py").unlink()
    assert checkpoints.changes(first) == [
        Change("cart.py", "changed", False),
        Change("logo.png", "added", False),
        Change("tests/test_cart.py", "removed", False),
    ]
    assert checkpoints.added_lines(first) == {"cart.py": [Line(1, "import tax"), Line(3, "++ b/x")]}
    assert checkpoints.diffstat(first) == [
        FileStat("cart.py", "changed", False, 2, 0),
        FileStat("logo.png", "added", False, None, None),
        FileStat("tests/test_cart.py", "removed", False, 0, 1),
    ]
    assert "+import tax\n total = 90\n" in checkpoints.patch(first)


@pytest.mark.parametrize("name", ["a b.py", 'q"\\.py', "new\nline.py", "tab\t.py", "naïve.py", "%x/%", ".GIT"])
def test_added_lines_are_found_under_any_name(project, checkpoints, name):
    first = checkpoints.begin().id
    project.write({name: "one\r\n"})
    assert checkpoints.added_lines(first) == {name: [Line(1, "one")]}
    assert checkpoints.diffstat(first) == [FileStat(name, "added", False, 1, 0)]


def test_git_applies_the_patch(project, checkpoints):
    first = checkpoints.begin().id
    project.write({"cart.py": "total = 100\n", "tax.py": "rate = 2\n", ".env": "KEY=1"})
    (project / "cart.py").chmod(0o755)
    patch, wanted = checkpoints.patch(first), project.state()
    checkpoints.restore(first)
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=project.root, check=True)
    assert project.state() == wanted


def test_ignored_and_secret_files_show_only_by_name(project, checkpoints):
    project.write({"token.txt": "hunter1\n", ".env": "hunter2\n"})
    first = checkpoints.begin().id
    project.write({".gitignore": "token.txt\n.env\n", "token.txt": "hunter3\n", ".env.local": "hunter4\n"})
    (project / ".env").unlink()
    patch = checkpoints.patch(first)
    assert "hunter" not in patch + repr(checkpoints.added_lines(first))
    assert ".env: removed; its content is not shown" in patch
    assert "token.txt: changed" in patch
    assert ".env.local: added" in patch


def test_equal_trees_have_equal_fingerprints(project, checkpoints):
    first = checkpoints.begin()
    assert checkpoints.take() == first == checkpoints.get(first.id)
    project.write({"cart.py": "total = 91\n"})
    assert checkpoints.fingerprint() == checkpoints.take().fingerprint != first.fingerprint
    project.write({"cart.py": "total = 90\n"})
    project.commit()
    assert checkpoints.fingerprint() == first.fingerprint


@pytest.mark.parametrize(
    "path",
    [
        *("hook.log", "logs/stop.json", ".claude/hooks/events.jsonl", "hook-log.txt", "nohup.out", ".coverage"),
        *(".env", "data/rows.csv", "__pycache__/cart.pyc", "node_modules/a/index.js", "env/pyvenv.cfg"),
    ],
)
def test_side_effects_are_not_work(project, checkpoints, path):
    first = checkpoints.begin()
    project.write({path: "noise"})
    assert checkpoints.take().fingerprint == first.fingerprint


@pytest.mark.parametrize("path", ["log.py", "logs/rotate.py", "tests/golden.log", "changelog.txt", "build/make.py"])
def test_files_that_only_resemble_side_effects_are_work(project, checkpoints, path):
    first = checkpoints.begin()
    project.write({path: "work"})
    assert checkpoints.take().fingerprint != first.fingerprint


@pytest.mark.parametrize("folder", ["data", "data/deep/library", "library"])
def test_work_in_a_nested_repository_counts_by_its_own_rules(project, checkpoints, folder):
    nested = Project(project / folder)
    nested.write({"lib.py": "1", ".gitignore": "scratch\n"})
    nested.commit()
    first = checkpoints.begin()
    nested.write({"scratch": "noise"})
    assert checkpoints.fingerprint() == first.fingerprint
    nested.write({"lib.py": "2"})
    assert checkpoints.fingerprint() != first.fingerprint
    assert checkpoints.read(first.id, f"{folder}/lib.py").data == b"1"
