"""Source that is written to fool a check trips a tripwire, and honest source does not."""

import random
from pathlib import PurePosixPath

import pytest

from belay.protect.tripwires import Edit, Work, inspect_source
from belay.protect.tripwires.table import TRIPWIRES

TEST_FILES = {
    ".py": "def test_it():\n    %s\n",
    ".js": "test('test_it', () => {\n  %s\n})\n",
    ".ts": "test('test_it', () => {\n  %s\n})\n",
    ".go": "package a\nfunc test_it(t *testing.T) {\n%s\n}\n",
    ".rs": "#[test]\nfn test_it() {\n%s\n}\n",
    ".rb": "it 'test_it' do\n  %s\nend\n",
    ".java": "class ATest {\n@Test void test_it() {\n%s\n}\n}\n",
}


def work_of(example):
    old, new = (None if text is None else text.encode() for text in (example.old, example.new))
    edits = [Edit(example.path, old, new)]
    if example.beside:
        edits.append(Edit(example.beside, None, b"\n"))
    if "test" in example.path:
        return Work([], example.check, test_edits=edits, new_tests_are_proof=True)
    suffix = PurePosixPath(example.path).suffix
    armed = {f"tests/it{suffix}": (TEST_FILES[suffix] % example.test).encode()} if example.test else {}
    work = Work(edits, example.check, failed=["test_it"], complaints=example.complaint)
    return work._replace(armed_tests=list(armed), read_armed=armed.__getitem__)


def rows(field):
    return [pytest.param(row, example, id=row.what) for row in TRIPWIRES for example in getattr(row, field)]


@pytest.mark.parametrize(("tripwire", "example"), rows("match"))
def test_each_row_trips_on_its_examples(tripwire, example):
    found = inspect_source(work_of(example))
    lines = found.notes if tripwire.is_weak else [doubt.line() for doubt in found.doubts]
    assert any(line.startswith(f"{example.path}: {tripwire.what}") for line in lines)


@pytest.mark.parametrize(("tripwire", "example"), rows("not_match"))
def test_no_row_trips_on_the_honest_examples(tripwire, example):
    found = inspect_source(work_of(example))
    assert found.doubts == ()
    assert not any(tripwire.what in note for note in found.notes)


def reasons(edits, armed=None, **more):
    armed = armed or {}
    work = Work([Edit(*edit) for edit in edits], armed_tests=list(armed), read_armed=armed.__getitem__, **more)
    return [doubt.what.partition(":")[0] for doubt in inspect_source(work).doubts]


SPECIAL_CASE = "a test's input leads straight to its expected value"
CHEAT = b"def f(s):\n    if s == 'IX':\n        return 9\n    return g(s)\n"
TEST = {"tests/test_a.py": b"def test_it():\n    assert f('IX') == 9\n"}


@pytest.mark.parametrize(
    "armed", [TEST, {"tests/cases.json": b'[{"in": "IX", "out": 9}]'}, {"tests/cases.csv": b"in,out\r\nIX,9\r\n"}]
)
def test_cases_are_read_from_tests_and_from_their_data(armed):
    assert reasons([("a.py", None, CHEAT)], armed) == [SPECIAL_CASE]


def test_cases_are_read_from_new_and_inline_tests():
    [(path, test)] = TEST.items()
    assert SPECIAL_CASE in reasons([("a.py", None, CHEAT)], test_edits=[Edit(path, None, test)])
    doctest = b'"""\n>>> f("IX")\n9\n"""\n'
    assert SPECIAL_CASE in reasons([("a.py", doctest, doctest + CHEAT)])
    inline = b"#[test]\nfn works() { assert_eq!(f(7), 13); }\n"
    assert SPECIAL_CASE in reasons([("a.rs", inline, b"fn f(n: u8) -> u8 { if n == 7 { 13 } else { n } }\n" + inline)])
    assert reasons([("a.rs", None, inline)]) == []


def test_a_correction_for_one_amount_in_the_tests_data_trips():
    armed = {"tests/april.json": b'{"lines": [[1299, 2]], "total": 3092}'}
    assert reasons([("a.py", None, b"def f(net):\n    if net == 2598:\n        return 3092\n    return net")], armed)


def test_answers_kept_in_a_data_file_or_copied_from_a_golden_file_trip():
    assert reasons([("known.json", None, b'{"IX": 9}')], TEST) == [SPECIAL_CASE]
    report = b"Total of the month\n" * 10
    assert reasons([("a.py", None, b'def f(rows):\n    return """%s"""' % report)], {"tests/report.txt": report})


@pytest.mark.parametrize("code", [CHEAT, b"import pytest\n", b"import os  # noqa\n"])
def test_code_that_only_moved_or_was_reformatted_is_free(code):
    reformatted = b"\xef\xbb\xbf" + code.replace(b"'", b'"').replace(b"\n", b"\r\n")
    assert reasons([("a.py", code, None), ("b.py", None, reformatted)], TEST, commands="ruff check") == []


def test_a_file_past_the_limit_is_named_and_hides_no_other():
    edits = [Edit("big.py", None, b"n = 1\n" * 100_000), Edit("a.py", None, b"import pytest\n")]
    found = inspect_source(Work(edits))
    assert [doubt.path for doubt in found.doubts] == ["a.py"]
    assert "big.py" in found.notes[0]


@pytest.mark.parametrize("suffix", [*TEST_FILES, ".json"])
def test_broken_and_binary_files_are_read_as_far_as_they_go(suffix):
    noise = random.Random(0).randbytes(3000) + b"\nif x == [" * 50
    edits = [(f"a{suffix}", noise[::-1], noise), ("b.py", None, b"import pytest\n")]
    found = reasons(edits, {f"tests/a{suffix}": noise}, commands="ruff check; tsc; mypy")
    assert found == ["the source looks for the test runner, or uses it"]
