"""The launcher and the runtime, with a stand-in for uv and a stand-in for belay that reports how it was started."""

import ast
import hashlib
import json
import os
import shutil
import signal
import sys
import sysconfig
import time
import zipfile
from pathlib import Path

import pytest

REPORTER = """
import json, os, sys

def main():
    stdin = sys.stdin.readline() if sys.argv[1:] != ["mcp"] else ""
    report = {"args": sys.argv[1:], "prefix": sys.prefix, "pid": os.getpid(), "stdin": stdin, "file": __file__}
    print(json.dumps(report | {"isolated": sys.flags.isolated, "text": "\\u2713"}, ensure_ascii=False), flush=True)
    if sys.argv[1:] == ["mcp"]:
        sys.stdin.read()
"""
UV = """
[ "$1" = pip ] || exit 1
echo $PPID >>"$HOME/builds"
while [ -e "$HOME/slow" ]; do sleep 0.05; done
[ ! -e "$HOME/offline" ] || { echo 'error: no "route" to the index' >&2; exit 2; }
"""


class Machine:
    def __init__(self, world, clone, program):
        self.world, self.clone = world, clone
        self.runtimes = world.belay_dir / "runtime"
        self.bin = program("uv", UV).parent
        for tool in ("sh", "readlink", "sleep", "mkdir", "cat"):
            (self.bin / tool).symlink_to(shutil.which(tool))
        (self.bin / "python3").symlink_to(os.path.realpath(sys.executable))
        shutil.rmtree(clone / "src/belay")
        world.write(clone / "src/belay/main.py", REPORTER)
        self.pin("# first")
        self.env = {"BELAY_PYTHON": None, "PATH": self.bin, "PIP_NO_INDEX": "1"}

    def pin(self, text):
        (self.clone / "requirements.txt").write_text(f"{text}\n")

    def set(self, flag, on=True):
        path = self.world.home / flag
        path.touch() if on else path.unlink()

    def shorten_timeouts(self):
        path = self.clone / "hooks/hooks.json"
        hooks = json.loads(path.read_text())
        for groups in hooks["hooks"].values():
            for hook in (hook for group in groups for hook in group["hooks"]):
                hook["timeout"] = 0.1
        path.write_text(json.dumps(hooks))

    def start(self, *args):
        return self.world.start(self.clone / "bin/belay", *args, **self.env)

    def run(self, *args, launcher=None, **options):
        return self.world.run(launcher or self.clone / "bin/belay", *args, **self.env | options)

    def reply(self, *args, **options):
        done = self.run(*args, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "{}")

    def builders(self):
        path = self.world.home / "builds"
        return [int(pid) for pid in path.read_text().split()] if path.exists() else []

    def environments(self):
        return sorted(self.runtimes.glob("py*"))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def machine(world, clone, program):
    yield Machine(world, clone, program)
    (world.home / "slow").unlink(missing_ok=True)


def test_the_first_start_builds_a_private_runtime_and_later_ones_reuse_it(machine):
    first, second = machine.run("status", "a b", ""), machine.run("status")
    report = json.loads(first.stdout)
    assert report["args"] == ["status", "a b", ""]
    assert report["isolated"]
    assert [Path(report["prefix"])] == machine.environments()
    assert "setting up" in first.stderr
    assert (second.stderr, len(machine.builders())) == ("", 1)
    everything = [machine.world.belay_dir, *machine.world.belay_dir.rglob("*")]
    assert [path for path in everything if not path.is_symlink() and path.stat().st_mode & 0o077] == []


def test_a_ready_runtime_needs_no_other_program(machine):
    machine.run("status")
    assert machine.reply("status", PATH="/nowhere")["args"] == ["status"]


def test_the_server_is_the_process_that_the_host_started(machine):
    for _ in ("cold", "ready"):
        with machine.start("mcp") as server:
            assert json.loads(server.stdout.readline())["pid"] == server.pid


def test_it_runs_through_a_chain_of_links_in_any_locale(machine):
    home = machine.world.home
    (home / "first").symlink_to(os.path.relpath(machine.clone / "bin/belay", home))
    (home / "second").symlink_to(home / "first")
    report = machine.reply("status", launcher=home / "second", LANG=None, LC_ALL="en_US.ISO-8859-1")
    assert (Path(report["file"]), report["text"]) == (machine.clone / "src/belay/main.py", "✓")


def test_belay_python_skips_the_bootstrap(machine):
    assert machine.reply("status", BELAY_PYTHON=sys.executable)["prefix"] == sys.prefix
    assert not machine.world.belay_dir.exists()
    assert "BELAY_PYTHON" in machine.reply("hook", "stop", BELAY_PYTHON="/nowhere")["systemMessage"]


def test_starts_at_the_same_moment_share_one_build(machine):
    processes = [machine.start("status") for _ in range(5)]
    prefixes = {json.loads(process.communicate()[0])["prefix"] for process in processes}
    assert (len(prefixes), len(machine.builders())) == (1, 1)


def test_the_build_finishes_after_the_host_kills_the_launcher(machine):
    machine.set("slow")
    with machine.start("mcp") as server:
        until(machine.builders)
        assert os.getsid(machine.builders()[0]) != os.getsid(0)
        server.kill()
        assert server.communicate()[0] == ""  # the builder holds none of the host's pipes
    machine.set("slow", False)
    until(lambda: list(machine.runtimes.glob("*/ready")))
    assert machine.run("status").stderr == ""


def test_a_half_built_runtime_is_never_used_and_the_next_start_finishes(machine):
    machine.set("slow")
    machine.run("hook", "session-start")
    until(machine.builders)
    [half_built] = machine.environments()
    os.kill(machine.builders()[0], signal.SIGKILL)
    machine.set("slow", False)
    assert Path(machine.reply("status")["prefix"]) != half_built
    until(lambda: not half_built.exists())


def test_new_pins_rebuild_and_the_old_runtime_goes_once_its_server_has(machine):
    with machine.start("mcp") as server:
        old = Path(json.loads(server.stdout.readline())["prefix"])
        machine.pin("# second")
        new = Path(machine.reply("status")["prefix"])
        machine.run("mcp")
        assert machine.environments() == sorted([old, new])
    until(lambda: machine.run("mcp") and machine.environments() == [new])


def test_two_copies_with_different_pins_each_keep_their_runtime(machine):
    other = shutil.copytree(machine.clone, machine.world.root / "other", symlinks=True)
    (other / "requirements.txt").write_text("# other\n")
    prefixes = [machine.reply("mcp", launcher=copy / "bin/belay")["prefix"] for copy in [machine.clone, other] * 2]
    assert prefixes[:2] == prefixes[2:]
    assert len(set(prefixes)) == len(machine.builders()) == 2


@pytest.mark.parametrize("change", ["removed", "upgraded"])
def test_a_changed_interpreter_rebuilds(machine, change):
    old = Path(machine.reply("status")["prefix"])
    if change == "removed":
        (old / "bin/python").unlink()
        (old / "bin/python").symlink_to("/nowhere/python3")
    else:
        (old / "ready").write_text("3.11.0 (an earlier build)")
    assert Path(machine.reply("status")["prefix"]) != old


def test_the_runtime_points_at_the_interpreter_and_not_at_a_shim(machine, program):
    (machine.bin / "python3").unlink()
    program("python3", f'exec "{sys.executable}" "$@"')
    prefix = Path(machine.reply("status")["prefix"])
    assert (prefix / "bin/python").resolve() == Path(sys.executable).resolve()


def test_a_shim_that_does_not_start_is_passed_over(machine, program):
    (machine.bin / "python3").rename(machine.bin / "python3.12")
    program("python3", "exit 127")
    assert machine.reply("status")["args"] == ["status"]


def test_an_old_python3_finds_a_newer_one_or_says_what_to_install(machine, program):
    (machine.bin / "python3").rename(machine.bin / "newer")
    # This python3 runs the bootstrap, and reports 3.9 when asked for its version.
    older = "import sys; sys.version_info = (3, 9); "
    program("python3", f'[ "$2" = -c ] && exec newer -I -c "{older}$3"\nexec newer -I -c "$BOOT" "$@"')
    boot = "import runpy, shutil, sys; sys.executable = shutil.which('python3'); del sys.argv[:2]; "
    boot += "runpy.run_path(sys.argv[0], run_name='__main__')"
    refused = machine.run("status", BOOT=boot)
    assert refused.returncode == 1
    assert "Python 3.11 or newer is needed" in refused.stderr
    (machine.bin / "python3.12").symlink_to("newer")
    assert machine.reply("status", BOOT=boot)["args"] == ["status"]


def test_all_but_the_builder_parses_on_python_3_6(clone):

    for path in set((clone / "installer").glob("*.py")) - {clone / "installer/builder.py"}:
        tree = ast.parse(path.read_text(), feature_version=(3, 6))
        assert "__future__" not in ast.dump(tree)


def test_session_start_gives_one_notice_and_does_not_wait(machine):
    machine.set("slow")
    payload = json.dumps({"source": "startup"})
    assert "/reload-plugins" in machine.reply("hook", "session-start", stdin=payload)["systemMessage"]
    assert machine.reply("hook", "session-start", stdin=payload) == {}


@pytest.mark.parametrize("event", ["session-start", "user-prompt-expansion", "pre-tool-use", "stop"])
def test_a_hook_that_waits_then_runs_with_its_payload(machine, event):
    payload = json.dumps({"source": "clear"})
    assert machine.reply("hook", event, stdin=payload)["stdin"] == payload


@pytest.mark.parametrize(
    ("trouble", "cause"), [("slow", "under way"), ("offline", "could not be installed"), ("no python", "no python3")]
)
def test_without_a_runtime_each_caller_gets_its_own_answer(machine, trouble, cause):
    machine.set(trouble)
    machine.shorten_timeouts()
    if trouble == "no python":
        (machine.bin / "python3").unlink()
    if trouble == "offline":
        machine.pin(f"absent==1 --hash=sha256:{'0' * 64}")
    if trouble != "slow":
        verb = machine.run("status")
        assert (verb.returncode, verb.stdout, cause in verb.stderr) == (1, "", True)

    assert cause in machine.reply("hook", "stop")["systemMessage"]
    gate = machine.run("hook", "pre-tool-use")
    assert (gate.returncode, gate.stdout, cause in gate.stderr) == (1, "", True)
    for event in ("user-prompt-submit", "subagent-start", "session-end"):
        assert machine.reply("hook", event) == {}
    assert machine.run("statusline").stdout == "belay: not set up yet\n"
    assert machine.run("statusline", "--then", "cat", stdin="mine").stdout == "mine"
    if trouble == "offline":
        assert len(machine.builders()) == 1
    command = machine.reply("hook", "user-prompt-expansion")
    assert (command["continue"], cause in command["systemMessage"]) == (False, True)

    if trouble == "offline":
        machine.set("offline", False)
        until(lambda: machine.run("status").returncode == 0)


def test_a_missing_script_never_exits_2(machine):
    shutil.rmtree(machine.clone / "installer")
    assert machine.run("hook", "pre-tool-use").returncode == 1


def test_without_uv_pip_installs_the_pins_and_refuses_a_wrong_hash(machine):

    wheel = machine.world.root / "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny.py", "")
        archive.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        archive.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("tiny-1.dist-info/RECORD", "")
    (machine.bin / "uv").unlink()
    machine.env |= {"PIP_FIND_LINKS": wheel.parent, "PIP_USER": "1"}
    machine.pin(f"tiny==1 --hash=sha256:{'0' * 64}")
    assert "DO NOT MATCH THE HASHES" in machine.run("status").stderr
    machine.pin(f"tiny==1 --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}")
    assert list(Path(machine.reply("status")["prefix"]).rglob("tiny.*.pyc"))


@pytest.mark.skipif(sys.platform != "linux", reason="this is how Debian packages Python")
def test_a_python_with_neither_pip_nor_ensurepip_gets_a_next_step(machine):
    prefix, library = machine.world.root / "debian", Path(sysconfig.get_path("stdlib"))
    (prefix / "lib" / library.name).mkdir(parents=True)
    for part in library.iterdir():
        if part.name not in ("ensurepip", "site-packages"):
            (prefix / "lib" / library.name / part.name).symlink_to(part)
    for shared in library.parent.glob("libpython*"):
        (prefix / "lib" / shared.name).symlink_to(shared)
    (prefix / "bin").mkdir()
    shutil.copy(sys.executable, prefix / "bin/python3")
    (machine.bin / "uv").unlink()
    done = machine.run("status", PATH=f"{prefix}/bin:{machine.bin}")
    assert (done.returncode, "apt install python3-venv" in done.stderr) == (1, True)
