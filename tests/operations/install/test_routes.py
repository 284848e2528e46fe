"""Each way to install belay, from nothing to a working loop. These tests download the dependencies."""

import json
import os
import sys
from pathlib import Path

import pytest

from belay import __version__
from host import bash, say
from world import ROOT

UV = Path(sys.executable).with_name("uv")
LOOP = '/belay-loop make it so --check "test -f done"'


@pytest.fixture
def fresh(world, index_env, tmp_path_factory):
    """A machine with python3 and uv, and none of belay's dependencies. The tests share one download cache."""
    programs = world.root / "programs"
    programs.mkdir()
    (programs / "python3").symlink_to(os.path.realpath(sys.executable))
    (programs / "uv").symlink_to(UV)
    del world.env["BELAY_PYTHON"]
    cache = tmp_path_factory.getbasetemp() / "uv-cache"
    world.env |= index_env | {"PATH": f"{programs}:/usr/bin:/bin", "UV_CACHE_DIR": str(cache)}


def succeed(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit_all(world, folder):
    for step in (["init"], ["add", "."], ["commit", "-m", "all"]):
        world.git(*step, cwd=folder)


def test_bundle_from_a_fresh_clone_is_all_that_claude_code_needs(world, host, claude, clone, fresh):
    assert "belay works" in succeed(world.run("python3", "-m", "installer", "bundle", cwd=clone))
    remote = world.root / "remote.git"
    world.git("init", "--bare", remote)
    world.git("init")
    world.git("commit", "--allow-empty", "-m", "first")
    script = [say("All done."), bash(f"git push {remote} HEAD:refs/heads/main"), bash("touch done"), say("Done.")]
    run = host.prompt(LOOP, script, plugin=None)
    assert "test -f done" in run.model.heard(1)
    assert "belay" in run.model.heard(2)
    assert world.git("for-each-ref", cwd=remote) == ""
    status = host.prompt("/belay-status", [], "--resume", run.session, plugin=None)
    assert ("converged" in status.result, status.model.turns) == (True, [])
    [server] = next(event for event in run.events if event.get("subtype") == "init")["mcp_servers"]
    assert (server["name"], server["status"] in ("connected", "pending")) == ("belay", True)
    line = world.run("sh", "-c", claude.read()["statusLine"]["command"], stdin=json.dumps({"session_id": run.session}))
    assert "belay" in succeed(line)

    succeed(world.run("python3", "-m", "installer", "uninstall", "--purge", cwd=clone))
    assert not world.belay_dir.exists()
    assert "belay" not in claude.read(claude.state).get("mcpServers", {})
    assert not claude.settings.exists()


def test_the_plugin_sets_itself_up_and_runs_a_loop(world, host, claude, clone, fresh):
    succeed(host.claude("plugin", "marketplace", "add", clone))
    succeed(host.claude("plugin", "install", "belay@belay"))
    run = host.prompt(LOOP, [say("All done."), bash("touch done"), say("Done.")], plugin=None)
    assert "test -f done" in run.model.heard(1)

    assert "no second set" in host.prompt("/belay-setup", plugin=None).result
    assert "hooks" not in claude.read()
    status = json.loads(succeed(world.run(claude.link, "status", "--json", "--session-id", run.session)))
    assert status["goal"]["status"] == "converged"
    assert "belay works" in host.prompt("/belay-doctor", plugin=None).result


@pytest.mark.parametrize("route", ["plugin", "installer"])
def test_a_checkout_made_as_on_windows_works(world, host, clone, route):
    """git may convert line ends, and a shared disk or a zip file drops the run bits."""
    commit_all(world, clone)
    checkout = world.root / "checkout"
    world.git("clone", "--config", "core.autocrlf=true", "--config", "core.symlinks=false", clone, checkout)
    for path in filter(Path.is_file, checkout.rglob("*")):
        path.chmod(0o644)
    if route == "plugin":
        succeed(host.claude("plugin", "marketplace", "add", checkout))
        succeed(host.claude("plugin", "install", "belay@belay"))
    else:
        succeed(world.run(sys.executable, "-m", "installer", "install", cwd=checkout))
    run = host.prompt(LOOP, [say("All done."), bash("touch done"), bash("belay --version"), say("Done.")], plugin=None)
    assert "test -f done" in run.model.heard(1)
    assert world.state(run.session) == "converged"
    assert route == "installer" or f"belay {__version__}" in run.model.heard(3)


def test_a_copy_that_cannot_get_its_run_bits_back_says_so(world, clone, program):
    (clone / "hooks/entry").chmod(0o644)
    path = f"{program('chmod', 'exit 1').parent}:/usr/bin:/bin"
    told = succeed(world.run("sh", clone / "hooks/entry", "session-start", PATH=path))
    assert "hooks cannot start" in json.loads(told)["systemMessage"]


def test_the_demo_runs_on_a_machine_with_only_pythons_own_pip(world, clone, fresh):
    (world.root / "programs/uv").unlink()
    assert "converged" in succeed(world.run(clone / "bin/belay", "demo", timeout=300))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_tool_install_needs_neither_the_checkout_nor_a_runtime(world, claude, clone, fresh, source):
    if source == "wheel":
        for script in ("hooks/entry", "installer/wheel-launcher.sh"):
            (clone / script).chmod(0o644)
        succeed(
            world.run(sys.executable, "-m", "hatchling", "build", "-d", world.root / "dist", "-t", "wheel", cwd=clone)
        )
        [package] = (world.root / "dist").iterdir()
        refused = world.run("uv", "tool", "run", "--from", package, "belay", "install")
        assert (refused.returncode, "is in a cache" in refused.stderr) == (1, True)
    else:
        commit_all(world, clone)
        world.git("clone", "--bare", clone, world.root / "belay.git")
        package = f"git+file://{world.root}/belay.git"
    succeed(world.run("uv", "tool", "install", package))
    clone.rename(world.root / "gone")

    report = json.loads(succeed(world.run(claude.link, "bundle", "--json")))["doctor"]
    assert {"hold", "gate", "mcp server"} <= {found["topic"] for found in report["findings"] if found["level"] == "ok"}
    for folder in ("commands", "agents"):
        assert sorted(os.listdir(world.claude_dir / folder)) == sorted(os.listdir(ROOT / folder))
    succeed(world.run(claude.link, "demo"))
    assert not (world.belay_dir / "runtime").exists()
    assert list(world.home.rglob("site-packages/installer")) == []
    succeed(world.run(claude.link, "uninstall"))
    assert claude.link.exists()


def test_the_installer_door_shows_its_usage_without_a_runtime(world, clone):
    done = world.run(sys.executable, "-m", "installer", "frobnicate", cwd=clone, BELAY_PYTHON=None)
    assert (done.returncode, "usage:" in done.stderr, world.belay_dir.exists()) == (2, True, False)


def test_with_no_python_a_slash_command_never_reaches_the_model_and_no_tool_is_blocked(world, host, program):
    no_python = {"BELAY_PYTHON": None, "PATH": f"{world.root / 'programs'}:/usr/bin:/bin"}
    for name in ("uv", "python", "python3", *(f"python3.{minor}" for minor in range(11, 15))):
        program(name, "exit 127")
    run = host.prompt(LOOP, **no_python)
    assert ("Install Python 3.11" in run.result, run.model.turns) == (True, [])
    host.prompt("go", [bash("touch ran")], **no_python)
    assert (world.project / "ran").exists()
