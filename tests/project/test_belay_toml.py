import pytest

from belay.base.errors import BelayError
from belay.project import settings


@pytest.mark.parametrize("timeout", ["90", '"90"', '"90s"', '"1.5 min"'])
def test_a_timeout_with_no_unit_is_seconds(world, timeout):
    world.write("belay.toml", f'checks = [{{run = "a", timeout = {timeout}}}]')
    assert settings.load(world.project).criteria[0]["probe"]["timeoutMs"] == 90_000


def test_the_nearest_file_in_the_repository_is_read(world):
    world.git("init", "-q")
    world.write(
        "belay.toml", '\ufeffchecks = ["a", {run = "b", timeout = "2m"}]\r\nprotect = ["x/*"]\r\nask_patterns = ["go"]'
    )
    project = settings.load(world.write("api/a.py", "").parent)
    assert [(c["probe"]["run"], c["probe"]["timeoutMs"]) for c in project.criteria] == [("a", 600_000), ("b", 120_000)]
    assert (project.protect, project.ask_patterns[0].pattern) == (("x/*",), "go")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("gate_enabled = false", "gate_enabled is not for a project"),
        ("allow_overrides = ['.*']", "allow_overrides is not for a project"),
        ("check = []", "unknown key 'check'"),
        ("checks = 'a'", "must be a list"),
        ("checks = [{run = 'a', timeout = 'soon'}]", r"checks\[0\].timeout"),
        ("protect = ['!tests']", r"protect\[0\]"),
        ("ask_patterns = ['(']", "not a regular expression"),
        ("\nchecks = [a]", "line 2"),
        ("env = ['A=1']", "env must be a table"),
        ("env = {'A B' = '1'}", "not a variable's name"),
        ("env = {CI = true}", "env.CI must be text"),
        ("[env]\nchecks = ['a']", "Move it above"),
        ("known_failures = [3]", r"known_failures\[0\]"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(world, text, said):
    world.write("belay.toml", text)
    with pytest.raises(BelayError, match=said):
        settings.load(world.project)
