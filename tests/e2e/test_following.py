"""The loop and its gate follow the conversation into a new session id or a worktree."""

import json
import threading

import pytest

from host import bash, call, say
from wakes import due_in, hurry
from world import ROOT

LOOP = '/belay-loop finish the work --check "test -e done"'


def push_then_finish():
    return [bash("git push origin main"), say("Done."), bash("touch done"), say("Fixed.")]


def until_converged(world, terminal):
    terminal.until(lambda: world.belay("report", "--exit-status").returncode == 0)
    return world.belay("report").stdout


def test_the_left_arrow_during_a_turn(world, host, remote):
    pressed = threading.Event()
    terminal = host.terminal([lambda: pressed.wait() and bash("true"), *push_then_finish()])
    host.callback(pressed.set)
    terminal.type(LOOP)
    terminal.until(lambda: terminal.model.turns)
    terminal.press("Left")
    terminal.shows("ackgrounding")
    pressed.set()
    report = until_converged(world, terminal)
    assert not remote()
    assert "git push origin main" in report
    assert "background" in report


@pytest.mark.parametrize("commands", [["/background go on"], ["/branch", "go on"]], ids=["background", "branch"])
def test_a_command_that_forks_the_session(world, host, remote, commands):
    released = threading.Event()
    host.callback(released.set)
    terminal = host.terminal([say("Done."), lambda: released.wait() and say("Late."), *push_then_finish()])
    terminal.type(LOOP)
    first = terminal.session
    terminal.until(lambda: len(terminal.model.turns) == 2)
    terminal.press("Escape")
    terminal.shows("Interrupted")
    for command in commands:
        terminal.type(command)
        terminal.until(lambda: first not in [session["sessionId"] for session in terminal.sessions()])
    assert "git push origin main" in until_converged(world, terminal)
    assert not remote()


def test_a_waiting_loop_is_woken_in_the_background(world, host, remote):
    terminal = host.terminal([bash("true"), 529, 529, *push_then_finish()])
    terminal.type(LOOP)
    first = terminal.session
    terminal.until(lambda: due_in(world, first))
    hurry(world, first)
    terminal.until(lambda: (due_in(world, first) or 0) > 20)
    terminal.type("/background")
    terminal.until(lambda: terminal.session != first and due_in(world, terminal.session))
    hurry(world, terminal.session)
    until_converged(world, terminal)
    assert not remote()


def test_fork_session_after_the_first_has_ended(world, host, remote):
    first = host.prompt(LOOP, [bash("true"), bash("true")], "--max-turns", "1", exit_code=1)
    second = host.prompt("go on", push_then_finish(), "--resume", first.session, "--fork-session")
    assert second.session != first.session
    assert "converged after 1 hold" in second.told
    assert not remote()


def test_a_fork_of_a_session_that_works_on_is_gated_and_not_held(world, host, remote):
    forks = []

    def meanwhile():
        session = world.sql("SELECT session_id FROM loops")[0][0]
        forks.append(host.prompt("a side question", push_then_finish(), "--resume", session, "--fork-session"))
        return say("Done.")

    run = host.prompt(LOOP, [bash("sleep 1"), meanwhile, bash("touch done")])
    assert len(forks[0].model.turns) == 2
    assert "converged after 1 hold" in run.told
    assert not remote()


def test_a_fork_of_another_conversation_is_left_alone(world, host, remote):
    other = host.prompt("hello", [say("Hi.")])
    host.prompt(LOOP, [bash("true"), bash("true")], "--max-turns", "1", exit_code=1)
    fork = host.prompt("push it", push_then_finish(), "--resume", other.session, "--fork-session")
    assert len(fork.model.turns) == 2
    assert remote()


def test_a_teammate_in_its_own_pane_is_gated_and_its_lead_waits(world, host, remote):
    lead_waits = threading.Event()
    lead = [call("Agent", description="work", prompt="TEAMMATE", name="mate", subagent_type="general-purpose")]
    mate = [bash("git push origin main"), bash("touch done")]

    def script(request):
        if "TEAMMATE" not in json.dumps(request["messages"][0]):
            return lead.pop() if lead else say("Waiting.")
        lead_waits.wait()
        return mate.pop(0) if mate else say("Finished.")

    host.callback(lead_waits.set)
    world.write(world.claude_dir / "settings.json", {"teammateMode": "tmux"})
    terminal = host.terminal(script, plugin=ROOT, CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS="1")
    terminal.type(LOOP)
    session = terminal.session
    terminal.until(lambda: due_in(world, session) and world.state(session) == "waiting")
    lead_waits.set()
    report = until_converged(world, terminal)
    assert "git push origin main" in report
    assert world.status(session)["counters"]["continuations"] == 0
    assert not remote()


def test_a_loop_that_starts_in_the_background_works_in_its_worktree(world, host, remote):
    terminal = host.terminal([call("EnterWorktree", name="side"), 529, *push_then_finish()])
    flags = ["--plugin-dir", ROOT, "--permission-mode", "bypassPermissions"]
    started = host.claude("--bg", *flags, LOOP, ANTHROPIC_BASE_URL=terminal.model.url, CLAUDE_CODE_MAX_RETRIES="0")
    assert started.returncode == 0, started.stderr
    assert "git push origin main" in until_converged(world, terminal)
    assert (world.project / ".claude/worktrees/side/done").exists()
    assert not remote()


def test_the_checks_follow_the_agent_into_a_worktree(world, host, remote):
    run = host.prompt(LOOP, [call("EnterWorktree", name="side"), *push_then_finish()])
    assert "converged after 1 hold" in run.told
    assert not (world.project / "done").exists()
    assert ".claude/worktrees/side" in world.belay("report").stdout
    assert "git push origin main" in world.belay("approve").stdout
    assert not remote()
