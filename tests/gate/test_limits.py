"""Every search ends, in time and in memory. The commands here are data, and are never run."""

import tracemalloc

import pytest

from belay.shell import limits

DOUBLING = "".join(f"V{n + 1} = $(V{n})$(V{n})\n" for n in range(40))


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"Makefile": f"V0 = {'x' * 1000}\n{DOUBLING}all:\n\techo $(V40)\n"}, "make"),
        ({"Makefile": "all: a.0\n" + "".join(f"%.{n}: %a.{n + 1} %b.{n + 1}\n\ttrue\n" for n in range(30))}, "make"),
        ({"package.json": {"scripts": {"a": "npm run a -- $RANDOM; npm run a -- b"}}}, "npm run a"),
        ({}, "a=x;" + "a=$a$a;" * 21 + "".join(f"b{n}=$a.;" for n in range(200))),
    ],
    ids=["variables", "pattern rules", "scripts", "copies"],
)
def test_a_runaway_search_asks_within_the_memory_bound(world, judge, files, command):
    for name, content in files.items():
        world.write(name, content)
    tracemalloc.start()
    try:
        assert judge(command).label == "too large to read"
        assert tracemalloc.get_traced_memory()[1] < 2 * limits.MAX_TEXT_HELD
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("command", ["make", "rm -rf a/*/*", "npm test --workspaces", "python a.py"])
def test_past_the_deadline_nothing_passes_unread(judge, monkeypatch, command):
    monkeypatch.setattr(limits, "MAX_SECONDS", -1)
    assert judge(command).protected


def test_deleting_thousands_of_named_files_in_the_project_passes(judge):
    assert judge("rm " + " ".join(f"a/{n}" for n in range(3000))) is None
