import pytest

from belay.base.config import Config
from belay.gate.judge import Place, judge_command


@pytest.fixture
def place(world):
    """The scratch project. It lies in a temporary folder, as its home does."""
    return Place(str(world.project), str(world.project), env=world.env)


@pytest.fixture
def judge(place):
    """Judge a command in the scratch project. Keywords are config settings."""
    return lambda command, **settings: judge_command(command, place._replace(config=Config(**settings)))


@pytest.fixture
def fiction():
    """Judge a command where the cases assume that it runs."""
    place = Place("/home/dev/proj", "/home/dev/proj", env={"HOME": "/home/dev"})
    return lambda command: judge_command(command, place)
