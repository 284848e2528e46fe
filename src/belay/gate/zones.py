"""Say where a path lies: in the project, in its history, in another worktree, in scratch space or outside."""

import os
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from belay.gate.paths import Resolver, below, covers, in_temp
from belay.shell.site import Site, name_matches

Zone = Literal["project", "history", "own worktree", "other worktree", "scratch", "outside"]

# What git cannot do without. Any other name under .git is a lock, a hook or some tool's own state.
_HISTORY = ("objects", "refs", "HEAD", "index", "packed-refs", "logs", "config", "worktrees", "modules", "lfs")
_CACHES = """.cache Library/Caches Library/Developer/Xcode/DerivedData .npm .pnpm-store .bun/install/cache
    .gradle/caches .m2/repository .cargo/registry go/pkg/mod"""
# Claude Code keeps its plans, tasks and memory in these, under its own folder.
_CLAUDE_NOTES = ("plans/*", "todos/*", "tasks/*", "teams/*", "projects/*/memory/*", "agent-memory/*", "CLAUDE.md")


class Zones:
    """Paths are given with their links resolved, and may hold wildcards."""

    def __init__(self, site: Site, cwd: str, resolver: Resolver) -> None:
        self.root = resolver.real(site.root)
        self._site = site
        self._cwd = cwd
        self._real = resolver.real

    def of(self, path: str) -> Zone:
        if worktree := self._worktree_around(path):
            # Claude Code gives a subagent a worktree to itself, and its calls come from there.
            own = "/.claude/worktrees/" in worktree and covers(worktree, self._real(self._cwd))
            return "own worktree" if own else "other worktree"
        if below(path, f"{self.root}/.git"):
            return "history" if _is_history(path.removeprefix(f"{self.root}/.git/")) else "scratch"
        if below(path, self.root) and not covers(self.root, self._home):
            return "project"
        return "scratch" if self._is_temporary(path) else "outside"

    def holds_worktree(self, path: str) -> bool:
        return any(covers(path, worktree) for worktree in self._worktrees)

    def is_cache(self, path: str) -> bool:
        folders = [f"{self._home}/{name}" for name in _CACHES.split()]
        folders.append(self._site.env.get("XDG_CACHE_HOME") or folders[0])
        return any(below(path, folder) for folder in folders)

    def is_claude_note(self, path: str, claude_folder: str) -> bool:
        return any(fnmatchcase(path.removeprefix(f"{claude_folder}/"), note) for note in _CLAUDE_NOTES)

    def _is_temporary(self, path: str) -> bool:
        """A home or a project that lies in a temporary folder is not scratch space."""
        temp = self._real(self._site.env.get("TMPDIR") or "/tmp")
        if below(path, temp) and below(temp, self._home):
            return True
        if covers(path, self._home) or below(path, self._home) or covers(path, self.root):
            return False
        return in_temp(path) or below(path, temp)

    def _worktree_around(self, path: str) -> str:
        around = [worktree for worktree in (self.root, *self._worktrees) if below(path, worktree)]
        nearest = max(around, key=len, default=self.root)
        return "" if nearest == self.root else nearest

    @cached_property
    def _home(self) -> str:
        return self._real(self._site.home)

    @cached_property
    def _worktrees(self) -> list[str]:
        """The repository's other working folders."""
        common = f"{self.root}/.git"
        if link := self._pointer(common).removeprefix("gitdir: "):
            common, separator, _ = os.path.join(self.root, link).rpartition("/worktrees/")
            if not separator:  # a submodule
                return []
        entries = [f"{common}/worktrees/{name}" for name in self._site.names_in(f"{common}/worktrees")]
        links = [os.path.join(entry, link) for entry in entries if (link := self._pointer(f"{entry}/gitdir"))]
        folders = [self._real(os.path.dirname(link)) for link in (common, *links) if link.endswith("/.git")]
        return [folder for folder in folders if folder != self.root and os.path.isdir(folder)]

    def _pointer(self, path: str) -> str:
        try:
            with open(path, encoding="utf-8", errors="surrogateescape") as file:
                return file.readline(4096).strip()
        except (OSError, ValueError):
            return ""


def _is_history(inside_git: str) -> bool:
    first = inside_git.partition("/")[0]
    return not inside_git.endswith(".lock") and any(name_matches(name, first) for name in _HISTORY)
