import pytest
from hypothesis import given
from hypothesis import strategies as st

from belay.base.jsregex import BadPattern, search

# A pattern, a text that Node.js finds it in, and one that it does not.
DIALECT = [
    (r"(?<word>\w+) \k<word>", "go go", "go to"),
    (r"\k<n>", "k<n>", "n"),
    (r"^(a)?\1b", "b", "ab"),
    (r"^(a\1)b", "ab", "aab"),
    (r"a[^]b", "a\nb", "ab"),
    (r"a[]|b", "b", "a]"),
    (r"a.b", "a\tb", "a\rb"),
    (r"ok$", "ok", "ok\n"),
    (r"^ok", "ok", "\nok"),
    (r"\d", "3", "٣"),
    (r"\w", "e", "é"),
    (r"\bb", "éb", "ab"),
    (r"\s", "\ufeff", "\x1c"),
    (r"[^\W\d]", "a", "1-"),
    (r"[^\w\W]|x", "x", "a"),
    (r"[\d-z]", "-", "a"),
    (r"\A\Z\e\p{L}", "AZep{L}", "a"),
    (r"a{,2}", "a{,2}", "aa"),
    (r"a{e<=1}", "a{e<=1}", "b"),
    (r"^a{2,}?}", "aa}", "a}"),
    (r"[[:alpha:]]", "a]", "b"),
    (r"[a&&b]", "&", "c"),
    (r"\x41\u0042\cJ\101\8", "AB\nA8", "AB"),
    (r"(?<=a+)b", "aab", "b"),
    (r"^..$", "😀", "é"),
    (r"😀", "a😀", "😁"),
]


@pytest.mark.parametrize(("pattern", "found_in", "not_in"), DIALECT)
def test_patterns_mean_what_they_mean_in_javascript(pattern, found_in, not_in):
    assert search(pattern, found_in)
    assert not search(pattern, not_in)


@pytest.mark.parametrize(
    "pattern",
    [
        *("(?i)a", "(?P<n>a)", "(?>a)", "(?#a)", "a++", "*", "^*", "{1}", "a{2,1}", "(?<=a)*"),
        *("(a", "a)", "[a", "[z-a]", "a\\", r"(?<n>a)\k<m>", "(?<n>a)(?<n>b)"),
    ],
)
def test_what_javascript_refuses_is_refused(pattern):
    with pytest.raises(BadPattern):
        search(pattern, "a")


@pytest.mark.parametrize(
    "pattern", ["a{999999999}", "((a{999}){999}){999}", "(" * 5000 + ")" * 5000, "[" * 90_000], ids=len
)
def test_a_pattern_that_would_exhaust_the_compiler_is_refused(pattern):
    with pytest.raises(BadPattern):
        search(pattern, "a")


def test_case_is_ignored_only_on_request():
    assert search("éCOLE [a-z]", "École X", ignore_case=True)
    assert not search("éCOLE", "École")
    assert not search("ß", "ss", ignore_case=True)


def test_runaway_backtracking_times_out():
    with pytest.raises(TimeoutError):
        search("^(a|aa)+$", "a" * 80 + "b", timeout_s=0.02)


@given(st.text(r"ab\[]^-(){}?*+|<>=!k1,.$cxu", max_size=12))
def test_any_pattern_gives_an_answer_or_a_reason(pattern):
    try:
        assert search(pattern, "ab") in (True, False)
    except BadPattern as error:
        assert str(error)
