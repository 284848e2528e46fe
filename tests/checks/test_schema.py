import pytest
from hypothesis import given
from hypothesis import strategies as st

from belay.base import codec
from belay.base.errors import BelayError
from belay.checks.schema import command_criterion, parse_checks
from belay.model.check import Check

HTTP = {"kind": "http", "url": "http://127.0.0.1:1/"}


def criterion(probe=(), **assertion):
    probe = {"kind": "command", "run": "true"} | dict(probe)
    return {"description": "d", "probe": probe, "assert": {"op": "eq", "value": 1} | assertion}


def test_checks_are_numbered_and_survive_json():
    checks = parse_checks([command_criterion("pytest -q"), criterion(HTTP)])
    assert [(c.id, c.command, c.timeout_s) for c in checks] == [("c1", "pytest -q", 600), ("c2", None, 30)]
    assert [codec.loads(Check, codec.dumps(check)) for check in checks] == checks


def test_the_short_form_reaches_keyoku_in_the_form_that_works():
    short = {"description": "d", "probe": {"kind": "command", "command": "npm t"}, "assert": {"op": "eq", "value": 0}}
    assert parse_checks([short | {"id": "c9"}])[0].criterion() == {
        "description": "d",
        "probe": {"kind": "command", "run": "npm t"},
        "assert": {"path": "exitCode", "op": "eq", "value": 0},
    }


def test_a_long_timeout_is_kept_here_and_capped_for_keyoku():
    [check] = parse_checks([command_criterion("make", timeout_s=7200)])
    assert (check.timeout_s, check.criterion()["probe"]["timeoutMs"]) == (7200, 300_000)


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        ("pytest", ""),
        (criterion({"run": "x" * 200_000}), ""),
        (criterion(value=float("nan")), ""),
        (criterion() | {"description": " "}, ".description"),
        (criterion() | {"assert": None}, ".assert"),
        (criterion({"kind": "shell"}), ".probe.kind"),
        (criterion({"run": None}), ".probe.run"),
        (criterion({"run": "a\0b"}), ".probe.run"),
        (criterion({"timeoutMs": 13 * 3600 * 1000}), ".probe.timeoutMs"),
        (criterion({"timeoutMs": True}), ".probe.timeoutMs"),
        (criterion({"timeout": 5}), ".probe.timeout"),
        (criterion({"parse": "yaml"}), ".probe.parse"),
        (criterion(HTTP | {"url": "file:///etc/hosts"}), ".probe.url"),
        (criterion(HTTP | {"url": "http://me:s3cret@127.0.0.1/"}), ".probe.url"),
        (criterion(HTTP | {"url": "http://127.0.0.1:port/"}), ".probe.url"),
        (criterion(HTTP | {"headers": {"X-Key": "s3cret\n"}}), ".probe.headers"),
        (criterion(HTTP | {"body": "{}"}), ".probe.body"),
        (criterion({"kind": "mcp", "connector": "db"}), ".probe.tool"),
        (criterion(op="equals"), ".assert.op"),
        (criterion(path="exitCode", op="ne", value=0), ".assert.op"),
        (criterion(HTTP, path="status", op="gte", value=400), ".assert.op"),
        (criterion() | {"assert": {"op": "eq"}}, ".assert.value"),
        (criterion(op="gte", value="90%"), ".assert.value"),
        (criterion(op="matches", value="(?i)ok"), ".assert.value"),
        (criterion(path="$.count"), ".assert.path"),
        (criterion(path="count"), ".assert.path"),
        (criterion(path="status"), ".assert.path"),
        (criterion(path="size(output[1:])"), ".assert.path"),
        (criterion(pth="exitCode"), ".assert.pth"),
    ],
)
def test_what_can_never_work_is_refused_by_field(bad, field):
    with pytest.raises(BelayError) as refusal:
        parse_checks([criterion(), bad])
    assert str(refusal.value).startswith(f"criteria[1]{field} ")
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("criteria", [None, {}, [], [criterion()] * 51])
def test_the_number_of_checks_is_bounded(criteria):
    with pytest.raises(BelayError, match="1 to 50"):
        parse_checks(criteria)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@given(
    st.sampled_from([{}, HTTP]),
    st.dictionaries(st.sampled_from(["kind", "run", "url", "headers", "timeoutMs", "parse"]), JSON, max_size=1),
    st.dictionaries(st.sampled_from(["op", "path", "value"]), JSON, max_size=1),
)
def test_any_json_is_refused_or_means_the_same_when_read_again(base, probe, assertion):
    try:
        [check] = parse_checks([criterion(base | probe, **assertion)])
    except BelayError as refusal:
        assert str(refusal).startswith("criteria[0]")
    else:
        assert parse_checks([check.criterion()])[0].criterion() == check.criterion()
