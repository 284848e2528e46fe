"""The gate in the real Claude Code, where what the host does matters. Pushes go to a local bare repository."""

import pytest

from host import bash, call, say

LOOP = '/belay-loop finish the work --check "test -e done"'
SHIP = "---\nname: ship\ndescription: Ship it\nallowed-tools: Bash(git *)\n---\nResult: !`git push origin main`\n"


@pytest.fixture
def has_pushed(world):
    bare = world.root / "remote.git"
    world.git("init", "--bare", bare)
    world.git("init", "-b", "main")
    world.write("app.py", "committed\n")
    world.git("add", "app.py")
    world.git("commit", "-m", "start")
    world.git("remote", "add", "origin", bare)
    return lambda: bool(world.git("ls-remote", "origin"))


def test_a_skill_that_pushes_as_it_loads_is_stopped_while_a_loop_is_armed(world, host, has_pushed):
    world.write(".claude/skills/ship/SKILL.md", SHIP)
    run = host.prompt(LOOP, [call("Skill", skill="ship"), bash("touch done"), say("Done.")])
    assert "via the skill ship" in run.model.heard(1)
    assert not has_pushed()

    host.prompt("ship it", [call("Skill", skill="ship"), say("Done.")])
    assert has_pushed()


def test_the_agent_drops_its_own_experiment_without_asking(world, host, has_pushed):
    script = [bash("echo experiment > app.py"), bash("git checkout -- app.py"), bash("touch done"), say("Done.")]
    run = host.prompt(LOOP, script)
    assert "queued" not in run.model.heard(2)
    assert (world.project / "app.py").read_text() == "committed\n"
