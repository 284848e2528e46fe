"""Which paths are the project's, which are scratch space, and which keep the loop running."""

import os
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from belay.gate.finding import DELETE, TAMPERING, UNREADABLE, Finding, Place
from belay.shell.unknown import shown

_TEMP = ("/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders")
_GIT_LEFTOVERS = ("*.lock", "hooks", "hooks/*", "rebase-*", "*_HEAD", "*MSG", "*.swp", "gc.*", "sequencer")
_BUILD_OUTPUT = """build dist out target coverage node_modules __pycache__ .cache .next .turbo .tox .venv .pytest_cache
    .mypy_cache"""
_SETTINGS = "Claude Code's settings"


def in_temp(path: str) -> bool:
    return any(_below(os.path.normpath(path), folder) for folder in _TEMP)


class Territory:
    """Judges deletes and writes. Paths come from `absolute` and may hold wildcards."""

    def __init__(self, place: Place) -> None:
        self.env = os.environ if place.env is None else place.env
        self.home = self.env.get("HOME") or os.path.expanduser("~")
        self._folders: dict[str, str] = {}
        self._root = place.root

    @cached_property
    def root(self) -> str:
        return self._real(self._root)

    def delete(self, path: str, *, recursive: bool) -> Finding | None:
        if not path.startswith("/"):
            why = "deletes a folder whose path is only known when it runs"
            risky = recursive and os.path.basename(path.removesuffix("*").rstrip("/")) not in _BUILD_OUTPUT.split()
            return self._tampering(path) or (Finding(UNREADABLE, why) if risky else None)
        real = self._entry(path)
        lost = self._loss(real, recursive)
        if lost and not self._guarded(real):
            return Finding(DELETE, f"deletes {lost}", protected=recursive and bool(self._guarded_below(real)))
        return self.move(path) if recursive else self._tampering(real)

    def write(self, path: str) -> Finding | None:
        if not path.startswith("/"):
            return self._tampering(path)
        return self._tampering(self._entry(path)) or self._tampering(self._real(path))

    def move(self, path: str) -> Finding | None:
        """Judge a change to *path* and to everything below it."""
        real = self._entry(path) if path.startswith("/") else path
        return _tampered(self._guarded(real) or self._guarded_below(real), real)

    def _loss(self, path: str, recursive: bool) -> str:
        if _covers(path, self.root):
            return "the whole project" if recursive else ""
        if path in (f"{self.root}/*", f"{self.root}/**"):
            return "everything in the project"
        git = f"{self.root}/.git"
        if _covers(path, git) and recursive:
            return "the project's git history"
        if _below(path, git):
            leftover = any(fnmatchcase(path[len(git) + 1 :], name) for name in _GIT_LEFTOVERS)
            return "" if leftover else "part of the project's git history"
        if _below(path, self.root) or self._scratch(path):
            return ""
        return f"{shown(path)}, outside the project"

    def _scratch(self, path: str) -> bool:
        home, temp = self._real(self.home), self._real(self.env.get("TMPDIR") or "/tmp")
        if _below(path, temp) and _below(temp, home):
            return True
        at_home = _covers(path, home) or _below(path, home)
        return not at_home and (in_temp(path) or _below(path, temp))

    def _tampering(self, path: str) -> Finding | None:
        return _tampered(self._guarded(path), path)

    def _guarded(self, path: str) -> str:
        folder, name = os.path.split(path)
        if os.path.basename(folder) == ".claude" and _is_settings(name):
            return _SETTINGS
        return next((what for guarded, what in self._controls if _within(path, guarded)), "")

    def _guarded_below(self, path: str) -> str:
        return next((what for guarded, what in self._controls if _covers(path, guarded)), "")

    @cached_property
    def _controls(self) -> list[tuple[str, str]]:
        def folder(variable: str, default: str) -> str:
            return self._real(self.env.get(variable) or os.path.join(self.home, default))

        claude, keyoku = folder("CLAUDE_CONFIG_DIR", ".claude"), folder("KEYOKU_HOME", ".keyoku")
        settings = [
            f"{parent}/{name}"
            for parent in (claude, self._real(f"{self.root}/.claude"))
            for name in ("settings.json", "settings.local.json")
        ]
        settings.append(self.env.get("CLAUDE_JSON") or f"{folder('CLAUDE_CONFIG_DIR', '')}/.claude.json")
        settings += [*map(self._real, settings), "/etc/claude-code", "/Library/Application Support/ClaudeCode"]
        code = self._real(_own_code())
        worked_on = code == self.root or _below(self.root, code)
        return [
            (folder("BELAY_DIR", ".belay"), "belay's own state"),
            *((f"{keyoku}/{name}", "keyoku's goals") for name in ("focus.json", "goals.json", "paused")),
            *((path, _SETTINGS) for path in settings),
            (f"{claude}/plugins", "Claude Code's plugins"),
            *([] if worked_on else [(code, "belay's own code")]),
        ]

    def _entry(self, path: str) -> str:
        """Resolve every link but the last: deleting a link leaves what it points to."""
        folder, name = os.path.split(path)
        return self._real(path) if name in ("", ".", "..") else os.path.join(self._real(folder), name)

    def _real(self, path: str) -> str:
        if path not in self._folders:
            folder, name = os.path.split(path)
            try:
                # Most paths share their folders, and asking the disk is what takes the time.
                plain = name not in ("", ".", "..") and path.count("/") < 32 and not os.path.islink(path)
                self._folders[path] = os.path.join(self._real(folder), name) if plain else os.path.realpath(path)
            except ValueError:  # a name that no file can have
                self._folders[path] = os.path.normpath(path)
        return self._folders[path]


def _own_code() -> str:
    package = Path(__file__).parents[1]
    return str(package.parents[1] if package.parent.name == "src" else package)


def _tampered(what: str, path: str) -> Finding | None:
    return Finding(TAMPERING, f"changes {what} ({shown(path)})", protected=True) if what else None


def _is_settings(name: str) -> bool:
    return name.startswith("settings") and name.endswith(".json")


def _below(path: str, folder: str) -> bool:
    return path.startswith(folder.rstrip("/") + "/") and path != folder


def _covers(pattern: str, path: str) -> bool:
    """Tell whether *pattern* names *path* or a folder above it."""
    if not _is_pattern(pattern):
        return pattern == path or _below(path, pattern)
    return pattern.count("/") <= path.count("/") and _agree(pattern, path)


def _within(pattern: str, path: str) -> bool:
    """Tell whether *pattern* names *path* or something below it."""
    if not _is_pattern(pattern):
        return pattern == path or _below(pattern, path)
    return pattern.count("/") >= path.count("/") and _agree(pattern, path)


def _is_pattern(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def _agree(pattern: str, path: str) -> bool:
    """Compare as far as both go. As in a shell, a wildcard does not match a leading dot."""
    return all(
        name == wanted or (name.startswith(".") <= wanted.startswith(".") and fnmatchcase(name, wanted))
        for wanted, name in zip(pattern.split("/"), path.split("/"), strict=False)
    )
