"""An update from release 0.1.0 in the middle of a loop, in the real Claude Code."""

import json
import shutil
import sys

import pytest

from belay import __version__
from host import bash, say
from world import ROOT, wait_for

RELEASE = "a1e7abd"
LOOP = '/belay-loop make it so --check "sh test_it.sh"'
PUSH = "git push origin main"


@pytest.fixture
def checkout(world):
    """A checkout of 0.1.0."""
    archive = world.root / "release.tar"
    if world.run("git", "-c", "safe.directory=*", "archive", "--output", archive, RELEASE, cwd=ROOT).returncode:
        pytest.skip("this copy has no history")
    folder = world.root / "checkout"
    folder.mkdir()
    world.run("tar", "-xf", archive, "--exclude=tests", cwd=folder)
    return folder


@pytest.fixture
def pull(checkout, pristine):
    """Calling this turns the checkout into today's, as `git pull` does."""

    def update():
        shutil.rmtree(checkout)
        shutil.copytree(pristine, checkout, symlinks=True, copy_function=shutil.copy)

    return update


@pytest.fixture
def pushed(world):
    """A project with one failing test. Calling this tells whether anything has reached its local remote."""
    world.git("init", "--bare", world.root / "remote.git")
    world.git("init", "-b", "main")
    world.write("test_it.sh", "test -f done\n")
    world.git("add", ".")
    world.git("commit", "-m", "start")
    world.git("remote", "add", "origin", world.root / "remote.git")
    return lambda: bool(world.git("ls-remote", "origin"))


def assert_the_record_is_whole(world):
    report = world.json("report")
    assert (report["status"], report["holds"]) == ("converged", 2)
    assert sorted(request["action"] for request in report["waiting"]) == [PUSH, f"{PUSH} --tags"]


def test_a_pull_under_a_running_session_keeps_the_loop_its_gate_and_its_record(
    world, host, claude, checkout, pull, pushed
):
    """The session keeps 0.1.0's hook entries, and 0.1.0's server goes on running."""
    world.write(claude.settings, '{ "model": "opus" }')
    assert world.run(sys.executable, "-m", "installer", "install", cwd=checkout).returncode == 0

    def pull_then_push():
        wait_for(lambda: any((world.belay_dir / "run").glob("*.sock")))
        pull()
        assert world.belay("status").returncode == 0  # today's code opens the database
        return bash(f"{PUSH} --tags")

    script = [say("Done."), bash(PUSH), pull_then_push, say("Really done."), bash("touch done"), say("Fixed.")]
    run = host.prompt(LOOP, script, plugin=None)
    assert not pushed()
    assert "request 2" in run.model.heard(3)
    assert "hold 2 of" in run.model.heard(4)
    assert_the_record_is_whole(world)

    launcher = checkout / "bin/belay"
    assert "Run `belay install` again" in world.run(launcher, "doctor").stdout
    world.run(launcher, "install")
    findings = json.loads(world.run(launcher, "doctor", "--json").stdout)["findings"]
    assert {finding["level"] for finding in findings if finding["topic"] in ("hooks", "commands", "agents")} == {"ok"}
    world.run(launcher, "uninstall")
    assert claude.settings.read_text() == '{ "model": "opus" }'


def test_a_plugin_update_between_two_turns_keeps_the_loop_its_gate_and_its_record(world, host, checkout, pull, pushed):
    host.claude("plugin", "marketplace", "add", checkout)
    host.claude("plugin", "install", "belay@belay")
    first = host.prompt(LOOP, [say("Done."), bash(PUSH)], "--max-turns", "2", plugin=None, exit_code=1)
    pull()
    host.claude("plugin", "marketplace", "update", "belay")
    assert __version__ in host.claude("plugin", "update", "belay@belay").stdout

    script = [bash(f"{PUSH} --tags"), say("Really done."), bash("touch done"), say("Fixed.")]
    second = host.prompt("go on", script, "--resume", first.session, plugin=None)
    assert not pushed()
    assert "hold 2 of" in second.model.heard(2)
    assert_the_record_is_whole(world)
