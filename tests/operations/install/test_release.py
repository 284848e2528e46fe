"""What a release must keep in step."""

import json
import re
import tomllib

from belay import __version__
from world import ROOT


def test_every_copy_of_the_version_is_the_same(world):
    """`/plugin update` delivers nothing until the manifest's version changes."""
    copies = {
        "manifest": json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"],
        "package": tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"],
        "changelog": re.search(r"(?m)^## (\S+)", (ROOT / "CHANGELOG.md").read_text())[1],
        "command": world.belay("--version").stdout.split()[-1],
    }
    assert copies == dict.fromkeys(copies, __version__)
