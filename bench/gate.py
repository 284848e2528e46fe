"""How often the gate is right on the cases, and how long it takes. No command is ever run."""

import json
import statistics
import sys
from functools import partial

from belay.gate.judge import Place, judge_command
from belay.shell.parsing import parse
from rig import command, interleave, scratch_world, table
from world import ROOT

PLACE = Place("/home/dev/proj", "/home/dev/proj", env={"HOME": "/home/dev"})
GROWING = {
    "heredoc to a file": (1_000_000, lambda size: "cat > a <<EOF\n" + fill("some $text, isn't it\n", size) + "EOF"),
    "heredoc to python": (1_000_000, lambda size: "python - <<'EOF'\n" + fill("x = f('a')  # b\n", size) + "EOF"),
    "list of commands": (100_000, lambda size: fill("git add src/a.py\n", size)),
    "paths to delete": (100_000, lambda size: "rm -rf " + " ".join(f"a/{n:07}" for n in range(size // 10))),
}
SCRIPTS = {
    "package.json": '{"scripts": {"test": "npm run lint && vitest run", "lint": "eslint . && tsc --noEmit"}}',
    "Makefile": "OUT = build\n" + "".join(f"t{n}:\n\tcc -o $(OUT)/{n} {n}.c\n" for n in range(100)) + "test: t1 t2\n",
    "ci.sh": "set -eu\n" + 'if [ -d "$HOME/a" ]; then pytest -q tests/a | tee a.log; fi\n' * 10,
    "tool.py": "import subprocess\n" + "def step(name):\n    subprocess.run(['ruff', 'check', name])\n" * 10,
}
READING = ["npm test", "make test", "sh ci.sh", "python tool.py"]
BEFORE = "import belay.base.config; print('done')"
FIRST_CALL = """
from belay.gate.judge import Place, judge_call
judge_call({!r}, dict(command="git status", file_path="a.py"), Place("/a", "/a"))
print('done')
"""


def fill(line, size):
    return line * (size // len(line))


def judge(text):
    return judge_command(text, PLACE)


def times_ms(action, texts, rounds):
    return list(interleave({at: partial(action, text) for at, text in enumerate(texts)}, rounds).values())


def cases(name):
    rows = [json.loads(line) for line in (ROOT / "tests/gate" / name).read_text(encoding="utf-8").splitlines()]
    asked = ([bool(judge(row["command"])) for row in rows if row["expect"] == kind] for kind in ("ask", "pass"))
    texts = [row["command"] for row in rows]
    gate, parser = (statistics.quantiles(times_ms(action, texts, 7), n=100) for action in (judge, parse))
    return name, *(f"{sum(each)}/{len(each)}" for each in asked), gate[49], gate[98], parser[98]


def growth(name):
    size, make = GROWING[name]
    return name, f"{size:,}", *times_ms(judge, [make(size // 10), make(size)], 3)


def scripts():
    with scratch_world() as world:
        for name, text in SCRIPTS.items():
            world.write(name, text)
        place = Place(str(world.project), str(world.project), env=world.env)
        return list(zip(READING, times_ms(lambda text: judge_command(text, place), READING, 25), strict=True))


def first_calls():
    programs = {"no call": BEFORE} | {tool: FIRST_CALL.format(tool) for tool in ("Write", "Bash")}
    with scratch_world() as world:
        python = partial(command, world, sys.executable, "-c", expect="done", PYTHONPATH=ROOT / "src")
        took = interleave({name: python(code) for name, code in programs.items()}, 25)
    return [(name, ms, ms - took["no call"]) for name, ms in took.items()]


def main():
    headings = ["cases", "caught", "false alarms", "p50 ms", "p99 ms", "parse alone, p99 ms"]
    table(headings, map(cases, ("cases.jsonl", "more-cases.jsonl")))
    table(["a command that reads a file", "ms"], scripts())
    table(["input", "full size", "a tenth, ms", "full, ms"], map(growth, GROWING))
    table(["a new process", "ms", "the gate's part, ms"], first_calls())


if __name__ == "__main__":
    main()
