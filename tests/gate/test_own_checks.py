"""A check that the user chose may do what the gate would stop. Here a stub stands in for docker."""

import pytest

from world import SESSION

TEARDOWN = "docker compose down -v"
AGENT = {"CLAUDECODE": "1"}


@pytest.fixture(autouse=True)
def project(world):
    world.write(world.root / "bin/docker", "#!/bin/sh\n").chmod(0o755)
    world.env["PATH"] = f"{world.root / 'bin'}:{world.env['PATH']}"
    world.write("check.sh", f"{TEARDOWN}\ntest -e done\n")


def create(world, *flags, **options):
    return world.belay("loop", "create", "--objective", "work", "--scope", "global", *flags, "--json", **options)


def test_it_arms_naming_what_it_hides_and_the_agent_may_run_it(world):
    reply = world.arm("--unattended", check="sh check.sh")
    assert any(TEARDOWN in warning for warning in reply["warnings"])
    assert world.bash("bash ./check.sh 2>&1 | tail").silent
    assert world.bash(TEARDOWN).decision == "deny"
    assert world.bash("sh check.sh && git push").decision == "deny"
    world.write("done", "")
    world.stop()
    assert world.state() == "converged"


def test_once_it_hides_something_else_neither_belay_nor_the_agent_runs_it(world):
    world.arm(check="sh check.sh")
    world.write("check.sh", f"touch ran\n{TEARDOWN}\ndocker volume rm data\n")
    assert "docker volume rm data" in world.bash("sh check.sh").reason
    assert "the gate stops it" in world.stop().context
    assert not (world.project / "ran").exists()


def test_a_script_too_long_to_read_is_accepted_only_as_it_was(world):
    world.write("vendor/install.sh", "# a comment\n" * 20_000)
    world.arm(check="sh vendor/install.sh && test -e done")
    assert world.bash("sh vendor/install.sh").silent
    world.write("vendor/install.sh", "# a comment\n" * 20_001)
    assert world.bash("sh vendor/install.sh").decision == "ask"


def test_it_may_clear_away_its_own_scratch_repository(world):
    world.write("check.sh", "rm -rf scratch\ngit init -q scratch\ntest -e done\n")
    world.arm(check="sh check.sh")
    assert world.bash("sh check.sh").silent
    assert world.bash("rm -rf scratch").decision == "ask"


@pytest.mark.parametrize(("check", "env"), [("git push", {}), ("sh off.sh", {}), ("sh check.sh", AGENT)])
def test_a_bare_push_an_act_against_the_loop_and_a_drafted_check_are_refused(world, check, env):
    world.write("off.sh", "belay loop disarm\n")
    done = create(world, "--check", check, **env)
    assert done.returncode == 1
    assert "one that the gate stops" in done.stdout


def test_the_agent_may_arm_with_belay_toml_only_once_that_is_committed(world):
    world.git("init")
    world.write("belay.toml", 'checks = ["sh check.sh"]\n')
    assert "one that the gate stops" in create(world, **AGENT).stdout
    world.git("add", "--all")
    world.git("commit", "-m", "checks")
    assert create(world, **AGENT).returncode == 0


def test_a_check_that_the_user_adds_later_is_accepted_as_it_was_then(world):
    world.arm(check="test -e other")
    assert world.bash("sh check.sh").decision == "ask"
    reply = world.type('/belay-amend --check "sh check.sh"')
    assert TEARDOWN in repr(reply)
    assert world.bash("sh check.sh").silent
    world.write("check.sh", f"touch ran\n{TEARDOWN}\ngit push\n")
    assert "git push" in world.bash("sh check.sh").reason
    assert "the gate stops it" in world.stop().context
    assert not (world.project / "ran").exists()


def test_the_agent_cannot_add_such_a_check(world):
    world.arm(check="test -e other")
    done = world.belay("loop", "amend", "--check", "sh check.sh", CLAUDE_CODE_SESSION_ID=SESSION, **AGENT)
    assert "one that the gate stops" in done.stderr
    assert world.bash("sh check.sh").decision == "ask"
