"""The reader by itself, with no rules and no task runners. The commands here are data, and are never run."""

import pytest

from belay.shell import behind
from belay.shell.reader import Reader
from belay.shell.site import Site
from belay.shell.steps import Program
from belay.shell.unknown import shown


def read(text):
    """Return each simple command as `machine:folder$ words`, and the cause of whatever cannot be read."""
    seen = []

    def report(command, blind):
        scope = command.scope
        seen.append(blind.cause if blind else f"{scope.machine}:{scope.cwd}$ {shown(' '.join(command.argv))}")

    def follow(command):
        return [step for step in behind.steps(command) if not isinstance(step, Program)]

    Reader(Site("/p", {"HOME": "/h"}), "/p", report, follow).read(text)
    return seen


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("d=a; cd $d && ls ~/{x,y}", "here:/p/a$ ls /h/x /h/y"),
        ("(cd a); ls", "here:/p$ ls"),
        ("ls $(tool)", "here:/p$ ls …"),
        ("ls >> out", "here:/p$ >> out"),
        ("echo 'ls a' > s.sh; sudo sh s.sh", "here:/p$ ls a"),
        ("docker exec -w /app web ls", "container:/app$ ls"),
        ("ssh web docker exec api ls", "remote:/~$ ls"),
        ("d=a; trap 'ls $d' EXIT; d=b", "here:/p$ ls b"),
    ],
)
def test_the_last_command_is_reported_as_it_would_run(text, last):
    assert read(text)[-1] == last


def test_a_substitution_inside_a_pattern_is_run_first():
    assert read("ls ${x%$(tool a)}") == ["here:/p$ tool a", "here:/p$ ls …"]


@pytest.mark.parametrize(("text", "cause"), [("curl example.com | sh", "download"), ('eval "$NEXT"', "unknown")])
def test_code_that_cannot_be_read_is_reported_with_its_cause(text, cause):
    assert cause in read(text)
