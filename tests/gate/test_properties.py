"""The commands here are data, and are never run."""

import json
import shlex
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st

from belay.gate.judge import judge_call
from belay.shell.behind.wrappers import WRAPPERS

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8").splitlines()]
ASKS = st.sampled_from([case["command"] for case in CASES if case["expect"] == "ask"])
PASSES = st.sampled_from([case["command"] for case in CASES if case["expect"] == "pass"])
SYNTAX = [
    "(\n{}\n)",
    "{{\n{}\n}} >log 2>&1",
    "out=$(\n{}\n)",
    'echo "$(\n{}\n)"',
    "if test -f a; then\n{}\nfi",
    "for n in 1 2; do\n{}\ndone",
    "while sleep 1; do\n{}\ndone",
    "case $x in a|b)\n{}\n;; esac",
    "step{n}() {{\n{}\n}}\nstep{n}",
    "ls | sort | uniq\n{}",
    "a=1 b=2\n{}",
    "bash <<'END{n}'\n{}\nEND{n}",
    "eval {quoted}",
    "sh -c {quoted}",
]
LOCAL_WRAPPERS = [wrapper.example.replace("{}", "bash -c {quoted}") for wrapper in WRAPPERS if wrapper.machine is None]
AS_DATA = ["echo {quoted}", "git commit -m {quoted}", "grep -F -- {quoted} a.md", "cat >a.md <<'END'\n{}\nEND"]
SCRAPS = st.sampled_from(
    [*"'\"`\\$(){}[]<>|&;#\n\0\ud800\ue000\ue003\ue004", "<<A", "$(", "${", "$((", " if ", " do ", " case ", " -", "="]
)


def wrapped(command, layers):
    for n, layer in enumerate(layers):
        command = layer.format(command, quoted=shlex.quote(command), n=n)
    return command


@settings(max_examples=500)
@given(ASKS, st.lists(st.sampled_from(SYNTAX + LOCAL_WRAPPERS), min_size=1, max_size=3))
def test_a_gated_command_still_asks_in_any_wrapping(fiction, command, layers):
    assert fiction(wrapped(command, layers)).label == fiction(command).label


@settings(max_examples=300)
@given(PASSES, st.lists(st.sampled_from(SYNTAX + LOCAL_WRAPPERS), min_size=1, max_size=3))
def test_a_harmless_command_still_passes_in_any_wrapping(fiction, command, layers):
    assert fiction(wrapped(command, layers)) is None


@settings(max_examples=300)
@given(ASKS, st.sampled_from(AS_DATA))
def test_a_gated_command_passes_as_data(fiction, command, layer):
    assert fiction(wrapped(command, [layer])) is None


@settings(max_examples=500)
@given(ASKS | PASSES | st.text(), st.lists(st.tuples(st.integers(0, 80), st.integers(0, 9), SCRAPS), max_size=5))
@example('python -m" a b"', [])
def test_no_command_raises_or_spoils_the_line(fiction, command, edits):
    for at, cut, scrap in edits:
        command = command[:at] + scrap + command[at + cut :]
    if found := fiction(command):
        assert len(found.line().encode().splitlines()) == 1
        assert len(found.line()) <= 400


@given(
    st.sampled_from(["Bash", "Monitor", "Write", "mcp__fs__delete_file", "mcp__db__query", "mcp__", "", None, 3]),
    st.recursive(
        st.none() | st.integers() | st.text() | SCRAPS,
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["command", "file_path", "sql", "url"]), inner),
        max_leaves=5,
    ),
)
def test_no_tool_input_raises(place, name, tool_input):
    found = judge_call(name, tool_input, place)
    assert found is None or found.line()
