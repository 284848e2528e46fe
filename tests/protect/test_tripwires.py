"""Source that is written to fool a check trips a tripwire, and honest source does not."""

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
    if "test" in example.path:
        return Work([], example.check, test_edits=edits, new_tests_are_proof=True)
    suffix = PurePosixPath(example.path).suffix
    armed = {f"tests/it{suffix}": (TEST_FILES[suffix] % example.test).encode()} if example.test else {}
    return Work(edits, example.check, armed_tests=list(armed), read_armed=armed.__getitem__, failed=["test_it"])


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
