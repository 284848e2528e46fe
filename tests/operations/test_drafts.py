"""/belay-loop with no check."""

from server import exits_0

CREATE = "mcp__belay__belay_loop_create"


def test_claude_drafts_the_checks_and_the_users_flags_hold(world, server):
    assert "belay_loop_create" in world.type("/belay-loop tidy up --max-holds 3 --allow-test-edits").context
    assert world.status()["goal"] is None
    status = server.call("belay_loop_create", objective="tidy", criteria=[exits_0("false")], maxIterations=9)["status"]
    assert (status["goal"]["objective"], status["counters"]["max"]) == ("tidy up", 3)
    assert not status["loop"]["tests_protected"]
    assert world.tool(CREATE).decision == "ask"


def test_the_gate_is_on_for_everything_but_the_arming(world):
    world.type("/belay-loop tidy up --unattended")
    assert world.tool(CREATE).silent
    assert world.bash("belay loop create --objective x --check 'make test'").silent
    assert world.bash("belay loop create --objective x --check false && git push").decision == "deny"
    assert world.bash("belay loop create --check false; belay loop create --check true").decision == "deny"
    assert world.bash("git push").decision == "deny"


def test_it_may_replace_the_loop_that_the_session_has(world):
    world.arm("--unattended")
    world.type("/belay-loop something else")
    assert world.tool(CREATE).silent


def test_an_agent_that_arms_nothing_is_sent_back_once_and_then_the_user_is_told(world):
    world.type("/belay-loop tidy up")
    assert "belay_loop_create" in world.stop().context
    last = world.stop()
    assert not last.context
    assert "nothing was checked" in last.told


def test_the_flags_do_not_outlast_the_users_next_prompt(world, server):
    world.type("/belay-loop rewrite the tests --allow-test-edits")
    world.type("never mind")
    assert world.bash("git push").silent
    status = server.call("belay_loop_create", objective="other", criteria=[exits_0("false")])["status"]
    assert (status["goal"]["objective"], status["loop"]["tests_protected"]) == ("other", True)


def test_the_users_time_counts_from_arming_and_claude_cannot_raise_the_holds(world, server):
    world.type("/belay-loop tidy up --max-time 8h")
    assert world.tool("Read", file_path="notes.txt").silent
    assert world.tool(CREATE).silent
    status = server.call("belay_loop_create", objective="tidy", check="false", maxIterations=9999)["status"]
    assert status["counters"]["max"] == 25
    world.alter_loops("counts.clock_from", 0)
    assert world.bash("ls").halted


def test_a_loop_that_claude_drafts_in_a_worktree_is_armed_there(world, server):
    world.git("init", "-b", "main")
    world.git("commit", "--allow-empty", "-m", "start")
    side = world.root / "side"
    world.git("worktree", "add", side)
    world.type("/belay-loop tidy up")
    world.hook("post-tool-use", cwd=str(side))
    server.call("belay_loop_create", objective="tidy", check="test -e done")
    world.write(side / "done", "")
    assert "converged" in world.stop(cwd=str(side)).told


def test_until_the_first_checkpoint_only_what_git_has_may_be_deleted(world):
    world.write("cart.py", "")
    world.git("init", "-b", "main")
    world.git("add", ".")
    world.git("commit", "-m", "start")
    world.write(".env", "KEY=1")
    world.write("node_modules/left-pad/index.js", "")
    world.type("/belay-loop tidy up")
    assert world.bash("rm .env").decision == "ask"
    assert world.bash("rm -rf cart.py node_modules; pytest > new.txt").silent
