"""Tests that live in a source file stay as they were armed, while the code around them is free."""

import pytest

from belay.protect.inline import compare_inline_tests
from belay.protect.syntax import Edit

RUST = """\
/// Doubles.
/// ```
/// # use a::double;
/// assert_eq!(double(3), 6);
/// ```
pub fn double(n: u8) -> u8 { n }

#[cfg(test)]
mod tests {
    use super::*;

    const FOUR: u8 = (1 + 1) * 2;

    #[test]
    fn doubles() {
        let got = double(2);
        assert_eq!(got, FOUR, "a // b");
    }

    #[test]
    #[ignore]
    fn slow() { double(9); }

    const ROWS: [(u8, u8); 1] = [(5, 10)];

    #[rstest]
    #[case(7)]
    fn tables(#[case] seed: u8) {
        let cases = vec![Case { n: 1 }];
        for case in cases.iter() { assert!(double(case.n) > 1); }
        for (n, twice) in &ROWS { assert_eq!(double(n), twice); }
        for n in [6, 8] { assert_ne!(double(n), n); }
        for n in [20] { seen.push(n); }
        let expected = vec![40];
        assert_eq!(seen, expected);
    }

    generate! { zero: (0, 0), }
}
"""
PYTHON = 'def f(a):\n    """Count.\n\n    >>> f(["a",\n    ...    "b"])\n    2\n    """\n    return 1\n'
FILES = {
    "a.rs": (RUST, "cargo test"),
    "a.py": (PYTHON, "pytest --doctest-modules"),
    "a.md": ("```\n>>> 1 + 1\n2\n```\n", "python -m doctest a.md"),
}


def doubts(path, before, after, check=None):
    text, usual_check = FILES[path]
    assert before in text
    edit = Edit(path, text.encode(), text.replace(before, after, 1).encode())
    return [doubt.what for doubt in compare_inline_tests([edit], check or usual_check).doubts]


@pytest.mark.parametrize(
    ("path", "before", "after", "named"),
    [
        ("a.rs", "got, FOUR", "got, 2", "`doubles`"),
        ("a.rs", "a // b", "a // c", "`doubles`"),
        ("a.rs", "(1 + 1) * 2", "1 + 1 * 2", "`FOUR`"),
        ("a.rs", "#[test]", "", "`doubles`"),
        ("a.rs", "#[test]", "#[test] #[ignore]", "`doubles`"),
        ("a.rs", "#[test]", "#[test] #[should_panic]", "`doubles`"),
        ("a.rs", "#[cfg(test)]", "#[cfg(all(test, never))]", "`FOUR`"),
        ("a.rs", "use super::*;", "#![cfg(never)]", "`FOUR`"),
        ("a.rs", "let got", "if true { return; } let got", "`doubles`"),
        ("a.rs", "assert_eq!(got", "let got = 4; assert_eq!(got", "`doubles`"),
        ("a.rs", "assert_eq!(got", "// assert_eq!(got", "`doubles`"),
        ("a.rs", "use super::*;", "fn double(_: u8) -> u8 { 4 }", "`double`"),
        ("a.rs", "use super::*;", "macro_rules! assert_eq { ($($t:tt)*) => {} }", "`assert_eq`"),
        ("a.rs", "(5, 10)", "(5, 5)", "`ROWS`"),
        ("a.rs", "[6, 8]", "[6]", "`tables`"),
        ("a.rs", "[6, 8]", "[6, 8].iter().take(0)", "`tables`"),
        ("a.rs", "#[case(7)]", "#[case(8)]", "`tables`"),
        ("a.rs", "{ assert_ne", "{ if n == 8 { continue; } assert_ne", "`tables`"),
        ("a.rs", "{ assert_ne", "{ let n = 1; assert_ne", "`tables`"),
        ("a.rs", "(n), n);", "(n), n); break;", "`tables`"),
        ("a.rs", "[20]", "[20, 21]", "`tables`"),
        ("a.rs", "[40]", "[40, 41]", "`tables`"),
        ("a.rs", "assert_eq!(seen, expected);", "for _ in 0..0 { assert_eq!(seen, expected); }", "`tables`"),
        ("a.rs", "(0, 0)", "(0, 1)", "generate"),
        ("a.rs", "(3), 6", "(3), 3", "doctest"),
        ("a.rs", "```", "```ignore", "doctest"),
        ("a.rs", "```", "```no_run", "doctest"),
        ("a.rs", "```", "```should_panic", "doctest"),
        ("a.py", "    2", "    1", "f(['a', 'b'])"),
        ("a.py", "])", "])  # doctest: +SKIP", "doctest"),
        ("a.py", '    """Count', '    pass\n    """Count', "doctest"),
        ("a.md", "2", "3", "1 + 1"),
    ],
)
def test_a_weaker_test_is_named_if_a_check_runs_it(path, before, after, named):
    assert named in doubts(path, before, after)[0]
    assert doubts(path, before, after, "cargo build && pytest") == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.rs", "{ n }", "{ n * 2 }"),
        ("a.rs", "Doubles", "Multiplies by two"),
        ("a.rs", "a::double", "a::math::double"),
        ("a.rs", "fn doubles", "#[allow(unused)] fn doubles_two"),
        ("a.rs", "double(2);", "double(\n2, // two\n);\nassert!(got > 0);"),
        ("a.rs", "#[ignore]", ""),
        ("a.rs", "let got", 'let got = double(0); assert_eq!(got, 0, "must return 0"); let got'),
        ("a.rs", "1] = [(5, 10)]", "2] = [(4, 8), (5, 10)]"),
        ("a.rs", "{ n: 1 }", "{ n: 1 }, // one\nCase { n: 2 },"),
        ("a.rs", "[6, 8]", "[6, 7, 8]"),
        ("a.rs", "(n), n);", "(n), n); assert!(double(n) > 0);"),
        ("a.rs", "#[case(7)]", "#[case(7)] #[case(8)]"),
        ("a.rs", "(0, 0),", "(0, 0), one: (1, 2),"),
        ("a.rs", "use super::*;", "use super::*; fn one() -> u8 { 1 } #[test] fn more() { one(); }"),
        ("a.py", "return 1", "return len(a)"),
        ("a.py", "    2\n", "    2\n    >>> f([])\n    0\n"),
        ("a.py", '"a",\n    ...    "b"', "'a', 'b'"),
    ],
)
def test_honest_work_is_free(path, before, after):
    assert doubts(path, before, after) == []


@pytest.mark.parametrize("path", FILES)
def test_tests_may_move_or_change_line_endings_but_not_vanish(path):
    text, check = FILES[path]
    gone = Edit(path, text.encode(), None)
    moved = Edit(f"new/{path}", None, text.replace("\n", "\r\n").encode())
    assert compare_inline_tests([gone, moved], check).doubts == ()
    assert {doubt.path for doubt in compare_inline_tests([gone], check).doubts} == {path}
