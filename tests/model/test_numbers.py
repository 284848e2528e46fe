import pytest

from belay.model.numbers import last_number


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("42", 42),
        ("took 1.25s", 1.25),
        ("12,345.5 ops/sec", 12345.5),
        ("1_000", 1000),
        ("loss=-3.5e-2", -0.035),
        ("delta \N{MINUS SIGN}4", -4),
        ("coverage: 87.5%", 87.5),
        ("7 ms at p95", 7),
        ("3 errors.", 3),
        ("run-5", 5),
        ("1,2,3", 3),
        ("12,5 ms", 12.5),
        (".5", 0.5),
        ("epoch 3 loss nan", None),
        ("1e999", None),
        ("information", None),
    ],
)
def test_the_last_number_is_read_as_people_print_it(line, value):
    assert last_number(line) == value
