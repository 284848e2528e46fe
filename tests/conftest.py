import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from neighbours import Keyoku, Samples
from server import Server
from world import World

settings.register_profile(
    "belay",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("belay")

# What an installer needs to reach the package index from this machine. Only tests that download pass it on.
_INDEX_SETTINGS = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("PIP_", "UV_", "SSL_")) or name.lower().endswith(("_proxy", "_ca_bundle"))
}
_IN_CI = bool(os.environ.get("CI"))

# A shell starts a background job with SIGINT ignored, and every program that a test starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "host" in item.fixturenames:
            item.add_marker("real_host")


@pytest.fixture(autouse=True)
def world(tmp_path, monkeypatch):
    """Give every test a scratch home, also for the code that it calls in this process."""
    scratch = World(tmp_path / "world")
    for name in set(os.environ) - {"PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name, value in scratch.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(scratch.project)
    return scratch


@pytest.fixture
def index_env():
    return dict(_INDEX_SETTINGS)


@pytest.fixture
def host(world):
    """The real Claude Code, in the scratch home."""
    from host import CLAUDE, Host

    if not CLAUDE.exists():
        (pytest.fail if _IN_CI else pytest.skip)("Claude Code is not installed: scripts/test installs it with npm")
    with Host(world) as claude:
        yield claude


@pytest.fixture
def server(world):
    with Server(world) as running:
        yield running


@pytest.fixture
def samples(world):
    return Samples(world)


@pytest.fixture
def keyoku(world, samples):
    return Keyoku(world, samples)
