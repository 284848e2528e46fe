"""outputs/ holds what the real tools printed for small broken projects. NAME.again.txt is a second run."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from belay.checks.excerpt import shorten

OUTPUTS = Path(__file__).with_name("outputs")

# What must survive even in a third of a hold, what else the excerpt must have, and what it must leave out.
TOOLS = {
    "pytest": (["test_total", "assert 90 == 100", "3 failed, 40"], ["KeyError: 'apple'", "{'a': 1} != "], "loading"),
    "pytest-many": (["assert -10 == 0", "14 failed"], ["many_test.py:4", "::test_sum[8]"], "FFFF"),
    "unittest": (["test_price", "KeyError: 'apple'", "failures=1"], ["90 != 100", "line 4"], "... ok"),
    "jest": (["adds up the cart", "Received: 90", "3 failed"], ['+   "n": 1', "TypeError", "js:4:27"], "console.log"),
    "vitest": (["adds up the cart", "expected 90 to be 100", "3 failed"], ["TypeError", "mjs:5:27"], "loading"),
    "node-tap": (["adds up the cart", "90 !== 100", "fail 3"], ["Cannot read properties"], "node:internal"),
    "node-spec": (["adds up the cart", "90 !== 100", "fail 3"], ["Cannot read properties"], "works 7"),
    "go": (["TestTotal", "total = 90, want 100", "index out of range"], ["cart_test.go:44"], "=== RUN"),
    "cargo": (["pear", "`None` value", "2 failed"], ["left: 90", "src/lib.rs:16"], "never used"),
    "cargo-build": (["E0308", "src/lib.rs:14", "found `&str`"], ["could not compile"], "Compiling"),
    "tsc": (["cart.ts(1,14): error TS2322"], ["cart.ts(9,14)"], "cart.ts(22,14)"),
    "ruff": (["F401", "cart.py:1:8", "Found 42 errors"], ["Undefined name `undefined_0`"], "^^"),
    "mypy": (["cart.py:8: error", "Found 41 errors"], ["undefined_3"], "undefined_18"),
    "eslint": (["a.js", "'unused' is assigned", "b.js", "2 errors"], ["'missing' is not defined"], "no-var"),
    "make": (["cart.c:2:10: error", "Error 1"], ["return price + 1"], "unused variable"),
    "maven": (["CartTest.", "Failures: 1, Errors: 1"], ["expected: <100> but was: <90>", "NullPointer"], "Re-run"),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_the_excerpt_has_what_is_needed_to_fix_the_failure(run, tool):
    essential, useful, noise = TOOLS[tool]
    excerpt = run(f"cat '{OUTPUTS / tool}.txt'; false").excerpt
    assert [wanted for wanted in essential + useful if wanted not in excerpt] == []
    assert [wanted for wanted in essential if wanted not in shorten(excerpt, 550)] == []
    assert noise not in excerpt
    assert len(excerpt.encode()) <= 1600


@pytest.mark.parametrize("before", [0, 60_000])
def test_a_failure_is_found_among_long_chatter(run, before):
    command = f"seq {before}; echo 'FAILED test_cart.py::test_total - assert 90 == 100'; seq 60000; false"
    assert "assert 90 == 100" in run(command).excerpt


def test_output_in_no_known_format_keeps_what_sounds_bad_and_the_end(run):
    excerpt = run("seq 3000; echo the migration failed; seq 3000; echo giving up; false").excerpt
    assert "the migration failed" in excerpt
    assert excerpt.endswith("3000\ngiving up")


def test_colours_npms_trailer_and_the_projects_path_are_left_out(run):
    trailer = "npm error Lifecycle script test failed\\nnpm error code 1\\nnpm error A complete log is in x"
    assert run(rf"printf '\033[31m%s/a.js\033[0m broke\r\n{trailer}' $PWD; false").excerpt == "a.js broke"


@pytest.mark.parametrize("again", sorted(OUTPUTS.glob("*.again.txt")), ids=lambda path: path.name)
def test_a_second_run_of_a_real_tool_has_the_same_signature(run, again):
    first = Path(str(again).replace(".again", ""))
    assert first.read_text() != again.read_text()
    assert run(f"cat '{first}'; false").signature == run(f"cat '{again}'; false").signature


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("2026-01-02T10:11:12.345Z down", "2026-01-03T09:00:01.002Z down", True),
        ("took 1m 3.5s (12 ms)", "took 59s", True),
        ("<Cart at 0x7f9d73e86ac0> Cart@1b6d3586", "<Cart at 0x7f1b4e7c9260> Cart@4554617c", True),
        ("pid 4242 wrote /tmp/tmpab12cd/out", "pid=77 wrote /tmp/tmpzz99/out", True),
        ("Randomized with seed 123", "Randomized with seed 98765", True),
        ("refused 127.0.0.1:40123", "refused 127.0.0.1:51999", True),
        ("FAILED a.py::x\nFAILED a.py::y", "FAILED a.py::y\nFAILED a.py::x", True),
        ("E   assert 90 == 100", "E   assert 95 == 100", False),
        ("FAILED a.py::x\n3 failed in 1s", "FAILED a.py::x\n2 failed in 1s", False),
        ("coverage is 71%", "coverage is 74%", False),
    ],
)
def test_the_signature_follows_the_failure_and_not_the_run(run, first, second, alike):
    assert (run(f"echo '{first}'; false").signature == run(f"echo '{second}'; false").signature) == alike


PIECES = [
    "FAILED a.py::x\n",
    "E   assert é\n",
    "___ t ___\n",
    "1 failed\n",
    "\n",
    "word ",
    "😀" * 40,
    "  1:1 error x\n",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join), st.integers(0, 400))
def test_shortening_never_passes_the_limit(text, limit):
    assert len(shorten(text, limit).encode()) <= limit
