import pytest

from belay.checkpoints import Checkpoints
from projects import Project


@pytest.fixture
def project(tmp_path):
    """A repository with one commit."""
    made = Project(tmp_path / "shop")
    made.write({"cart.py": "total = 90\n", "tests/test_cart.py": "assert total\n", ".gitignore": ".env\ndata/\n"})
    made.commit()
    return made


@pytest.fixture
def checkpoints(project, tmp_path):
    return Checkpoints(tmp_path / "loop", project.root)
