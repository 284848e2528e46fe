import pytest

from released.format1 import Format1


@pytest.fixture
def format1(world):
    """The belay folder and the projects that release 0.1.0 left behind, in the scratch world."""
    return Format1(world)
