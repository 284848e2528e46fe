"""What people type after a slash command."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from belay.base.errors import UsageError
from belay.doors.hooks.slash_arguments import split

FLAGS = {"--check": True, "--constraint": True, "--max-time": True, "--unattended": False}
TYPED_FLAGS = '--max-time 2h --check "./test.sh -q" --constraint `no deps`'
GIVEN = {"--max-time": ["2h"], "--check": ["./test.sh -q"], "--constraint": ["no deps"]}


@pytest.mark.parametrize(
    "text",
    [
        'fit the 27" monitor',
        'fix "the thing',
        'a lone " or ` mark',
        "rename `old",
        "say “hello",
        "it's the users' page",
        "add a --verbose flag, and --max-depth and --checksum too",
        "make `ruff format --check .` pass",
        'print("use --max_time 2") no more',
        "document --check, briefly",
        "make this pass:\n```\nruff format --check .\n```\nand no more",
        "run it with -q -x — quietly",
    ],
)
def test_quotes_and_options_in_the_text_hide_no_flag(text):
    assert split(f"{text} {TYPED_FLAGS}", FLAGS) == (text, GIVEN)


@given(st.text("ab \"`“”'(=.", max_size=12))
def test_no_quoting_of_the_text_hides_a_flag(text):
    assert split(f"x {text} {TYPED_FLAGS}", FLAGS)[1] == GIVEN


@pytest.mark.parametrize(
    "slip",
    [
        "--max_time 2h",
        "--max_time=2h",
        "--maxtime 2h",
        "--maxTime 2h",
        "--MAX-TIME 2h",
        "-max-time 2h",
        "---max-time 2h",
        "\u2011\u2011max\u2011time 2h",
        "--max time 2h",
        "--max-time2h",
        "--max-time:2h",
        '--max-time"2h"',
        "--max-tiem 2h",
    ],
)
def test_a_slip_for_a_flag_is_refused_wherever_it_stands(slip):
    with pytest.raises(UsageError, match="Write --max-time"):
        split(f"finish {slip} --check false", FLAGS)
    with pytest.raises(UsageError, match="did not expect"):
        split(f"finish --check false {slip}", FLAGS)


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("--max-time 2 hours --unattended", {"--max-time": ["2 hours"], "--unattended": [""]}),
        ("--max-time 1 hour 30 minutes", {"--max-time": ["1 hour 30 minutes"]}),
        ("--constraint don't --check won't", {"--constraint": ["don't"], "--check": ["won't"]}),
        ('--constraint 27" --check "a \\"b\\""', {"--constraint": ['27"'], "--check": ['a "b"']}),
        ("--check 'echo '\\''a'\\'''", {"--check": ["echo 'a'"]}),
    ],
)
def test_values_are_read_as_they_are_meant(typed, values):
    assert split(f"x {typed}", FLAGS) == ("x", values)


def test_the_flags_after_a_stray_quote_apply_to_the_loop(world):
    told = world.type('/belay-loop fit the 27" monitor --max-time 2 hours --check "test -e done"').told
    assert "2h" in told
    assert world.status()["goal"]["objective"] == 'fit the 27" monitor'


def test_a_bound_with_no_unit_arms_nothing(world):
    assert "2 needs a unit" in world.type("/belay-loop x --check false --max-time 2").told
    assert world.status()["goal"] is None
