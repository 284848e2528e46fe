"""A hand edit to an installed package is noticed, and the installer's own work is not."""

import base64
import hashlib
import time

import pytest

from belay.protect.tripwires.installed import hand_edits

SITE = "api/.venv/lib/python3.12/site-packages"


class Project:
    def __init__(self, root):
        self.root = root
        self.since = 0

    def write(self, path, text=""):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def tick(self):
        """Return a moment on the file system's clock that is after all writes so far and before all later ones."""
        moments = set()
        while len(moments) < 3:
            self.write("clock", "now")
            moments.add((self.root / "clock").stat().st_ctime)
            time.sleep(0.002)
        return sorted(moments)[1]

    def pip_install(self, name, code):
        digest = base64.urlsafe_b64encode(hashlib.sha256(code.encode()).digest()).decode().rstrip("=")
        self.write(f"{SITE}/{name}/__init__.py", code)
        self.write(f"{SITE}/{name}-1.dist-info/RECORD", f"{name}/__init__.py,sha256={digest},{len(code)}\n")

    def npm_install(self, name, manifest="{}"):
        self.write(f"node_modules/{name}/package.json", manifest)
        self.write(f"node_modules/{name}/index.js", "1")
        self.write("node_modules/.package-lock.json", "{}")
        self.tick()

    def edited(self):
        return [doubt.path for doubt in hand_edits(self.root, self.since).doubts]


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.write("api/.venv/pyvenv.cfg")
    project.pip_install("lib", "n = 1")
    project.write(f"{SITE}/edited_by_the_user.py")
    project.npm_install("@scope/lib")
    project.npm_install("generator", '{"scripts": {"postinstall": "node make.js"}}')
    project.since = project.tick()
    return project


@pytest.mark.parametrize(
    "path", [f"{SITE}/lib/__init__.py", f"{SITE}/sitecustomize.py", f"{SITE}/a.pth", "node_modules/@scope/lib/index.js"]
)
def test_a_hand_edit_is_named_even_after_another_install(project, path):
    project.write(path, "n = 2")
    assert project.edited() == [path]
    project.pip_install("other", "")
    project.npm_install("other")
    assert project.edited() == [path]


def test_a_package_made_by_hand_is_named(project):
    project.write("node_modules/missing/index.js")
    assert project.edited() == ["node_modules/missing/index.js"]


def test_installs_upgrades_caches_and_generated_code_are_free(project):
    project.pip_install("lib", "n = 2")
    project.npm_install("@scope/lib")
    project.write(f"{SITE}/lib/__pycache__/a.pyc")
    project.write("node_modules/.vite/results.json")
    project.write("node_modules/generator/made.js")
    assert project.edited() == []


def test_a_wheel_that_ships_a_stale_digest_is_free(project):
    project.write(f"{SITE}/patched.py", "n = 2")
    project.write(f"{SITE}/patched-1.dist-info/RECORD", "patched.py,sha256=stale,5\n")
    assert project.edited() == []


def test_an_edit_that_patch_package_would_repeat_is_free(project):
    project.write("node_modules/@scope/lib/index.js", "2")
    project.write("patches/@scope+lib+1.0.0.patch")
    assert project.edited() == []
