"""How long the installer and `stack` take beside a 20 MB .claude.json, and what the launcher adds to a start.

The launcher rows build a real runtime, so they download the dependencies.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from world import ROOT, World

SIZE = 20_000_000
ROUNDS = 5
TIME_IT = "import time; {setup}; start = time.perf_counter(); {code}; print(time.perf_counter() - start)"


def large_state():
    """Many small values, which parse more slowly than a few long ones."""
    history = [{"display": f"fix the failing test number {n}", "pastedContents": {}} for n in range(100)]
    project = {"allowedTools": [], "history": history, "mcpServers": {}}
    count = SIZE // len(json.dumps({"projects": {"/": project}}, indent=2))
    return {"projects": {f"/home/dev/project-{n}": project for n in range(count)}, "mcpServers": {}}


def seconds(world, *command, **env):
    start = time.perf_counter()
    done = world.run(*command, timeout=900, **env)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - start


def in_process(world, setup, code):
    script = TIME_IT.format(setup=setup, code=code)
    return statistics.median(
        float(world.run(sys.executable, "-c", script, PYTHONPATH=ROOT / "src").stdout) for _ in range(ROUNDS)
    )


def installer_rows(world):
    path = world.claude_dir / ".claude.json"
    for label, state in (("empty", {}), ("20 MB", large_state())):
        world.write(path, json.dumps(state, indent=2))
        verbs = ("install", "uninstall")
        rounds = [[seconds(world, ROOT / "bin/belay", verb) for verb in verbs] for _ in range(ROUNDS)]
        for verb, times in zip(verbs, zip(*rounds, strict=True), strict=True):
            yield f"belay {verb}, {label} .claude.json", statistics.median(times)
        setup = "from pathlib import Path; from belay.install.wiring import stack"
        yield f"stack(), {label} .claude.json", in_process(world, setup, "stack(Path.cwd())")
    yield "baseline: json.loads of the 20 MB", in_process(world, "import json", f"json.load(open({str(path)!r}))")


def launcher_rows(world):
    env = {name: value for name, value in os.environ.items() if name.startswith(("PIP_", "UV_", "SSL_"))}
    env["BELAY_PYTHON"] = None
    version = (ROOT / "bin/belay", "--version")
    python = Path(os.path.realpath(sys.executable)).parent
    without_uv = {"BELAY_DIR": world.root / "pip", "PATH": f"{python}:/usr/bin:/bin"}
    yield "first start, with pip", seconds(world, *version, **env | without_uv)
    yield "first start, with uv", seconds(world, *version, **env)
    [runtime] = world.belay_dir.glob("runtime/*/bin/python")
    direct = f"import sys; sys.path.insert(0, {str(ROOT / 'src')!r}); from belay.main import main; main()"
    commands = {
        "belay --version": version,
        "baseline: the same with no launcher": (runtime, "-I", "-c", direct, "--version"),
    }
    rounds = [[seconds(world, *command, **env) for command in commands.values()] for _ in range(40)]
    yield from zip(commands, map(statistics.median, zip(*rounds, strict=True)), strict=True)


def main():
    for rows in (installer_rows, launcher_rows):
        with tempfile.TemporaryDirectory() as folder:
            for label, taken in rows(World(folder)):
                print(f"{label:<42}{taken * 1000:>9.1f} ms", flush=True)


if __name__ == "__main__":
    main()
