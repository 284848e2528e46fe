import json
import shlex

import pytest

from belay.checks.operators import OPERATORS

# An operator and its value, outputs that pass, and outputs that fail.
TABLE = [
    ("eq", 1, [1, 1.0, "1", " 1e0 ", "0x1", True], [2, "1_0", "1%", None, [1], "٣"]),
    ("eq", 0, [0, "0", False, ".0"], ["", " ", None, []]),
    ("eq", "1", ["1", 1], ["1.0", " 1"]),
    ("eq", True, [True, 1], ["true"]),
    ("eq", None, [None], [0, "", False]),
    ("eq", [], [[], {}], [None, [0]]),
    ("eq", {"a": [1, 2]}, [{"a": ["1", 2]}], [{"a": [2, 1]}, {"a": [1, 2], "b": None}]),
    ("eq", 2**53 + 1, [2**53 + 1, 2**53], [2**53 + 2]),
    ("ne", 1, [2, None], ["1"]),
    ("gt", 5, [6, "1e3"], [5, "NaN", "Infinity", "1e999", None, [6]]),
    ("gte", "5", [5], [4.9]),
    ("lt", 5, [4, False], [5, "", None]),
    ("lte", 5, [5], [6]),
    ("contains", "ok", ["looks ok", ["ok"]], ["OK", ["looks ok"], {"ok": 1}, None]),
    ("contains", 1.0, ["a1b", ["1"]], [1, "a"]),
    ("contains", 0.00001, ["0.00001"], ["1e-05"]),
    ("contains", True, ["true"], ["True"]),
    ("not_contains", "x", ["a", []], ["x", 42, None, {}]),
    ("matches", r"^v\d+$", ["v12"], ["v12\n", "a\nv12", 12, None]),
    ("exists", None, ["", 0, False], [None]),
    ("not_exists", None, [None], [0]),
    ("truthy", None, [[], {}, "0", 1], [None, False, 0, ""]),
    ("falsy", None, [None, False, 0, ""], [[], {}]),
    ("len_eq", 2, ["ab", "😀", [1, 2], {"a": 1, "b": 2}], ["é", 2, None]),
    ("len_gte", "1", [[0]], [[]]),
    ("len_lte", 1, [""], ["ab", None]),
    ("all_eq", 1, [[], [1, "1"]], [[1, 2], 1, {}]),
    ("all_gte", 1, [[1, "2"]], [[1, 0], [1, "x"]]),
    ("all_lte", 1, [[0, 1]], [[2], [None]]),
    ("any_eq", "a", [[1, "a"]], [[], "a"]),
    ("any_gte", 5, [["x", 5]], [[4], []]),
    ("any_lte", 5, [[None, 5]], [[6]]),
]


def printing(text):
    return f"printf %s {shlex.quote(text)}"


def test_the_table_covers_all_22_operators():
    assert {row[0] for row in TABLE} == set(OPERATORS)
    assert len(OPERATORS) == 22


@pytest.mark.parametrize(("op", "value", "passing", "failing"), TABLE)
def test_operators_judge_as_keyoku_does(run, op, value, passing, failing):
    results = [run(printing(json.dumps(output)), "", op, value).passed for output in passing + failing]
    assert results == [True] * len(passing) + [False] * len(failing)


@pytest.mark.parametrize(
    ("parse", "text", "op", "value", "detail"),
    [
        ("auto", "\ufeff ok\r\n", "eq", "ok", "passed"),
        ("auto", "NaN", "eq", "NaN", "passed"),
        ("auto", "[" * 5000, "len_eq", 5000, "passed"),
        ("auto", "42", "contains", "4", "output is 42, but contains needs a string or an array (to search the text,"),
        ("text", "42", "contains", "4", "passed"),
        ("json", "ok", "eq", "ok", "the output is not JSON, which fails the check"),
        ("number", " 0x10\n", "lt", 9, "output is 16, expected lt 9"),
        ("number", "", "falsy", None, "the output is not a number"),
        ("text", "a" * 80 + "b", "matches", "^(a|aa)+$", 'the pattern "^(a|aa)+$" takes too long'),
    ],
    ids=range(9),
)
def test_output_is_parsed_as_asked(run, parse, text, op, value, detail):
    fields = {} if parse == "auto" else {"parse": parse}
    assert run(printing(text), "output", op, value, **fields).detail.startswith(detail)


def test_paths_are_jmespath_over_the_whole_result(run):
    report = printing('{"status": "starting", "items": [{"n": 1}, {}, {"n": 2}]}') + "; echo warned >&2"
    assert run(report, "output.items[*].n", "eq", [1, 2]).passed
    assert run(report, "[exitCode, stderr]", "eq", [0, "warned\n"]).passed
    assert run(report, "output.status", "eq", "ok").detail == 'output.status is "starting", expected eq "ok"'
    assert run(report, "length(output.absent)", "ne", 1).detail.startswith("cannot evaluate length(output.absent)")


def test_stderr_is_cut_at_4000_characters(run):
    assert run("seq 9999 >&2", "stderr", "matches", "^[^]{4000}…$").passed


def test_a_failing_command_passes_only_when_its_exact_code_is_expected(run):
    assert run("exit 3", value=3).passed
    assert run("pytets", value=127).passed
    assert run("true", value=3).detail == "exited 0, expected 3"
    assert not run("exit 1", op="lte", value=1).passed
    assert not run("echo | grep -c x", "output").passed
    assert not run("echo no >&2; false", "stderr", "contains", "no").passed


def test_a_command_that_did_not_finish_never_passes(run):
    assert run("kill -9 $$", value=-1).detail.startswith("was killed by signal 9")
    assert run("sleep 600", value=-1, timeoutMs=50).outcome == "timeout"


def test_a_pathless_zero_means_the_exit_code_only_in_the_short_form(run):
    assert run({"kind": "command", "command": "echo 5 passed"}, "").passed
    assert not run({"kind": "command", "command": "echo 0; false"}, "").passed
    assert not run({"kind": "command", "command": "echo 5", "parse": "number"}, "").passed
    assert not run("seq 5 | wc -l", "").passed
    assert 'give the assertion path "exitCode"' in run("echo 5 passed", "").detail
