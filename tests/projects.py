"""A project folder to change, and an independent record of every byte and mode in it."""

import os
import stat
import subprocess
from pathlib import Path


class Project:
    def __init__(self, root: Path):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, path):
        return self.root / path

    def write(self, files, mode=None):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            if mode is not None:
                path.chmod(mode)

    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        done = subprocess.run(["git", *identity, *args], cwd=self.root, capture_output=True, check=True)
        return os.fsdecode(done.stdout).strip()

    def commit(self, *init_options):
        if not (self.root / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main", *init_options)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=work")

    def state(self, *, with_git=False):
        """Map every file, link and folder to its mode and content."""
        found = {}
        for folder, folders, files in os.walk(self.root):
            if ".git" in folders and not with_git:
                folders.remove(".git")
            for name in folders + files:
                path = Path(folder, name)
                mode = path.lstat().st_mode
                content = None
                if stat.S_ISLNK(mode):
                    content = os.readlink(path)
                elif stat.S_ISREG(mode):
                    content = path.read_bytes()
                found[str(path.relative_to(self.root))] = (oct(mode), content)
        return found
