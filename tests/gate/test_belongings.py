"""The agent may end what it started during the loop, and what was there before is the user's. Nothing is killed."""

import sys
import time
import uuid

import pytest

ANOTHER_CLAUDE = {"CLAUDE_PID": "4194304"}


@pytest.fixture
def server(world):
    """A process that ends when its input is closed. Its last word is unique."""
    with world.start(sys.executable, "-c", "import sys; sys.stdin.read()", uuid.uuid4().hex) as process:
        yield process


def ways_to_kill(process):
    word = process.args[-1]
    return [f"kill -9 {process.pid}", f"pkill -f 'stdin.*{word}'", f"kill $(pgrep -f {word})"]


def test_killing_a_process_that_is_older_than_the_loop_asks(world, server):
    world.arm()
    world.alter_loops("armed_at", time.time() + 600)
    for command in ways_to_kill(server):
        assert "running before this loop began" in world.bash(command, env=ANOTHER_CLAUDE).reason, command
    assert world.bash(f"kill -0 {server.pid}; pkill -f {uuid.uuid4().hex}", env=ANOTHER_CLAUDE).silent


def test_a_process_that_is_newer_or_that_this_claude_started_is_the_agents(world, server):
    world.arm()
    everything = "; ".join(ways_to_kill(server))
    world.alter_loops("armed_at", time.time() + 600)
    assert world.bash(everything).silent
    world.alter_loops("armed_at", time.time() - 600)
    assert world.bash(everything, env=ANOTHER_CLAUDE).silent


def test_the_agent_may_remove_only_a_container_that_it_started(world):
    world.arm()
    assert "this loop did not start" in world.bash("docker rm -f pg; docker run --name pg postgres").reason
    assert world.bash("docker rm -f pg").decision == "ask"
    assert world.bash("docker run -d --name pg postgres").silent
    assert world.bash("docker stop pg && docker rm pg").silent
    assert world.bash("docker rm pg work").decision == "ask"


@pytest.mark.parametrize(
    "command",
    ["docker rm -f pg-test", "docker rm proj-web-1", "docker create --name a img && docker rm a", "docker stop work"],
)
def test_a_container_that_is_plainly_expendable_may_go(fiction, command):
    assert fiction(command) is None
