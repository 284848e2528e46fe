"""A task's commit holds the task's work, and none of the user's."""

import os

import pytest

from belay.base.errors import BelayError
from belay.project import commits, user_git

LINES = "".join(f"line {number}\n" for number in range(1, 21))


class Task:
    """Notes the project as it is, so that whatever is written afterwards is the task's work."""

    def __init__(self, world, folder=None):
        self.folder = folder or world.project
        self.found = self.files()
        self.head = world.run("git", "rev-parse", "-q", "--verify", "HEAD").stdout.strip()

    def files(self):
        paths = [path for path in self.folder.rglob("*") if ".git" not in path.parts and not path.is_dir()]
        return {str(path.relative_to(self.folder)): commits._on_disk(path) for path in paths}

    def commit(self, message="Do the task"):
        now = self.files()
        changed = [path for path in now.keys() | self.found.keys() if now.get(path) != self.found.get(path)]
        made = commits.commit(self.folder, changed, message, self.found.get, head_as_found=self.head)
        assert self.files() == now
        return made


@pytest.fixture(autouse=True)
def repository(world):
    world.git("init", "-q")
    for name in ("a.txt", "b.txt", "sub/c.txt"):
        world.write(name, LINES.replace("line", name[-5]))
    world.write("a.txt", LINES)
    world.write(".gitignore", ".env\n")
    world.git("add", ".")
    world.git("commit", "-qm", "Begin")


def edit(world, old, new, name="a.txt"):
    path = world.project / name
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


def added(world, *diff):
    lines = world.git(*diff, "-U0").splitlines()
    return [line[1:] for line in lines if line.startswith("+") and not line.startswith("+++")]


def hook(world, name, script):
    world.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_every_kind_of_change_is_committed_as_the_user_and_through_their_hooks(world):
    hook(world, "commit-msg", 'echo "Hooked: yes" >> "$1"')
    task = Task(world)
    edit(world, "line 2", "task")
    (world.project / "b.txt").unlink()
    world.write("b.txt/-odd *\n名.sh", "true\n").chmod(0o755)
    world.write(os.fsdecode(b"latin-\xe9"), "x")
    (world.project / "link").symlink_to("a.txt")
    world.write(".env", "SECRET=1")
    made = task.commit("#1: do $(it)\n")
    assert made == (world.git("rev-parse", "HEAD").strip(), (), "")
    assert world.git("log", "-1", "--format=%an %B").strip() == "test #1: do $(it)\nHooked: yes"
    assert world.git("status", "--porcelain", "--ignored") == "!! .env\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_staged_and_unstaged_work_stays_so_even_in_the_same_file(world, line_end):
    world.write("a.txt", LINES.replace("\n", line_end))
    world.git("config", "core.autocrlf", "true" if line_end == "\r\n" else "false")
    edit(world, "line 2", "staged")
    edit(world, "b 2", "staged elsewhere", "b.txt")
    world.git("add", ".")
    edit(world, "line 8", "unstaged")
    world.write("notes.txt", "untracked")
    task = Task(world)
    edit(world, "line 15", "task")
    assert task.commit().id
    assert added(world, "show") == ["task"]
    assert added(world, "diff", "--cached") == ["staged", "staged elsewhere"]
    assert added(world, "diff") == ["unstaged"]
    assert "?? notes.txt" in world.git("status", "--porcelain")


@pytest.mark.parametrize(
    ("work", "left_out"),
    [
        (lambda world: edit(world, "mine", "mine, and the task's"), "a.txt"),
        (lambda world: edit(world, "mine", "mine, and the task's", "notes.txt"), "notes.txt"),
        (lambda world: (world.project / "notes.txt").rename(world.project / "moved.txt"), "moved.txt"),
        (lambda world: (world.project / "a.txt").rename(world.project / "moved.txt"), "moved.txt"),
        (lambda world: world.write("vendor/lib.txt", "task"), "vendor/lib.txt"),
    ],
)
def test_what_cannot_be_separated_is_left_out_and_named(world, work, left_out):
    edit(world, "line 2", "mine")
    world.write("notes.txt", "mine\n")
    world.git("init", "-q", "vendor")
    task = Task(world)
    work(world)
    world.write("new.txt", "task\n")
    assert [file.path for file in task.commit().left_out] == [left_out]
    assert added(world, "show") == ["task"]


@pytest.mark.parametrize(
    ("script", "failure"),
    [
        ("echo lint found 3 errors; exit 1", "lint found 3 errors"),
        ("git add -u", "uncommitted work in b.txt"),
        ("sleep 60", "still running"),
    ],
)
def test_a_failure_is_reported_and_changes_nothing(world, monkeypatch, script, failure):
    if failure == "still running":
        monkeypatch.setattr(user_git, "TIMEOUT_S", 3)
    hook(world, "pre-commit", script)
    edit(world, "b 2", "mine", "b.txt")
    task = Task(world)
    edit(world, "line 2", "task")
    status = world.git("status", "--porcelain=2", "--branch")
    made = task.commit()
    assert not made.id
    assert failure in made.failure
    assert world.git("status", "--porcelain=2", "--branch") == status


@pytest.mark.parametrize("name", ["MERGE_HEAD", "index.lock"])
def test_nothing_is_committed_in_the_middle_of_another_git_operation(world, name):
    task = Task(world)
    edit(world, "line 2", "task")
    world.write(f".git/{name}", task.head)
    assert task.commit().failure
    assert world.git("rev-parse", "HEAD").strip() == task.head


def test_the_agents_own_commits_are_built_on(world):
    task = Task(world)
    edit(world, "line 2", "first try")
    world.git("commit", "-qam", "Try")
    assert task.commit() == ("", (), "")
    edit(world, "first try", "second try")
    assert task.commit().id
    assert world.git("status", "--porcelain") == ""


def test_a_loop_in_a_subfolder_commits_there(world):
    task = Task(world, world.project / "sub")
    edit(world, "c 2", "task", "sub/c.txt")
    assert task.commit().id
    assert world.git("show", "--name-only", "--format=") == "sub/c.txt\n"


def test_the_first_commit_of_a_repository_can_be_a_tasks(world):
    world.git("checkout", "-q", "--orphan", "fresh")
    task = Task(world)
    world.write("new.txt", "task\n")
    assert task.commit().id
    assert world.git("ls-tree", "--name-only", "HEAD") == "new.txt\n"


def test_arming_is_refused_without_a_repository_or_an_identity(world):
    commits.require_ready(world.project)
    with pytest.raises(BelayError, match="needs a git repository"):
        commits.require_ready(world.home)
    with pytest.raises(BelayError, match="needs your git identity"):
        commits.require_ready(world.project, env={"GIT_AUTHOR_NAME": ""})
