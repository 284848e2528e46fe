import pytest

from belay.base.durations import parse_duration
from belay.base.errors import UsageError


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90s", 90),
        ("45 secs", 45),
        ("10m", 600),
        ("30min", 1800),
        (".5h", 1800),
        ("1h30m", 5400),
        ("1.5H", 5400),
        ("1 hour and 30 minutes", 5400),
        ("1 hr, 30 mins", 5400),
        (" 2\N{NO-BREAK SPACE}Hours ", 7200),
        ("1 day 2h", 93600),
        ("1w", 604800),
    ],
)
def test_durations_are_read_as_people_write_them(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    "text", ["", "0", "0s", "-1h", "soon", "1h30", "1,5h", "1:30", "nan", "500ms", "2 months", "99w"]
)
def test_anything_else_is_not_a_duration(text):
    with pytest.raises(UsageError, match="not a length of time"):
        parse_duration(text, bare_seconds=True)


def test_a_bare_number_is_seconds_only_where_that_is_the_custom():
    assert parse_duration("90", bare_seconds=True) == 90
    with pytest.raises(UsageError, match="Write 2h, 2m or 2s"):
        parse_duration("2")
