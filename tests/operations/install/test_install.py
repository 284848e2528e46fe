"""`belay install` and `belay uninstall`."""

import json
import os
import shlex
import shutil
import sys
import threading
import time
from functools import partial

import jsonpatch
import pytest

from belay.base import crashes
from belay.operations.install import files, plan, setup
from belay.operations.install.apply import apply
from belay.operations.install.entries import hooks_in
from belay.operations.install.wiring import has_hook
from world import ROOT, SAMPLES

ENTRY = str(ROOT / "hooks/entry")
SECRET = '{"mcpServers":{"other":{"command":"x","env":{"TOKEN":"hunter2"}}},"key":"hunter2"}'


def succeed(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_entries_are_the_plugins_own(world, claude):
    succeed(world.belay("install"))
    shipped = (ROOT / "hooks/hooks.json").read_text().replace("${CLAUDE_PLUGIN_ROOT}", str(ROOT))
    assert claude.read()["hooks"] == json.loads(shipped)["hooks"]
    assert claude.read(claude.state)["mcpServers"]["belay"]["args"] == [str(ROOT / "bin/belay"), "mcp"]
    assert sorted(os.listdir(world.claude_dir / "commands")) == sorted(os.listdir(ROOT / "commands"))
    assert succeed(world.run(claude.link, "--version")).startswith("belay ")


def test_a_second_run_changes_nothing_and_uninstall_removes_what_install_created(world, claude):
    world.configure(max_continuations=3)
    world.belay("install")
    installed = claude.snapshot()
    assert "nothing to change" in world.belay("install").stdout
    assert claude.snapshot() == installed
    succeed(world.belay("uninstall"))
    assert claude.snapshot() == {}
    assert (world.belay_dir / "config.json").exists()
    succeed(world.belay("uninstall", "--purge"))
    assert list(world.home.iterdir()) == []


def test_only_purge_removes_the_checkpoints(world):
    world.write("notes.txt", "private")
    world.arm()
    succeed(world.belay("uninstall"))
    succeed(world.belay("uninstall", "--purge", "--dry-run"))
    assert world.json("report")["restore"]
    succeed(world.belay("uninstall", "--purge"))
    assert not world.belay_dir.exists()


def test_purge_refuses_a_belay_folder_that_holds_other_things(world):
    mine = world.write(world.home / "thesis.tex", "")
    assert world.belay("uninstall", "--purge", BELAY_DIR=world.home).returncode == 1
    assert mine.exists()


def test_purge_deletes_only_belays_own_files_and_names_the_rest(world):
    names = ["thesis.tex", "backups/db.sql", "loops/drums.wav", "run/app.pid", "runtime/jre/bin/java", "plugin"]
    mine = [
        world.write(world.belay_dir / name, "mine")
        for name in [*names, "errors.log", "notify.log", "runtime/current/app"]
    ]
    mine.append(world.write(world.home / ".cache/belay/firmware.bin", "mine"))
    world.write(world.claude_dir / "settings.json", {})
    world.belay("install")
    world.arm()
    world.stop()
    mine.append(world.write(world.belay_dir / "config.json", {"theme": "dark"}))
    shown = succeed(world.belay("uninstall", "--purge"))
    assert all(name in shown for name in ("thesis.tex", "backups/db.sql", "config.json"))
    left = {path for path in world.home.rglob("*") if path.is_file()}
    assert left == {*mine, world.claude_dir / "settings.json"}


def test_purge_knows_every_file_that_a_night_leaves(world, server):
    world.configure(max_continuations=3)
    world.belay("install")
    world.hook("session-start", source="startup")
    world.arm(session=None)
    world.arm()
    world.bash("git push")
    world.stop()
    world.write("done", "")
    world.stop()
    with pytest.raises(ZeroDivisionError) as raised:
        divmod(1, 0)
    crashes.explain(raised.value)
    assert "stay" not in succeed(world.belay("uninstall", "--purge"))
    assert [path for path in world.home.rglob("*") if "belay" in str(path.relative_to(world.home))] == []


@pytest.mark.parametrize("verb", ["install", "uninstall"])
@pytest.mark.parametrize("name", ["settings.json", ".claude.json"])
def test_a_file_that_is_empty_while_another_program_writes_it_keeps_what_that_writes(world, claude, verb, name):
    if verb == "uninstall":
        world.belay("install")
    path = world.write(world.claude_dir / name, "")
    with path.open("w") as writer:
        finish = threading.Timer(0.3, lambda: print('{"theirs": 1}', file=writer, flush=True))
        finish.start()
        apply(partial(getattr(plan, verb), plan.Options()), dry_run=False)
        finish.join()
    assert claude.read(path)["theirs"] == 1
    assert ("belay" in path.read_text()) == (verb == "install")


def test_a_claude_json_that_stays_empty_is_refused_and_empty_settings_are_not(world, claude):
    for path in (claude.settings, claude.state):
        os.utime(world.write(path, ""), (0, 0))
    refused = world.belay("install")
    assert (refused.returncode, claude.state.read_text(), claude.settings.read_text()) == (1, "", "")
    assert "another program may be writing it" in refused.stderr
    succeed(world.belay("install", "--no-mcp"))
    assert claude.read()["hooks"]


def test_files_that_are_bind_mounts_are_edited_where_they_are(world, claude):
    namespace = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or world.run(*namespace, "true").returncode:
        pytest.skip("this machine gives a test no mount namespace")
    outside = world.write(world.root / "outside.json", '{"theirs": 1}')
    world.write(claude.state, "")

    def in_container(verb):
        script = 'mount --bind "$1" "$2" && exec "$3" "$4"'
        succeed(world.run(*namespace, "sh", "-c", script, "sh", outside, claude.state, ROOT / "bin/belay", verb))

    in_container("install")
    assert set(claude.read(outside)) == {"theirs", "mcpServers"}
    in_container("uninstall")
    assert outside.read_text() == '{"theirs": 1}'


def test_a_hard_link_stays_one(world, claude):
    dotfile = world.write(world.home / "dotfiles/settings.json", '{"model": "opus"}')
    world.claude_dir.mkdir()
    claude.settings.hardlink_to(dotfile)
    world.belay("install", "--no-mcp")
    assert "hooks" in claude.read(dotfile)
    world.belay("uninstall")
    assert (claude.settings.samefile(dotfile), dotfile.read_text()) == (True, '{"model": "opus"}')


def test_every_hook_command_and_subagent_of_the_plugin_is_installed_once(world, claude, clone):
    """An update brings a second hook on an event, a hook on a new event and a subagent."""
    world.run(clone / "bin/belay", "install")
    shipped = json.loads((clone / "hooks/hooks.json").read_text())
    later = {"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hooks/entry", "args": ["later"], "asyncRewake": True}
    shipped["hooks"]["Stop"].insert(0, {"hooks": [later]})
    shipped["hooks"]["Elicitation"] = [{"hooks": [later]}]
    world.write(clone / "hooks/hooks.json", shipped)
    world.write(clone / "agents/belay-later.md", "a subagent")
    findings = world.run(clone / "bin/belay", "doctor").stdout
    assert all(text in findings for text in ("missing: Stop, Elicitation", "missing: belay-later", "install` again"))
    assert not has_hook("later", world.project)

    assert "Created 1 subagent" in succeed(world.run(clone / "bin/belay", "install"))
    assert "nothing to change" in world.run(clone / "bin/belay", "install").stdout
    assert sorted(hook.role for hook in hooks_in(claude.read())) == sorted(hook.role for hook in hooks_in(shipped))
    assert has_hook("later", world.project, event="Stop")
    assert not has_hook("later", world.project, event="SessionEnd")
    succeed(world.run(clone / "bin/belay", "doctor"))
    world.run(clone / "bin/belay", "uninstall")
    assert claude.snapshot() == {}


def test_a_dry_run_shows_the_changes_and_no_secret(world, claude):
    world.write(claude.settings, '{"env":{"KEY":"hunter2"}}')
    world.write(claude.state, SECRET)
    before = claude.snapshot()
    shown = succeed(world.belay("install", "--dry-run", FORCE_COLOR=1))
    patches = {change["path"]: change.get("patch") for change in world.json("install", "--dry-run")["changes"]}
    assert '\x1b[32m+   "type": "stdio"' in shown
    assert "hunter2" not in shown + str(patches)
    assert (claude.snapshot(), world.belay_dir.exists()) == (before, False)
    world.belay("install")
    assert claude.read(claude.state) == jsonpatch.apply_patch(json.loads(SECRET), patches[str(claude.state)])


def test_links_modes_and_owners_are_kept_and_the_backup_is_private(world, claude):
    real = world.write(world.home / "dotfiles/settings.json", b'{"n": 12345678901234567890}')
    real.chmod(0o640)
    owner = (1234, 1234) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(real, *owner)
    world.claude_dir.mkdir()
    claude.settings.symlink_to("../dotfiles/settings.json")
    world.belay("install", "--no-mcp")
    claude.edit(statusLine={"type": "command", "command": "mine"})
    world.belay("install", "--no-mcp", "--statusline")
    assert claude.settings.is_symlink()
    assert (real.stat().st_mode & 0o777, real.stat().st_uid, real.stat().st_gid) == (0o640, *owner)
    [backup] = (world.belay_dir / "backups").iterdir()
    assert (backup.read_bytes(), backup.stat().st_mode & 0o777) == (b'{"n": 12345678901234567890}', 0o600)
    assert not claude.state.exists()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("settings.json", '{\n  "a": 1,\n  // why\n}', "line 3, column 3"),
        ("settings.json", '{"a": NaN}', "line 1, column 7"),
        ("settings.json", "\ufeff{}".encode("utf-16-be"), "Save it as UTF-8"),
        ("settings.json", "[]", "not an object"),
        ("settings.json", '{"hooks": {"Stop": {}}}', '"hooks.Stop" is not an array'),
        ("settings.json", "{}", "read-only"),
        (".claude.json", '{"a": ', "line 1, column 7"),
        (".claude.json", '{"mcpServers": []}', '"mcpServers" is not an object'),
        (".claude.json", "{}", "read-only"),
    ],
)
def test_a_broken_or_read_only_file_is_refused_before_anything_is_written(world, claude, name, content, cause):
    path = world.write(world.claude_dir / name, content)
    path.chmod(0o444 if cause == "read-only" else 0o600)
    before = claude.snapshot()
    done = world.belay("install")
    assert done.returncode == 1
    assert all(part in done.stderr for part in (str(path), cause, "Nothing was changed"))
    assert claude.snapshot() == before


def test_a_read_only_bin_folder_costs_only_the_link(world, claude):
    claude.link.parent.mkdir(0o555, parents=True)
    assert "No `belay` command is added" in succeed(world.belay("install"))
    assert claude.hooks("Stop") == [ENTRY]


def test_what_the_user_added_or_edited_survives(world, claude):
    lookalikes = [
        {"type": "command", "command": "/opt/other/hooks/entry", "args": ["stop"]},
        {"type": "command", "command": "notify-belay.mjs hook stop"},
    ]
    world.write(claude.settings, {"hooks": {"Stop": [{"hooks": lookalikes}]}})
    world.write(claude.state, {"mcpServers": {"belay": {"command": "ropes"}}})
    theirs = [world.write(world.claude_dir / "commands/belay-list.md", "mine"), world.write(claude.link, "mine")]
    assert "Another MCP server is called belay" in succeed(world.belay("install"))
    hooks = claude.read()["hooks"]
    hooks["Stop"][1]["hooks"].append({"type": "command", "command": "in-our-group"})
    claude.edit(hooks=hooks, model="opus")
    theirs.append(world.write(world.claude_dir / "commands/belay-loop.md", "mine"))
    succeed(world.belay("uninstall"))
    kept = [{"hooks": lookalikes}, {"hooks": [{"type": "command", "command": "in-our-group"}]}]
    assert claude.read() == {"hooks": {"Stop": kept}, "model": "opus"}
    assert claude.read(claude.state) == {"mcpServers": {"belay": {"command": "ropes"}}}
    assert [path.read_text() for path in theirs] == ["mine"] * 3


def test_a_run_after_the_checkout_moved_repairs_the_paths(world, claude, clone):
    world.write(claude.settings, '{ "hooks": { } }')
    before = claude.snapshot()
    (clone / "commands/belay-retired.md").write_text("old")
    succeed(world.run(clone / "bin/belay", "install"))
    shutil.rmtree(clone)
    succeed(world.belay("install"))
    assert claude.hooks("Stop") == [ENTRY]
    assert "clone" not in str(claude.snapshot())
    assert not (world.claude_dir / "commands/belay-retired.md").exists()
    world.belay("uninstall")
    assert claude.snapshot() == before


def test_uninstall_works_after_the_belay_folder_was_deleted(world, claude):
    world.write(claude.settings, {"model": "opus"})
    world.belay("install")
    shutil.rmtree(world.belay_dir)
    world.belay("uninstall")
    assert (claude.read(), claude.read(claude.state), claude.link.is_symlink()) == ({"model": "opus"}, {}, False)


@pytest.mark.parametrize("edited", [False, True])
def test_the_node_belay_is_replaced_and_comes_back_on_uninstall(world, claude, edited):
    samples = {claude.settings: "settings.json", claude.state: "claude.json"}
    originals = {path: (SAMPLES / "node-belay" / name).read_bytes() for path, name in samples.items()}
    for path, content in originals.items():
        world.write(path, content)
    shown = world.belay("install", "--dry-run").stdout
    assert any(line.startswith("-") and "belay.mjs" in line for line in shown.splitlines())
    assert 'engine: "keyoku"' in shown
    world.belay("install")
    assert claude.hooks("Stop") == ["my-stop-hook", ENTRY]
    assert "belay.mjs" not in claude.settings.read_text() + claude.state.read_text()
    for path in originals if edited else ():
        claude.edit(path, theme="dark")
    world.belay("uninstall")
    for path, content in originals.items():
        assert claude.read(path) == json.loads(content) | {"theme": "dark"} if edited else path.read_bytes() == content


def test_the_users_status_line_is_wrapped_only_on_request(world, claude):
    theirs = """printf '%s' "it's $(cat)" """
    world.write(claude.settings, {"statusLine": {"type": "command", "command": theirs, "padding": 1}})
    before = claude.snapshot()
    assert "--statusline" in world.belay("install").stdout
    assert claude.read()["statusLine"]["command"] == theirs
    for _ in range(2):
        world.belay("install", "--statusline")
    assert shlex.split(claude.read()["statusLine"]["command"]) == [
        str(ROOT / "bin/belay"),
        "statusline",
        "--then",
        theirs,
    ]
    world.belay("uninstall")
    assert claude.snapshot() == before


def test_with_the_plugin_enabled_there_is_no_second_set(world, claude):
    world.belay("install")
    claude.edit(enabledPlugins={"belay@belay": True})
    assert "no second set" in world.belay("install").stdout
    assert set(claude.read()) == {"enabledPlugins", "statusLine"}
    assert claude.read(claude.state)["mcpServers"] == {}
    assert list((world.claude_dir / "commands").iterdir()) == []


def test_belay_setup_gives_a_command_that_survives_a_plugin_update(world, claude, pristine):
    def in_hook(version, code):
        root = world.claude_dir / "plugins/cache/belay/belay" / version
        shutil.copytree(pristine, root, symlinks=True)
        succeed(world.run(sys.executable, "-c", code, PYTHONPATH=root / "src", CLAUDE_PLUGIN_ROOT=root))
        return root

    unloaded = "import sys; assert not {'click', 'rich'} & set(sys.modules)"
    imports = "import belay.operations.doctor.report, belay.operations.install.setup as setup"
    setup_code = f"{imports}; setup.run(statusline=False, dry_run=False)"
    shutil.rmtree(in_hook("1", f"{setup_code}; {unloaded}"))
    new = in_hook("2", "from belay.operations.install.plugin import follow_update; follow_update()")
    assert set(claude.read()) == {"statusLine"}
    for launcher in (claude.link, shlex.split(claude.read()["statusLine"]["command"])[0]):
        assert os.path.realpath(launcher) == str(new / "bin/belay")
    assert "nothing to change" in succeed(world.run(claude.link, "install"))


def test_config_dir_chooses_the_files_and_the_command_link_is_shared(world, claude):
    work = world.home / "work"
    world.belay("install", CLAUDE_CONFIG_DIR=None)
    world.belay("install", "--config-dir", work, CLAUDE_CONFIG_DIR=None)
    assert all(path.exists() for path in (world.home / ".claude.json", work / ".claude.json", work / "settings.json"))
    world.belay("uninstall", "--config-dir", world.claude_dir, CLAUDE_CONFIG_DIR=work)
    assert (claude.link.exists(), (world.home / ".claude.json").exists()) == (True, False)
    world.belay("uninstall", "--config-dir", work)
    assert claude.snapshot() == {}


def test_it_waits_for_claude_codes_lock_and_keeps_what_was_written_under_it(world, claude):
    world.write(claude.state, {"first": 1})
    lock = world.claude_dir / ".claude.json.lock"
    lock.mkdir()
    with world.start(ROOT / "bin/belay", "install") as installer:
        while not (world.belay_dir / "installed.json").exists():  # the plan is made
            os.utime(lock)
            assert installer.poll() is None
            time.sleep(0.02)
        claude.edit(claude.state, second=2)
        lock.rmdir()
        assert installer.wait() == 0
    assert set(claude.read(claude.state)) == {"first", "second", "mcpServers"}
    world.belay("uninstall")
    assert claude.read(claude.state) == {"first": 1, "second": 2}


def test_an_edit_just_before_the_write_is_kept(world, claude, monkeypatch):
    world.write(claude.settings, {})
    write = files.write

    def racing(change):
        if change.path == claude.settings and "late" not in claude.read():
            claude.edit(late=True)
        return write(change)

    monkeypatch.setattr(files, "write", racing)
    setup.run(statusline=False, dry_run=False)
    assert set(claude.read()) == {"late", "hooks", "statusLine"}
