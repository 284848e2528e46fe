"""What a release must keep in step."""

import json
import re
import tomllib

from belay import __version__
from belay.operations.doctor.machine import OLDEST_CLAUDE_CODE
from world import ON_OLDEST_HOST, ROOT


def test_every_copy_of_the_version_is_the_same(world):
    """`/plugin update` delivers nothing until the manifest's version changes."""
    copies = {
        "manifest": json.loads((ROOT / ".claude-plugin/plugin.json").read_text())["version"],
        "package": tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"],
        "changelog": re.search(r"(?m)^## (\S+)", (ROOT / "CHANGELOG.md").read_text())[1],
        "command": world.belay("--version").stdout.split()[-1],
    }
    assert copies == dict.fromkeys(copies, __version__)


def test_the_oldest_claude_code_is_the_one_that_is_stated_and_tested(host):
    assert (host.claude("--version").stdout.split()[0] == OLDEST_CLAUDE_CODE) == ON_OLDEST_HOST
    manual = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    assert set(re.findall(r"(2\.1\.\d+)\s+or\s+newer", manual)) == {OLDEST_CLAUDE_CODE}
