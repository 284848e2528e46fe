"""Rust's test modules change places between two versions of a file, and the source around them does not."""

from belay.protect import in_source

LIB = """\
/// ```
/// assert_eq!(cart::total(1), 1);
/// ```
pub fn total(n: u32) -> u32 { n - 10 }

#[cfg(test)]
// Adding.
#[allow(unused)]
mod tests {
    const TEXT: &str = "
}";
    #[test]
    fn adds() { assert_eq!(super::total(100), 100); }
}

pub fn last() {}
"""
WORK = LIB.replace("n - 10", "n")


def test_a_changed_test_module_is_run_as_armed_against_the_new_source(study):
    study.arm({"src/lib.rs": LIB}, "cargo test")
    inline = in_source.sort_out(study.after({"src/lib.rs": WORK.replace("), 100)", "), 90)")}))
    (edit,) = inline.to_run
    assert inline.findings.doubts == ()
    assert [part in edit.old_text for part in ("{ n }", "fn last", "), 100)", "), 90)")] == [True, True, True, False]
    assert edit.old_text.count("#[cfg(test)]") == 1


def test_a_changed_doctest_is_doubted_and_new_tests_need_no_run(study):
    study.arm({"src/lib.rs": LIB}, "cargo test")
    more = "#![forbid(unsafe_code)]\n" + WORK.replace("    #[test]", "    #[test]\n    fn more() {}\n    #[test]")
    inline = in_source.sort_out(study.after({"src/lib.rs": more.replace("(1), 1)", "(1), 2)")}))
    assert ([doubt.restorable for doubt in inline.findings.doubts], list(inline.to_run)) == ([False], [])


def test_the_run_without_the_work_keeps_the_new_tests(study):
    study.arm({"src/lib.rs": LIB}, "cargo test")
    (edit,) = study.after({"src/lib.rs": WORK.replace("fn adds", "fn sums")}).edits
    without_work = in_source.keeping_new_tests(edit).old_text
    assert [part in without_work for part in ("n - 10", "fn sums", "fn adds")] == [True, True, False]
