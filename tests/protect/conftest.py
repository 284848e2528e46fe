import pytest

from belay.protect import compare, record


class Guard:
    """A project with a record, as a loop holds it."""

    def __init__(self, world):
        self.world = world
        self.folder = world.root / "the loop's folder"
        self.folder.mkdir(0o700)

    def write(self, files):
        """None deletes a file, and a pair replaces text in it."""
        for name, content in files.items():
            path = self.world.project / name
            if content is None:
                path.unlink()
            elif isinstance(content, tuple):
                assert content[0] in path.read_text()
                path.write_text(path.read_text().replace(*content))
            else:
                self.world.write(name, content)

    def arm(self, files, *commands, root="", **options):
        self.write(files)
        record.take(self.world.project / root, folder=self.folder, name="loop_1", commands=commands, **options)

    def after(self, files):
        self.write(files)
        return [f"{found.path}: {found.what}" for found in compare.weakenings(self.folder)]


@pytest.fixture
def guard(world):
    return Guard(world)
