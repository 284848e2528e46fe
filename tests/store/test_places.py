"""Places where the database cannot live: Claude Code's sandbox, and a network file system."""

import shutil

import pytest

from belay.base import mounts
from belay.operations.doctor import machine
from belay.store import database
from world import ROOT, SESSION

LINUX = """\
/dev/sda1 / ext4 rw,relatime 0 0
auto.home {home} autofs rw 0 0
files:/export/dev {home} {kind} rw,relatime,vers=4.2 0 0
"""
MACOS = """\
/dev/disk3s1s1 on / (apfs, sealed, local, read-only, journaled)
files:/export/dev on {home} (nfs, nodev, nosuid, automounted, nobrowse)
"""


@pytest.fixture
def read_only(world):
    """Run belay as the agent does, with the belay folder mounted read-only as the sandbox mounts it."""
    namespace = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or world.run(*namespace, "true").returncode:
        pytest.skip("this machine gives a test no mount namespace")
    script = 'mount --bind -o ro "$BELAY_DIR" "$BELAY_DIR" && exec "$@"'

    def run(*args, **env):
        command = [*namespace, "sh", "-c", script, "sh", ROOT / "bin/belay", *args]
        return world.run(*command, CLAUDECODE=1, CLAUDE_CODE_SESSION_ID=SESSION, **env)

    return run


@pytest.mark.parametrize("verb", [["status"], ["loop", "pause"], ["restore", "notes.txt"]])
@pytest.mark.parametrize("env", [{"SANDBOX_RUNTIME": 1}, {}], ids=["marked", "unmarked"])
def test_in_the_sandbox_the_error_names_it_and_the_way_round(world, read_only, verb, env):
    world.arm()
    done = read_only(*verb, **env)
    assert done.returncode == 1
    assert all(text in done.stderr for text in ("sandbox", "MCP tools"))
    assert "disk space" not in done.stderr
    assert world.state() == "active"


def test_a_sandbox_that_may_write_to_the_belay_folder_is_no_obstacle(world):
    world.arm()
    assert world.belay("status", SANDBOX_RUNTIME=1).returncode == 0


def mount_home(monkeypatch, world, kind):
    home = str(world.home)
    linux = LINUX.format(home=home.replace(" ", r"\040"), kind=kind)
    monkeypatch.setattr(mounts, "_linux_table", lambda: "" if kind == "macos" else linux)
    monkeypatch.setattr(mounts, "_macos_table", lambda: MACOS.format(home=home))


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "fuse.sshfs", "macos"])
def test_no_database_is_made_on_a_network_file_system(world, monkeypatch, kind):
    mount_home(monkeypatch, world, kind)
    with pytest.raises(database.StoreError, match=r"network file system.*Set BELAY_DIR"), database.open_store():
        pass
    assert not world.belay_dir.exists()
    assert [finding.level for finding in machine.store()] == ["problem"]

    monkeypatch.setenv("BELAY_DIR", str(world.root / "local"))
    with database.open_store() as store:
        assert store.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_database_that_is_already_there_opens_and_its_failures_name_the_cause(world, monkeypatch):
    world.arm()
    mount_home(monkeypatch, world, "nfs")
    with pytest.raises(database.StoreError, match=r"\(nfs\).*Set BELAY_DIR"), database.open_store() as store:
        assert store.execute("SELECT count(*) FROM loops").fetchone() == (1,)
        store.execute("SELECT * FROM missing")


def test_this_machines_own_table_is_read():
    assert "/" in dict(mounts._mounts())
