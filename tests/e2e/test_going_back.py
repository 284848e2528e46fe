"""In the real Claude Code: what the agent destroys comes back."""

from host import bash, call, say
from world import wait_for

LOOP = '/belay-loop finish the work --check "test -e done"'


def test_a_deleted_secret_and_the_agents_own_restore_reach_the_report(world, host):
    world.git("init")
    world.write(".gitignore", ".env\n")
    secret = world.write(".env", "KEY=hunter2\n")
    cart = world.write("cart.py", "total = 90\n")

    def restore():
        wait_for(lambda: any((world.belay_dir / "run").glob("*.sock")))
        return call("mcp__plugin_belay_belay__belay_restore", files=["cart.py"])

    script = [bash("rm .env; echo broken > cart.py"), restore, bash("touch done"), say("Done.")]
    assert "converged" in host.prompt(LOOP, script).told
    assert (cart.read_text(), secret.exists()) == ("total = 90\n", False)
    report = host.prompt("/belay-report").told
    assert "`.env` was deleted" in report
    assert "Claude put files back" in report
    assert "restored  .env" in host.prompt("/belay-restore .env").told
    assert secret.read_text() == "KEY=hunter2\n"
