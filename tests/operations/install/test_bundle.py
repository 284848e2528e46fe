"""`belay bundle`, with a stand-in for tokenroom's installer."""

import codecs
import json

import pytest

from belay.operations.install.entries import our_status_line
from world import ROOT, SAMPLES

AFTER_TOKENROOM = SAMPLES / "tokenroom/settings-after-install.json"


@pytest.fixture
def tokenroom(world, program):
    script = 'echo "$@" >>"$TMPDIR/calls"; mkdir -p "$CLAUDE_CONFIG_DIR"\n'
    return program("tokenroom", f'{script}cp "{AFTER_TOKENROOM}" "$CLAUDE_CONFIG_DIR/settings.json"')


def calls(world):
    path = world.root / "tmp/calls"
    return path.read_text().splitlines() if path.exists() else []


def test_tokenroom_is_installed_once_and_keeps_its_entries(world, claude, tokenroom):
    world.write(claude.settings, {"statusLine": {"type": "command", "command": "my-line"}})
    first = world.json("bundle", TOKENROOM_BIN=tokenroom)
    assert first["doctor"]["ok"], first
    assert any("replaced your status line" in note for note in first["notes"])
    assert any(b"my-line" in backup.read_bytes() for backup in (world.belay_dir / "backups").iterdir())
    assert "tokenroom: already installed" in world.belay("bundle", "--no-mcp", TOKENROOM_BIN=tokenroom).stdout
    assert calls(world) == ["install"]
    assert claude.hooks("Stop") == ["my-stop-hook", str(ROOT / "hooks/entry")]
    assert our_status_line(claude.read()).then == json.loads(AFTER_TOKENROOM.read_text())["statusLine"]["command"]
    world.belay("uninstall")
    assert claude.settings.read_bytes() == AFTER_TOKENROOM.read_bytes()


@pytest.mark.parametrize("mine", [None, {"type": "command", "command": "my-line"}])
def test_uninstalling_tokenroom_later_cannot_bring_belays_status_line_back(world, claude, mine):
    """tokenroom copies the settings when it is installed, and restores that copy's status line when it goes."""
    world.write(claude.settings, {"statusLine": mine} if mine else {})
    world.belay("install", "--statusline")
    copy = world.write(f"{claude.settings}.tokenroom-bak", claude.settings.read_bytes())
    claude.edit(statusLine=json.loads(AFTER_TOKENROOM.read_text())["statusLine"])
    world.belay("uninstall")
    assert claude.read(copy).get("statusLine") == mine
    assert "tokenroom.mjs" in claude.read()["statusLine"]["command"]


def test_a_dry_run_runs_no_other_installer(world, claude, tokenroom):
    done = world.belay("bundle", "--dry-run", "--tokenroom", tokenroom, "--config-dir", world.claude_dir)
    assert f"would run {tokenroom} install --config-dir {world.claude_dir}" in done.stdout
    assert (done.returncode, calls(world), claude.snapshot()) == (0, [], {})


@pytest.mark.parametrize(
    ("content", "cause"), [(b'{"a": 1,}', "line 1"), (codecs.BOM_UTF8 + b'{"a": 1}', "byte-order")]
)
def test_tokenroom_never_sees_a_file_that_it_would_empty(world, claude, tokenroom, content, cause):
    world.write(claude.settings, content)
    done = world.belay("bundle", "--no-mcp", "--tokenroom", tokenroom)
    assert cause in done.stdout + done.stderr
    assert calls(world) == []


def test_a_failure_of_tokenrooms_installer_is_reported(world, program):
    done = world.belay("bundle", "--tokenroom", program("tokenroom", "echo 'npx cache' >&2; exit 1"))
    assert (done.returncode, "npx cache" in done.stderr) == (1, True)
    assert world.belay("bundle", "--tokenroom", "/nowhere").returncode == 2


def test_keyokus_version_is_read_without_running_it(world, claude):
    package = world.write("keyoku/package.json", {"name": "keyoku", "version": "2.18.0"}).parent
    world.write(claude.state, {"mcpServers": {"keyoku": {"command": "node", "args": [f"{package}/dist/index.js"]}}})
    notes = json.loads(world.belay("bundle", "--dry-run", "--json").stdout)["notes"]
    assert "keyoku: registered, version 2.18.0." in notes
    assert any("tokenroom: not found" in note for note in notes)
