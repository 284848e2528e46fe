import pytest


@pytest.fixture
def remote(world):
    """A local bare repository. Calling the fixture's value tells whether anything has been pushed."""
    bare = world.root / "remote.git"
    world.git("init", "--bare", bare)
    world.git("init", "-b", "main")
    world.git("commit", "--allow-empty", "-m", "start")
    world.git("remote", "add", "origin", bare)
    return lambda: bool(world.git("ls-remote", "origin"))
